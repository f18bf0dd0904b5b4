package dev.varve.internal.pipeline.fold;

import static dev.varve.internal.base.sql.Sql.number;

import dev.varve.internal.base.sql.Relation;
import dev.varve.internal.base.sql.Session;
import dev.varve.internal.base.sql.Sql;
import dev.varve.internal.base.sql.SqlTemplate;
import dev.varve.internal.config.TableSettings;
import dev.varve.internal.state.changelog.TableLog;
import dev.varve.internal.state.ledger.InputStats;
import dev.varve.internal.state.loads.Load;
import dev.varve.internal.state.loads.LoadTimeline;
import java.util.stream.Stream;

/** The rule for tables without a key: a row stays for good, or until the next whole load. */
public final class Keyless {
  private static final SqlTemplate KEYLESS = SqlTemplate.load(Keyless.class, "keyless.sql");

  private Keyless() {}

  /** The period of the load that replaced everything before it; 0 if none has. */
  public static int livePeriod(TableLog log, LoadTimeline timeline) {
    return replacing(log, timeline).mapToInt(Load::period).max().orElse(0);
  }

  /** Turns events into {@linkplain VersionRow versions}, which also keep their {@code t}. */
  public static Relation versions(Session session, TableLog log, Relation events) {
    Sql end =
        Sql.join(
            " ",
            replacing(log, log.timeline())
                .map(
                    load ->
                        Sql.of(
                            "WHEN period < %s THEN %s", number(load.period()), number(load.time())))
                .toList());
    return VersionRow.shape(log.schema())
        .and("t")
        .of(
            KEYLESS
                .with("columns", Sql.list(log.schema().aliases()))
                .with("ownTime", Versions.ownTime(log))
                .with("replaced", end.isEmpty() ? Sql.NULL : Sql.of("CASE %s END", end))
                .with(
                    "events",
                    withNextTruncate(session, log, EventRow.shape(log.schema()).check(events))));
  }

  private static Sql withNextTruncate(Session session, TableLog log, Relation events) {
    if (!log.has(InputStats.Trait.TRUNCATES)) {
      return Sql.of("(SELECT *, NULL::BIGINT AS truncated FROM %s)", events);
    }
    return SqlTemplate.of(
            """
            (SELECT e.*, truncated FROM (SELECT *, ${moment} AS moment FROM ${events}) e
             ASOF LEFT JOIN (SELECT t AS truncated, ${moment} AS moment FROM ${truncates}) cut
             ON e.moment < cut.moment)\
            """)
        .with("moment", Sql.of("{t: t, seq: coalesce(seq, ''), name: name_rank, place: place}"))
        .with("events", events)
        .with("truncates", new Events(log).truncates(session))
        .sql();
  }

  private static Stream<Load> replacing(TableLog log, LoadTimeline timeline) {
    return timeline.loads().stream()
        .filter(Load::whole)
        .filter(
            load ->
                log.settings().mode() == TableSettings.Mode.REPLACE
                    // A database's copy holds the rows that were appended before it, too.
                    || load.head().origin().fromDatabase());
  }
}
