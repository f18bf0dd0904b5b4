package dev.varve.internal.pipeline.ingest;

import static dev.varve.internal.base.sql.Sql.literal;
import static dev.varve.internal.base.sql.Sql.number;

import dev.varve.internal.base.sql.Relation;
import dev.varve.internal.base.sql.SelectList;
import dev.varve.internal.base.sql.Session;
import dev.varve.internal.base.sql.Sql;
import dev.varve.internal.base.sql.SqlTemplate;
import dev.varve.internal.base.util.Micros;
import dev.varve.internal.base.util.RepeatedHour;
import java.time.Duration;
import java.util.List;

/** Which pass of one {@link RepeatedHour} each of its {@link LocalStamps} lies in. */
final class ClockSteps {
  private static final SqlTemplate STEPS = SqlTemplate.load(ClockSteps.class, "clock_steps.sql");

  /** Commits are not stamped in quite the order in which they are logged. */
  private static final long JITTER = Micros.of(Duration.ofMinutes(1));

  private final RepeatedHour hour;
  private final Sql stream;
  private final Sql place;
  private final Sql clock;

  /** For each stream that enters the second pass, the condition that a row is of it. */
  private final List<Sql> secondPasses;

  private final Sql loadedInSecondPass;

  /** Takes all of the table's local stamps in the hour. A load's rows are in no stream. */
  ClockSteps(
      Session session, RepeatedHour hour, FileStreams files, LoadPasses loads, Relation stamps) {
    this.hour = hour;
    this.stream = Sql.of("coalesce(%s, topic)", files.stream());
    this.place = Sql.of("coalesce(%s, \"position\")", files.place());
    this.clock = Sql.of("mod(stamp - %s, %s)", number(hour.start()), number(hour.length()));
    this.loadedInSecondPass = loads.isSecond(Sql.of("clock"), JITTER);
    this.secondPasses =
        session.list(
            STEPS
                .with(
                    "rows",
                    stamps.select(
                        located(Sql.TRUE)
                            .and("input")
                            .with(
                                "written",
                                Sql.of("%s - %s", files.written(), number(hour.middle())))))
                .with("length", hour.length())
                .with("jitter", JITTER),
            row -> secondPass(row.getString(1), row.getLong(2), row.getLong(3)));
  }

  /** The first pass's last moments may still follow the second's first. */
  private Sql secondPass(String own, long step, long lastEarly) {
    return Sql.of(
        "(stream = %s AND place >= %s AND (clock < %s OR place > %s))",
        literal(own), number(step), number(hour.length() - JITTER), number(lastEarly));
  }

  /** The columns that {@link #stamp} needs. They are NULL for rows that are no local stamps. */
  SelectList located(Sql isLocal) {
    return SelectList.of()
        .with("clock", Sql.of("CASE WHEN %s THEN %s END", isLocal, clock))
        .with("stream", Sql.of("CASE WHEN clock IS NOT NULL THEN %s END", stream))
        .with("place", Sql.of("CASE WHEN clock IS NOT NULL THEN %s END", place));
  }

  /** SQL for a row's stamp in its pass. */
  Sql stamp() {
    return Sql.of(
        "coalesce(clock + CASE WHEN %s OR %s THEN %s ELSE %s END, stamp)",
        Sql.any(secondPasses, condition -> condition),
        loadedInSecondPass,
        number(hour.middle()),
        number(hour.start()));
  }
}
