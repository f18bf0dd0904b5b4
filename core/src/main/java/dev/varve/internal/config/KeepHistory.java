package dev.varve.internal.config;

import dev.varve.internal.base.util.Micros;
import dev.varve.internal.base.util.Names;
import java.io.Serializable;
import java.time.Duration;
import java.time.Instant;
import java.time.Period;
import java.time.ZoneOffset;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** How long a version stays after it has ended. Months and years are the calendar's, in UTC. */
public record KeepHistory(Period period) implements Serializable {
  private static final Pattern AMOUNT = Pattern.compile("(\\d{1,5})\\s*([a-z]+)");
  public static final Duration LONGEST_DELAY = Duration.ofDays(7);
  private static final int DELAYS_IN_PERIOD = 10;

  /** Null if all history is kept. */
  static @Nullable KeepHistory of(SettingsNode node) {
    if (node.text().filter(text -> Names.same(text.strip(), "forever")).isPresent()) {
      return null;
    }
    return node.parse(
            KeepHistory::parse,
            "a whole number of days, weeks, months or years, such as 90d, 12w, 18mo or 7y, or"
                + " 'forever'. The least is 1d, and 'm' is refused since it may mean minutes")
        .orElse(null);
  }

  private static KeepHistory parse(String text) {
    Matcher amount = AMOUNT.matcher(Names.fold(text));
    int count = amount.matches() ? Integer.parseInt(amount.group(1)) : 0;
    if (count == 0) {
      throw new IllegalArgumentException(text);
    }
    return new KeepHistory(
        switch (amount.group(2)) {
          case "d", "day", "days" -> Period.ofDays(count);
          case "w", "week", "weeks" -> Period.ofWeeks(count);
          case "mo", "month", "months" -> Period.ofMonths(count);
          case "y", "year", "years" -> Period.ofYears(count);
          default -> throw new IllegalArgumentException(text);
        });
  }

  /** The time before which a version must have ended to expire, in microseconds. */
  public long horizonAt(Instant now) {
    return Micros.of(now.atZone(ZoneOffset.UTC).minus(period).toInstant());
  }

  /** How far the horizon moves before a run applies it again, as each removal rewrites files. */
  public Duration delay() {
    Duration share =
        Duration.between(Micros.toInstant(horizonAt(Instant.EPOCH)), Instant.EPOCH)
            .dividedBy(DELAYS_IN_PERIOD);
    return share.compareTo(LONGEST_DELAY) < 0 ? share : LONGEST_DELAY;
  }

  @Override
  public String toString() {
    return period.getYears() > 0
        ? period.getYears() + "y"
        : period.getMonths() > 0 ? period.getMonths() + "mo" : period.getDays() + "d";
  }
}
