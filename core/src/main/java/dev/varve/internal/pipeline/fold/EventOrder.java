package dev.varve.internal.pipeline.fold;

import dev.varve.internal.base.sql.Relation;
import dev.varve.internal.base.sql.Session;
import dev.varve.internal.base.sql.Sql;
import dev.varve.internal.base.sql.SqlTemplate;
import dev.varve.internal.state.changelog.Key;
import dev.varve.internal.state.changelog.TableLog;
import dev.varve.internal.state.ledger.InputStats;
import org.jspecify.annotations.Nullable;

/** The steps that put each key's events in order. They end in {@code ordered}, which adds n. */
final class EventOrder {
  private static final SqlTemplate ORDER = SqlTemplate.load(EventOrder.class, "order.sql");
  private static final SqlTemplate RESTARTS = SqlTemplate.load(EventOrder.class, "restarts.sql");
  private static final SqlTemplate STRETCHES = SqlTemplate.load(EventOrder.class, "stretches.sql");
  private static final SqlTemplate TOMBSTONES =
      SqlTemplate.load(EventOrder.class, "tombstones.sql");

  private final Session session;
  private final TableLog log;
  private final Key key;

  /** A table of the truncates as events without a key; null if there are none. */
  private final @Nullable Relation truncates;

  EventOrder(Session session, TableLog log) {
    this.session = session;
    this.log = log;
    this.key = log.key();
    this.truncates =
        log.has(InputStats.Trait.TRUNCATES) ? new Events(log).truncates(session) : null;
  }

  Sql steps(Relation events) {
    boolean restarts = log.state().events() && mayRestart(events);
    Sql placed =
        log.has(InputStats.Trait.TOMBSTONES)
            ? TOMBSTONES.with("key", key).with("events", events).sql()
            : Sql.of("SELECT *, NULL::BIGINT AS deleted_at FROM %s", events);
    return ORDER
        .with("placed", placed)
        .with("truncates", truncates == null ? Sql.EMPTY : truncatesOfEachKey(events, truncates))
        .with(
            "stretched",
            restarts
                ? STRETCHES.with("key", key).with("pause", Fold.LONGEST_PAUSE)
                : Sql.of("FROM placed"))
        .with("key", key)
        .with("stretch", restarts ? Sql.of("stretch, NOT snapshot,") : Sql.EMPTY)
        .sql();
  }

  private boolean mayRestart(Relation events) {
    return truncates != null
        || session.number(RESTARTS.with("events", events).with("pause", Fold.LONGEST_PAUSE)) > 0;
  }

  /** Adds each truncate to each key, but for those with a seed, which stands for truncates too. */
  private Sql truncatesOfEachKey(Relation events, Relation truncates) {
    return Sql.of(
        "UNION ALL BY NAME FROM (SELECT %1$s FROM %2$s GROUP BY %1$s HAVING min(tier) >= 0), %3$s",
        key, events, truncates);
  }
}
