package dev.varve.internal.command.verify;

import static dev.varve.internal.base.sql.Sql.number;
import static java.util.Comparator.comparing;

import dev.varve.ExitStatus;
import dev.varve.Finding;
import dev.varve.Finding.Check;
import dev.varve.Finding.Example;
import dev.varve.VarveException;
import dev.varve.internal.base.sql.Session;
import dev.varve.internal.base.sql.Sql;
import dev.varve.internal.base.util.Words;
import dev.varve.internal.format.TableName;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** Adds up what the checks of one table find, over all its key ranges. */
final class Findings implements Serializable {
  private static final long serialVersionUID = 1L;

  static final int EXAMPLES = 10;

  /**
   * A kind of fault.
   *
   * @param noun what is counted; the count stands between {@code before} and {@code after}
   */
  record Fault(Check check, String before, String noun, String after) implements Serializable {}

  private final Map<Fault, Finding> counted = new LinkedHashMap<>();
  private final List<Finding> single = new ArrayList<>();
  private final List<String> notes = new ArrayList<>();

  void add(Check check, String message) {
    single.add(new Finding(check, message, 1, Map.of(), List.of()));
  }

  void add(Fault fault, List<String> subjects) {
    add(fault, subjects.size(), Map.of(), () -> named(subjects));
  }

  /** Asks for examples only while more are wanted, since they may cost a query. */
  void add(Fault fault, long count, Map<String, Long> columns, Supplier<List<Example>> examples) {
    if (count == 0) {
      return;
    }
    Finding old =
        counted.getOrDefault(fault, new Finding(fault.check(), "", 0, Map.of(), List.of()));
    Map<String, Long> allColumns = new LinkedHashMap<>(old.columns());
    columns.forEach((column, rows) -> allColumns.merge(column, rows, Long::sum));
    List<Example> shown = new ArrayList<>(old.examples());
    if (shown.size() < EXAMPLES) {
      examples.get().stream().limit(EXAMPLES - shown.size()).forEach(shown::add);
    }
    long total = old.count() + count;
    String message =
        "%s %s %s.".formatted(fault.before(), Words.count(total, fault.noun()), fault.after());
    counted.put(fault, new Finding(fault.check(), message, total, allColumns, shown));
  }

  /** Counts the rows of a query whose only column, {@code subject}, names each. */
  void addRows(Session session, Fault fault, Sql query) {
    add(
        fault,
        session.count(Sql.of("(%s)", query)),
        Map.of(),
        () ->
            named(
                session.list(
                    Sql.of("FROM (%s) ORDER BY subject LIMIT %s", query, number(EXAMPLES)),
                    row -> row.getString(1))));
  }

  /** Runs a check. Damage that stops it is a finding, and the other checks go on. */
  void attempt(TableName table, Runnable check) {
    try {
      check.run();
    } catch (RuntimeException e) {
      if (e instanceof VarveException known && known.status() == ExitStatus.WRONG_SETTINGS) {
        throw e;
      }
      add(Check.FILES, "Cannot check %s: %s".formatted(table, VarveException.describe(e)));
    }
  }

  /** Adds what the checks of another range of keys found. */
  void addAll(Findings other) {
    other.counted.forEach(
        (fault, found) -> add(fault, found.count(), found.columns(), found::examples));
    single.addAll(other.single);
    notes.addAll(other.notes);
  }

  void note(String text) {
    notes.add(text);
  }

  List<Finding> list() {
    return Stream.concat(single.stream(), counted.values().stream())
        .sorted(comparing(Finding::check))
        .toList();
  }

  List<String> notes() {
    return notes;
  }

  private static List<Example> named(List<String> subjects) {
    return subjects.stream()
        .limit(EXAMPLES)
        .map(subject -> new Example(subject, List.of()))
        .toList();
  }
}
