package dev.varve.internal.pipeline.fold;

import static dev.varve.internal.base.sql.Sql.fill;

import dev.varve.internal.base.sql.Session;
import dev.varve.internal.state.changelog.Key;
import dev.varve.internal.state.changelog.TableLog;
import dev.varve.internal.state.ledger.InputStats;
import org.jspecify.annotations.Nullable;

/** The steps that put each key's events in order. They end in {@code ordered}, which adds n. */
final class EventOrder {
  private static final String ORIGIN = "name_rank, place, path_rank";

  private final Session session;
  private final TableLog log;
  private final Key key;

  /** A table of the truncates as events without a key; null if there are none. */
  private final @Nullable String truncates;

  EventOrder(Session session, TableLog log) {
    this.session = session;
    this.log = log;
    this.key = log.key();
    this.truncates =
        log.has(InputStats.Trait.TRUNCATES) ? new Events(log).truncates(session) : null;
  }

  String steps(String events) {
    boolean restarts = log.state().events() && mayRestart(events);
    String placed =
        log.has(InputStats.Trait.TOMBSTONES)
            ? withTombstonesPlaced(events)
            : "SELECT *, NULL::BIGINT AS deleted_at FROM " + events;
    return fill(
        """
        placed AS (${placed} ${truncates}),
        stretched AS (${stretched}),
        ordered AS (
          SELECT *, 2 * row_number() OVER (
            PARTITION BY ${key} ORDER BY period, tier, ${stretch} seq NULLS FIRST, stamp, ${origin}) AS n
          FROM stretched)\
        """,
        "placed",
        placed,
        "truncates",
        truncates == null ? "" : truncatesOfEachKey(events),
        "stretched",
        restarts ? stretches() : "FROM placed",
        "key",
        key,
        "stretch",
        restarts ? "stretch, NOT snapshot," : "",
        "origin",
        ORIGIN);
  }

  /**
   * In a steady stream no key's positions restart, and looking at each key would cost two sorts.
   */
  private boolean mayRestart(String events) {
    return truncates != null
        || session.count(
                """
                (FROM (SELECT bool_or(snapshot OR seq IS NULL) OR min(server) <> max(server) OR count(server) < count(*)
                              OR max(stamp) - min(stamp) > %d AS restarts
                       FROM %s WHERE tier >= 0 AND op <> 'X') WHERE restarts)\
                """
                    .formatted(Fold.LONGEST_PAUSE, events))
            > 0;
  }

  /** A seed stands for all that came before, truncates included. */
  private String truncatesOfEachKey(String events) {
    return "UNION ALL BY NAME FROM (SELECT %1$s FROM %2$s GROUP BY %1$s HAVING min(tier) >= 0), %3$s"
        .formatted(key, events, truncates);
  }

  /**
   * A tombstone has no position, so it takes that of its key's previous message. If it is the only
   * trace of the delete, the broker's time is the best that is known of it.
   */
  private String withTombstonesPlaced(String events) {
    return fill(
        """
        SELECT * EXCLUDE (anchor) REPLACE (
                 CASE op WHEN 'X' THEN 'D' ELSE op END AS op, coalesce(anchor.period, period) AS period,
                 CASE op WHEN 'X' THEN anchor.seq ELSE seq END AS seq, coalesce(anchor.stamp, stamp) AS stamp,
                 coalesce(anchor.tier, tier) AS tier, coalesce(anchor.snapshot, snapshot) AS snapshot,
                 coalesce(anchor.t, t) AS t, CASE op WHEN 'X' THEN anchor.server ELSE server END AS server),
               CASE WHEN op = 'X' AND anchor.op = 'U' AND part IS NOT NULL THEN t END AS deleted_at
        FROM (SELECT *, CASE op WHEN 'X' THEN last_value(
                  CASE WHEN op IN ('U', 'D') AND tier >= 0 THEN {'period': period, 'tier': tier, 'snapshot': snapshot, 'seq': seq, 'stamp': stamp, 't': t, 'server': server, 'op': op} END
                  IGNORE NULLS) OVER (PARTITION BY ${key}, part ORDER BY ${origin} ROWS UNBOUNDED PRECEDING) END AS anchor
              FROM ${events})
        WHERE op <> 'X' OR anchor IS NOT NULL\
        """,
        "key",
        key,
        "origin",
        ORIGIN,
        "events",
        events);
  }

  /**
   * Log positions can restart, so they only order a stretch of changes that follow each other
   * closely.
   */
  private String stretches() {
    return fill(
        """
        SELECT *, count_if(restarts) OVER (w ROWS UNBOUNDED PRECEDING) AS stretch
        FROM (SELECT *, server IS DISTINCT FROM lag(server) OVER w
                        OR (server IS NOT NULL AND (snapshot OR seq IS NULL OR stamp - lag(stamp) OVER w > ${pause})) AS restarts
              FROM placed WINDOW w AS ${byTime})
        WINDOW w AS ${byTime}\
        """,
        "pause",
        Fold.LONGEST_PAUSE,
        "byTime",
        "(PARTITION BY %s ORDER BY period, tier, stamp, NOT snapshot, seq NULLS FIRST, %s)"
            .formatted(key, ORIGIN));
  }
}
