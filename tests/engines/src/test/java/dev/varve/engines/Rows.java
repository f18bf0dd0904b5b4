package dev.varve.engines;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Rows as lists of values, which may be null. */
final class Rows {
  private Rows() {}

  static List<Object> row(Object... values) {
    return Arrays.asList(values);
  }

  static List<Object> concat(List<?> first, List<?> second) {
    List<Object> joined = new ArrayList<>(first);
    joined.addAll(second);
    return joined;
  }

  /** Compares in any order. AssertJ's own way is quadratic, and would print whole tables. */
  static void assertSameRows(
      String subject, Collection<List<Object>> actual, Collection<List<Object>> expected) {
    Map<List<Object>, Integer> surplus = new HashMap<>();
    actual.forEach(row -> surplus.merge(row, 1, Integer::sum));
    expected.forEach(row -> surplus.merge(row, -1, Integer::sum));
    List<String> differences =
        surplus.entrySet().stream()
            .filter(entry -> entry.getValue() != 0)
            .map(entry -> (entry.getValue() > 0 ? "\nunexpected " : "\nmissing ") + entry.getKey())
            .limit(20)
            .toList();
    assertThat(differences).as("Differences in %s", subject).isEmpty();
  }
}
