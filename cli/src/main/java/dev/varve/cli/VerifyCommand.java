package dev.varve.cli;

import static java.util.stream.Collectors.joining;

import dev.varve.Finding;
import dev.varve.Finding.Difference;
import dev.varve.Finding.Example;
import dev.varve.Varve;
import dev.varve.Verification;
import dev.varve.Verification.Verdict;
import dev.varve.VerifyOptions;
import dev.varve.internal.base.util.Json;
import dev.varve.internal.base.util.Words;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
    name = "verify",
    description =
        "Recomputes the tables from the changelog, and compares. Exits with 1 on a difference.",
    footer = {
      "  varve verify --lake lake",
      "  varve verify --lake lake 'shop.*' --memory 2GB",
      "  varve verify --lake lake orders --against exports/orders/",
      "  varve verify --source"
    })
final class VerifyCommand extends LakeCommand {
  @Mixin private TableFilter tables = new TableFilter();

  @Option(
      names = "--against",
      paramLabel = "PATH",
      description =
          "Also compare one table's live rows with this file or folder of CSV or Parquet.")
  private @Nullable Path against;

  @Option(
      names = "--source",
      description = "Also compare the mirrors with the live database that the settings name.")
  private boolean source;

  @Override
  public Integer call() {
    Verification result =
        Varve.open(settings()).verify(new VerifyOptions(tables.patterns(), against, source));
    if (json()) {
      out().println(Json.write(result));
    } else {
      result.tables().forEach(this::print);
      long faulty = result.tables().stream().filter(table -> !table.findings().isEmpty()).count();
      say(
          faulty == 0
              ? "No differences in " + Words.count(result.tables().size(), "table") + "."
              : "Found faults in %d of %s."
                  .formatted(faulty, Words.count(result.tables().size(), "table")));
    }
    return result.exitStatus().code();
  }

  private void print(Verdict table) {
    Long live = table.liveRows();
    say(
        "%s: %s%s"
            .formatted(
                table.table(),
                table.findings().isEmpty() ? "ok" : "FAILED",
                live == null
                    ? ""
                    : "; %s from %s"
                        .formatted(
                            Words.count(live, "live row"),
                            Words.count(table.changes(), "change"))));
    table.findings().forEach(this::print);
    table.notes().forEach(note -> say("  " + note));
  }

  private void print(Finding finding) {
    say("  error: " + finding.message());
    if (!finding.columns().isEmpty()) {
      say(
          finding.columns().entrySet().stream()
              .map(column -> "%s (%s)".formatted(column.getKey(), Words.number(column.getValue())))
              .collect(joining(", ", "    columns: ", "")));
    }
    for (Example example : finding.examples()) {
      say("    " + example.subject());
      for (Difference value : example.differences()) {
        say(
            "      %s: expected %s, found %s"
                .formatted(
                    value.column(),
                    Terminal.value(value.expected()),
                    Terminal.value(value.found())));
      }
    }
    if (!finding.examples().isEmpty() && finding.count() > finding.examples().size()) {
      say("    and " + Words.number(finding.count() - finding.examples().size()) + " more");
    }
  }

  private void say(String line) {
    out().println(Terminal.safe(line));
  }
}
