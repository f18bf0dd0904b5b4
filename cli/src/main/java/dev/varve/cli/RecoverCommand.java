package dev.varve.cli;

import dev.varve.ExitStatus;
import dev.varve.Recovery;
import dev.varve.Varve;
import dev.varve.internal.base.util.Json;
import picocli.CommandLine.Command;

@Command(
    name = "recover",
    description =
        "Makes the catalog again from the tables' folders, after it was lost, damaged or put back"
            + " from an older copy, and rewrites the paths of a lake that was moved or copied.",
    footer = "  varve recover --lake lake")
final class RecoverCommand extends LakeCommand {
  @Override
  public Integer call() {
    Recovery recovery = Varve.open(settings()).recover();
    if (json()) {
      out().println(Json.write(recovery));
    } else {
      recovery.notes().forEach(out()::println);
      recovery.added().forEach(table -> out().println(table + ": added to the catalog"));
      recovery.updated().forEach(table -> out().println(table + ": moved on to its latest commit"));
      recovery.moved().forEach(table -> out().println(table + ": its paths now lead to this lake"));
      if (recovery.added().isEmpty()
          && recovery.updated().isEmpty()
          && recovery.moved().isEmpty()) {
        out().println("Nothing to recover: every table is at its latest commit.");
      }
    }
    return ExitStatus.DONE.code();
  }
}
