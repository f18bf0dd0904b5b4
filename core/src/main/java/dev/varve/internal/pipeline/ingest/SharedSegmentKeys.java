package dev.varve.internal.pipeline.ingest;

import static dev.varve.internal.base.sql.Sql.number;
import static java.util.Objects.requireNonNull;

import dev.varve.internal.base.sql.KeyColumns;
import dev.varve.internal.base.sql.Relation;
import dev.varve.internal.base.sql.SelectList;
import dev.varve.internal.base.sql.Session;
import dev.varve.internal.base.sql.Sql;
import dev.varve.internal.config.AddedColumn;
import dev.varve.internal.exec.Rows;
import dev.varve.internal.exec.TaskRunner;
import dev.varve.internal.state.changelog.ReceivedRows;
import dev.varve.internal.state.changelog.TableLog;
import dev.varve.internal.state.ledger.InputIds;
import dev.varve.internal.state.ledger.LedgerEntry;
import dev.varve.internal.state.loads.Load;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;

/**
 * Tells segments from successive loads that are only named like them. Segments share just the keys
 * of the rows that moved from one to another while they were read. In a table without a key, whole
 * rows are compared, and any number of those may be equal by chance.
 */
public final class SharedSegmentKeys {
  private static final long FEW = 10;

  /** Two segments, by their lanes, and the number of keys that both have. */
  public record Pair(String one, String other, long keys) {}

  private SharedSegmentKeys() {}

  /** Two segments of a load that share more than a few keys, if there are such. */
  public static Optional<Pair> tooMany(Session session, TableLog log, Load load) {
    Map<String, List<LedgerEntry>> segments = load.segments();
    boolean keyless = log.settings().key().isEmpty();
    // Where loads are only appended, it makes no difference how many they are.
    if (segments.size() < 2 || !(keyless ? log.keepsRepeatedRows() : load.hasDuplicates())) {
      return Optional.empty();
    }
    KeyColumns compared = log.identity();
    KeyColumns key = KeyColumns.of(List.of(Sql.of("h")));
    Rows keys =
        ReceivedRows.of(log)
            .scan(load.parts(), compared.aliases(), List.of(AddedColumn.INPUT))
            .select(
                SelectList.of()
                    .with("h", Sql.of("hash(%s)", compared))
                    .with("segment", segmentOf(load)));
    Rows counts =
        TaskRunner.of(session)
            .keepByKey(
                "shared",
                key,
                List.of(keys),
                some ->
                    Relation.ofQuery(
                        Sql.of(
                            """
                            SELECT one, other, sum(n)::BIGINT AS n
                            FROM (SELECT min(segment) AS one, max(segment) AS other,
                                    least(arg_min(n, segment), arg_max(n, segment)) AS n
                                  FROM (SELECT h, segment, count(*) AS n FROM %s GROUP BY h, segment)
                                  GROUP BY h)
                            WHERE one < other GROUP BY one, other\
                            """,
                            some.get(0)),
                        "one",
                        "other",
                        "n"));
    List<String> lanes = List.copyOf(segments.keySet());
    return session
        .list(
            Sql.of(
                "SELECT one, other, sum(n)::BIGINT FROM %s GROUP BY one, other ORDER BY 3 DESC, 1,"
                    + " 2",
                counts.relation(session)),
            row -> new Pair(lanes.get(row.getInt(1)), lanes.get(row.getInt(2)), row.getLong(3)))
        .stream()
        .filter(
            pair ->
                isTooMany(
                    keyless,
                    pair.keys(),
                    Math.min(
                        TableLog.rows(requireNonNull(segments.get(pair.one()))),
                        TableLog.rows(requireNonNull(segments.get(pair.other()))))))
        .findFirst();
  }

  private static boolean isTooMany(boolean keyless, long shared, long rows) {
    return shared * 2 > rows || (!keyless && shared > Math.max(FEW, rows / 100));
  }

  /** The number of a changelog row's segment, in the order of {@link Load#segments}. */
  static Sql segmentOf(Load load) {
    List<List<LedgerEntry>> segments = List.copyOf(load.segments().values());
    List<Sql> cases =
        IntStream.range(1, segments.size())
            .mapToObj(
                i ->
                    Sql.of(
                        "WHEN %s THEN %s",
                        InputIds.of(segments.get(i)).contains(Sql.of("_input")), number(i)))
            .toList();
    return cases.isEmpty() ? number(0) : Sql.of("CASE %s ELSE 0 END", Sql.join(" ", cases));
  }
}
