package dev.varve.internal.config;

import dev.varve.internal.base.util.Names;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalTime;
import java.time.ZoneId;
import java.time.ZonedDateTime;
import java.time.format.DateTimeFormatter;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Sizes, durations and times as settings and flags spell them. */
public final class Quantities {
  private static final Pattern AMOUNT = Pattern.compile("(\\d+(?:\\.\\d+)?)\\s*([a-z]*)");
  private static final Pattern SIZE_UNIT = Pattern.compile("([kmgt]?)(i?b)?");

  private Quantities() {}

  /** Units are binary: 1 GB is 1,024 MB. */
  public static long bytes(String text) {
    Matcher amount = amount(text);
    Matcher unit = SIZE_UNIT.matcher(amount.group(2));
    if (!unit.matches()) {
      throw new IllegalArgumentException(text);
    }
    int power = unit.group(1).isEmpty() ? 0 : "kmgt".indexOf(unit.group(1)) + 1;
    return (long) (Double.parseDouble(amount.group(1)) * Math.pow(1024, power));
  }

  public static Duration duration(String text) {
    Matcher amount = amount(text);
    double count = Double.parseDouble(amount.group(1));
    Duration unit =
        switch (count == 0 ? "s" : amount.group(2)) {
          case "ms" -> Duration.ofMillis(1);
          case "s", "sec", "second", "seconds" -> Duration.ofSeconds(1);
          case "m", "min", "minute", "minutes" -> Duration.ofMinutes(1);
          case "h", "hour", "hours" -> Duration.ofHours(1);
          case "d", "day", "days" -> Duration.ofDays(1);
          default -> throw new IllegalArgumentException(text);
        };
    return Duration.ofMillis((long) (count * unit.toMillis()));
  }

  /** An ISO time; a date alone means the given time of that day. */
  public static Instant instant(String text, ZoneId zone, LocalTime timeOfDate) {
    String iso =
        text.strip()
            .replaceFirst("(?<=\\d) (?=\\d\\d:)", "T")
            .replaceFirst("(T.*[+-]\\d\\d)$", "$1:00");
    if (!iso.contains("T")) {
      return LocalDate.parse(iso).atTime(timeOfDate).atZone(zone).toInstant();
    }
    return ZonedDateTime.parse(iso, DateTimeFormatter.ISO_DATE_TIME.withZone(zone)).toInstant();
  }

  /** Cuts a list at its commas, except those within brackets, as in {@code decimal(12,2)}. */
  public static List<String> splitOutsideBrackets(String text) {
    return Stream.of(text.split(",(?![^(]*\\))", -1))
        .map(String::strip)
        .filter(part -> !part.isEmpty())
        .toList();
  }

  private static Matcher amount(String text) {
    Matcher amount = AMOUNT.matcher(Names.fold(text.strip()));
    if (!amount.matches()) {
      throw new IllegalArgumentException(text);
    }
    return amount;
  }
}
