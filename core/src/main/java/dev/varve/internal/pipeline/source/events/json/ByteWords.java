package dev.varve.internal.pipeline.source.events.json;

import static dev.varve.internal.pipeline.source.text.EightBytes.HIGH_BITS;
import static dev.varve.internal.pipeline.source.text.EightBytes.ONES;

import dev.varve.internal.pipeline.source.text.Digits;
import dev.varve.internal.pipeline.source.text.EightBytes;
import java.util.Arrays;

/** Scans JSON as {@link EightBytes} at a time. Its array needs no padding. */
public final class ByteWords {
  /** Some bytes that are expected again and again. */
  public static final class Expected {
    private static final int IN_WORDS = 2 * Long.BYTES;

    private final byte[] bytes;
    private final int length;
    private final long first;
    private final long firstMask;
    private final long second;
    private final long secondMask;

    public Expected(byte[] text, int from, int to) {
      bytes = Arrays.copyOfRange(text, from, to);
      length = to - from;
      first = wordAt(bytes, 0);
      firstMask = mask(length);
      second = wordAt(bytes, Long.BYTES);
      secondMask = mask(length - Long.BYTES);
    }

    public int length() {
      return length;
    }

    public boolean isAt(byte[] text, int at) {
      long differences =
          ((wordAt(text, at) & firstMask) ^ first)
              | ((wordAt(text, at + Long.BYTES) & secondMask) ^ second);
      return differences == 0
          && at + length <= text.length
          && (length <= IN_WORDS
              || Arrays.equals(bytes, IN_WORDS, length, text, at + IN_WORDS, at + length));
    }

    private static long mask(int bytes) {
      return bytes >= Long.BYTES ? -1 : (1L << (Byte.SIZE * Math.max(0, bytes))) - 1;
    }
  }

  private ByteWords() {}

  /** The place of the next byte that is no digit. */
  static int afterDigits(byte[] text, int from) {
    int at = from;
    while (true) {
      int digits = Digits.count(Digits.of(wordAt(text, at)));
      if (digits < Long.BYTES) {
        return at + digits;
      }
      at += Long.BYTES;
    }
  }

  /** The place of the next quote, backslash, control character or byte that is not ASCII. */
  public static int afterPlainText(byte[] text, int from) {
    int at = from;
    while (true) {
      long word = wordAt(text, at);
      // A byte that is too small for its subtraction gets its high bit set.
      long quotes = (word ^ ('"' * ONES)) - ONES;
      long backslashes = (word ^ ('\\' * ONES)) - ONES;
      long others = (quotes | backslashes | (word - ' ' * ONES) | word) & HIGH_BITS;
      if (others != 0) {
        return at + EightBytes.beforeFirstSet(others);
      }
      at += Long.BYTES;
    }
  }

  /** The number that has these digits appended. It must fit a long. */
  static long withDigits(long number, byte[] text, int from, int to) {
    long result = number;
    int at = from;
    while (at < to) {
      int count = Math.min(Long.BYTES, to - at);
      result = result * Digits.powerOfTen(count) + Digits.value(Digits.of(wordAt(text, at)), count);
      at += count;
    }
    return result;
  }

  /** Bytes past the end are zero. */
  private static long wordAt(byte[] text, int at) {
    return at <= text.length - Long.BYTES ? EightBytes.at(text, at) : lastWord(text, at);
  }

  private static long lastWord(byte[] text, int at) {
    long word = 0;
    for (int i = text.length - 1; i >= at; i--) {
      word = (word << Byte.SIZE) | (text[i] & 0xFF);
    }
    return word;
  }
}
