package dev.varve.cli;

import static dev.varve.internal.base.util.Words.count;

import dev.varve.MaintainOptions;
import dev.varve.MaintainReport;
import dev.varve.Varve;
import dev.varve.internal.base.util.Json;
import dev.varve.internal.base.util.Words;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
    name = "maintain",
    description =
        "Applies keep_history, compacts tables and removes old files now. Runs do the same when it"
            + " is due.",
    footer = {"  varve maintain --lake lake --dry-run", "  varve maintain --table 'shop.*'"})
final class MaintainCommand extends LakeCommand {
  @Mixin private TableFilter tables = new TableFilter();

  @Option(names = "--dry-run", description = "Show the plan, and write nothing.")
  private boolean dryRun;

  @Override
  public Integer call() {
    MaintainReport report =
        Varve.open(settings()).maintain(new MaintainOptions(dryRun, tables.patterns()));
    summarise(report);
    if (json()) {
      out().println(Json.write(report));
    }
    return report.exitStatus().code();
  }

  private void summarise(MaintainReport report) {
    for (MaintainReport.Expiry expiry : report.expiries()) {
      err()
          .printf(
              "%s: %s %s, %s and %s from before %s, by keep_history%n",
              Terminal.safe(expiry.table()),
              dryRun ? "would remove" : "removed",
              count(expiry.versions(), "version"),
              count(expiry.changes(), "change"),
              count(expiry.rejects(), "reject"),
              Words.time(expiry.horizon()));
    }
    long tidy = 0;
    for (MaintainReport.Table table : report.tables()) {
      List<String> work = work(table);
      if (!work.isEmpty()) {
        err().println(Terminal.safe(table.table()) + ": " + String.join("; ", work));
      }
      if (table.problem() != null) {
        err().println(Terminal.safe(table.table() + ": error: " + table.problem()));
      } else if (work.isEmpty()) {
        tidy++;
      }
    }
    if (tidy > 0) {
      err().println("Nothing to do for " + count(tidy, "table") + ".");
    }
    if (dryRun) {
      err().println("Dry run: nothing was written.");
    }
  }

  private List<String> work(MaintainReport.Table table) {
    List<String> work = new ArrayList<>();
    if (table.filesCompacted() > 0) {
      work.add(
          String.format(
              Locale.ROOT,
              "%s %s (%,.1f MB, %s)",
              dryRun ? "would compact" : "compacted",
              count(table.filesCompacted(), "file"),
              table.bytesCompacted() / 1024.0 / 1024,
              count(table.deadRowsRemoved(), "dead row")));
    }
    add(work, dryRun ? "would tidy" : "tidied", table.indexFilesTidied(), "index file");
    add(work, dryRun ? "would expire" : "expired", table.commitsExpired(), "commit");
    add(work, dryRun ? "would remove" : "removed", table.orphansRemoved(), "orphan file");
    return work;
  }

  private static void add(List<String> work, String verb, long number, String noun) {
    if (number > 0) {
      work.add(verb + " " + count(number, noun));
    }
  }
}
