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
import java.util.List;

/**
 * The plan for making tables from changes alone. A key whose only change states a whole row is
 * copied, and only the other keys are folded.
 */
record CopySingleChanges() implements MergePlan {
  @Override
  public Outcome run(Merge merge) {
    TableLog log = merge.log();

    Rows events = new Events(log).of(log.entries());
    KeySet others = keysToFold(merge, events);
    PartialCopy copy = new PartialCopy(merge, others, events);
    return copy.run(
        events,
        TableLog.rows(log.entries()) - copy.copiedKeys() + merge.runner().count(others.rows()),
        "the only change of " + Words.count(copy.copiedKeys(), "key"));
  }

  private static KeySet keysToFold(Merge merge, Rows events) {
    Key key = merge.log().key();
    SelectList columns = key.selected();
    Rows judged =
        events.select(
            key.selected().with("whole", Sql.of("op = 'U' AND missing IS NULL AND patch IS NULL")));
    Rows keys =
        merge
            .runner()
            .keepByKey(
                "changed",
                key,
                List.of(judged),
                inputs ->
                    Relation.ofQuery(
                        Sql.of(
                            "SELECT %1$s FROM %2$s GROUP BY %1$s HAVING sum(if(whole, 1, 2)) > 1",
                            columns, inputs.get(0)),
                        columns.names()));
    return new KeySet(merge.runner(), key, keys);
  }
}
