package dev.varve.cli;

import dev.varve.ExitStatus;
import dev.varve.RetractOptions;
import dev.varve.RunReport;
import dev.varve.Varve;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "retract",
    description = "Takes input back, as if it had never come. It is not taken again.",
    footer = {
      "  varve retract orders orders/test.csv",
      "  varve retract orders --batch 12 --dry-run",
      "  varve retract orders --offsets shop.orders:0:120-180",
      "  varve retract orders --rejects      (dismisses rejects that will never be applied)",
      "  varve retract orders orders/test.csv --undo"
    })
final class RetractCommand extends LakeCommand {
  @Parameters(
      index = "0",
      paramLabel = "TABLE",
      description = "Needs no namespace where its name is unique.")
  private String table = "";

  @Parameters(
      index = "1..*",
      paramLabel = "INPUT",
      description = "A path as explain shows it, a folder, or a pattern.")
  private List<String> inputs = new ArrayList<>();

  @Option(
      names = "--batch",
      paramLabel = "NUMBER",
      split = ",",
      description = "The input of a batch, as explain shows it.")
  private List<Long> batches = new ArrayList<>();

  @Option(
      names = "--offsets",
      paramLabel = "TOPIC:PARTITION:FIRST-LAST",
      description = "Messages from Kafka.")
  private List<String> offsets = new ArrayList<>();

  @Option(names = "--rejects", description = "Only the rejects of that input, or of all input.")
  private boolean rejects;

  @Option(names = "--undo", description = "Let retracted input count again.")
  private boolean undo;

  @Option(names = "--dry-run", description = "Show what would change, and write nothing.")
  private boolean dryRun;

  @Mixin private Confirmation confirmation = new Confirmation();

  @Override
  public Integer call() throws IOException {
    Varve varve = Varve.open(settings());
    RetractOptions options = new RetractOptions(inputs, batches, offsets, rejects, undo, false);
    if (dryRun) {
      return finish(varve.retract(table, options.withDryRun(true)));
    }
    if (!confirmation.isGiven()) {
      RunReport preview = varve.retract(table, options.withDryRun(true));
      if (preview.exitStatus() == ExitStatus.FAILED) {
        return finish(preview);
      }
      RunSummary.printTables(preview, err());
      confirmation.require(
          err(),
          () ->
              undo
                  ? "This lets that input count again."
                  : "This takes that input back. --undo can restore it.",
          "Nothing was changed.");
    }
    return finish(varve.retract(table, options));
  }
}
