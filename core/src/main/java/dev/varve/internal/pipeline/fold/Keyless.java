package dev.varve.internal.pipeline.fold;

import static dev.varve.internal.base.sql.Sql.number;

import dev.varve.internal.base.sql.Relation;
import dev.varve.internal.base.sql.Session;
import dev.varve.internal.base.sql.Sql;
import dev.varve.internal.base.sql.SqlTemplate;
import dev.varve.internal.config.TableSettings;
import dev.varve.internal.state.changelog.TableLog;
import dev.varve.internal.state.ledger.InputStats;
import dev.varve.internal.state.ledger.LedgerEntry;
import dev.varve.internal.state.loads.Load;
import dev.varve.internal.state.loads.LoadTimeline;
import java.util.OptionalLong;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/** The rules for tables without a key: a row stays for good, or until a whole load lacks it. */
public final class Keyless {
  private static final SqlTemplate KEYLESS = SqlTemplate.load(Keyless.class, "keyless.sql");

  private static final SqlTemplate COPIES = SqlTemplate.load(Keyless.class, "copies.sql");

  private Keyless() {}

  /**
   * A time after which nothing is repeated, so that each later row has a version of its own. Empty
   * if all rows have.
   */
  public static OptionalLong repeatsUntil(TableLog log) {
    if (!log.keepsRepeatedRows()) {
      return OptionalLong.empty();
    }
    long firstChange =
        log.entries().stream()
            .filter(LedgerEntry::holdsChanges)
            .mapToLong(entry -> entry.contents().earliest())
            .min()
            .orElse(Long.MAX_VALUE);
    return LongStream.concat(
            replacing(log, log.timeline())
                .filter(load -> load.period() > 1 || firstChange <= load.time())
                .mapToLong(Load::time),
            log.truncating().stream().mapToLong(entry -> entry.contents().latest()))
        .max();
  }

  /** The period of the load that replaced everything before it; 0 if none has. */
  public static int livePeriod(TableLog log, LoadTimeline timeline) {
    return replacing(log, timeline).mapToInt(Load::period).max().orElse(0);
  }

  /**
   * Turns events into {@linkplain VersionRow versions}, which also keep their {@code t}. Events
   * with equal values must come together.
   */
  public static Relation versions(Session session, TableLog log, Relation events) {
    Relation rows = versionOfEach(session, log, events);
    return repeatsUntil(log).isEmpty()
        ? rows
        : Relation.ofQuery(
            COPIES.with("columns", log.identity()).with("rows", rows), rows.columns());
  }

  /** As {@link #versions}, but as if no row were repeated. It treats each event by itself. */
  public static Relation versionOfEach(Session session, TableLog log, Relation events) {
    Sql end =
        Sql.join(
            " ",
            replacing(log, log.timeline())
                .map(
                    load ->
                        Sql.of(
                            "WHEN coalesce(last_period, period) < %s AND %s THEN %s",
                            number(load.period()),
                            ShardPeriods.isCoveredBy(log, load),
                            number(load.time())))
                .toList());
    return VersionRow.shape(log.schema())
        .and("t")
        .of(
            KEYLESS
                .with("columns", Sql.list(log.schema().aliases()))
                .with(
                    "ownTime",
                    Sql.of(
                        "CASE WHEN NOT %s THEN %s END",
                        KeptDates.ignoresRowTime(log, Sql.of("missing")), Versions.ownTime(log)))
                .with(
                    "stated",
                    Sql.in(
                        Sql.of("replaced"),
                        log.timeline().loads().stream()
                            .filter(Load::isTruncate)
                            .map(Load::time)
                            .toList()))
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
             ASOF LEFT JOIN (SELECT t AS truncated, ${shard} AS cut_shard, ${moment} AS moment FROM ${truncates}) cut
             ON ${shard} = cut_shard AND e.moment < cut.moment)\
            """)
        .with("moment", Sql.of("{t: t, seq: coalesce(seq, ''), name: name_rank, place: place}"))
        .with("shard", log.shard().orElse(Sql.TRUE))
        .with("events", events)
        .with("truncates", new Events(log).truncates(session))
        .sql();
  }

  private static Stream<Load> replacing(TableLog log, LoadTimeline timeline) {
    return timeline.loads().stream()
        .filter(load -> load.imputes(log.settings().loads()))
        .filter(
            load ->
                log.settings().mode() == TableSettings.Mode.REPLACE
                    || load.isTruncate()
                    // A database's copy holds the rows that were appended before it, too.
                    || load.head().origin().fromDatabase());
  }
}
