package dev.varve.internal.command.verify;

import static java.util.Objects.requireNonNullElse;

import dev.varve.Finding.Check;
import dev.varve.internal.base.schema.Field;
import dev.varve.internal.base.sql.Relation;
import dev.varve.internal.base.sql.Session;
import dev.varve.internal.base.sql.Sql;
import dev.varve.internal.base.util.Words;
import dev.varve.internal.command.verify.Findings.Fault;
import dev.varve.internal.config.AddedColumn;
import dev.varve.internal.exec.Rows;
import dev.varve.internal.exec.TaskRunner;
import dev.varve.internal.format.StoredField;
import dev.varve.internal.format.Table;
import dev.varve.internal.format.parquet.Scan;
import dev.varve.internal.state.changelog.TableLog;
import dev.varve.internal.state.ledger.LedgerEntry;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** Checks that the changelog holds as many rows of each input as the ledger says. */
final class LedgerCheck {
  private LedgerCheck() {}

  /** Returns the number of rows in the changelog. */
  static long run(
      Session session, TableLog log, Table changelog, Map<Long, Long> erased, Findings findings) {
    changelog
        .foreignChange()
        .ifPresent(
            how ->
                findings.add(
                    Check.LEDGER,
                    "%s is the record of all input, but %s.".formatted(changelog.name(), how)));
    // Not through Changelog, which reads only the inputs that the ledger knows.
    List<StoredField> fields = changelog.fields();
    Field column = log.state().field(AddedColumn.INPUT);
    Rows rows =
        Rows.of(
            changelog.files(),
            (task, files, narrow) ->
                new Scan(fields, files).column(Sql.of("input"), column).relation(narrow));
    Map<Long, Long> held = new TreeMap<>();
    Relation counts =
        TaskRunner.of(session).gather("counting", rows, (task, some) -> some.countedBy("input"));
    session.forEach(
        Sql.of("FROM %s", counts), row -> held.merge(row.getLong(1), row.getLong(2), Long::sum));
    long total = held.values().stream().mapToLong(Long::longValue).sum();

    List<String> wrong = new ArrayList<>();
    for (LedgerEntry entry : log.taken()) {
      long expected = TableLog.storedRows(List.of(entry));
      long found = 0;
      for (long input : LedgerEntry.ids(List.of(entry))) {
        found += requireNonNullElse(held.remove(input), 0L);
        expected -= erased.getOrDefault(input, 0L);
      }
      if (found != expected) {
        wrong.add(describe(entry.origin().path(), expected, found));
      }
    }
    held.forEach((input, found) -> wrong.add(describe("input " + input, 0, found)));
    findings.add(
        new Fault(
            Check.LEDGER,
            changelog.name() + " holds",
            "input",
            "with more or fewer rows than the ledger counts"),
        wrong);
    return total;
  }

  private static String describe(String input, long expected, long found) {
    return "%s: %s in the ledger, %s in the changelog"
        .formatted(input, Words.count(expected, "row"), Words.number(found));
  }
}
