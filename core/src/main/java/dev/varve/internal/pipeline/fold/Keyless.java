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
    Relation cuts = log.has(InputStats.Trait.TRUNCATES) ? new Events(log).truncates(session) : null;
    Sql truncated =
        cuts == null
            ? Sql.NULL
            : Sql.of(
"""
(SELECT min(cut.t) FROM %s cut
 WHERE (cut.t, coalesce(cut.seq, ''), cut.name_rank, cut.place)
     > (e.t, coalesce(e.seq, ''), e.name_rank, e.place))\
""",
                cuts);
    return VersionRow.shape(log.schema())
        .and("t")
        .of(
            KEYLESS
                .with("columns", Sql.list(log.schema().aliases()))
                .with("ownTime", Versions.ownTime(log))
                .with("replaced", end.isEmpty() ? Sql.NULL : Sql.of("CASE %s END", end))
                .with("truncated", truncated)
                .with("events", EventRow.shape(log.schema()).check(events)));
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
