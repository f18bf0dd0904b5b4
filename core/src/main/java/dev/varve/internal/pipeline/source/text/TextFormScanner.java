package dev.varve.internal.pipeline.source.text;

import static dev.varve.internal.pipeline.source.text.PlainTimes.DATE_LENGTH;
import static dev.varve.internal.pipeline.source.text.PlainTimes.TIMESTAMP_LENGTH;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.varve.internal.base.schema.Type;
import dev.varve.internal.base.schema.Widening;
import dev.varve.internal.pipeline.source.text.TextForms.Form;
import java.util.Arrays;
import java.util.EnumSet;
import org.jspecify.annotations.Nullable;

/**
 * Finds the {@link TextForms} of one field's values, which are UTF-8. It decides nothing: whatever
 * it is not sure of is {@link Form#OTHER}, and left to the rules in SQL.
 */
public final class TextFormScanner {
  private static final byte[] TRUE = "true".getBytes(UTF_8);
  private static final byte[] FALSE = "false".getBytes(UTF_8);
  private static final int NOT_DIGITS = 100;
  private static final int LONGEST_MONTH = "September".length();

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

  /** The array must have {@link EightBytes#PADDING} after the text. */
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

  /** Of the latest number. */
  public int fractionDigits() {
    return fractionDigits;
  }

  /** Whether the latest timestamp has a T before its time of day. */
  public boolean hasLetterT() {
    return letterT;
  }

  /** Whether no further value can change the result. */
  public boolean isSettled() {
    return hasWord && forms.contains(Form.OTHER);
  }

  /** Whether some value had a form, and none was a word. */
  public boolean expects(Form form) {
    return !hasWord && forms.contains(form);
  }

  /** The most that a number had before its point. */
  public int wholeDigits() {
    return wholeDigits;
  }

  /** The most digits that a number had after its point. */
  public int scale() {
    return scale;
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
    int days = PlainTimes.days(text, start);
    if (days == PlainTimes.NONE) {
      return Form.OTHER;
    }
    if (end - start == DATE_LENGTH) {
      value = days;
      return Form.DATE;
    }
    byte separator = text[start + DATE_LENGTH];
    int at = start + TIMESTAMP_LENGTH;
    if (at > end || (separator != ' ' && separator != 'T')) {
      return Form.OTHER;
    }
    letterT = separator == 'T';
    int seconds = PlainTimes.seconds(text, start + DATE_LENGTH + 1);
    int fraction = 0;
    if (at < end && text[at] == '.') {
      int first = at + 1;
      at = Math.min(end, first + Digits.count(Digits.at(text, first)));
      fraction = PlainTimes.fraction(text, first, at - first);
    }
    if (seconds == PlainTimes.NONE || fraction == PlainTimes.NONE) {
      return Form.OTHER;
    }
    value = PlainTimes.micros(days, seconds, fraction);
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
        value = value * Digits.powerOfTen(count) + Digits.value(next, count);
      }
      at += count;
    } while (count == Long.BYTES && at < end);
    return at;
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
