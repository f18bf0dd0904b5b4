package dev.varve.internal.base.util;

import java.time.Duration;
import java.time.Instant;
import java.time.ZoneId;
import java.time.zone.ZoneOffsetTransition;
import java.time.zone.ZoneRules;
import java.util.ArrayList;
import java.util.List;
import java.util.OptionalLong;
import java.util.stream.LongStream;

/**
 * A span that a zone's clocks show twice, since they are set back in autumn. Times are
 * microseconds.
 *
 * @param start the instant at which the first pass begins
 * @param length of each pass. It is an hour almost everywhere
 */
public record RepeatedHour(long start, long length) {
  private static final Duration LONGEST = Duration.ofDays(1);

  /** Those of which either pass reaches into a span of time. */
  public static List<RepeatedHour> between(long from, long to, ZoneId zone) {
    List<RepeatedHour> hours = new ArrayList<>();
    ZoneRules rules = zone.getRules();
    Instant last = Micros.toInstant(to).plus(LONGEST);
    ZoneOffsetTransition next = rules.nextTransition(Micros.toInstant(from).minus(LONGEST));
    while (next != null && next.getInstant().isBefore(last)) {
      long length = -Micros.of(next.getDuration());
      RepeatedHour hour = new RepeatedHour(Micros.of(next.getInstant()) - length, length);
      if (next.isOverlap() && hour.meets(from, to)) {
        hours.add(hour);
      }
      next = rules.nextTransition(next.getInstant());
    }
    return hours;
  }

  /** The start of the second pass. */
  public long middle() {
    return start + length;
  }

  public long end() {
    return middle() + length;
  }

  public boolean meets(long from, long to) {
    return from < end() && to >= start;
  }

  /**
   * For a local time of this hour, read in either pass: the instant that lies near another, such as
   * a file's modification time. Empty if neither does.
   */
  public OptionalLong near(long time, long other) {
    long first = start + (time - start) % length;
    return LongStream.of(first, first + length)
        .filter(reading -> Math.abs(other - reading) < length / 2)
        .findFirst();
  }
}
