package dev.varve.internal.pipeline.source.text;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import java.util.Arrays;

/**
 * Reads decimal digits eight bytes at a time. A loop over single bytes ends at another place in
 * each value, which a processor cannot predict. The first of the bytes is the lowest in a word.
 */
final class Digits {
  private static final VarHandle WORD =
      MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);
  private static final long ZEROS = 0x3030303030303030L;
  private static final long HIGH_BITS = 0x8080808080808080L;

  /** Added to a byte, it sets the high bit of any above nine. */
  private static final long BEYOND_NINE = 0x7676767676767676L;

  private Digits() {}

  /** Eight bytes, such as {@code 00:00:00}, in which a zero stands for any digit. */
  record Pattern(long word, long separators) {
    static Pattern of(String example) {
      byte[] separators = example.replaceAll("[^0]", "\177").replace('0', '\0').getBytes(US_ASCII);
      return new Pattern(Digits.word(example.getBytes(US_ASCII), 0), Digits.word(separators, 0));
    }

    /** For {@link #pair}; negative if the text has another pattern. */
    long pairs(byte[] text, int at) {
      long digits = Digits.word(text, at) ^ word;
      return (others(digits) | (digits & separators)) == 0 ? 10 * digits + (digits >>> 8) : -1;
    }

    /** The number of the two digits from a position in the pattern on. */
    static int pair(long pairs, int position) {
      return (int) (pairs >>> (Byte.SIZE * position)) & 0xFF;
    }
  }

  /** The eight bytes from a position on, with each digit's value in place of the digit. */
  static long at(byte[] text, int at) {
    return word(text, at) ^ ZEROS;
  }

  /** How many of those bytes are digits before one is not. */
  static int count(long digits) {
    return Long.numberOfTrailingZeros(others(digits)) >>> 3;
  }

  /** The number of the first so many, which are one at least. */
  static long value(long digits, int count) {
    long ones = digits << (Long.SIZE - Byte.SIZE * count);
    long twos = (10 * ones + (ones >>> 8)) & 0x00FF00FF00FF00FFL;
    long fours = (100 * twos + (twos >>> 16)) & 0x0000FFFF0000FFFFL;
    return (10_000 * fours + (fours >>> 32)) & 0xFFFFFFFFL;
  }

  private static long others(long digits) {
    return ((digits + BEYOND_NINE) | digits) & HIGH_BITS;
  }

  private static long word(byte[] text, int at) {
    return at <= text.length - Long.BYTES
        ? (long) WORD.get(text, at)
        : (long) WORD.get(Arrays.copyOfRange(text, at, at + Long.BYTES), 0);
  }
}
