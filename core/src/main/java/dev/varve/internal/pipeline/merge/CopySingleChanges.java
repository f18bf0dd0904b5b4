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
    long folded = eventsOf(merge, others);
    // Subtracting spares a join of all keys.
    PartialCopy copy =
        new PartialCopy(merge, others, events, copied -> merge.runner().count(events) - folded);
    return copy.run(
        events,
        folded + merge.runner().count(others.rows()),
        "the only change of " + Words.count(copy.copiedKeys(), "key"));
  }

  private static long eventsOf(Merge merge, KeySet keys) {
    Relation sums =
        merge
            .runner()
            .gather(
                "counting",
                keys.rows(),
                (task, some) -> some.select(SelectList.of().with("events", Sql.of("sum(events)"))));
    return merge.session().number(Sql.of("SELECT coalesce(sum(events), 0)::BIGINT FROM %s", sums));
  }

  /** Each with the number of its {@code events}. */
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
                            "SELECT %1$s, count(*) AS events FROM %2$s GROUP BY %1$s HAVING events"
                                + " > 1 OR NOT bool_and(whole)",
                            columns, inputs.get(0)),
                        SelectList.of(columns.names()).and("events").names()));
    return new KeySet(merge.runner(), key, keys);
  }
}
