package dev.varve.internal.pipeline.source.files.csv;

import dev.varve.internal.pipeline.source.text.EightBytes;

/**
 * Copies of a few rows, which fit in the processor's cache. They are parsed a field at a time, in a
 * loop that does the same for every value.
 */
final class RowBlock {
  static final int MOST_ROWS = 128;

  private static final int MOST_BYTES = 32 << 10;

  private final int width;
  private final int capacity;
  private final byte[] copies = new byte[MOST_BYTES + EightBytes.PADDING];

  /** The {@link FieldRange}s of the first field's values, then those of the second, and so on. */
  private final long[] ranges;

  private byte[] bytes = copies;
  private int size;
  private int rows;

  RowBlock(int width) {
    this.width = width;
    // A field takes a byte or more, and most take several.
    this.capacity = Math.min(MOST_ROWS, 1 + MOST_BYTES / 4 / (width + 1));
    this.ranges = new long[width * capacity];
  }

  /** An empty block takes any row. */
  boolean hasRoomFor(CsvRow row) {
    return rows == 0 || size + row.length() <= MOST_BYTES;
  }

  /** A row that is too long to copy fills the block, which must be read before the row changes. */
  void add(CsvRow row) {
    int length = row.length();
    int given = row.width();
    int shift = 0;
    if (length > MOST_BYTES) {
      bytes = row.bytes();
    } else {
      int first = row.end(given - 1) - length;
      System.arraycopy(row.bytes(), first, copies, size, length);
      shift = size - first;
    }
    for (int field = 0; field < given; field++) {
      ranges[field * capacity + rows] = FieldRange.moved(row.range(field), shift);
    }
    for (int field = given; field < width; field++) {
      ranges[field * capacity + rows] = FieldRange.MISSING;
    }
    size += length;
    rows++;
  }

  boolean isFull() {
    return rows == capacity || size >= MOST_BYTES;
  }

  void clear() {
    bytes = copies;
    size = 0;
    rows = 0;
  }

  int rows() {
    return rows;
  }

  byte[] bytes() {
    return bytes;
  }

  /** The {@link FieldRange} of a value. */
  long range(int row, int field) {
    return ranges[field * capacity + row];
  }
}
