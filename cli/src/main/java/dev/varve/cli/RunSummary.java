package dev.varve.cli;

import dev.varve.KeyCounts;
import dev.varve.RunReport;
import dev.varve.TableReport;
import dev.varve.internal.base.util.Words;
import java.io.PrintWriter;
import java.util.Locale;

/** A run's report, for people. */
final class RunSummary {
  private RunSummary() {}

  static void print(RunReport report, PrintWriter out) {
    printTables(report, out);
    if (report.dryRun()) {
      out.println("Dry run: nothing was written.");
    } else if (report.tables().stream().anyMatch(table -> table.rowsRejected() > 0)) {
      out.println("Rejected rows are in the table varve.rejects.");
    }
    out.flush();
  }

  static void printTables(RunReport report, PrintWriter out) {
    long quiet = 0;
    for (TableReport table : report.tables()) {
      if (table.files() + table.rowsRead() == 0
          && table.keys().equals(KeyCounts.NONE)
          && table.notes().isEmpty()
          && table.problems().isEmpty()) {
        quiet++;
        continue;
      }
      out.println(Terminal.safe(table.table()) + ": " + headline(table));
      table.notes().forEach(note -> out.println("  " + Terminal.safe(note)));
      table.problems().forEach(problem -> out.println("  error: " + Terminal.safe(problem)));
    }
    report.problems().forEach(problem -> out.println("error: " + Terminal.safe(problem)));
    if (report.tables().isEmpty() && report.problems().isEmpty()) {
      out.println("Found no changes in the source.");
    } else if (quiet > 0) {
      out.println("Nothing new for " + Words.count(quiet, "table") + ".");
    }
  }

  private static String headline(TableReport table) {
    KeyCounts keys = table.keys();
    if (table.files() + table.rowsRead() == 0 && keys.equals(KeyCounts.NONE)) {
      return table.stopped() ? "stopped" : "nothing new";
    }
    String rows =
        String.format(
            Locale.ROOT,
            "%s%s read = %,d logged + %,d rejected; ",
            table.files() == 0 ? "" : Words.count(table.files(), "file") + ", ",
            Words.count(table.rowsRead(), "row"),
            table.rowsLogged(),
            table.rowsRejected());
    return String.format(
        Locale.ROOT,
        "%skeys: %,d inserted, %,d updated, %,d deleted, %,d imputed as deleted, %,d unchanged%s",
        table.files() + table.rowsRead() == 0 ? "" : rows,
        keys.inserted(),
        keys.updated(),
        keys.deleted(),
        keys.imputed(),
        keys.unchanged(),
        table.stopped() ? "; then stopped" : "");
  }
}
