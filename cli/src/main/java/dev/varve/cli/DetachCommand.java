package dev.varve.cli;

import dev.varve.ExitStatus;
import dev.varve.Varve;
import dev.varve.internal.base.util.Json;
import java.util.List;
import java.util.Map;
import picocli.CommandLine.Command;

@Command(
    name = "detach",
    description =
        "Removes Varve's replication slot and publications from the source database, which then"
            + " keeps no log for this lake. A later run copies every table again.",
    footer = "  varve detach -c varve.yaml")
final class DetachCommand extends LakeCommand {
  @Override
  public Integer call() {
    List<String> removed = Varve.open(settings()).detach();
    if (json()) {
      out().println(Json.write(Map.of("removed", removed)));
    } else if (removed.isEmpty()) {
      out().println("The database holds nothing of this lake's.");
    } else {
      removed.forEach(thing -> out().println("Removed " + thing + "."));
    }
    return ExitStatus.DONE.code();
  }
}
