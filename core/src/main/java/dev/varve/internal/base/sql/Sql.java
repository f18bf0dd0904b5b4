package dev.varve.internal.base.sql;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import java.nio.file.Path;
import java.util.Arrays;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.Map;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Builds SQL text. Users' names and values enter SQL only through this class. */
public final class Sql {
  private static final Pattern PLACEHOLDER = Pattern.compile("\\$\\{(\\w+)}");
  private static final Pattern GLOB_CHARACTER = Pattern.compile("[*?\\[]");

  private Sql() {}

  public static String literal(@Nullable String text) {
    return text == null
        ? "NULL"
        : "'" + text.replace("'", "''").replace("\0", "' || chr(0) || '") + "'";
  }

  public static String identifier(String name) {
    return '"' + name.replace("\"", "\"\"") + '"';
  }

  /** A list of files to read. DuckDB takes each path as a pattern, so wildcards are disarmed. */
  public static String files(Collection<Path> paths) {
    return "[" + list(paths, path -> literal(pattern(path))) + "]";
  }

  /** The pattern that matches one file alone. */
  static String pattern(Path file) {
    return GLOB_CHARACTER.matcher(file.toString()).replaceAll("[$0]");
  }

  /** Replaces each {@code ${name}}, given names and values in turn. Values are not searched. */
  public static String fill(String template, Object... namesAndValues) {
    Map<Object, Object> values = new HashMap<>();
    for (int i = 0; i < namesAndValues.length; i += 2) {
      values.put(namesAndValues[i], namesAndValues[i + 1]);
    }
    return PLACEHOLDER
        .matcher(template)
        .replaceAll(
            match ->
                Matcher.quoteReplacement(
                    requireNonNull(values.get(match.group(1)), match.group()).toString()));
  }

  /** One piece of SQL for each item, separated by commas. */
  public static <T> String list(Collection<T> items, Function<T, String> piece) {
    return items.stream().map(piece).collect(joining(", "));
  }

  /** The conjunction of a condition on each item; true for no items. */
  public static <T> String all(Collection<T> items, Function<T, String> condition) {
    return balanced(items.stream().map(condition).toList(), " AND ", "true");
  }

  /** The disjunction of a condition on each item; false for no items. */
  public static <T> String any(Collection<T> items, Function<T, String> condition) {
    return balanced(items.stream().map(condition).toList(), " OR ", "false");
  }

  /** A test that a number is one of some. */
  public static String in(String expression, Collection<Long> numbers) {
    if (numbers.isEmpty()) {
      return "false";
    }
    LongSummaryStatistics range = numbers.stream().distinct().mapToLong(n -> n).summaryStatistics();
    return range.getMax() - range.getMin() + 1 == range.getCount()
        ? "%s BETWEEN %d AND %d".formatted(expression, range.getMin(), range.getMax())
        : "%s IN (%s)".formatted(expression, list(numbers, String::valueOf));
  }

  /** The rows of several queries, whose columns match by position. */
  public static String unionAll(Collection<String> queries) {
    return balanced(queries.stream().map(query -> "(" + query + ")").toList(), "\nUNION ALL\n", "");
  }

  /** A flat chain over thousands of items would pass DuckDB's limit on expression depth. */
  private static String balanced(List<String> parts, String operator, String none) {
    if (parts.size() <= 1) {
      return parts.isEmpty() ? none : parts.get(0);
    }
    int half = parts.size() / 2;
    return "("
        + balanced(parts.subList(0, half), operator, none)
        + operator
        + balanced(parts.subList(half, parts.size()), operator, none)
        + ")";
  }

  /** Orders texts as DuckDB does, by their UTF-8 bytes. Java goes by UTF-16 units. */
  public static int compare(String one, String other) {
    return Arrays.compareUnsigned(one.getBytes(UTF_8), other.getBytes(UTF_8));
  }
}
