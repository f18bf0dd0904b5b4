package dev.varve.database.postgres;

import dev.varve.internal.base.util.Micros;
import dev.varve.internal.pipeline.source.events.values.LogicalTypes;
import io.debezium.connector.postgresql.PostgresValueConverter;
import io.debezium.data.SpecialValueDecimal;
import java.math.BigDecimal;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.OffsetDateTime;
import java.time.OffsetTime;
import java.time.format.DateTimeFormatter;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.postgresql.util.PGInterval;
import org.postgresql.util.PGobject;

/**
 * PostgreSQL's own spelling of the values that Debezium has parsed, so that they equal a copy's.
 */
final class PgText {
  /** As a count of days or microseconds. */
  static final long INFINITY = Long.MAX_VALUE;

  private static final Pattern NUMBER = Pattern.compile("-?\\d+\\.\\d+(E-?\\d+)?");

  private static final Map<Object, Long> INFINITIES =
      Map.of(
          PostgresValueConverter.POSITIVE_INFINITY_LOCAL_DATE, INFINITY,
          PostgresValueConverter.NEGATIVE_INFINITY_LOCAL_DATE, -INFINITY,
          PostgresValueConverter.POSITIVE_INFINITY_INSTANT, INFINITY,
          PostgresValueConverter.NEGATIVE_INFINITY_INSTANT, -INFINITY,
          PostgresValueConverter.POSITIVE_INFINITY_OFFSET_DATE_TIME, INFINITY,
          PostgresValueConverter.NEGATIVE_INFINITY_OFFSET_DATE_TIME, -INFINITY);

  private PgText() {}

  static String of(Object value) {
    if (value instanceof SpecialValueDecimal number) {
      return number
          .getDecimalValue()
          .map(BigDecimal::toPlainString)
          .orElseGet(() -> String.valueOf(number.toDouble()));
    }
    if (value instanceof byte[] bytes) {
      return "\\x" + HexFormat.of().formatHex(bytes);
    }
    if (value instanceof OffsetTime time) {
      return DateTimeFormatter.ISO_LOCAL_TIME.format(time) + "+00";
    }
    if (value instanceof PGInterval interval) {
      return interval(interval);
    }
    if (value instanceof PGobject figure) {
      return NUMBER.matcher(figure.toString()).replaceAll(number -> shortest(number.group()));
    }
    return value.toString();
  }

  /** Days since 1970 for a date, and microseconds for a time. */
  static long count(Object time) {
    Long infinite = INFINITIES.get(time);
    if (infinite != null) {
      return infinite;
    }
    if (time instanceof LocalDate date) {
      return date.toEpochDay();
    }
    Instant instant = time instanceof OffsetDateTime zoned ? zoned.toInstant() : (Instant) time;
    return instant.getEpochSecond() >= INFINITY / 1_000_000 ? INFINITY : Micros.of(instant);
  }

  /** The elements of an array that has one dimension. */
  static List<@Nullable String> elements(String array) {
    List<@Nullable String> items = new ArrayList<>();
    int at = 1;
    while (at < array.length() - 1) {
      boolean quoted = array.charAt(at) == '"';
      String ends = quoted ? "\"" : ",}";
      StringBuilder item = new StringBuilder();
      at += quoted ? 1 : 0;
      while (ends.indexOf(array.charAt(at)) < 0) {
        at += array.charAt(at) == '\\' ? 1 : 0;
        item.append(array.charAt(at++));
      }
      at += quoted ? 2 : 1;
      items.add(!quoted && "NULL".contentEquals(item) ? null : item.toString());
    }
    return items;
  }

  /** In the style 'postgres', where a part that follows a negative one carries its sign. */
  private static String interval(PGInterval value) {
    List<String> parts = new ArrayList<>();
    String plus = "";
    for (Map.Entry<String, Integer> unit :
        List.of(
            Map.entry("year", value.getYears()),
            Map.entry("mon", value.getMonths()),
            Map.entry("day", value.getDays()))) {
      int count = unit.getValue();
      if (count != 0) {
        parts.add((count > 0 ? plus : "") + count + " " + unit.getKey() + (count == 1 ? "" : "s"));
        plus = count < 0 ? "+" : "";
      }
    }
    Duration time =
        Duration.ofHours(value.getHours())
            .plusMinutes(value.getMinutes())
            .plusSeconds(value.getWholeSeconds())
            .plus(value.getMicroSeconds(), ChronoUnit.MICROS);
    if (parts.isEmpty() || !time.isZero()) {
      parts.add((time.isNegative() ? "" : plus) + LogicalTypes.clock(time));
    }
    return String.join(" ", parts);
  }

  private static String shortest(String number) {
    BigDecimal value = new BigDecimal(number).stripTrailingZeros();
    int exponent = value.precision() - value.scale() - 1;
    return exponent >= -4 && exponent < 15
        ? value.toPlainString()
        : String.format(
            Locale.ROOT, "%se%+03d", value.scaleByPowerOfTen(-exponent).toPlainString(), exponent);
  }
}
