package dev.varve.cli;

import dev.varve.Status;
import dev.varve.Varve;
import dev.varve.internal.base.util.Json;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(
    name = "status",
    description =
        "Shows each table's lag, rows, last run, problems and files. Exits with 1 if one is late.",
    footer = {
      "  varve status --lake lake",
      "  varve status --lake lake orders                (one table, in detail)",
      "  varve status --lake lake --max-lag 30m 'shop.*'"
    })
final class StatusCommand extends LakeCommand {
  @Mixin private StatusFlags flags = new StatusFlags();

  @Override
  public Integer call() {
    Status status = Varve.open(settings()).status(flags.options());
    if (json()) {
      out().println(Json.write(status));
    } else {
      StatusText.print(status, out());
    }
    return status.exitStatus().code();
  }
}
