package dev.varve.internal.pipeline.source.events;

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
final class PlainScalars {
  /** In place of an end, for what is not plain. */
  static final int DECLINED = -1;

  private static final String ESCAPES = "\"\\/bfnrt";
  private static final String ESCAPED = "\"\\/\b\f\n\r\t";
  private static final int LONGEST_NUMBER = 100;
  private static final int DIGITS_IN_A_LONG = 18;

  private PlainScalars() {}

  /** Checks the scalar that begins at a place, and returns the place after it. */
  static int end(byte[] bytes, int from) {
    return switch (bytes[from]) {
      case '"' -> stringEnd(bytes, from);
      case 'n' -> wordEnd(bytes, from, "null");
      case 't' -> wordEnd(bytes, from, "true");
      case 'f' -> wordEnd(bytes, from, "false");
      default -> numberEnd(bytes, from);
    };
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

  private static int wordEnd(byte[] bytes, int from, String word) {
    for (int i = 1; i < word.length(); i++) {
      if (bytes[from + i] != word.charAt(i)) {
        return DECLINED;
      }
    }
    return from + word.length();
  }

  private static int stringEnd(byte[] bytes, int from) {
    boolean ascii = true;
    for (int at = from + 1; at < bytes.length; at++) {
      byte next = bytes[at];
      if (next > '"' && next != '\\') {
        continue;
      }
      if (next == '"') {
        return ascii || isUtf8(bytes, from, at) ? at + 1 : DECLINED;
      } else if (next < 0) {
        ascii = false;
      } else if (next < ' ' || (next == '\\' && !isEscape(bytes, ++at))) {
        break;
      }
    }
    return DECLINED;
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

  private static int numberEnd(byte[] bytes, int from) {
    int at = bytes[from] == '-' ? from + 1 : from;
    at = bytes[at] == '0' ? at + 1 : digitsEnd(bytes, at);
    if (at != DECLINED && bytes[at] == '.') {
      at = digitsEnd(bytes, at + 1);
    }
    if (at == DECLINED || at - from > LONGEST_NUMBER) {
      return DECLINED;
    }
    return bytes[at] == 'e' || bytes[at] == 'E' ? exponentEnd(bytes, from, at + 1) : at;
  }

  /** A number such as 1.5E1 is left to Jackson, which writes it into a share as the integer 15. */
  private static int exponentEnd(byte[] bytes, int number, int from) {
    int end = digitsEnd(bytes, bytes[from] == '-' || bytes[from] == '+' ? from + 1 : from);
    return end == DECLINED
            || end - from > 4
            || number(bytes, number, end).decimalValue().scale() == 0
        ? DECLINED
        : end;
  }

  private static int digitsEnd(byte[] bytes, int from) {
    int at = from;
    while (at < bytes.length && (char) (bytes[at] - '0') <= 9) {
      at++;
    }
    return at == from ? DECLINED : at;
  }

  private static JsonNode number(byte[] bytes, int from, int to) {
    boolean negative = bytes[from] == '-';
    int first = negative ? from + 1 : from;
    long digits = 0;
    int scale = 0;
    for (int at = first; at < to; at++) {
      byte next = bytes[at];
      if (next == '.') {
        scale = to - at - 1;
      } else if (next > '9' || at - first >= DIGITS_IN_A_LONG) {
        return longNumber(new String(bytes, from, to - from, ISO_8859_1));
      } else {
        digits = digits * 10 + (next - '0');
      }
    }
    long value = negative ? -digits : digits;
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
