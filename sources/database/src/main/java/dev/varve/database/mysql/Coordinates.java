package dev.varve.database.mysql;

import static java.util.Objects.requireNonNull;

import java.util.Locale;
import java.util.Map;

/** A place in the binary log. */
record Coordinates(String file, long offset) {
  /** Reads one of Debezium's offsets. */
  static Coordinates of(Map<String, ?> offset) {
    return new Coordinates(
        (String) requireNonNull(offset.get("file")),
        ((Number) requireNonNull(offset.get("pos"))).longValue());
  }

  static Coordinates ofPoint(String point) {
    String[] parts = point.split(" ", 3);
    return new Coordinates(parts[2], Long.parseLong(parts[1]));
  }

  /** File names outgrow their six digits, so they do not sort as text. */
  long fileNumber() {
    return Long.parseLong(file.substring(file.lastIndexOf('.') + 1));
  }

  String point() {
    return String.format(Locale.ROOT, "%010d %012d %s", fileNumber(), offset, file);
  }
}
