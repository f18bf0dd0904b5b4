package dev.varve.internal.pipeline.ingest;

import static dev.varve.internal.base.sql.Sql.number;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.varve.internal.base.sql.Sql;
import dev.varve.internal.base.util.RepeatedHour;
import dev.varve.internal.state.ledger.LoadRole;
import dev.varve.internal.state.ledger.Origin;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;

/**
 * Which pass of a {@link RepeatedHour} the rows of loads lie in. They are in no order, and a
 * repeated row loses its own stamp, so only the modification times of their files can show it.
 */
final class LoadPasses {
  private final RepeatedHour hour;
  private final Map<Long, Long> written = new LinkedHashMap<>();
  private final Map<Long, Long> loads = new LinkedHashMap<>();
  private final Map<Long, Long> firstWrittenByLoad = new HashMap<>();

  LoadPasses(RepeatedHour hour) {
    this.hour = hour;
  }

  void add(long input, LoadRole role, Origin file) {
    long load =
        role.firstPart() == input ? requireNonNullElse(role.replaces(), input) : role.firstPart();
    written.put(input, file.modified());
    loads.put(input, load);
    firstWrittenByLoad.merge(load, file.modified(), Math::min);
  }

  /**
   * The condition that a row is of the second pass: its part was not written before that instant,
   * and its load's first file less than an hour after it.
   */
  Sql isSecond(Sql clock, long tolerance) {
    Map<Long, Long> firstWritten = new LinkedHashMap<>();
    loads.forEach(
        (input, load) -> firstWritten.put(input, requireNonNull(firstWrittenByLoad.get(load))));
    Sql second = Sql.of("(%s + %s)", clock, number(hour.middle()));
    return Sql.of(
        "(%1$s >= greatest(%3$s - %4$s, %5$s) AND %2$s < %3$s + %6$s)",
        FileStreams.byInput(written),
        FileStreams.byInput(firstWritten),
        second,
        number(tolerance),
        number(hour.middle()),
        number(hour.length()));
  }
}
