package dev.varve.internal.pipeline.source.files;

import static java.util.Objects.requireNonNull;

import dev.varve.VarveException;
import dev.varve.internal.base.sql.Session;
import dev.varve.internal.base.store.FileHandle;
import dev.varve.internal.config.TableSettings;
import dev.varve.internal.exec.Engine;
import dev.varve.internal.exec.Size;
import dev.varve.internal.pipeline.source.Decoded;
import dev.varve.internal.pipeline.source.Delivery;
import dev.varve.internal.pipeline.source.Remarks;
import dev.varve.internal.pipeline.source.Unreadable;
import dev.varve.internal.state.changelog.Known;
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
final class Decoding {
  /** Each task numbers the snapshots that it finds by itself. */
  private static final long IDS_PER_TASK = 1 << 20;

  /** Some files, and what is known when their turn comes. */
  private record Lot(List<Arrival> arrivals, Known table, long freeId) {
    Size size() {
      return Size.sum(arrivals, arrival -> arrival.file().size());
    }
  }

  /** The rows are null if some files are unreadable. */
  private record Result(
      @Nullable Decoded rows,
      Map<String, String> unreadable,
      List<String> changed,
      Remarks remarks) {}

  private final Engine engine;
  private final TableSettings settings;
  private final SharedFiles.Table shares;
  private final List<Arrival> arrivals;
  private final Set<String> changed = new HashSet<>();

  Decoding(
      Session session, TableSettings settings, SharedFiles.Table shares, List<Arrival> arrivals) {
    this.engine = Engine.of(session);
    this.settings = settings;
    this.shares = shares;
    this.arrivals = arrivals;
  }

  /**
   * Throws {@link Unreadable}, naming every file that could not be decoded. Ids from {@code freeId}
   * on are for snapshots that turn up among events.
   */
  Decoded run(Known table, long freeId, Remarks remarks) {
    Map<String, FileHandle> cut = cutShares();
    List<List<Arrival>> runs = runs();
    List<Decoded> done = new ArrayList<>();
    // Events take their types from those before them, which tasks side by side cannot see.
    Known known = table;
    while (done.size() < runs.size()) {
      List<Lot> lots = new ArrayList<>();
      for (int i = done.size(); i < runs.size(); i++) {
        lots.add(new Lot(runs.get(i), known, freeId + i * IDS_PER_TASK));
      }
      Known assumed = known;
      for (Decoded rows : decode(lots, cut, remarks)) {
        if (known.isAtOddsWith(rows.eventFields()) && !known.equals(assumed)) {
          break;
        }
        done.add(rows);
        known = known.withFields(rows.eventFields());
      }
    }
    return done.stream().reduce(Decoded::plus).orElse(Delivery.NOTHING.rows());
  }

  /** Whether a file is no longer the version that was listed. */
  boolean hasChanged(SourceFile file) {
    return changed.contains(file.path()) || !file.isUnchanged();
  }

  /** Reads every value of the Parquet files, and says why for those where that fails. */
  Map<String, String> findDamaged() {
    TableSettings rules = settings;
    Map<String, String> damaged = new TreeMap<>();
    engine
        .map(
            "looking for damage",
            runs().stream().map(run -> new Lot(run, Known.NOTHING, 0)).toList(),
            Lot::size,
            (task, lot) -> {
              try (Courier courier = new Courier(task)) {
                return new Decoder(task, rules, lot.table, Map.of(), 0)
                    .findDamaged(brought(lot, courier));
              }
            })
        .forEach(damaged::putAll);
    return damaged;
  }

  private List<List<Arrival>> runs() {
    return engine.runs(arrivals, arrival -> arrival.file().size());
  }

  private Map<String, FileHandle> cutShares() {
    Map<String, FileHandle> cut = new HashMap<>();
    Map<String, String> unreadable = new TreeMap<>();
    for (Arrival arrival : arrivals) {
      try {
        if (arrival.file().isShared()) {
          cut.put(arrival.file().path(), shares.shareOf(arrival.file()));
        }
      } catch (IOException e) {
        unreadable.put(arrival.file().path(), FileProblems.describe(e));
      }
    }
    if (!unreadable.isEmpty()) {
      throw new Unreadable(unreadable);
    }
    return cut;
  }

  private List<Decoded> decode(List<Lot> lots, Map<String, FileHandle> cut, Remarks remarks) {
    TableSettings rules = settings;
    List<Result> results =
        engine.map("decoding", lots, Lot::size, (task, lot) -> decode(task, rules, cut, lot));
    Map<String, String> unreadable = new TreeMap<>();
    for (Result result : results) {
      remarks.addAll(result.remarks);
      changed.addAll(result.changed);
      unreadable.putAll(result.unreadable);
    }
    if (!unreadable.isEmpty()) {
      throw new Unreadable(unreadable);
    }
    List<Decoded> rows = results.stream().map(result -> requireNonNull(result.rows)).toList();
    if (lots.size() > 1 && rows.stream().anyMatch(some -> some.snapshots().size() > IDS_PER_TASK)) {
      throw VarveException.failed(
          "A few of its files hold over %d separate snapshots.", IDS_PER_TASK);
    }
    return rows;
  }

  private static Result decode(
      Session task, TableSettings settings, Map<String, FileHandle> cut, Lot lot) {
    Remarks remarks = new Remarks();
    try (Courier courier = new Courier(task)) {
      List<Arrival> arrivals = brought(lot, courier);
      try {
        Decoded rows =
            new Decoder(task, settings, lot.table, cut, lot.freeId).decode(arrivals, remarks);
        return new Result(rows, Map.of(), List.of(), remarks);
      } catch (Unreadable e) {
        List<String> changed =
            arrivals.stream()
                .map(Arrival::file)
                .filter(file -> !file.isUnchanged())
                .map(SourceFile::path)
                .toList();
        return new Result(null, e.reasons(), changed, remarks);
      }
    }
  }

  private static List<Arrival> brought(Lot lot, Courier courier) {
    return lot.arrivals.stream()
        .map(
            arrival ->
                new Arrival(arrival.input(), courier.bring(arrival.file()), arrival.skipLines()))
        .toList();
  }
}
