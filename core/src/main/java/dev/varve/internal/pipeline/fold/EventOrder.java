package dev.varve.internal.pipeline.fold;

import static dev.varve.internal.base.sql.Sql.number;

import dev.varve.internal.base.sql.Session;
import dev.varve.internal.base.sql.Sql;
import dev.varve.internal.base.sql.SqlTemplate;
import dev.varve.internal.state.changelog.Key;
import dev.varve.internal.state.changelog.TableLog;
import dev.varve.internal.state.ledger.InputStats;
import org.jspecify.annotations.Nullable;

/** The steps that put each key's events in order. They end in {@code ordered}, which adds n. */
final class EventOrder {
  private static final Sql ORIGIN = Sql.of("name_rank, place, path_rank");

  private final Session session;
  private final TableLog log;
  private final Key key;

  /** A table of the truncates as events without a key; null if there are none. */
  private final @Nullable Sql truncates;

  EventOrder(Session session, TableLog log) {
    this.session = session;
    this.log = log;
    this.key = log.key();
    this.truncates =
        log.has(InputStats.Trait.TRUNCATES) ? new Events(log).truncates(session) : null;
  }

  Sql steps(Sql events) {
    boolean restarts = log.state().events() && mayRestart(events);
    Sql placed =
        log.has(InputStats.Trait.TOMBSTONES)
            ? withTombstonesPlaced(events)
            : Sql.of("SELECT *, NULL::BIGINT AS deleted_at FROM %s", events);
    return SqlTemplate.of(
            """
            placed AS (${placed} ${truncates}),
            stretched AS (${stretched}),
            ordered AS (
              SELECT *, 2 * row_number() OVER (
                PARTITION BY ${key} ORDER BY period, tier, ${stretch} seq NULLS FIRST, stamp, ${origin}) AS n
              FROM stretched)\
            """)
        .with("placed", placed)
        .with("truncates", truncates == null ? Sql.EMPTY : truncatesOfEachKey(events))
        .with("stretched", restarts ? stretches() : Sql.of("FROM placed"))
        .with("key", key)
        .with("stretch", restarts ? Sql.of("stretch, NOT snapshot,") : Sql.EMPTY)
        .with("origin", ORIGIN)
        .sql();
  }

  /**
   * In a steady stream no key's positions restart, and looking at each key would cost two sorts.
   */
  private boolean mayRestart(Sql events) {
    return truncates != null
        || session.count(
                Sql.of(
                    """
                    (FROM (SELECT bool_or(snapshot OR seq IS NULL) OR min(server) <> max(server)
                                  OR count(server) < count(*)
                                  OR max(stamp) - min(stamp) > %s AS restarts
                           FROM %s WHERE tier >= 0 AND op <> 'X') WHERE restarts)\
                    """,
                    number(Fold.LONGEST_PAUSE), events))
            > 0;
  }

  /** A seed stands for all that came before, truncates included. */
  private Sql truncatesOfEachKey(Sql events) {
    return Sql.of(
        "UNION ALL BY NAME FROM (SELECT %1$s FROM %2$s GROUP BY %1$s HAVING min(tier) >= 0), %3$s",
        key, events, truncates);
  }

  /**
   * A tombstone has no position, so it takes that of its key's previous message. If it is the only
   * trace of the delete, the broker's time is the best that is known of it.
   */
  private Sql withTombstonesPlaced(Sql events) {
    return SqlTemplate.of(
            """
            SELECT * EXCLUDE (anchor) REPLACE (
                     CASE op WHEN 'X' THEN 'D' ELSE op END AS op, coalesce(anchor.period, period) AS period,
                     CASE op WHEN 'X' THEN anchor.seq ELSE seq END AS seq, coalesce(anchor.stamp, stamp) AS stamp,
                     coalesce(anchor.tier, tier) AS tier, coalesce(anchor.snapshot, snapshot) AS snapshot,
                     coalesce(anchor.t, t) AS t, CASE op WHEN 'X' THEN anchor.server ELSE server END AS server),
                   CASE WHEN op = 'X' AND anchor.op = 'U' AND part IS NOT NULL THEN t END AS deleted_at
            FROM (SELECT *, CASE op WHEN 'X' THEN last_value(
                      CASE WHEN op IN ('U', 'D') AND tier >= 0
                        THEN {'period': period, 'tier': tier, 'snapshot': snapshot, 'seq': seq,
                              'stamp': stamp, 't': t, 'server': server, 'op': op} END
                      IGNORE NULLS) OVER (PARTITION BY ${key}, part ORDER BY ${origin} ROWS UNBOUNDED PRECEDING)
                        END AS anchor
                  FROM ${events})
            WHERE op <> 'X' OR anchor IS NOT NULL\
            """)
        .with("key", key)
        .with("origin", ORIGIN)
        .with("events", events)
        .sql();
  }

  /**
   * Log positions can restart, so they only order a stretch of changes that follow each other
   * closely.
   */
  private Sql stretches() {
    return SqlTemplate.of(
            """
            SELECT *, count_if(restarts) OVER (w ROWS UNBOUNDED PRECEDING) AS stretch
            FROM (SELECT *, server IS DISTINCT FROM lag(server) OVER w
                            OR (server IS NOT NULL
                                AND (snapshot OR seq IS NULL OR stamp - lag(stamp) OVER w > ${pause})) AS restarts
                  FROM placed WINDOW w AS ${byTime})
            WINDOW w AS ${byTime}\
            """)
        .with("pause", Fold.LONGEST_PAUSE)
        .with(
            "byTime",
            Sql.of(
                "(PARTITION BY %s ORDER BY period, tier, stamp, NOT snapshot, seq NULLS FIRST, %s)",
                key, ORIGIN))
        .sql();
  }
}
