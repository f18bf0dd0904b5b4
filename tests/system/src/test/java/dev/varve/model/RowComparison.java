package dev.varve.model;

import static java.util.stream.Collectors.joining;

import dev.varve.testing.Row;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** Compares rows in any order, with their types, and shows only those that differ. */
final class RowComparison {
  private static final Set<String> BOOKKEEPING = Set.of("_applied_at", "_changed_at");

  private RowComparison() {}

  static void assertSameRows(String table, List<Row> actual, List<Row> expected) {
    assertSameLines(
        table,
        actual.stream().map(RowComparison::contents).toList(),
        expected.stream().map(RowComparison::contents).toList());
  }

  static void assertSameLines(String table, List<String> actual, List<String> expected) {
    List<String> missing = minus(expected, actual);
    List<String> unexpected = minus(actual, expected);
    if (!missing.isEmpty() || !unexpected.isEmpty()) {
      throw new AssertionError(
          table
              + " differs from the model"
              + list("missing", missing)
              + list("extra  ", unexpected));
    }
  }

  /** Text is quoted and a decimal shows its scale, so that equal lines mean equal types. */
  static String contents(Row row) {
    Map<String, String> shown = new TreeMap<>();
    row.values().forEach((column, value) -> shown.put(column, literal(value)));
    shown.keySet().removeAll(BOOKKEEPING);
    return shown.toString();
  }

  private static String literal(@Nullable Object value) {
    return value instanceof String text ? "'" + text + "'" : String.valueOf(value);
  }

  private static List<String> minus(List<String> lines, List<String> others) {
    List<String> rest = new ArrayList<>(lines);
    others.forEach(rest::remove);
    return rest;
  }

  private static String list(String label, List<String> lines) {
    return lines.stream().sorted().map(line -> "\n  " + label + " " + line).collect(joining());
  }
}
