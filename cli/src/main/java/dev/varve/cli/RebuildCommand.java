package dev.varve.cli;

import dev.varve.Varve;
import java.util.ArrayList;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "rebuild",
    description = "Applies today's settings to a table's old rows, from its changelog.",
    footer = {"  varve rebuild orders", "  varve rebuild --lake lake orders --key tenant,id"})
final class RebuildCommand extends LakeCommand {
  @Parameters(arity = "1..*", paramLabel = "TABLE", description = "Names or patterns.")
  private List<String> tables = new ArrayList<>();

  @Option(names = "--dry-run", description = "Show what would change, and write nothing.")
  private boolean dryRun;

  @Mixin private TableFlags tableFlags = new TableFlags();

  @Override
  public Integer call() {
    Varve varve = Varve.open(tableFlags.applyTo(settings()));
    return finish(dryRun ? varve.previewRebuild(tables) : varve.rebuild(tables));
  }
}
