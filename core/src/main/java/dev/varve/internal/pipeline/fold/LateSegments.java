package dev.varve.internal.pipeline.fold;

import static dev.varve.internal.base.sql.Sql.number;

import dev.varve.internal.base.sql.Relation;
import dev.varve.internal.base.sql.Sql;
import dev.varve.internal.base.sql.SqlTemplate;
import dev.varve.internal.base.util.Micros;
import dev.varve.internal.state.changelog.TableLog;
import dev.varve.internal.state.loads.Load;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** The step that puts changes ahead of a load's segment which was read only after them. */
final class LateSegments {
  private static final SqlTemplate STEP = SqlTemplate.load(LateSegments.class, "late_segments.sql");

  private LateSegments() {}

  /** The same events, of which none lies before {@code fromPeriod}. */
  static Relation placed(TableLog log, Relation events, int fromPeriod) {
    List<Sql> starts = new ArrayList<>();
    List<Sql> lastStarts = new ArrayList<>();
    for (Load load : log.timeline().loads()) {
      Map<Long, Long> late = load.period() > fromPeriod ? load.lateStarts() : Map.of();
      late.forEach(
          (input, start) -> starts.add(Sql.of("(%s, %s::BIGINT)", number(input), number(start))));
      if (!late.isEmpty()) {
        lastStarts.add(Sql.of("(%s, %s::BIGINT)", number(load.period()), number(load.lastStart())));
      }
    }
    return starts.isEmpty()
        ? events
        : Relation.ofQuery(
            STEP.with("events", events)
                .with("key", log.key())
                .with("starts", Sql.list(starts))
                .with("lastStarts", Sql.list(lastStarts))
                .with("overlap", Micros.of(log.settings().loads().overlap())),
            events.columns());
  }
}
