package dev.varve.internal.pipeline.merge;

import static dev.varve.internal.base.sql.Sql.number;

import dev.varve.internal.base.sql.SelectList;
import dev.varve.internal.base.sql.Sql;
import dev.varve.internal.base.util.Words;
import dev.varve.internal.config.AddedColumn;
import dev.varve.internal.exec.Rows;
import dev.varve.internal.format.DataFile;
import dev.varve.internal.state.changelog.TableLog;
import dev.varve.internal.state.ledger.InputIds;
import dev.varve.internal.state.loads.Load;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * The plan for a changelog that holds one load, with no key twice, and no change. The load's rows
 * are the tables' rows.
 *
 * @param splice whether to copy the compressed column chunks of the changelog's files without
 *     decoding them, where those files allow it
 */
record CopyLoad(boolean splice) implements MergePlan {
  @Override
  public Outcome run(Merge merge) {
    TableLog log = merge.log();
    Load load = log.timeline().loads().get(0);
    Rows loaded = rowsOf(log, load);
    long keys = merge.runner().count(loaded);
    RowChanges changes = RowChanges.inserting(log, loaded, keys);

    List<DataFile> files = log.changelog().filesOf(InputIds.of(load.parts()));
    boolean filesAreTheLoad =
        DataFile.rows(files) == keys && files.stream().allMatch(file -> file.deletes().isEmpty());
    List<PlannedCommit> commits = new ArrayList<>();
    boolean anySpliced = false;
    for (OutputTable table : merge.tables()) {
      Optional<PlannedCommit> spliced =
          splice && filesAreTheLoad
              ? table.splice(merge.session(), files, load.time())
              : Optional.empty();
      anySpliced |= spliced.isPresent();
      commits.add(spliced.orElseGet(() -> merge.write(table, changes, List.of(), List.of())));
    }
    return new Outcome(
        changes.counts().and(commits),
        "copy the load's %s into %s%s"
            .formatted(
                Words.count(keys, "key"),
                merge.tableWords(),
                anySpliced ? ", without decoding its columns" : ""));
  }

  /** A load's rows, each with the load's time as {@code t}. */
  static Rows rowsOf(TableLog log, Load load) {
    InputIds parts = InputIds.of(load.parts());
    List<Sql> aliases = log.schema().aliases();
    // An erasure by a column turns some of them into deletes.
    Rows rows =
        log.state().erasures()
            ? log.changelog()
                .scan(parts, aliases, List.of(AddedColumn.OP))
                .where(Sql.of("_op <> 'delete'"))
                .select(SelectList.ofAliases(aliases).and("file_no", "pos"))
            : log.changelog().scan(parts, aliases, List.of());
    return rows.with(SelectList.of().with("t", Sql.of("%s::BIGINT", number(load.time()))));
  }
}
