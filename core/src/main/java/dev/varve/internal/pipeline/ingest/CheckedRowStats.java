package dev.varve.internal.pipeline.ingest;

import dev.varve.internal.base.sql.Relation;
import dev.varve.internal.base.sql.SelectList;
import dev.varve.internal.base.sql.Session;
import dev.varve.internal.base.sql.Sql;
import dev.varve.internal.exec.Rows;
import dev.varve.internal.exec.TaskRunner;
import dev.varve.internal.state.ledger.StampLimit;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The counts and other figures that checking one input's rows produced.
 *
 * @param earliest among the rows' own times, a rejected row's too, unless it is in the future
 * @param newest among the good rows' own times
 * @param lastRow the time of the last row that has one. A rejected row cannot set it back
 * @param unstamped good rows without a time of their own
 */
record CheckedRowStats(
    long rejected,
    long rejectedWithoutKey,
    long unstamped,
    @Nullable Long earliest,
    @Nullable Long newest,
    @Nullable Long lastRow) {
  static final CheckedRowStats NONE = new CheckedRowStats(0, 0, 0, null, null, null);

  static Map<Long, CheckedRowStats> of(
      Session session, List<CheckedSlice> slices, Rows malformed, StampLimit limit) {
    List<Rows> rows = new ArrayList<>();
    rows.add(
        malformed.select(
            SelectList.of("input", "row_no")
                .with("stamp", Sql.of("NULL::BIGINT"))
                .with("bad", Sql.TRUE)
                .with("key_readable", Sql.of("key IS NOT NULL"))));
    slices.forEach(
        checked ->
            rows.add(
                checked
                    .slice()
                    .rows()
                    .select(
                        SelectList.of("input", "row_no", "stamp")
                            .with("bad", Sql.of("problem IS NOT NULL"))
                            .and("key_readable"))));
    Sql counted =
        Sql.of("CASE WHEN NOT (bad AND %s) THEN stamp END", limit.isExceededBy(Sql.of("stamp")));
    Relation parts =
        TaskRunner.of(session)
            .gather(
                "tallying",
                Rows.union(rows),
                (task, some) ->
                    some.replacing("stamp", counted)
                        .groupedBy(
                            List.of("input", "bad"),
                            SelectList.of()
                                .with("seen", Sql.of("count(*)"))
                                .with("keyless", Sql.of("count_if(NOT key_readable)::BIGINT"))
                                .with("stamped", Sql.of("count(stamp)"))
                                .with("earliest", Sql.of("min(stamp)"))
                                .with("newest", Sql.of("max(stamp)"))
                                .with("last", Sql.of("arg_max(stamp, row_no)"))
                                .with(
                                    "last_row",
                                    Sql.of("max(CASE WHEN stamp IS NOT NULL THEN row_no END)"))));
    Map<Long, CheckedRowStats> tallies = new HashMap<>();
    session.forEach(
        Sql.of(
            """
            SELECT input, sum(seen) FILTER (bad)::BIGINT, sum(keyless) FILTER (bad)::BIGINT,
              sum(seen - stamped) FILTER (NOT bad)::BIGINT,
                   min(earliest), max(newest) FILTER (NOT bad),
                     greatest(arg_max(last, last_row), arg_max(last, last_row) FILTER (NOT bad))
            FROM %s GROUP BY input\
            """,
            parts),
        row ->
            tallies.put(
                row.getLong(1),
                new CheckedRowStats(
                    row.getLong(2),
                    row.getLong(3),
                    row.getLong(4),
                    (Long) row.getObject(5),
                    (Long) row.getObject(6),
                    (Long) row.getObject(7))));
    return tallies;
  }
}
