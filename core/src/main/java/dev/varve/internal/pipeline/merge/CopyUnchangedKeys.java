package dev.varve.internal.pipeline.merge;

import dev.varve.internal.base.sql.Relation;
import dev.varve.internal.base.sql.SelectList;
import dev.varve.internal.base.sql.Sql;
import dev.varve.internal.base.util.Words;
import dev.varve.internal.exec.KeySet;
import dev.varve.internal.exec.Rows;
import dev.varve.internal.pipeline.fold.Events;
import dev.varve.internal.state.changelog.Key;
import dev.varve.internal.state.changelog.TableLog;
import dev.varve.internal.state.ledger.LedgerEntry;
import dev.varve.internal.state.loads.Load;
import java.util.List;

/**
 * The plan for making tables from one load and some changes. A key that has one row in the load and
 * no change is copied, and only the other keys are folded.
 */
record CopyUnchangedKeys() implements MergePlan {
  @Override
  public Outcome run(Merge merge) {
    TableLog log = merge.log();

    Load load = log.timeline().loads().get(0);
    List<LedgerEntry> changes = log.entries().stream().filter(LedgerEntry::holdsChanges).toList();
    Events events = new Events(log);
    Rows loaded = CopyLoad.rowsOf(log, load);
    KeySet changed =
        keysToFold(merge, events.of(changes), events.of(load.parts()), load.hasDuplicates());

    PartialCopy copy = new PartialCopy(merge, changed, loaded, merge.runner()::count);
    return copy.run(
        events.of(log.entries()),
        TableLog.rows(changes) + 2 * merge.runner().count(changed.rows()),
        Words.count(copy.copiedKeys(), "unchanged key") + " from the load");
  }

  /** The keys that have a change, or several rows in the load. */
  private static KeySet keysToFold(Merge merge, Rows changes, Rows loaded, boolean duplicates) {
    Key key = merge.log().key();
    SelectList columns = key.selected();
    Rows keys =
        merge
            .runner()
            .keepByKey(
                "changed",
                key,
                duplicates
                    ? List.of(changes.select(columns), loaded.select(columns))
                    : List.of(changes.select(columns)),
                inputs ->
                    Relation.ofQuery(
                        duplicates
                            ? Sql.of(
                                "SELECT DISTINCT * FROM %1$s UNION SELECT %2$s FROM %3$s GROUP BY"
                                    + " %2$s HAVING count(*) > 1",
                                inputs.get(0), columns, inputs.get(1))
                            : Sql.of("SELECT DISTINCT * FROM %s", inputs.get(0)),
                        columns.names()));
    return new KeySet(merge.runner(), key, keys);
  }
}
