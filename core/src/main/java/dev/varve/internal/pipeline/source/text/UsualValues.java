package dev.varve.internal.pipeline.source.text;

import static dev.varve.internal.pipeline.source.text.PlainTimes.DATE_LENGTH;
import static dev.varve.internal.pipeline.source.text.PlainTimes.TIMESTAMP_LENGTH;
import static java.nio.charset.StandardCharsets.US_ASCII;

/**
 * Parses the commonest plain values, with fewer steps than a {@link TextFormScanner} needs. Each
 * method takes a range of UTF-8 that has {@link EightBytes#PADDING}, and gives {@link #UNUSUAL} for
 * whatever it leaves to the scanner. Numbers have at most eight characters after their sign.
 */
public final class UsualValues {
  public static final long UNUSUAL = Long.MIN_VALUE;

  private static final long TRUE = EightBytes.at("true\0\0\0\0".getBytes(US_ASCII), 0);
  private static final long FALSE = EightBytes.at("false\0\0\0".getBytes(US_ASCII), 0);

  private UsualValues() {}

  /** An integer of up to so many digits. */
  public static long integer(byte[] text, int start, int end, int mostDigits) {
    boolean negative = start < end && text[start] == '-';
    int first = negative ? start + 1 : start;
    int length = end - first;
    if (length < 1 || length > Math.min(mostDigits, Long.BYTES)) {
      return UNUSUAL;
    }
    long digits = Digits.at(text, first);
    return Digits.count(digits) < length ? UNUSUAL : number(negative, digits, length, length);
  }

  /** The digits of a number that has just so many after its point. */
  public static long decimal(byte[] text, int start, int end, int mostWholeDigits, int scale) {
    boolean negative = start < end && text[start] == '-';
    int first = negative ? start + 1 : start;
    int length = end - first;
    int whole = length - 1 - scale;
    if (scale < 1
        || whole < 1
        || whole > mostWholeDigits
        || length > Long.BYTES
        || text[first + whole] != '.') {
      return UNUSUAL;
    }
    long all = Digits.at(text, first);
    long fraction = -1L << (Byte.SIZE * whole);
    long digits = (all & ~fraction) | ((all >>> Byte.SIZE) & fraction);
    return Digits.count(digits) < length - 1
        ? UNUSUAL
        : number(negative, digits, length - 1, whole);
  }

  /** The scale to try a text as a {@link #decimal} with. */
  public static int scaleOf(byte[] text, int start, int end) {
    int first = start < end && text[start] == '-' ? start + 1 : start;
    return end - first - Digits.count(Digits.at(text, first)) - 1;
  }

  /** 1 or 0. */
  public static long truth(byte[] text, int start, int end) {
    int length = end - start;
    if (length < 1 || length >= Long.BYTES) {
      return UNUSUAL;
    }
    long letters = EightBytes.at(text, start) & ~(-1L << (Byte.SIZE * length));
    int truth = "false".length() - length;
    return letters == FALSE + truth * (TRUE - FALSE) && (truth >>> 1) == 0 ? truth : UNUSUAL;
  }

  /** The days since 1970. */
  public static long date(byte[] text, int start, int end) {
    int days = end - start == DATE_LENGTH ? PlainTimes.days(text, start) : PlainTimes.NONE;
    return days == PlainTimes.NONE ? UNUSUAL : days;
  }

  /** The microseconds since 1970, of a timestamp with a space before its time of day. */
  public static long timestamp(byte[] text, int start, int end) {
    int point = start + TIMESTAMP_LENGTH;
    if (point > end || text[start + DATE_LENGTH] != ' ' || (point < end && text[point] != '.')) {
      return UNUSUAL;
    }
    int days = PlainTimes.days(text, start);
    int seconds = PlainTimes.seconds(text, start + DATE_LENGTH + 1);
    int fraction = point == end ? 0 : PlainTimes.fraction(text, point + 1, end - point - 1);
    return days == PlainTimes.NONE || seconds == PlainTimes.NONE || fraction == PlainTimes.NONE
        ? UNUSUAL
        : PlainTimes.micros(days, seconds, fraction);
  }

  /** DuckDB writes no leading zeros, and no sign before zero. */
  private static long number(boolean negative, long digits, int count, int whole) {
    long value = Digits.value(digits, count);
    // Without a branch on the first digit, which a processor could not predict.
    if (((digits & 0xFF) | ((whole - 2) >>> 31)) == 0 || (negative && value == 0)) {
      return UNUSUAL;
    }
    return negative ? -value : value;
  }
}
