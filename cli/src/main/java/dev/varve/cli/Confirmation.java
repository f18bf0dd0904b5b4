package dev.varve.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.varve.VarveException;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.PrintWriter;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The question that a command asks before it destroys something, and the flag that answers it. */
final class Confirmation {
  @Option(names = "--yes", description = "Do not ask first.")
  private boolean yes;

  private @Nullable BufferedReader answers;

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
    if (!yes && !agrees(err, warning.get())) {
      throw VarveException.wrongSettings("%s Answer yes, or pass --yes.", refusal);
    }
  }

  /** A further question, which only another flag answers. Under --yes nobody is there to ask. */
  void requireOwnAnswer(PrintWriter err, String warning, String refusal, String flag)
      throws IOException {
    if (yes || !agrees(err, warning)) {
      throw VarveException.wrongSettings(
          "%s%s If it is right, pass %s.", yes ? warning + " " : "", refusal, flag);
    }
  }

  private boolean agrees(PrintWriter err, String warning) throws IOException {
    err.print(Terminal.safe(warning) + " Type yes to go on: ");
    err.flush();
    if (answers == null) {
      answers = new BufferedReader(new InputStreamReader(System.in, UTF_8));
    }
    String answer = answers.readLine();
    return answer != null && answer.strip().matches("(?i)y|yes");
  }
}
