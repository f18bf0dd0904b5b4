package dev.varve.internal.pipeline.source.text;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.varve.internal.base.schema.Type;
import dev.varve.internal.base.schema.Widening;
import dev.varve.internal.pipeline.source.text.Digits.Pattern;
import dev.varve.internal.pipeline.source.text.TextForms.Form;
import java.time.LocalDate;
import java.time.Month;
import java.time.Year;
import java.util.Arrays;
import java.util.EnumSet;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/**
 * Finds the {@link TextForms} of one field's values, which are UTF-8. It decides nothing: whatever
 * it is not sure of is {@link Form#OTHER}, and left to the rules in SQL.
 */
public final class TextFormScanner {
  private static final byte[] TRUE = "true".getBytes(UTF_8);
  private static final byte[] FALSE = "false".getBytes(UTF_8);
  private static final int DATE_LENGTH = "2024-03-01".length();
  private static final int TIMESTAMP_LENGTH = "2024-03-01 10:00:00".length();
  private static final int MICROSECOND_DIGITS = 6;
  private static final long[] POWERS_OF_TEN =
      LongStream.iterate(1, n -> 10 * n).limit(Long.BYTES + 1).toArray();
  private static final Pattern YEAR_AND_MONTH = Pattern.of("0000-00-");
  private static final Pattern CLOCK = Pattern.of("00:00:00");
  private static final int NOT_DIGITS = 100;
  private static final int LONGEST_MONTH = "September".length();
  private static final long YEAR_ONE = LocalDate.of(1, 1, 1).toEpochDay();
  private static final int[] DAYS_BEFORE_MONTH = daysBeforeMonths(false);
  private static final int[] DAYS_BEFORE_MONTH_OF_LEAP_YEAR = daysBeforeMonths(true);

  private final EnumSet<Form> forms = EnumSet.noneOf(Form.class);
  private boolean stopsAtWord;
  private boolean hasWord;
  private int wholeDigits;
  private int scale;

  private @Nullable Form latest;
  private long value;
  private int digits;
  private int fractionDigits;
  private boolean letterT;

  /** For a field that stays text anyway: every value after a word is left unread, as another. */
  public void stopAtWord() {
    stopsAtWord = true;
  }

  @CanIgnoreReturnValue
  public Form see(byte[] text, int start, int end) {
    Form form =
        !hasWord
            ? formOf(text, start, end)
            : stopsAtWord ? Form.OTHER : wordOrOther(text, start, end);
    if (form != latest) {
      forms.add(form);
      hasWord |= form == Form.WORD;
      latest = form;
    }
    return form;
  }

  /**
   * Of the latest text, if it was plain: a number's digits with its sign, as far as a long holds
   * them; 1 or 0 for a boolean; the days or microseconds since 1970.
   */
  public long value() {
    return value;
  }

  /** Of the latest number, on both sides of its point. */
  public int digits() {
    return digits;
  }

  /** Of the latest number or timestamp. */
  public int fractionDigits() {
    return fractionDigits;
  }

  /** Whether the latest timestamp has a T before its time of day. */
  public boolean hasLetterT() {
    return letterT;
  }

  public TextForms result() {
    return new TextForms(forms.clone(), wholeDigits, scale);
  }

  private Form formOf(byte[] text, int start, int end) {
    if (start == end) {
      return Form.OTHER;
    }
    if (isLetter(text[start])) {
      value = text[start] == 't' ? 1 : 0;
      byte[] word = text[start] == 't' ? TRUE : FALSE;
      return Arrays.equals(text, start, end, word, 0, word.length)
          ? Form.BOOLEAN
          : wordOrOther(text, start, end);
    }
    return end - start >= DATE_LENGTH && text[start + 4] == '-'
        ? time(text, start, end)
        : number(text, start, end);
  }

  /**
   * A word unless it begins as a local number or date does: {@code May 5}, {@code 5 May}, {@code
   * 1/2/2024}, {@code -1,5} or {@code 1234.567,8}.
   */
  private static Form wordOrOther(byte[] text, int start, int end) {
    int at = start;
    while (at < end && at - start < LONGEST_MONTH && isLetter(text[at])) {
      at++;
    }
    if (at > start) {
      return at + 1 < end && text[at] == ' ' && isDigit(text[at + 1]) ? Form.OTHER : Form.WORD;
    }
    while (at < end && isDigit(text[at])) {
      at++;
    }
    if (at == end || isLetter(text[at]) || (at - start > 2 && text[at] == '-')) {
      return Form.WORD;
    }
    return at > start || text[at] == '-' || Character.isWhitespace(text[at])
        ? Form.OTHER
        : Form.WORD;
  }

  private Form number(byte[] text, int start, int end) {
    boolean negative = text[start] == '-';
    int first = negative ? start + 1 : start;
    value = 0;
    int point = readDigits(text, first, end);
    if (point < end
        && (text[point] != '.' || point + 1 == end || readDigits(text, point + 1, end) < end)) {
      return Form.OTHER;
    }
    int whole = point - first;
    fractionDigits = point == end ? 0 : end - point - 1;
    digits = whole + fractionDigits;
    // DuckDB writes no leading zeros, and no sign before zero.
    if (whole == 0
        || digits > Type.Decimal.MAX_PRECISION
        || (text[first] == '0' && (whole > 1 || (negative && value == 0)))) {
      return Form.OTHER;
    }
    value = negative ? -value : value;
    wholeDigits = Math.max(wholeDigits, whole);
    scale = Math.max(scale, fractionDigits);
    if (fractionDigits > 0) {
      return Form.DECIMAL;
    }
    if (whole < Widening.LONG_DIGITS) {
      return value == (int) value ? Form.INT : Form.LONG;
    }
    // Nineteen digits that pass the range of a long come out with the wrong sign.
    return whole == Widening.LONG_DIGITS && (value < 0) == negative ? Form.LONG : Form.DECIMAL;
  }

  private Form time(byte[] text, int start, int end) {
    if (!readDate(text, start)) {
      return Form.OTHER;
    }
    if (end - start == DATE_LENGTH) {
      return Form.DATE;
    }
    byte separator = text[start + DATE_LENGTH];
    int at = start + TIMESTAMP_LENGTH;
    if (at > end
        || (separator != ' ' && separator != 'T')
        || !readClock(text, start + DATE_LENGTH + 1)) {
      return Form.OTHER;
    }
    letterT = separator == 'T';
    long seconds = value;
    value = 0;
    int places = 0;
    if (at < end && text[at] == '.') {
      int first = at + 1;
      at = readDigits(text, first, end);
      places = at - first;
      if (places == 0 || places > MICROSECOND_DIGITS) {
        return Form.OTHER;
      }
    }
    fractionDigits = places;
    value = 1_000_000 * seconds + value * POWERS_OF_TEN[MICROSECOND_DIGITS - places];
    if (at == end) {
      return Form.TIMESTAMP;
    }
    return isOffset(text, at, end) ? Form.INSTANT : Form.OTHER;
  }

  /** Appends a run of digits to the value, and returns the position after it. */
  private int readDigits(byte[] text, int start, int end) {
    int at = start;
    int count;
    do {
      long next = Digits.at(text, at);
      count = Math.min(Digits.count(next), end - at);
      if (count > 0) {
        value = value * POWERS_OF_TEN[count] + Digits.value(next, count);
      }
      at += count;
    } while (count == Long.BYTES && at < end);
    return at;
  }

  /** Leaves the days since 1970 as the value. */
  private boolean readDate(byte[] text, int at) {
    long pairs = YEAR_AND_MONTH.pairs(text, at);
    int year = 100 * Pattern.pair(pairs, 0) + Pattern.pair(pairs, 2);
    int month = Pattern.pair(pairs, 5);
    int day = twoDigits(text, at + 8);
    if (pairs < 0 || year == 0 || month < 1 || month > 12 || day < 1) {
      return false;
    }
    // LocalDate branches on the month, which costs more than all the rest of a timestamp.
    int[] daysBefore = Year.isLeap(year) ? DAYS_BEFORE_MONTH_OF_LEAP_YEAR : DAYS_BEFORE_MONTH;
    int years = year - 1;
    int dayOfYear = daysBefore[month - 1] + day;
    value = YEAR_ONE + 365L * years + years / 4 - years / 100 + years / 400 + dayOfYear - 1;
    return dayOfYear <= daysBefore[month];
  }

  /** Turns the value from days into seconds. */
  private boolean readClock(byte[] text, int at) {
    long pairs = CLOCK.pairs(text, at);
    int hour = Pattern.pair(pairs, 0);
    int minute = Pattern.pair(pairs, 3);
    int second = Pattern.pair(pairs, 6);
    value = ((24 * value + hour) * 60 + minute) * 60 + second;
    return pairs >= 0 && hour < 24 && minute < 60 && second < 60;
  }

  private static boolean isOffset(byte[] text, int at, int end) {
    int length = end - at;
    if (length == 1) {
      return text[at] == 'Z';
    }
    return (text[at] == '+' || text[at] == '-')
        && (length == 3 || (length == 6 && text[at + 3] == ':' && twoDigits(text, at + 4) < 60))
        && twoDigits(text, at + 1) <= 14;
  }

  /** Ends with the length of the year. */
  private static int[] daysBeforeMonths(boolean leap) {
    int[] days = new int[13];
    for (Month month : Month.values()) {
      days[month.getValue()] = days[month.getValue() - 1] + month.length(leap);
    }
    return days;
  }

  private static int twoDigits(byte[] text, int at) {
    return isDigit(text[at]) && isDigit(text[at + 1])
        ? 10 * (text[at] - '0') + text[at + 1] - '0'
        : NOT_DIGITS;
  }

  private static boolean isLetter(byte character) {
    return (character | 0x20) >= 'a' && (character | 0x20) <= 'z';
  }

  private static boolean isDigit(byte character) {
    return character >= '0' && character <= '9';
  }
}
