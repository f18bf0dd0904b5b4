package dev.varve.internal.pipeline.source.files;

import static java.util.Objects.requireNonNull;

import dev.varve.VarveException;
import dev.varve.internal.base.sql.Session;
import dev.varve.internal.base.store.FileHandle;
import dev.varve.internal.config.TableSettings;
import dev.varve.internal.exec.Size;
import dev.varve.internal.exec.TaskRunner;
import dev.varve.internal.pipeline.source.DecodedRows;
import dev.varve.internal.pipeline.source.Delivery;
import dev.varve.internal.pipeline.source.Remarks;
import dev.varve.internal.pipeline.source.UnreadableInput;
import dev.varve.internal.state.changelog.TableState;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** Has an engine decode one batch of files, a run of them to each task. */
final class DecodingStage {
  /** Each task numbers the snapshots that it finds by itself. */
  private static final long IDS_PER_TASK = 1 << 20;

  /** Some files, and what is known when their turn comes. */
  private record Lot(List<SelectedFile> arrivals, TableState table, long freeId) {
    Size size() {
      return Size.sum(arrivals, arrival -> arrival.file().size());
    }
  }

  /** The rows are null if some files are unreadable. */
  private record Result(
      @Nullable DecodedRows rows,
      Map<String, String> unreadable,
      List<String> changed,
      Remarks remarks) {}

  private final TaskRunner runner;
  private final TableSettings settings;
  private final SharedFiles.Table shares;
  private final List<SelectedFile> arrivals;
  private final Set<String> changed = new HashSet<>();

  DecodingStage(
      Session session,
      TableSettings settings,
      SharedFiles.Table shares,
      List<SelectedFile> arrivals) {
    this.runner = TaskRunner.of(session);
    this.settings = settings;
    this.shares = shares;
    this.arrivals = arrivals;
  }

  /**
   * Throws {@link UnreadableInput}, naming every file that could not be decoded. Ids from {@code
   * freeId} on are for snapshots that turn up among events.
   */
  DecodedRows run(TableState table, long freeId, Remarks remarks) {
    Map<String, FileHandle> cut = cutShares();
    List<List<SelectedFile>> runs = runs();
    List<DecodedRows> done = new ArrayList<>();
    // Events take their types from those before them, which tasks side by side cannot see.
    TableState known = table;
    while (done.size() < runs.size()) {
      List<Lot> lots = new ArrayList<>();
      for (int i = done.size(); i < runs.size(); i++) {
        lots.add(new Lot(runs.get(i), known, freeId + i * IDS_PER_TASK));
      }
      TableState assumed = known;
      for (DecodedRows rows : decode(lots, cut, remarks)) {
        if (known.isAtOddsWith(rows.eventFields()) && !known.equals(assumed)) {
          break;
        }
        done.add(rows);
        known = known.withFields(rows.eventFields());
      }
    }
    return done.stream().reduce(DecodedRows::plus).orElse(Delivery.NOTHING.rows());
  }

  /** Whether a file is no longer the version that was listed. */
  boolean hasChanged(SourceFile file) {
    return changed.contains(file.path()) || !file.isUnchanged();
  }

  /** Reads every value of the Parquet files, and says why for those where that fails. */
  Map<String, String> findDamaged() {
    TableSettings rules = settings;
    Map<String, String> damaged = new TreeMap<>();
    runner
        .map(
            "looking for damage",
            runs().stream().map(run -> new Lot(run, TableState.NOTHING, 0)).toList(),
            Lot::size,
            (task, lot) -> {
              try (FileFetcher fetcher = new FileFetcher(task)) {
                return new FileDecoder(task, rules, lot.table, Map.of(), 0)
                    .findDamaged(brought(lot, fetcher));
              }
            })
        .forEach(damaged::putAll);
    return damaged;
  }

  private List<List<SelectedFile>> runs() {
    return runner.runs(arrivals, arrival -> arrival.file().size());
  }

  private Map<String, FileHandle> cutShares() {
    Map<String, FileHandle> cut = new HashMap<>();
    Map<String, String> unreadable = new TreeMap<>();
    for (SelectedFile arrival : arrivals) {
      try {
        if (arrival.file().isShared()) {
          cut.put(arrival.file().path(), shares.shareOf(arrival.file()));
        }
      } catch (IOException e) {
        unreadable.put(arrival.file().path(), FileProblems.describe(e));
      }
    }
    if (!unreadable.isEmpty()) {
      throw new UnreadableInput(unreadable);
    }
    return cut;
  }

  private List<DecodedRows> decode(List<Lot> lots, Map<String, FileHandle> cut, Remarks remarks) {
    TableSettings rules = settings;
    List<Result> results =
        runner.map("decoding", lots, Lot::size, (task, lot) -> decode(task, rules, cut, lot));
    Map<String, String> unreadable = new TreeMap<>();
    for (Result result : results) {
      remarks.addAll(result.remarks);
      changed.addAll(result.changed);
      unreadable.putAll(result.unreadable);
    }
    if (!unreadable.isEmpty()) {
      throw new UnreadableInput(unreadable);
    }
    List<DecodedRows> rows = results.stream().map(result -> requireNonNull(result.rows)).toList();
    if (lots.size() > 1 && rows.stream().anyMatch(some -> some.snapshots().size() > IDS_PER_TASK)) {
      throw VarveException.failed(
          "A few of its files hold over %d separate snapshots.", IDS_PER_TASK);
    }
    return rows;
  }

  private static Result decode(
      Session task, TableSettings settings, Map<String, FileHandle> cut, Lot lot) {
    Remarks remarks = new Remarks();
    try (FileFetcher fetcher = new FileFetcher(task)) {
      List<SelectedFile> arrivals = brought(lot, fetcher);
      try {
        DecodedRows rows =
            new FileDecoder(task, settings, lot.table, cut, lot.freeId).decode(arrivals, remarks);
        return new Result(rows, Map.of(), List.of(), remarks);
      } catch (UnreadableInput e) {
        List<String> changed =
            arrivals.stream()
                .map(SelectedFile::file)
                .filter(file -> !file.isUnchanged())
                .map(SourceFile::path)
                .toList();
        return new Result(null, e.reasons(), changed, remarks);
      }
    }
  }

  private static List<SelectedFile> brought(Lot lot, FileFetcher fetcher) {
    return lot.arrivals.stream()
        .map(
            arrival ->
                new SelectedFile(
                    arrival.input(), fetcher.bring(arrival.file()), arrival.skipLines()))
        .toList();
  }
}
