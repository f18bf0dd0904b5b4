package dev.varve.internal.pipeline.source.events.json;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.BigIntegerNode;
import com.fasterxml.jackson.databind.node.BooleanNode;
import com.fasterxml.jackson.databind.node.DecimalNode;
import com.fasterxml.jackson.databind.node.IntNode;
import com.fasterxml.jackson.databind.node.LongNode;
import com.fasterxml.jackson.databind.node.NullNode;
import com.fasterxml.jackson.databind.node.TextNode;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.util.HexFormat;

/** The strings, numbers and words of {@link PlainJson}: where one ends, and what it is. */
public final class PlainScalars {
  /** In place of an end, for what is not plain. */
  public static final int DECLINED = -1;

  private static final String ESCAPES = "\"\\/bfnrt";
  private static final String ESCAPED = "\"\\/\b\f\n\r\t";
  private static final int LONGEST_NUMBER = 100;
  public static final int DIGITS_IN_A_LONG = 18;

  private static final ByteWords.Expected NULL = word("null");
  private static final ByteWords.Expected TRUE = word("true");
  private static final ByteWords.Expected FALSE = word("false");

  private PlainScalars() {}

  /** Checks the scalar that begins at a place, and returns the place after it. */
  static int end(byte[] bytes, int from) {
    int end = usualEnd(bytes, from);
    if (end != DECLINED) {
      return end;
    }
    return bytes[from] == '"' ? stringEnd(bytes, from) : exponentEnd(bytes, from);
  }

  /** Also declines an exponent, and a string with an escape or with more than ASCII. */
  static int usualEnd(byte[] bytes, int from) {
    byte first = bytes[from];
    if (first == '"') {
      int quote = ByteWords.afterPlainText(bytes, from + 1);
      return bytes[quote] == '"' ? quote + 1 : DECLINED;
    }
    if (first <= '9') {
      int end = mantissaEnd(bytes, from);
      return end == DECLINED || isExponent(bytes[end]) ? DECLINED : end;
    }
    ByteWords.Expected word = first == 'n' ? NULL : first == 't' ? TRUE : FALSE;
    return word.isAt(bytes, from) ? from + word.length() : DECLINED;
  }

  /** The node that Jackson makes of a scalar that {@link #end} has passed. */
  static JsonNode node(byte[] bytes, int from, int to) {
    return switch (bytes[from]) {
      case '"' -> TextNode.valueOf(string(bytes, from + 1, to - 1));
      case 'n' -> NullNode.getInstance();
      case 't' -> BooleanNode.TRUE;
      case 'f' -> BooleanNode.FALSE;
      default -> number(bytes, from, to);
    };
  }

  /**
   * The scale of a scalar that is a short number: its digits fit a long, and it has no exponent.
   */
  public static int shortScale(byte[] bytes, int from, int to) {
    int first = bytes[from] == '-' ? from + 1 : from;
    if (to - first > DIGITS_IN_A_LONG) {
      return DECLINED;
    }
    int point = ByteWords.afterDigits(bytes, first);
    if (point == to) {
      return 0;
    }
    return bytes[point] == '.' && ByteWords.afterDigits(bytes, point + 1) == to
        ? to - point - 1
        : DECLINED;
  }

  /** A short number without its point. */
  public static long unscaled(byte[] bytes, int from, int to, int scale) {
    boolean negative = bytes[from] == '-';
    long whole =
        ByteWords.withDigits(
            0, bytes, negative ? from + 1 : from, scale == 0 ? to : to - scale - 1);
    long digits = ByteWords.withDigits(whole, bytes, to - scale, to);
    return negative ? -digits : digits;
  }

  private static ByteWords.Expected word(String text) {
    return new ByteWords.Expected(text.getBytes(UTF_8), 0, text.length());
  }

  private static int stringEnd(byte[] bytes, int from) {
    boolean ascii = true;
    int at = ByteWords.afterPlainText(bytes, from + 1);
    while (bytes[at] != '"') {
      if (bytes[at] < 0) {
        ascii = false;
      } else if (bytes[at] != '\\' || !isEscape(bytes, ++at)) {
        return DECLINED;
      }
      at = bytes[at + 1] < 0 ? at + 1 : ByteWords.afterPlainText(bytes, at + 1);
    }
    return ascii || isUtf8(bytes, from, at) ? at + 1 : DECLINED;
  }

  private static boolean isEscape(byte[] bytes, int at) {
    if (bytes[at] != 'u') {
      return ESCAPES.indexOf(bytes[at]) >= 0;
    }
    for (int i = 1; i <= 4; i++) {
      if (!HexFormat.isHexDigit(bytes[at + i])) {
        return false;
      }
    }
    return true;
  }

  private static boolean isUtf8(byte[] bytes, int from, int to) {
    try {
      return UTF_8.newDecoder().decode(ByteBuffer.wrap(bytes, from, to - from)).hasRemaining();
    } catch (CharacterCodingException e) {
      return false;
    }
  }

  private static String string(byte[] bytes, int from, int to) {
    String text = new String(bytes, from, to - from, UTF_8);
    if (text.indexOf('\\') < 0) {
      return text;
    }
    char[] chars = text.toCharArray();
    int length = 0;
    int at = 0;
    while (at < chars.length) {
      char next = chars[at++];
      if (next == '\\' && chars[at] == 'u') {
        next = (char) HexFormat.fromHexDigits(text, at + 1, at + 5);
        at += 5;
      } else if (next == '\\') {
        next = ESCAPED.charAt(ESCAPES.indexOf(chars[at++]));
      }
      chars[length++] = next;
    }
    return new String(chars, 0, length);
  }

  private static int mantissaEnd(byte[] bytes, int from) {
    int at = bytes[from] == '-' ? from + 1 : from;
    at = bytes[at] == '0' ? at + 1 : digitsEnd(bytes, at);
    if (at != DECLINED && bytes[at] == '.') {
      at = digitsEnd(bytes, at + 1);
    }
    return at - from > LONGEST_NUMBER ? DECLINED : at;
  }

  private static boolean isExponent(byte character) {
    return character == 'e' || character == 'E';
  }

  /** A number such as 1.5E1 is left to Jackson, which writes it into a share as the integer 15. */
  private static int exponentEnd(byte[] bytes, int number) {
    int from = mantissaEnd(bytes, number);
    if (from == DECLINED || !isExponent(bytes[from++])) {
      return DECLINED;
    }
    int end = digitsEnd(bytes, bytes[from] == '-' || bytes[from] == '+' ? from + 1 : from);
    return end == DECLINED
            || end - from > 4
            || number(bytes, number, end).decimalValue().scale() == 0
        ? DECLINED
        : end;
  }

  private static int digitsEnd(byte[] bytes, int from) {
    int end = ByteWords.afterDigits(bytes, from);
    return end == from ? DECLINED : end;
  }

  private static JsonNode number(byte[] bytes, int from, int to) {
    int scale = shortScale(bytes, from, to);
    if (scale == DECLINED) {
      return longNumber(new String(bytes, from, to - from, ISO_8859_1));
    }
    long value = unscaled(bytes, from, to, scale);
    if (scale > 0) {
      return DecimalNode.valueOf(BigDecimal.valueOf(value, scale));
    }
    return value == (int) value ? IntNode.valueOf((int) value) : LongNode.valueOf(value);
  }

  private static JsonNode longNumber(String text) {
    if (text.indexOf('.') >= 0 || text.indexOf('e') >= 0 || text.indexOf('E') >= 0) {
      return DecimalNode.valueOf(new BigDecimal(text));
    }
    BigInteger value = new BigInteger(text);
    return value.bitLength() < Long.SIZE
        ? LongNode.valueOf(value.longValue())
        : BigIntegerNode.valueOf(value);
  }
}
