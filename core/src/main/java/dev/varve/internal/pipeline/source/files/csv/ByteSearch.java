package dev.varve.internal.pipeline.source.files.csv;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;

/** Searches that compare eight bytes at a time. Java 17 has none for arrays of bytes. */
final class ByteSearch {
  /** The room that an array needs beyond the last byte that is searched. */
  static final int PADDING = Long.BYTES;

  private static final VarHandle WORD =
      MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);
  private static final long ONES = 0x0101010101010101L;
  private static final long HIGH_BITS = 0x8080808080808080L;

  private ByteSearch() {}

  /** The high bit of each of the eight bytes from a position on that is one of the two. */
  static long matches(byte[] bytes, int at, byte one, byte other) {
    long word = (long) WORD.get(bytes, at);
    return zeros(word ^ (one * ONES)) | zeros(word ^ (other * ONES));
  }

  /** How far into its eight bytes the first of some matches lies. */
  static int first(long matches) {
    return Long.numberOfTrailingZeros(matches) >>> 3;
  }

  /** The first of the two bytes from a position on. One of them must be there. */
  static int indexOf(byte[] bytes, int from, byte one, byte other) {
    for (int at = from; ; at += Long.BYTES) {
      long found = matches(bytes, at, one, other);
      if (found != 0) {
        return at + first(found);
      }
    }
  }

  /** The first quote, carriage return or line feed from a position on. One must be there. */
  static int indexOfQuoteOrLineEnd(byte[] bytes, int from) {
    for (int at = from; ; at += Long.BYTES) {
      long word = (long) WORD.get(bytes, at);
      long found =
          zeros(word ^ ('"' * ONES)) | zeros(word ^ ('\r' * ONES)) | zeros(word ^ ('\n' * ONES));
      if (found != 0) {
        return at + first(found);
      }
    }
  }

  /** True only if the first so many bytes are ASCII. A few that follow them may make it false. */
  static boolean isAscii(byte[] bytes, int length) {
    long all = 0;
    for (int at = 0; at < length; at += Long.BYTES) {
      all |= (long) WORD.get(bytes, at);
    }
    return (all & HIGH_BITS) == 0;
  }

  /** The high bit of each byte that is zero. */
  private static long zeros(long word) {
    return ~(((word & ~HIGH_BITS) + ~HIGH_BITS) | word) & HIGH_BITS;
  }
}
