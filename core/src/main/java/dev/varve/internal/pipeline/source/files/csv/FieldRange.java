package dev.varve.internal.pipeline.source.files.csv;

import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** Where a field lies in an array of bytes, and whether it had quotes, as one long. */
final class FieldRange {
  /** Empty and without quotes, so NULL. */
  static final long MISSING = 0;

  private FieldRange() {}

  static long of(int start, int end, boolean quoted) {
    return (quoted ? Long.MIN_VALUE : 0) + ((long) start << Integer.SIZE) + end;
  }

  static int start(long range) {
    return (int) (range >>> Integer.SIZE) & Integer.MAX_VALUE;
  }

  static int end(long range) {
    return (int) range;
  }

  static boolean isQuoted(long range) {
    return range < 0;
  }

  /** So many bytes further on. */
  static long moved(long range, int bytes) {
    return range + of(bytes, bytes, false);
  }

  static boolean holds(long range, byte[] bytes, byte[] text) {
    return end(range) - start(range) == text.length
        && Arrays.equals(bytes, start(range), end(range), text, 0, text.length);
  }

  /** A field without quotes is NULL if it is empty, or is the word for NULL. */
  static boolean isNull(long range, byte[] bytes, byte @Nullable [] nullWord) {
    return !isQuoted(range)
        && (start(range) == end(range) || (nullWord != null && holds(range, bytes, nullWord)));
  }
}
