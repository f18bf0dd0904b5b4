package dev.varve.hudi;

import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeFormatterBuilder;
import java.time.temporal.ChronoField;
import java.util.Locale;
import org.apache.commons.lang3.StringUtils;

/** The times on a Hudi timeline: milliseconds in UTC, as text that sorts in their order. */
final class Instants {
  private static final int DIGITS = 17;
  private static final DateTimeFormatter FORM =
      new DateTimeFormatterBuilder()
          .appendPattern("yyyyMMddHHmmss")
          .appendValue(ChronoField.MILLI_OF_SECOND, 3)
          .toFormatter(Locale.ROOT)
          .withZone(ZoneOffset.UTC);

  private Instants() {}

  /** Now, unless another machine's clock has run ahead. */
  static String after(String earlier) {
    String now = FORM.format(Instant.now());
    return precedes(earlier, now) ? now : FORM.format(time(earlier).plusMillis(1));
  }

  static boolean precedes(String one, String other) {
    return one.compareTo(other) < 0;
  }

  static String later(String one, String other) {
    return precedes(one, other) ? other : one;
  }

  /** Other writers' instants may have fewer digits, or more. */
  static Instant time(String instant) {
    return Instant.from(
        FORM.parse(StringUtils.rightPad(instant, DIGITS, '9').substring(0, DIGITS)));
  }
}
