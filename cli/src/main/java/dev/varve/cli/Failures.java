package dev.varve.cli;

import dev.varve.ExitStatus;
import dev.varve.VarveException;
import java.io.PrintWriter;
import java.util.List;
import org.slf4j.LoggerFactory;
import picocli.CommandLine;
import picocli.CommandLine.IExecutionExceptionHandler;
import picocli.CommandLine.IParameterExceptionHandler;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.ParseResult;
import picocli.CommandLine.UnmatchedArgumentException;

/**
 * Reports a wrong or failed command in one line. Lambdas in its place would keep picocli out of the
 * start-up archive.
 */
record Failures(PrintWriter err) implements IParameterExceptionHandler, IExecutionExceptionHandler {
  @Override
  public int handleParseException(ParameterException mistake, String[] arguments) {
    List<String> near =
        mistake instanceof UnmatchedArgumentException unmatched
            ? unmatched.getSuggestions()
            : List.of();
    err.printf(
        "varve: %s. %s%n",
        mistake.getMessage(),
        near.isEmpty()
            ? "See '" + mistake.getCommandLine().getCommandSpec().qualifiedName() + " --help'."
            : "Did you mean '" + near.get(0) + "'?");
    return ExitStatus.WRONG_SETTINGS.code();
  }

  @Override
  public int handleExecutionException(Exception failure, CommandLine command, ParseResult parsed) {
    LoggerFactory.getLogger(Main.class).debug("Failed", failure);
    err.println("varve: " + Terminal.safe(VarveException.describe(failure)));
    return (failure instanceof VarveException known ? known.status() : ExitStatus.FAILED).code();
  }
}
