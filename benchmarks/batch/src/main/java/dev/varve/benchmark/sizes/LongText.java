package dev.varve.benchmark.sizes;

import java.util.Random;

/** A number and then a block over and over: cheap to make, to pack and to check. */
record LongText(String block, int repeats) {
  private static final int BLOCK_LENGTH = 1000;

  /** The block has a random order, so that gzip stays below the ratio that Varve refuses. */
  private static final String LETTERS =
      new Random(1)
          .ints(BLOCK_LENGTH, 'a', 'z' + 1)
          .collect(StringBuilder::new, StringBuilder::appendCodePoint, StringBuilder::append)
          .toString();

  static LongText letters(int kilobytes) {
    return new LongText(LETTERS, kilobytes);
  }

  static LongText spaces(int count) {
    return new LongText(" ", count);
  }

  String value(long number) {
    return "<" + number + block.repeat(repeats) + ">";
  }

  String summary(long number) {
    String rest = "<" + number + ">";
    return rest + (rest.length() + (long) block.length() * repeats);
  }

  /** SQL that gives the {@link #summary} of a column's value. */
  String summaryOf(String column) {
    return "replace(%s, '%s', '') || strlen(%s)".formatted(column, block, column);
  }
}
