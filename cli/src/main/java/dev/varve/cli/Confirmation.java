package dev.varve.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.varve.VarveException;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.PrintWriter;
import java.util.function.Supplier;
import picocli.CommandLine.Option;

/** The question that a command asks before it destroys something, and the flag that answers it. */
final class Confirmation {
  @Option(names = "--yes", description = "Do not ask first.")
  private boolean yes;

  boolean isGiven() {
    return yes;
  }

  /**
   * Fails unless the user agrees.
   *
   * @param warning sentences on what is about to happen
   * @param refusal a sentence on what has not happened
   */
  void require(PrintWriter err, Supplier<String> warning, String refusal) throws IOException {
    if (yes) {
      return;
    }
    err.print(Terminal.safe(warning.get()) + " Type yes to go on: ");
    err.flush();
    String answer = new BufferedReader(new InputStreamReader(System.in, UTF_8)).readLine();
    if (answer == null || !answer.strip().matches("(?i)y|yes")) {
      throw VarveException.wrongSettings("%s Answer yes, or pass --yes.", refusal);
    }
  }
}
