package dev.varve.internal.pipeline.source.files.csv;

import static dev.varve.internal.pipeline.source.text.EightBytes.HIGH_BITS;
import static dev.varve.internal.pipeline.source.text.EightBytes.ONES;

import dev.varve.internal.pipeline.source.text.EightBytes;

/**
 * Searches for ASCII characters that compare eight bytes at a time. Java 17 has none for arrays of
 * bytes.
 */
final class ByteSearch {
  private ByteSearch() {}

  /** The high bit of each of the eight bytes from a position on that is one of the two. */
  static long matches(byte[] bytes, int at, byte one, byte other) {
    long eight = EightBytes.at(bytes, at);
    long low = eight & ~HIGH_BITS;
    long neither = ((low ^ (one * ONES)) + ~HIGH_BITS) & ((low ^ (other * ONES)) + ~HIGH_BITS);
    return HIGH_BITS & ~(neither | eight);
  }

  /** The first quote, carriage return or line feed from a position on. One must be there. */
  static int indexOfQuoteOrLineEnd(byte[] bytes, int from) {
    for (int at = from; at < bytes.length; at += Long.BYTES) {
      long eight = EightBytes.at(bytes, at);
      // Only a byte that is equal borrows, and that may mislead only about the bytes after it.
      long borrowed =
          ((eight ^ ('"' * ONES)) - ONES)
              | ((eight ^ ('\r' * ONES)) - ONES)
              | ((eight ^ ('\n' * ONES)) - ONES);
      long found = borrowed & ~eight & HIGH_BITS;
      if (found != 0) {
        return at + EightBytes.beforeFirstSet(found);
      }
    }
    throw new IllegalArgumentException("The bytes end without a line feed");
  }

  /** True only if the first so many bytes are ASCII. A few that follow them may make it false. */
  static boolean isAscii(byte[] bytes, int length) {
    long all = 0;
    for (int at = 0; at < length; at += Long.BYTES) {
      all |= EightBytes.at(bytes, at);
    }
    return (all & HIGH_BITS) == 0;
  }
}
