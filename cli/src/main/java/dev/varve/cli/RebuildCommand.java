package dev.varve.cli;

import dev.varve.RebuildOptions;
import dev.varve.Varve;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "rebuild",
    description = "Applies today's settings to a table's old rows, from its changelog.",
    footer = {
      "  varve rebuild orders",
      "  varve rebuild people --yes      (also purges what privacy settings no longer allow)",
      "  varve rebuild --lake lake orders --key tenant,id"
    })
final class RebuildCommand extends LakeCommand {
  @Parameters(arity = "1..*", paramLabel = "TABLE", description = "Names or patterns.")
  private List<String> tables = new ArrayList<>();

  @Option(names = "--dry-run", description = "Show what would change, and write nothing.")
  private boolean dryRun;

  @Mixin private Confirmation confirmation = new Confirmation();

  @Mixin private TableFlags tableFlags = new TableFlags();

  @Override
  public Integer call() throws IOException {
    Varve varve = Varve.open(tableFlags.applyTo(settings()));
    Map<String, String> losses =
        dryRun || confirmation.isGiven() ? Map.of() : varve.previewPurge(tables);
    if (!losses.isEmpty()) {
      losses.forEach(
          (table, words) ->
              err().println(Terminal.safe("%s would lose %s.".formatted(table, words))));
      confirmation.require(
          err(),
          () -> "This purges them from all rows, rejects and old commits, and cannot be undone.",
          "Nothing was changed.");
    }
    return finish(
        varve.rebuild(
            tables, new RebuildOptions(confirmation.isGiven() || !losses.isEmpty(), dryRun)));
  }
}
