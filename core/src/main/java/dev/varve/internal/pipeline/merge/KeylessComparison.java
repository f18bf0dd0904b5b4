package dev.varve.internal.pipeline.merge;

import static dev.varve.internal.base.sql.Sql.identifier;
import static dev.varve.internal.base.sql.Sql.number;

import dev.varve.internal.base.sql.KeyColumns;
import dev.varve.internal.base.sql.Relation;
import dev.varve.internal.base.sql.SelectList;
import dev.varve.internal.base.sql.Session;
import dev.varve.internal.base.sql.Sql;
import dev.varve.internal.base.sql.SqlTemplate;
import dev.varve.internal.config.Output;
import dev.varve.internal.exec.ByKey;
import dev.varve.internal.exec.KeySet;
import dev.varve.internal.exec.Rows;
import dev.varve.internal.exec.Size;
import dev.varve.internal.exec.TaskRunner;
import dev.varve.internal.pipeline.fold.Events;
import dev.varve.internal.pipeline.fold.Keyless;
import dev.varve.internal.pipeline.fold.VersionRow;
import dev.varve.internal.pipeline.merge.KeylessPlan.Edits;
import dev.varve.internal.state.changelog.TableLog;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * Works out the versions of a table without a key from all its events, and edits mirror and history
 * where they differ from those. A row that is right stays where it is. Hashes only choose and
 * partition the rows; it is their values that are compared.
 */
final class KeylessComparison {
  private static final String HASH = "value_hash";
  private static final KeyColumns BY_HASH = KeyColumns.of(List.of(Sql.of(HASH)));

  /** How many live rows a partition gains and loses. */
  private record Counts(long added, long retired) implements Serializable {}

  private final Merge merge;
  private final TableLog log;
  private final TaskRunner runner;

  KeylessComparison(Merge merge) {
    this.merge = merge;
    this.log = merge.log();
    this.runner = merge.runner();
  }

  Edits ofAll() {
    return compare(inputs(), allRows());
  }

  /** Looks only at the rows that have the values of some events. */
  Edits ofValuesIn(List<Rows> events) {
    Optional<KeySet> hashes =
        KeySet.ofDistinct(runner, "hashes", BY_HASH, events.stream().map(this::hashed).toList());
    List<Rows> inputs = new ArrayList<>();
    for (Rows all : inputs()) {
      Rows chosen =
          hashes.isPresent()
              ? hashes.get().among(hashed(all)).map((task, rows) -> rows.without(HASH))
              : all.where(Sql.FALSE);
      inputs.add(runner.keep("chosen", chosen));
    }
    return compare(inputs, inputs.stream().mapToLong(runner::count).sum());
  }

  /** The stored rows of each table, and then the events. */
  private List<Rows> inputs() {
    List<Rows> inputs = new ArrayList<>();
    merge.tables().forEach(table -> inputs.add(table.rows(table.files(List.of()), List.of())));
    inputs.add(new Events(log).of(log.entries()));
    return inputs;
  }

  private long allRows() {
    return TableLog.storedRows(log.entries())
        + Size.sum(merge.tables(), table -> Size.ofFiles(table.files(List.of()))).rows();
  }

  private Rows hashed(Rows rows) {
    SelectList hash = SelectList.of().with(HASH, Sql.of("hash(%s)", log.identity()));
    return rows.making((task, some) -> some.with(hash));
  }

  private Edits compare(List<Rows> inputs, long rows) {
    TableLog whole = log;
    List<Output> outputs = merge.tables().stream().map(OutputTable::output).toList();
    ByKey.Done<Counts> done =
        runner.byKey(
            "merging",
            new ByKey(log.identity(), inputs, null, rows, log.changelog().rowBytes()),
            (task, parts, results) -> comparePartition(task, whole, outputs, parts, results));
    List<PlannedCommit> commits = new ArrayList<>();
    for (OutputTable table : merge.tables()) {
      commits.add(
          table.edit(
              merge.session(),
              Optional.ofNullable(done.outputs().get(lacking(table.output()))),
              table.files(List.of()),
              Optional.ofNullable(done.outputs().get(surplus(table.output())))));
    }
    return new Edits(
        commits,
        done.results().stream().mapToLong(Counts::added).sum(),
        done.results().stream().mapToLong(Counts::retired).sum());
  }

  private static String lacking(Output output) {
    return "new_" + output.word();
  }

  private static String surplus(Output output) {
    return "old_" + output.word();
  }

  private static Counts comparePartition(
      Session session,
      TableLog log,
      List<Output> outputs,
      List<Relation> parts,
      ByKey.Outputs results) {
    Relation versions =
        session.keep("versions", Keyless.versions(session, log, parts.get(outputs.size())));
    Counts counts = new Counts(0, 0);
    for (int i = 0; i < outputs.size(); i++) {
      Output output = outputs.get(i);
      boolean mirror = output == Output.MIRROR;
      SelectList compared =
          log.identity().selected().and(mirror ? List.of("t") : VersionRow.COLUMNS);
      Relation stored = session.keep("stored", parts.get(i));
      Relation wanted = mirror ? versions.where(Sql.of("valid_to IS NULL")) : versions;
      Relation differences = session.keep("differences", differences(compared, wanted, stored));
      results.add(lacking(output), lackingRows(compared, differences));
      results.add(surplus(output), surplusRows(compared, differences, stored));
      // Each table has the same live rows.
      if (i == 0) {
        Relation live = mirror ? differences : differences.where(Sql.of("valid_to IS NULL"));
        counts = count(session, log, live);
      }
      session.drop(stored, differences);
    }
    session.drop(versions);
    return counts;
  }

  /** Each distinct row that the table has too seldom or too often, with how many it is short. */
  private static Relation differences(SelectList compared, Relation wanted, Relation stored) {
    return Relation.union(
            List.of(
                wanted.select(compared).with(SelectList.of().with("side", number(1))),
                stored.select(compared).with(SelectList.of().with("side", number(-1)))))
        .groupedBy(compared.names(), SelectList.of().with("short", Sql.of("sum(side)::BIGINT")))
        .where(Sql.of("short <> 0"));
  }

  private static Relation lackingRows(SelectList compared, Relation differences) {
    return differences
        .where(Sql.of("short > 0"))
        .with(SelectList.of().with("nth", Sql.of("unnest(range(short))")))
        .select(compared);
  }

  /** Of equal rows, those in the last files go. */
  private static Relation surplusRows(SelectList compared, Relation differences, Relation stored) {
    return Relation.ofQuery(
        SqlTemplate.of(
                """
                SELECT file_no, pos
                FROM ${stored} a JOIN (SELECT *, rowid AS kind FROM ${differences} WHERE short < 0) b ON ${equal}
                QUALIFY row_number() OVER (PARTITION BY kind ORDER BY file_no DESC, pos DESC) <= -short\
                """)
            .with("stored", stored)
            .with("differences", differences)
            .with(
                "equal",
                Sql.all(
                    compared.names(),
                    name -> Sql.of("a.%1$s IS NOT DISTINCT FROM b.%1$s", identifier(name)))),
        "file_no",
        "pos");
  }

  /** A live row that only gets another time is neither added nor retired. */
  private static Counts count(Session session, TableLog log, Relation live) {
    return session
        .list(
            Sql.of(
                """
                SELECT coalesce(sum(greatest(gain, 0)), 0)::BIGINT, coalesce(sum(greatest(-gain, 0)), 0)::BIGINT
                FROM (SELECT sum(short) AS gain FROM %s GROUP BY %s)\
                """,
                live, log.identity()),
            row -> new Counts(row.getLong(1), row.getLong(2)))
        .get(0);
  }
}
