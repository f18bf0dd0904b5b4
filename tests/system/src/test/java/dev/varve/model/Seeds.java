package dev.varve.model;

import java.util.stream.LongStream;
import java.util.stream.Stream;

/**
 * A quick fixed set of seeds, or those of {@code -Dvarve.seeds=N -Dvarve.firstSeed=K}, or of a list
 * such as {@code -Dvarve.seeds=25,154}.
 */
public final class Seeds {
  private Seeds() {}

  /** Whether a seed is one of the few in the quick tier. The slow tier has the others. */
  static boolean isFirst(long seed) {
    return seed <= 2;
  }

  public static LongStream chosen(long quick, long[] telling) {
    String listed = System.getProperty("varve.seeds", "");
    if (listed.contains(",")) {
      return Stream.of(listed.split(",")).mapToLong(Long::parseLong);
    }
    long first = Long.getLong("varve.firstSeed", 1);
    Long count = Long.getLong("varve.seeds");
    return count != null
        ? LongStream.range(first, first + count)
        : LongStream.concat(LongStream.range(first, first + quick), LongStream.of(telling));
  }
}
