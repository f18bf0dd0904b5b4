package dev.varve.internal.pipeline.fold;

import dev.varve.internal.base.sql.Relation;
import dev.varve.internal.base.sql.Session;
import dev.varve.internal.base.sql.Sql;
import dev.varve.internal.base.sql.SqlTemplate;
import dev.varve.internal.state.changelog.Key;
import dev.varve.internal.state.changelog.TableLog;
import dev.varve.internal.state.ledger.InputStats;
import dev.varve.internal.state.ledger.LedgerEntry;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The steps that put each key's events in order. They end in {@code ordered}, which adds n. */
final class EventOrder {
  private static final SqlTemplate NEAR_TRUNCATES =
      SqlTemplate.load(EventOrder.class, "near_truncates.sql");
  private static final SqlTemplate ORDER = SqlTemplate.load(EventOrder.class, "order.sql");
  private static final SqlTemplate RESTARTS = SqlTemplate.load(EventOrder.class, "restarts.sql");
  private static final SqlTemplate STRETCHES = SqlTemplate.load(EventOrder.class, "stretches.sql");
  private static final SqlTemplate TOMBSTONES =
      SqlTemplate.load(EventOrder.class, "tombstones.sql");
  private static final SqlTemplate TRUNCATES = SqlTemplate.load(EventOrder.class, "truncates.sql");

  private static final Sql BY_TIME =
      Sql.of("period, tier, stamp, NOT snapshot, seq NULLS FIRST, name_rank, place, path_rank");
  private static final Sql BY_POSITION =
      Sql.of(
          "PARTITION BY period, tier, server, positioned"
              + " ORDER BY seq NULLS FIRST, stamp, name_rank, place, path_rank");
  private static final Sql POSITIONED = Sql.of("(server IS NULL OR NOT (snapshot OR seq IS NULL))");

  /** A file's number, an offset and a row. */
  private static final Pattern BINLOG = Pattern.compile("\\d+ \\d+ \\d+");

  /** The names of files may be random, so the connector's clock counts first. */
  private static final Sql SENT =
      Sql.of(
          "CASE WHEN NOT snapshot THEN (coalesce(captured, 0)::HUGEINT << 64) +"
              + " (stream_rank::HUGEINT << 40) + place END");

  /** Each event has two neighbours, so choosing among no more truncates would spare nothing. */
  private static final int FEW_TRUNCATES = 2;

  private final Session session;
  private final TableLog log;
  private final Key key;

  /** A table of the truncates as events without a key; null if there are none. */
  private final @Nullable Sql truncates;

  /** Whether a key gets only the truncates next to its events. */
  private final boolean onlyNear;

  /** With {@code everyTruncate}, each key also gets the truncates that cannot matter to it. */
  EventOrder(Session session, TableLog log, boolean everyTruncate) {
    this.session = session;
    this.log = log;
    this.key = log.key();
    Relation all = log.has(InputStats.Trait.TRUNCATES) ? new Events(log).truncates(session) : null;
    this.onlyNear =
        all != null
            && !everyTruncate
            && log.shard().isEmpty()
            && session.count(all) > FEW_TRUNCATES;
    this.truncates = all == null ? null : onlyNear ? numbered(session, all) : all.sql();
  }

  /** No event lies before {@code fromPeriod}. */
  SnapshotOrder snapshots(Relation events, int fromPeriod) {
    return new SnapshotOrder(session, log, events, truncates, fromPeriod);
  }

  Sql steps(Relation events, SnapshotOrder snapshots) {
    boolean mixed =
        log.hasImports()
            && log.entries().stream().anyMatch(entry -> entry.contents().lastSequence() != null);
    boolean restarts = (log.state().events() || mixed) && mayRestart(events);
    Sql deletes =
        log.has(InputStats.Trait.TOMBSTONES)
            ? TOMBSTONES.with("key", key).with("events", events).sql()
            : Sql.of("SELECT *, NULL::BIGINT AS deleted_at FROM %s", events);
    Sql placed = snapshots.placed(SharedPositions.settled(session, log, events, deletes));
    return ORDER
        .with("placed", placed)
        .with(
            "truncates",
            truncates == null
                ? Sql.EMPTY
                : Sql.of("UNION ALL BY NAME (%s)", truncatesOfEachKey(events, placed, truncates)))
        .with("stretched", restarts ? stretches() : Sql.of("FROM placed"))
        .with("key", key)
        .with("stretch", restarts ? Sql.of("stretch, NOT snapshot,") : Sql.EMPTY)
        .sql();
  }

  private boolean mayRestart(Relation events) {
    return truncates != null
        || session.number(RESTARTS.with("events", events).with("pause", Fold.LONGEST_PAUSE)) > 0;
  }

  private Sql stretches() {
    return STRETCHES
        .with("key", key)
        .with("byTime", BY_TIME)
        .with("pause", Fold.LONGEST_PAUSE)
        .with(
            "sent",
            log.entries().stream().anyMatch(EventOrder::isFromBinlog)
                ? SENT
                : Sql.of("NULL::BIGINT"))
        .sql();
  }

  private static boolean isFromBinlog(LedgerEntry entry) {
    String position = entry.contents().lastSequence();
    return position != null && BINLOG.matcher(position).matches();
  }

  private static Sql numbered(Session session, Relation truncates) {
    return session.keep("numbered_truncates", withOrders(TRUNCATES).with("truncates", truncates));
  }

  /** A key with a seed gets none, since a seed stands for truncates too. */
  private Sql truncatesOfEachKey(Relation events, Sql placed, Sql truncates) {
    Sql keys = Sql.of("(SELECT %1$s FROM %2$s GROUP BY %1$s HAVING min(tier) >= 0)", key, events);
    if (!onlyNear) {
      return log.shard()
          .map(shard -> Sql.of("FROM %s JOIN %s USING (%s)", keys, truncates, shard))
          .orElse(Sql.of("FROM %s, %s", keys, truncates));
    }
    return withOrders(NEAR_TRUNCATES)
        .with("placed", placed)
        .with("truncates", truncates)
        .with("keys", keys)
        .with("key", key)
        .with("sameKey", key.equal("near", "keys"))
        .sql();
  }

  private static SqlTemplate withOrders(SqlTemplate step) {
    return step.with("byTime", BY_TIME)
        .with("byPosition", BY_POSITION)
        .with("positioned", POSITIONED);
  }
}
