package dev.varve.internal.state.ledger;

import dev.varve.internal.base.sql.Sql;
import dev.varve.internal.base.util.Micros;
import java.io.Serializable;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * The latest time that a change may bear: a day ahead of the clock, which allows for any time zone.
 * A later one would outrank every real change to its key until that time came.
 */
public record StampLimit(long micros) implements Serializable {
  /** Ends a sentence about a time. */
  public static final String EXCEEDED = "is more than a day ahead of the clock";

  private static final long ALLOWANCE = Micros.of(Duration.ofDays(1));

  public static StampLimit at(long clock) {
    return new StampLimit(clock + ALLOWANCE);
  }

  public static StampLimit now() {
    return at(Micros.now());
  }

  /** Stricter, for a decoder: its clock may be ahead of the one by which rows are checked. */
  public static StampLimit whileDecoding() {
    return at(Micros.now() - ALLOWANCE / 2);
  }

  /** For a time that another clock has taken: that time, unless it is past the limit. */
  public long orClock(long time) {
    return allows(time) ? time : clock();
  }

  public long clock() {
    return micros - ALLOWANCE;
  }

  /** False for no time. */
  public boolean isExceededBy(@Nullable Long time) {
    return time != null && time > micros;
  }

  public boolean allows(long time) {
    return time <= micros;
  }

  /** Takes SQL for microseconds. */
  public Sql isExceededBy(Sql time) {
    return Sql.of("%s > %s", time, Sql.number(micros));
  }
}
