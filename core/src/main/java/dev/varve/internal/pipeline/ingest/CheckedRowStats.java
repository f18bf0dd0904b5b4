package dev.varve.internal.pipeline.ingest;

import dev.varve.internal.base.sql.Session;
import dev.varve.internal.base.sql.Sql;
import dev.varve.internal.exec.Rows;
import dev.varve.internal.exec.TaskRunner;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The counts and other figures that checking one input's rows produced.
 *
 * @param earliest among the rows' own times, a rejected row's too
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

  static Map<Long, CheckedRowStats> of(Session session, List<CheckedSlice> slices, Rows malformed) {
    List<Rows> rows = new ArrayList<>();
    rows.add(
        malformed.select(
            Sql.of("input, row_no, NULL::BIGINT AS stamp, true AS bad, false AS key_readable")));
    slices.forEach(
        checked ->
            rows.add(
                checked
                    .slice()
                    .rows()
                    .select(
                        Sql.of("input, row_no, stamp, problem IS NOT NULL AS bad, key_readable"))));
    Sql parts =
        TaskRunner.of(session)
            .gather(
                "tallying",
                Rows.union(rows),
                (task, some) ->
                    Sql.of(
                        """
                        (SELECT input, bad, count(*) AS seen, count_if(NOT key_readable)::BIGINT AS keyless,
                          count(stamp) AS stamped,
                                min(stamp) AS earliest, max(stamp) AS newest, arg_max(stamp, row_no) AS last,
                                max(CASE WHEN stamp IS NOT NULL THEN row_no END) AS last_row
                         FROM %s GROUP BY input, bad)\
                        """,
                        some));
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
