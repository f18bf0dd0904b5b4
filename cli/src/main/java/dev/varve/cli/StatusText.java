package dev.varve.cli;

import dev.varve.RetainedLog;
import dev.varve.RowHandler.Heading;
import dev.varve.RowHandler.Kind;
import dev.varve.Status;
import dev.varve.TableRun;
import dev.varve.TableStatus;
import dev.varve.TableStatus.FileHealth;
import dev.varve.TableStatus.SchemaChange;
import dev.varve.TableStatus.State;
import dev.varve.internal.base.util.Words;
import dev.varve.internal.command.status.StatusWords;
import java.io.PrintWriter;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A lake's status, for people: a line for each table, then whatever needs more words. */
final class StatusText {
  private static final String UNKNOWN = "-";
  private static final int MOST_PROBLEMS = 10;

  private StatusText() {}

  static void print(Status status, PrintWriter out) {
    List<TableStatus> tables = status.tables();
    TablePrinter printer = new TablePrinter(out);
    printer.begin(
        Stream.concat(
                Stream.of("table", "state").map(name -> new Heading(name, Kind.TEXT)),
                Stream.of(
                        "rows",
                        "lag",
                        "last run (UTC)",
                        "pending",
                        "rejects",
                        "files",
                        "dead",
                        "size",
                        "compute")
                    .map(name -> new Heading(name, Kind.NUMBER)))
            .toList());
    tables.forEach(table -> printer.row(cells(table)));
    printer.finish();

    for (TableStatus table : tables) {
      List<String> details = details(table, status.since(), tables.size() == 1);
      if (!details.isEmpty()) {
        out.printf("%n%s%n", Terminal.safe(table.table()));
        details.forEach(line -> out.println("  " + Terminal.safe(line)));
      }
    }
    if (status.retainedLog() != null) {
      out.printf("%n%s%n", Terminal.safe(describe(status.retainedLog())));
    }
    out.printf(
        "%n%d of %s ok. Estimated cost: %s of compute since %s, and %s a month of storage.%n",
        tables.stream().filter(table -> table.state() == State.OK).count(),
        Words.count(tables.size(), "table"),
        Words.dollars(tables.stream().mapToDouble(TableStatus::computeDollars).sum()),
        Words.time(status.since()),
        Words.dollars(tables.stream().mapToDouble(TableStatus::storageDollarsPerMonth).sum()));
  }

  private static String describe(RetainedLog log) {
    return log.bytes() == null || log.unreadBytes() == null
        ? "Slot %s: %s".formatted(log.slot(), log.problem())
        : "Slot %s: the database retains %s of log, of which %s is unread."
            .formatted(log.slot(), Words.bytes(log.bytes()), Words.bytes(log.unreadBytes()));
  }

  private static List<@Nullable String> cells(TableStatus table) {
    TableRun last = table.lastRun();
    return Arrays.asList(
        table.table(),
        table.state().word(),
        table.rows() == null ? UNKNOWN : Words.number(table.rows()),
        table.lagSeconds() == null ? UNKNOWN : Words.duration(table.lagSeconds()),
        last == null ? UNKNOWN : Words.time(last.finishedAt()),
        Words.number(last == null ? 0 : last.pendingFiles().size()),
        Words.number(table.rejects()),
        Words.number(table.total(files -> files.dataFiles() + files.deleteFiles())),
        Words.percent(table.deadShare()),
        Words.bytes(table.total(FileHealth::bytes)),
        Words.dollars(table.computeDollars()));
  }

  private static List<String> details(TableStatus table, Instant since, boolean inFull) {
    List<String> lines =
        new ArrayList<>(inFull ? table.problems() : Words.first(MOST_PROBLEMS, table.problems()));
    for (SchemaChange change : table.schemaChanges()) {
      if (inFull || change.at().isAfter(since)) {
        lines.add("Schema change, %s: %s".formatted(Words.time(change.at()), change.change()));
      }
    }
    if (inFull) {
      if (table.newestChange() != null) {
        lines.add("Newest change: " + table.newestChange());
      }
      if (table.lastRun() != null) {
        List<String> run = StatusWords.run(table.lastRun());
        lines.add("Last run, " + run.get(0));
        run.stream().skip(1).forEach(note -> lines.add("  " + note));
      }
      table.files().stream().map(StatusWords::files).forEach(lines::add);
    }
    return lines;
  }
}
