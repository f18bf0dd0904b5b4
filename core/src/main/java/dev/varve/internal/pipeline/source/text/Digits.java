package dev.varve.internal.pipeline.source.text;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.util.stream.LongStream;

/**
 * Reads decimal digits eight bytes at a time. A loop over single bytes ends at another place in
 * each value, which a processor cannot predict.
 */
public final class Digits {
  private static final long[] POWERS_OF_TEN =
      LongStream.iterate(1, n -> 10 * n).limit(19).toArray();

  private static final long ZEROS = 0x3030303030303030L;

  /** Added to a byte, it carries any above nine into the upper half. */
  private static final long SIXES = 0x0606060606060606L;

  private static final long UPPER_HALVES = 0xF0F0F0F0F0F0F0F0L;

  private Digits() {}

  /** Any that a long holds. */
  public static long powerOfTen(int exponent) {
    return POWERS_OF_TEN[exponent];
  }

  /** Eight bytes, such as {@code 00:00:00}, in which a zero stands for any digit. */
  record Pattern(long word, long separators) {
    static Pattern of(String example) {
      byte[] separators = example.replaceAll("[^0]", "\177").replace('0', '\0').getBytes(US_ASCII);
      return new Pattern(
          EightBytes.at(example.getBytes(US_ASCII), 0), EightBytes.at(separators, 0));
    }

    /** For {@link #pair}; negative if the text has another pattern. */
    long pairs(byte[] text, int at) {
      long digits = EightBytes.at(text, at) ^ word;
      return (others(digits) | (digits & separators)) == 0 ? 10 * digits + (digits >>> 8) : -1;
    }

    /** The number of the two digits from a position in the pattern on. */
    static int pair(long pairs, int position) {
      return (int) (pairs >>> (Byte.SIZE * position)) & 0xFF;
    }
  }

  /** The eight bytes from a position on, with each digit's value in place of the digit. */
  static long at(byte[] text, int at) {
    return of(EightBytes.at(text, at));
  }

  /** As {@link #at} gives them. */
  public static long of(long bytes) {
    return bytes ^ ZEROS;
  }

  /** How many of those bytes are digits before one is not. */
  public static int count(long digits) {
    return EightBytes.beforeFirstSet(others(digits));
  }

  /** The number of the first so many, which are one at least. */
  public static long value(long digits, int count) {
    long ones = digits << (Long.SIZE - Byte.SIZE * count);
    long twos = (10 * ones + (ones >>> 8)) & 0x00FF00FF00FF00FFL;
    long fours = (100 * twos + (twos >>> 16)) & 0x0000FFFF0000FFFFL;
    return (10_000 * fours + (fours >>> 32)) & 0xFFFFFFFFL;
  }

  /** Zero in each byte before the first that is no digit, and not in that one. */
  static long others(long digits) {
    return ((digits + SIXES) | digits) & UPPER_HALVES;
  }
}
