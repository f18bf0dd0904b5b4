package dev.varve.internal.pipeline.fold;

import static dev.varve.internal.base.sql.Sql.literal;
import static dev.varve.internal.base.sql.Sql.number;

import dev.varve.internal.base.sql.Relation;
import dev.varve.internal.base.sql.Sql;
import dev.varve.internal.base.sql.SqlTemplate;
import dev.varve.internal.state.changelog.TableLog;
import dev.varve.internal.state.loads.Load;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * Keeps one shard's loads from bearing on another's rows. All loads are numbered together, but an
 * event takes the period of its own shard's latest load.
 */
public final class ShardPeriods {
  private ShardPeriods() {}

  /** The condition that a row is among those which a load states. */
  public static Sql isCoveredBy(TableLog log, Load load) {
    return log.shard()
        .filter(column -> load.shard() != null)
        .map(column -> Sql.of("%s = %s", column, literal(load.shard())))
        .orElse(Sql.TRUE);
  }

  /** The same events, each in a period of its own shard. */
  static Relation narrowed(TableLog log, Relation events) {
    Optional<Sql> shard = log.shard();
    if (shard.isEmpty() || log.timeline().loads().isEmpty()) {
      return events;
    }
    List<Sql> spans = new ArrayList<>(List.of(Sql.of("('', 0, 0)")));
    for (String name : log.state().origins().shards()) {
      List<Load> own = log.timeline().loadsOf(name);
      for (int i = 0; i < own.size(); i++) {
        int next = i + 1 < own.size() ? own.get(i + 1).period() : Integer.MAX_VALUE;
        spans.add(Sql.of("(%s, %s, %s)", literal(name), number(own.get(i).period()), number(next)));
      }
    }
    return Relation.ofQuery(
        SqlTemplate.of(
                """
                SELECT events.* REPLACE (coalesce(own_period, 0)::INTEGER AS period) FROM ${events} events
                LEFT JOIN (VALUES ${spans}) spans(own_shard, own_period, next_own)
                  ON ${shard} = own_shard AND period >= own_period AND period < next_own\
                """)
            .with("events", events)
            .with("spans", Sql.list(spans))
            .with("shard", shard.get()),
        events.columns());
  }
}
