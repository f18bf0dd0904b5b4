package dev.varve.truth;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import dev.varve.testing.Row;
import dev.varve.truth.Database.Commit;
import dev.varve.truth.Database.State;
import dev.varve.truth.Database.Tuple;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Finds where a lake differs from a database. Columns count while the database has them. */
final class Comparison {
  private Comparison() {}

  static Optional<String> ofMirror(List<Row> mirror, State truth) {
    return difference("The mirror", mirror, truth);
  }

  static Optional<String> ofHistory(List<Row> history, Map<Instant, State> told) {
    return told.entrySet().stream()
        .flatMap(
            moment ->
                difference(
                    "The history at " + moment.getKey(),
                    history.stream().filter(row -> isValidAt(row, moment.getKey())).toList(),
                    moment.getValue())
                    .stream())
        .findFirst();
  }

  /** Also where the files do not tell the times, each version must be a row that once was. */
  static Optional<String> ofVersions(List<Row> history, Database database) {
    Map<List<Column>, Set<String>> known = new HashMap<>();
    Set<Tuple> seen = new HashSet<>();
    for (Commit commit : database.log()) {
      List<Column> columns = commit.after().columns();
      if (!known.containsKey(columns)) {
        seen.clear();
      }
      Set<String> lines = known.computeIfAbsent(columns, same -> new HashSet<>());
      List<Tuple> rows = new ArrayList<>(commit.after().rows());
      commit.changes().forEach(change -> Optional.ofNullable(change.after()).ifPresent(rows::add));
      rows.stream().filter(seen::add).forEach(row -> lines.add(line(columns, row::get)));
    }
    return history.stream()
        .filter(
            row ->
                known.entrySet().stream()
                    .noneMatch(shape -> shape.getValue().contains(line(shape.getKey(), row))))
        .findFirst()
        .map(row -> "The history has a version that never was: " + row.values());
  }

  private static boolean isValidAt(Row version, Instant time) {
    Instant from = (Instant) requireNonNull(version.get("_valid_from"));
    Instant to = (Instant) version.get("_valid_to");
    return !from.isAfter(time) && (to == null || to.isAfter(time));
  }

  private static Optional<String> difference(String what, List<Row> rows, State truth) {
    List<String> surplus =
        new ArrayList<>(rows.stream().map(row -> line(truth.columns(), row)).toList());
    List<String> missing = new ArrayList<>();
    for (Tuple row : truth.rows()) {
      String line = line(truth.columns(), row::get);
      if (!surplus.remove(line)) {
        missing.add(line);
      }
    }
    return surplus.isEmpty() && missing.isEmpty()
        ? Optional.empty()
        : Optional.of(
            "%s lacks %s, and should not have %s".formatted(what, some(missing), some(surplus)));
  }

  private static String some(List<String> lines) {
    return lines.size() + " rows " + lines.stream().limit(4).toList();
  }

  /** A column that no file has brought yet counts as NULL. */
  private static String line(List<Column> columns, Row row) {
    return line(columns, column -> row.values().get(column.name()));
  }

  private static String line(List<Column> columns, Function<Column, @Nullable Object> row) {
    return columns.stream()
        .map(
            column -> {
              Object value = row.apply(column);
              return value == null ? "NULL" : "'" + column.comparable(value) + "'";
            })
        .collect(joining(" ", "(", ")"));
  }
}
