package dev.varve.internal.pipeline.ingest;

import dev.varve.internal.base.sql.Relation;
import dev.varve.internal.base.sql.Session;
import dev.varve.internal.base.sql.Sql;
import dev.varve.internal.base.util.Words;
import dev.varve.internal.exec.Rows;
import dev.varve.internal.exec.TaskRunner;
import dev.varve.internal.pipeline.source.Remarks;
import dev.varve.internal.state.changelog.BareDeletes;
import dev.varve.internal.state.erasures.ErasedRows;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/**
 * The rows of a batch that go into the changelog: those that passed their checks, less what has
 * been erased.
 *
 * @param rows as {@link TypedSlice#rows} gives them; null if the batch has no slices
 * @param rejects leaves out the erased ones
 * @param dropped how many rows of each input were left out, less the deletes that an import gained
 */
record AcceptedRows(@Nullable Rows rows, Rows.Step rejects, Map<Long, Long> dropped) {
  static AcceptedRows all(@Nullable Rows rows) {
    return new AcceptedRows(rows, (task, rejects) -> rejects, Map.of());
  }

  /** Where some rows are {@code events}, all have that member. A replay's rows are among them. */
  static AcceptedRows without(
      ErasedRows erased,
      @Nullable Rows all,
      boolean events,
      boolean replay,
      Session session,
      Remarks remarks) {
    ErasedRows.InTasks known = erased.forTasks();
    Rows.Step rejects = (task, rows) -> rows.where(Sql.of("NOT %s", known.in(task).inReject()));
    if (all == null || !(replay || erased.reachesColumns())) {
      return new AcceptedRows(all, rejects, Map.of());
    }
    Rows.Step scrub =
        (task, rows) -> {
          Relation kept = ErasedAtSource.scrub(known.in(task), rows);
          return events
              ? kept.replacing(
                  "event",
                  Sql.of(
                      "CASE WHEN %s THEN struct_update(event, patch := NULL::VARCHAR) ELSE event"
                          + " END",
                      BareDeletes.isMarkedIn(Sql.of("old"))))
              : kept;
        };
    return new AcceptedRows(all.map(scrub), rejects, countDropped(session, all, scrub, remarks));
  }

  private static Map<Long, Long> countDropped(
      Session session, Rows all, Rows.Step scrub, Remarks remarks) {
    Relation counts =
        TaskRunner.of(session)
            .gather(
                "erased",
                all,
                (task, some) ->
                    Relation.ofQuery(
                        Sql.of(
                            """
                            SELECT input, sum(sign)::BIGINT AS dropped, (-sum(sign * (%s)::INTEGER))::BIGINT AS bared
                            FROM (SELECT input, old, 1 AS sign FROM %s UNION ALL SELECT input, old, -1 FROM %s)
                            GROUP BY input\
                            """,
                            BareDeletes.isMarkedIn(Sql.of("old")), some, scrub.apply(task, some)),
                        "input",
                        "dropped",
                        "bared"));
    Map<Long, Long> dropped = new HashMap<>();
    AtomicLong bared = new AtomicLong();
    session.forEach(
        Sql.of("FROM %s", counts),
        row -> {
          dropped.merge(row.getLong(1), row.getLong(2), Long::sum);
          bared.addAndGet(row.getLong(3));
        });
    dropped.values().removeIf(rows -> rows == 0);
    if (!dropped.isEmpty()) {
      remarks.note(
          "Besides the rows counted here, %s %d of erased keys."
              .formatted(
                  remarks.isDryRun() ? "would drop" : "dropped",
                  dropped.values().stream().mapToLong(Long::longValue).sum()));
    }
    if (bared.get() > 0) {
      remarks.note(
          "%s only the key of %s with an erased value."
              .formatted(remarks.verb("Kept", "keep"), Words.count(bared.get(), "row")));
    }
    return dropped;
  }
}
