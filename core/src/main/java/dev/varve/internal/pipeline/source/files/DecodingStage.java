package dev.varve.internal.pipeline.source.files;

import static java.util.Objects.requireNonNull;

import dev.varve.VarveException;
import dev.varve.internal.base.sql.Session;
import dev.varve.internal.config.Shortcuts;
import dev.varve.internal.config.TableSettings;
import dev.varve.internal.exec.Size;
import dev.varve.internal.exec.TaskRunner;
import dev.varve.internal.pipeline.source.DecodedRows;
import dev.varve.internal.pipeline.source.Delivery;
import dev.varve.internal.pipeline.source.Remarks;
import dev.varve.internal.pipeline.source.UnreadableInput;
import dev.varve.internal.state.changelog.TableState;
import java.io.IOException;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * Splits a batch's files among tasks, each of which runs a {@link FileDecoder}, and joins their
 * rows.
 */
final class DecodingStage {
  /** The range of input ids that each task has for the snapshots that it finds. */
  private static final long IDS_PER_TASK = 1 << 20;

  /** One task's files, the table as far as it is known, and the first id for snapshots. */
  private record Split(List<SelectedFile> files, TableState table, long freeId)
      implements Serializable {
    Size size() {
      return Size.sum(files, selected -> selected.file().size());
    }
  }

  /** What a task returns. The rows are null if some files are unreadable. */
  private record Result(
      @Nullable DecodedRows rows,
      Map<String, String> unreadable,
      List<String> changed,
      Map<String, String> checksums,
      Remarks remarks)
      implements Serializable {}

  private final TaskRunner runner;
  private final TableSettings settings;
  private final Shortcuts shortcuts;
  private final SharedFiles.Table shares;
  private final Checksums checksums;

  /** Paths of files that a task found to differ from the version listed. */
  private final Set<String> changed = new HashSet<>();

  DecodingStage(
      Session session,
      TableSettings settings,
      Shortcuts shortcuts,
      SharedFiles.Table shares,
      Checksums checksums) {
    this.checksums = checksums;
    this.runner = TaskRunner.of(session);
    this.settings = settings;
    this.shortcuts = shortcuts;
    this.shares = shares;
  }

  /**
   * Throws {@link UnreadableInput}, naming every file that could not be decoded. Ids from {@code
   * freeId} on are for snapshots that turn up among events.
   */
  DecodedRows decode(List<SelectedFile> files, TableState table, long freeId, Remarks remarks) {
    Map<String, Share> shared = splitShared(files);
    List<List<SelectedFile>> splits = splits(files);
    List<DecodedRows> done = new ArrayList<>();
    // An event's types depend on earlier events, which a parallel task cannot see. So where a
    // task's types conflict with those before it, it and the later tasks run again.
    TableState known = table;
    while (done.size() < splits.size()) {
      List<Split> pending = new ArrayList<>();
      for (int i = done.size(); i < splits.size(); i++) {
        pending.add(new Split(splits.get(i), known, freeId + i * IDS_PER_TASK));
      }
      TableState assumed = known;
      for (DecodedRows rows : runTasks(pending, shared, remarks)) {
        if (known
                .with(settings.privacy().sourceColumns(known.schema()))
                .isAtOddsWith(rows.eventFields())
            && !known.equals(assumed)) {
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
  Map<String, String> findDamaged(List<SelectedFile> files) {
    TableSettings rules = settings;
    Map<String, String> damaged = new TreeMap<>();
    runner
        .map(
            "looking for damage",
            splits(files).stream().map(some -> new Split(some, TableState.NOTHING, 0)).toList(),
            Split::size,
            (task, split) -> {
              try (FileFetcher fetcher = new FileFetcher(task)) {
                return new FileDecoder(task, rules, Shortcuts.ALL, split.table, Map.of(), 0)
                    .findDamaged(fetched(split, fetcher));
              }
            })
        .forEach(damaged::putAll);
    return damaged;
  }

  private List<List<SelectedFile>> splits(List<SelectedFile> files) {
    return runner.runs(files, selected -> selected.file().size());
  }

  /** The table's rows of each file that several tables share, by path. */
  private Map<String, Share> splitShared(List<SelectedFile> files) {
    Map<String, Share> shared = new HashMap<>();
    Map<String, String> unreadable = new TreeMap<>();
    for (SelectedFile selected : files) {
      try {
        if (selected.file().isShared()) {
          shared.put(selected.file().path(), shares.shareOf(selected.file()));
        }
      } catch (IOException e) {
        unreadable.put(selected.file().path(), FileProblems.describe(e));
      }
    }
    if (!unreadable.isEmpty()) {
      throw new UnreadableInput(unreadable);
    }
    return shared;
  }

  private List<DecodedRows> runTasks(
      List<Split> splits, Map<String, Share> shared, Remarks remarks) {
    TableSettings rules = settings;
    Shortcuts allowed = shortcuts;
    List<Result> results =
        runner.map(
            "decoding",
            splits,
            Split::size,
            (task, split) -> runTask(task, rules, allowed, shared, split));
    Map<String, String> unreadable = new TreeMap<>();
    for (Result result : results) {
      remarks.addAll(result.remarks);
      changed.addAll(result.changed);
      result.checksums.forEach(checksums::remember);
      unreadable.putAll(result.unreadable);
    }
    if (!unreadable.isEmpty()) {
      throw new UnreadableInput(unreadable);
    }
    List<DecodedRows> rows = results.stream().map(result -> requireNonNull(result.rows)).toList();
    if (splits.size() > 1
        && rows.stream().anyMatch(some -> some.snapshots().size() > IDS_PER_TASK)) {
      throw VarveException.failed(
          "A few of its files hold over %d separate snapshots.", IDS_PER_TASK);
    }
    return rows;
  }

  private static Result runTask(
      Session task,
      TableSettings settings,
      Shortcuts shortcuts,
      Map<String, Share> shared,
      Split split) {
    Remarks remarks = new Remarks();
    try (FileFetcher fetcher = new FileFetcher(task)) {
      List<SelectedFile> files = fetched(split, fetcher);
      try {
        FileDecoder decoder =
            new FileDecoder(task, settings, shortcuts, split.table, shared, split.freeId);
        DecodedRows rows = decoder.decode(files, remarks);
        return new Result(rows, Map.of(), List.of(), decoder.checksums(), remarks);
      } catch (UnreadableInput e) {
        List<String> changed =
            files.stream()
                .map(SelectedFile::file)
                .filter(file -> !file.isUnchanged())
                .map(SourceFile::path)
                .toList();
        return new Result(null, e.reasons(), changed, Map.of(), remarks);
      }
    }
  }

  private static List<SelectedFile> fetched(Split split, FileFetcher fetcher) {
    return split.files.stream()
        .map(selected -> new SelectedFile(selected.input(), fetcher.fetch(selected.file())))
        .toList();
  }
}
