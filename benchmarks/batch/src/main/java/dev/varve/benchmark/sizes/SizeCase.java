package dev.varve.benchmark.sizes;

import java.io.IOException;
import java.util.Locale;

/** An input that is extreme in one way, and what there is more of in its larger form. */
enum SizeCase {
  SHARED_VALUE("One 50 KB value, then updates that leave it out", 20_000, "updates"),
  CELLS_1MB("Cells of 1 MB", 1000, "cells"),
  CELLS_50KB("Cells of 50 KB", 10_000, "cells"),
  ONE_KEY("Changes of 2 KB to one key", 200_000, "changes"),
  PUSHES("Pushes to one MongoDB array", 1000, "pushes"),
  PUSHED_ARRAYS("Pushes to MongoDB arrays, in one document and in ten", 10_000, "pushes"),
  NESTED_NAMES("100 × 100 nested names", 100, "documents"),
  COLUMNS("1,990 columns", 1000, "rows"),
  LARGE_MESSAGE("One large JSON message, and ten", 15_000, "KB"),
  TRUNCATES("A truncate in every 100 rows", 300, "truncates"),
  SPACES("A JSON string of spaces", 400_000, "spaces"),
  KEY_CHAIN("A chain of key changes with an unavailable value", 500, "links"),
  LATE_KEY("One late key after many batches", 20, "batches");

  /** How many times the larger form exceeds the smaller. */
  static final int GROWTH = 10;

  private final String title;
  private final int size;
  private final String unit;

  SizeCase(String title, int size, String unit) {
    this.title = title;
    this.size = size;
    this.unit = unit;
  }

  String id() {
    return name().toLowerCase(Locale.ROOT);
  }

  String title() {
    return title;
  }

  String unit() {
    return unit;
  }

  /** Of the smaller form. */
  int size(double scale) {
    return (int) Math.max(2, Math.round(size * scale));
  }

  /** Each push opens a version that holds the whole array, so that history grows as the square. */
  int growthOfTables() {
    return this == PUSHES ? GROWTH * GROWTH : GROWTH;
  }

  /** Writes the input at {@code times} the size of the smaller form. */
  Written write(Source source, int smaller, int times) throws IOException {
    int count = smaller * times;
    return switch (this) {
      case SHARED_VALUE -> CsvCases.sharedValue(source, count);
      case CELLS_1MB -> CsvCases.cells(source, count, 1000, count);
      case CELLS_50KB -> CsvCases.cells(source, count, 50, count);
      case ONE_KEY -> CsvCases.cells(source, count, 2, 1);
      case PUSHES -> EventCases.pushes(source, 1, count);
      case PUSHED_ARRAYS -> EventCases.pushes(source, times, smaller);
      case NESTED_NAMES -> EventCases.nestedNames(source, count);
      case COLUMNS -> CsvCases.columns(source, count);
      case LARGE_MESSAGE -> EventCases.texts(source, times, LongText.letters(smaller));
      case TRUNCATES -> EventCases.truncates(source, count);
      case SPACES -> EventCases.texts(source, 1, LongText.spaces(count));
      case KEY_CHAIN -> CsvCases.keyChain(source, count);
      case LATE_KEY -> CsvCases.lateKey(source, count);
    };
  }
}
