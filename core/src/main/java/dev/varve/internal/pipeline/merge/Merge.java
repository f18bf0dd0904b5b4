package dev.varve.internal.pipeline.merge;

import static java.util.stream.Collectors.joining;

import dev.varve.internal.base.sql.SelectList;
import dev.varve.internal.base.sql.Session;
import dev.varve.internal.config.Output;
import dev.varve.internal.exec.ByKey;
import dev.varve.internal.exec.KeySet;
import dev.varve.internal.exec.Rows;
import dev.varve.internal.exec.TaskRunner;
import dev.varve.internal.format.Bounds;
import dev.varve.internal.format.DataFile;
import dev.varve.internal.format.Table;
import dev.varve.internal.pipeline.fold.Events;
import dev.varve.internal.pipeline.fold.LinkedKeys;
import dev.varve.internal.pipeline.fold.VersionRow;
import dev.varve.internal.state.changelog.Key;
import dev.varve.internal.state.changelog.OutputMarker;
import dev.varve.internal.state.changelog.TableLog;
import dev.varve.internal.state.loads.Load;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;

/**
 * One merge: the tables that catch up together, and the two steps that plans share, folding keys
 * and writing the changed rows.
 *
 * @param tables those that have reached the same batch. History comes first if it is among them
 * @param guarded loads whose impact is to be counted
 * @param described whether anyone reads the plan's description, for which folded keys are counted
 */
record Merge(
    Session session,
    TableLog log,
    List<OutputTable> tables,
    List<Load> guarded,
    boolean described) {

  /**
   * What a fold gave.
   *
   * @param keys how many it folded; 0 unless the merge is {@link #described}
   * @param confirmed how many more it set aside, because a reload confirms their rows
   */
  record Folded(RowChanges changes, long keys, long confirmed) {
    static final Folded NOTHING = new Folded(RowChanges.NONE, 0, 0);
  }

  TaskRunner runner() {
    return TaskRunner.of(session);
  }

  /** The table whose rows say what was there before. A history knows all that the mirror does. */
  OutputTable basis() {
    return tables.get(0);
  }

  /** Such as "history and mirror". */
  String tableWords() {
    return tables.stream().map(table -> table.output().word()).collect(joining(" and "));
  }

  /** The first load with a part that is new to the tables. Its every row counts as a key's news. */
  Optional<Load> restated() {
    long counted = counted();
    return log.timeline().loads().stream().filter(load -> load.hasPartAfter(counted)).findFirst();
  }

  /** The log's events, with one for every row of the {@link #restated} load. */
  Events events() {
    return new Events(log, restated().map(Load::period).orElse(0));
  }

  /** The batch after which input counts as new. */
  private long counted() {
    Table base = basis().base();
    return basis().reached() == 0 && base != null
        ? OutputMarker.of(base).batch()
        : basis().reached();
  }

  Optional<Rows> linkedKeys() {
    return Optional.ofNullable(LinkedKeys.all(session, log));
  }

  /** Folds keys from their first events. */
  Folded fold(FoldInput input) {
    return fold(input, Set.of());
  }

  /** Folds keys in one task for each partition, with those parts of a plan that act in a task. */
  Folded fold(FoldInput input, Set<Incremental.Part> parts) {
    if (input.rows() == 0) {
      return Folded.NOTHING;
    }
    PartitionMerge.Terms terms =
        new PartitionMerge.Terms(
            log,
            tables.stream().map(OutputTable::output).toList(),
            basis().reached(),
            counted(),
            input.fromPeriod(),
            guarded,
            parts,
            described);
    ByKey.Done<PartitionMerge.Counts> done =
        runner()
            .byKey(
                "merging",
                new ByKey(
                    log.key(),
                    List.of(input.events(), input.stored()),
                    input.linked().orElse(null),
                    input.rows(),
                    log.changelog().rowBytes()),
                (task, inputs, outputs) ->
                    new PartitionMerge(task, terms, outputs).run(inputs.get(0), inputs.get(1)));
    PartitionMerge.Counts sum =
        done.results().stream().reduce(PartitionMerge.Counts.NONE, PartitionMerge.Counts::plus);
    Function<String, List<Rows>> output =
        name -> Stream.ofNullable(done.outputs().get(name)).toList();
    return new Folded(
        new RowChanges(
            output.apply(PartitionMerge.NEW_VERSIONS),
            output.apply(PartitionMerge.OLD_VERSIONS),
            output.apply(PartitionMerge.NEW_ROWS),
            output.apply(PartitionMerge.OLD_ROWS),
            sum.result()),
        sum.folded(),
        sum.confirmed());
  }

  /**
   * Writes the changes to every table.
   *
   * @param files those of the basis that the stored rows were read from
   * @param bounds within which all the keys lie
   */
  MergeResult write(RowChanges changes, List<DataFile> files, List<Bounds> bounds) {
    return changes
        .counts()
        .and(tables.stream().map(table -> write(table, changes, files, bounds)).toList());
  }

  PlannedCommit write(
      OutputTable table, RowChanges changes, List<DataFile> files, List<Bounds> bounds) {

    if (table.output() == Output.HISTORY) {
      return table.edit(
          session,
          union(SelectList.of(VersionRow.shape(log.schema()).columns()), changes.newVersions()),
          files,
          union(SelectList.of("file_no", "pos"), changes.oldVersions()));
    }
    Optional<Rows> added =
        union(SelectList.ofAliases(log.schema().aliases()).and("t"), changes.newRows());
    Optional<Rows> removed = union(log.key().selected().and("file_no", "pos"), changes.oldRows());
    return removed.isEmpty() || table.reached() == 0 || table.equals(basis())
        ? table.edit(session, added, files, removed)
        : removeByKey(table, added, removed.get(), bounds);
  }

  /** Edits a mirror whose old rows were found in the history, by looking their keys up in it. */
  private PlannedCommit removeByKey(
      OutputTable mirror, Optional<Rows> added, Rows removed, List<Bounds> bounds) {
    TaskRunner runner = runner();
    Key key = log.key();
    Rows keys = runner.keep("removed_keys", removed.select(key.selected()));
    List<DataFile> files = runner.count(keys) == 0 ? List.of() : mirror.files(bounds);
    Rows positions =
        new KeySet(runner, key, keys)
            .among(mirror.rows(files, bounds).select(key.selected().and("file_no", "pos")))
            .select("file_no", "pos");
    return mirror.edit(session, added, files, Optional.of(runner.keep("removed", positions)));
  }

  private static Optional<Rows> union(SelectList columns, List<Rows> all) {
    return all.isEmpty()
        ? Optional.empty()
        : Optional.of(Rows.union(all.stream().map(rows -> rows.select(columns)).toList()));
  }
}
