package dev.varve.internal.pipeline.source.text;

import dev.varve.internal.pipeline.source.text.Digits.Pattern;
import java.time.LocalDate;
import java.time.Month;
import java.time.Year;

/** Reads the parts of {@code 2024-03-01 10:00:00.123456} from UTF-8. */
final class PlainTimes {
  /** For a text that has another pattern, or names a day or time that there is not. */
  static final int NONE = Integer.MIN_VALUE;

  static final int DATE_LENGTH = "2024-03-01".length();
  static final int TIMESTAMP_LENGTH = "2024-03-01 10:00:00".length();
  static final int MICROSECOND_DIGITS = 6;

  private static final long SECONDS_PER_DAY = 24 * 60 * 60;

  private static final Pattern YEAR_AND_MONTH = Pattern.of("0000-00-");
  private static final Pattern MONTH_AND_DAY = Pattern.of("00-00-00");
  private static final Pattern CLOCK = Pattern.of("00:00:00");

  /** The Gregorian calendar repeats itself after so many years, which have so many days. */
  private static final int CYCLE_YEARS = 400;

  private static final int CYCLE_DAYS = 146_097;
  private static final int YEAR_ZERO = (int) LocalDate.of(0, 1, 1).toEpochDay();

  /**
   * The days of a cycle before each of its months, and then all. LocalDate branches on the month,
   * which costs more than all the rest of a timestamp.
   */
  private static final int[] DAYS_BEFORE_MONTH = daysBeforeMonths();

  private PlainTimes() {}

  /** The days since 1970 of the date at a position. */
  static int days(byte[] text, int at) {
    long first = YEAR_AND_MONTH.pairs(text, at);
    long last = MONTH_AND_DAY.pairs(text, at + 2);
    int year = 100 * Pattern.pair(first, 0) + Pattern.pair(first, 2);
    int month = Pattern.pair(last, 3);
    int day = Pattern.pair(last, 6);
    if ((first | last) < 0 || year == 0 || month < 1 || month > 12 || day < 1) {
      return NONE;
    }
    int cycles = year / CYCLE_YEARS;
    int months = 12 * (year - cycles * CYCLE_YEARS) + month;
    int days = DAYS_BEFORE_MONTH[months - 1] + day - 1;
    return days < DAYS_BEFORE_MONTH[months] ? YEAR_ZERO + cycles * CYCLE_DAYS + days : NONE;
  }

  /** The seconds since midnight of the time of day at a position. */
  static int seconds(byte[] text, int at) {
    long pairs = CLOCK.pairs(text, at);
    int hour = Pattern.pair(pairs, 0);
    int minute = Pattern.pair(pairs, 3);
    int second = Pattern.pair(pairs, 6);
    return pairs >= 0 && hour < 24 && minute < 60 && second < 60
        ? (hour * 60 + minute) * 60 + second
        : NONE;
  }

  /** The microseconds of so many places after a second's point, of which there are one to six. */
  static int fraction(byte[] text, int at, int places) {
    if (places < 1 || places > MICROSECOND_DIGITS) {
      return NONE;
    }
    long digits = Digits.at(text, at) & ~(-1L << (Byte.SIZE * places));
    return Digits.others(digits) == 0 ? (int) Digits.value(digits, MICROSECOND_DIGITS) : NONE;
  }

  /** The microseconds since 1970. */
  static long micros(int days, int seconds, int fraction) {
    return (days * SECONDS_PER_DAY + seconds) * 1_000_000 + fraction;
  }

  private static int[] daysBeforeMonths() {
    int[] days = new int[12 * CYCLE_YEARS + 1];
    Month[] months = Month.values();
    int at = 0;
    for (int year = 0; year < CYCLE_YEARS; year++) {
      boolean leap = Year.isLeap(year);
      for (Month month : months) {
        days[at + 1] = days[at] + month.length(leap);
        at++;
      }
    }
    return days;
  }
}
