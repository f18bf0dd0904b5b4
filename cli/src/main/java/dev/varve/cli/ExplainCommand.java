package dev.varve.cli;

import dev.varve.ExitStatus;
import dev.varve.Explanation;
import dev.varve.Varve;
import dev.varve.internal.base.util.Json;
import dev.varve.internal.state.changelog.KeyValue;
import java.util.ArrayList;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

@Command(
    name = "explain",
    description = "Tells one key's life: each change, where it came from, and what became of it.",
    footer = {
      "  varve explain --lake lake orders id=7",
      "  varve explain --lake lake shop.order_lines order_id=7 line=2 --json"
    })
final class ExplainCommand extends LakeCommand {
  @Parameters(
      index = "0",
      paramLabel = "TABLE",
      description = "Needs no namespace where its name is unique.")
  private String table = "";

  @Parameters(
      index = "1..*",
      arity = "1..*",
      paramLabel = "COLUMN=VALUE",
      description = "One for each column of the key. Nothing after the = means NULL.")
  private List<String> key = new ArrayList<>();

  @Override
  public Integer call() {
    Explanation explanation = Varve.open(settings()).explain(table, KeyValue.parse(key));
    if (json()) {
      out().println(Json.write(explanation));
    } else {
      ExplanationText.lines(explanation).forEach(line -> out().println(Terminal.safe(line)));
    }
    return ExitStatus.DONE.code();
  }
}
