package dev.varve.cli;

import picocli.AutoComplete;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Spec;

@Command(
    name = "completion",
    description = "Prints the script that completes commands and flags in bash and zsh.",
    footer = "  source <(varve completion)     (in ~/.bashrc or ~/.zshrc)")
final class CompletionCommand implements Runnable {
  @SuppressWarnings("NullAway.Init") // Set by picocli.
  @Spec
  private CommandSpec spec;

  @Override
  public void run() {
    CommandSpec varve = spec.root();
    spec.commandLine().getOut().print(AutoComplete.bash(varve.name(), varve.commandLine()));
  }
}
