package dev.varve.internal.pipeline.merge;

import dev.varve.internal.base.sql.Session;
import dev.varve.internal.base.sql.Sql;
import dev.varve.internal.config.Output;
import dev.varve.internal.config.Tuning;
import dev.varve.internal.exec.ByKey;
import dev.varve.internal.exec.KeySet;
import dev.varve.internal.exec.Rows;
import dev.varve.internal.exec.TaskRunner;
import dev.varve.internal.format.DataFile;
import dev.varve.internal.format.Table;
import dev.varve.internal.pipeline.fold.Versions;
import dev.varve.internal.state.changelog.Key;
import dev.varve.internal.state.changelog.OutputMarker;
import dev.varve.internal.state.changelog.TableLog;
import dev.varve.internal.state.loads.Load;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Folds the keys in a {@link Scope}, and turns how the result differs from the tables into edits.
 */
final class Merge {
  private final Session session;
  private final TaskRunner runner;
  private final TableLog log;
  private final Key key;
  private final Tuning tuning;
  private final List<OutputTable> tables;
  private final OutputTable basis;
  private final List<Load> guarded;

  /** History comes first among the tables if it is there: it knows all that the mirror does. */
  Merge(
      Session session, TableLog log, Tuning tuning, List<OutputTable> tables, List<Load> guarded) {
    this.session = session;
    this.runner = TaskRunner.of(session);
    this.log = log;
    this.key = log.key();
    this.tuning = tuning;
    this.tables = tables;
    this.basis = tables.get(0);
    this.guarded = guarded;
  }

  MergeResult plan(boolean compareWithOld) {
    Scope scope = new MergePlanner(session, log, basis, tuning).decide(compareWithOld);
    ByKey.Done<MergeResult> folded =
        scope.rows() == 0 ? new ByKey.Done<>(List.of(), Map.of()) : fold(scope);
    MergeResult sum = folded.results().stream().reduce(MergeResult.NONE, MergeResult::plus);
    if (scope.direct() != null) {
      sum = sum.plus(MergeResult.of(scope.direct().counts()));
    }
    return sum.and(tables.stream().map(table -> commit(table, scope, folded.outputs())).toList());
  }

  private PlannedCommit commit(OutputTable table, Scope scope, Map<String, Rows> folded) {
    boolean history = table.output() == Output.HISTORY;
    return Optional.ofNullable(scope.direct())
        .map(Direct::whole)
        .flatMap(
            load -> table.copy(session, load, history ? asVersions(log) : (task, rows) -> rows))
        .orElseGet(() -> history ? history(table, scope, folded) : mirror(table, scope, folded));
  }

  private ByKey.Done<MergeResult> fold(Scope scope) {
    Table base = basis.base();
    PartitionMerge.Plan plan =
        new PartitionMerge.Plan(
            log,
            tables.stream().map(OutputTable::output).toList(),
            basis.reached(),
            basis.reached() == 0 && base != null ? OutputMarker.of(base).batch() : basis.reached(),
            scope.fromPeriod(),
            guarded);
    return runner.byKey(
        "merging",
        new ByKey(
            key,
            List.of(scope.events(), scope.existing()),
            scope.linked(),
            scope.rows(),
            log.changelog().rowBytes()),
        (task, inputs, outputs) ->
            new PartitionMerge(task, plan, outputs).run(inputs.get(0), inputs.get(1)));
  }

  private PlannedCommit history(OutputTable table, Scope scope, Map<String, Rows> folded) {
    Sql columns = Sql.list(log.schema().aliases());
    Direct direct = scope.direct();
    Rows ended = direct == null ? null : direct.ended();
    Rows rows =
        union(
            Sql.of("%s, valid_from, valid_to, ended_by, is_deleted", columns),
            folded.get(PartitionMerge.HISTORY_ROWS),
            direct == null ? null : direct.begun().map(asVersions(log)),
            ended == null
                ? null
                : ended.select(
                    Sql.of(
                        "%s, valid_from, ends AS valid_to, cause AS ended_by, is_deleted",
                        columns)));
    return table.edit(
        session,
        rows,
        scope.files(),
        union(Sql.of("file_no, pos"), folded.get(PartitionMerge.HISTORY_DEAD), ended));
  }

  private static Rows.Step asVersions(TableLog log) {
    return (task, rows) ->
        Sql.of(
            "(%s)",
            new Versions(log, log.settings().history()).ofSoleStates(rows, Sql.NULL, Sql.NULL));
  }

  private PlannedCommit mirror(OutputTable table, Scope scope, Map<String, Rows> folded) {
    Direct direct = scope.direct();
    Rows rows =
        union(
            Sql.of("%s, t", Sql.list(log.schema().aliases())),
            folded.get(PartitionMerge.MIRROR_ROWS),
            direct == null ? null : direct.begun());
    Rows dead =
        union(
            Sql.of("%s, file_no, pos", key),
            folded.get(PartitionMerge.MIRROR_DEAD),
            direct == null ? null : direct.ended());
    if (dead == null || table.reached() == 0 || table.equals(basis)) {
      return table.edit(session, rows, scope.files(), dead);
    }
    Rows keys = runner.keep("dying", dead.select(key.sql()));
    List<DataFile> files = runner.count(keys) == 0 ? List.of() : table.files(scope.bounds());
    Rows positions =
        new KeySet(runner, key, keys)
            .among(table.rows(files, scope.bounds()).select(Sql.of("%s, file_no, pos", key)));
    return table.edit(
        session, rows, files, runner.keep("dead", positions.select(Sql.of("file_no, pos"))));
  }

  /** Some columns of those that are not null; null if all are. */
  private static @Nullable Rows union(Sql columns, @Nullable Rows... all) {
    List<Rows> some =
        Stream.of(all).filter(Objects::nonNull).map(rows -> rows.select(columns)).toList();
    return some.isEmpty() ? null : Rows.union(some);
  }
}
