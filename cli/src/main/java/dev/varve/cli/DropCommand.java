package dev.varve.cli;

import dev.varve.Drop;
import dev.varve.DropOptions;
import dev.varve.ExitStatus;
import dev.varve.Varve;
import dev.varve.internal.base.util.Json;
import dev.varve.internal.base.util.Words;
import java.io.IOException;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "drop",
    description =
        "Removes a table's mirror, history and changelog, with their files, its ledger rows and its"
            + " rejects, for good. If the source still has the table, the next run starts it anew.",
    footer = {"  varve drop orders --dry-run", "  varve drop orders --yes"})
final class DropCommand extends LakeCommand {
  @Parameters(paramLabel = "TABLE", description = "Needs no namespace where its name is unique.")
  private String table = "";

  @Option(names = "--dry-run", description = "Say what would go, and change nothing.")
  private boolean dryRun;

  @Mixin private Confirmation confirmation = new Confirmation();

  @Override
  public Integer call() throws IOException {
    Varve varve = Varve.open(settings());
    if (!dryRun) {
      confirmation.require(
          err(),
          () ->
              "This removes %s. It cannot be undone."
                  .formatted(contents(varve.drop(table, new DropOptions(true)))),
          "Nothing was dropped.");
    }
    Drop drop = varve.drop(table, new DropOptions(dryRun));
    if (json()) {
      out().println(Json.write(drop));
    }
    err().println(Terminal.safe((dryRun ? "Would remove " : "Removed ") + contents(drop) + "."));
    drop.notes().forEach(note -> err().println(Terminal.safe(note)));
    err().println("If the source still has the table, the next run starts it anew.");
    return ExitStatus.DONE.code();
  }

  private static String contents(Drop drop) {
    return "%s, with %s (%s), %s and %s"
        .formatted(
            drop.tables().isEmpty()
                ? "what is left of " + drop.table()
                : String.join(", ", drop.tables()),
            Words.count(drop.files(), "file"),
            Words.bytes(drop.bytes()),
            Words.count(drop.ledgerRows(), "ledger row"),
            Words.count(drop.rejects(), "reject"));
  }
}
