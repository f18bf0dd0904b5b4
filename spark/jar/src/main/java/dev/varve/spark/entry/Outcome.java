package dev.varve.spark.entry;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.varve.ExitStatus;
import dev.varve.cli.Main;
import dev.varve.internal.config.Config;
import dev.varve.spark.bridge.Failure;
import java.io.OutputStreamWriter;
import java.io.PrintWriter;
import java.sql.Driver;
import java.util.List;
import java.util.ServiceLoader;
import org.apache.commons.io.output.TeeWriter;

/**
 * How a command ended.
 *
 * @param errors the first lines that told of an error
 */
record Outcome(int status, List<String> errors) {
  /** Runs a command on Spark, unless its arguments or settings choose the embedded engine. */
  static Outcome onSpark(List<String> arguments) {
    System.setProperty(Config.DEFAULT_ENGINE_PROPERTY, "spark");
    return of(arguments);
  }

  static Outcome of(List<String> arguments) {
    // JDBC looks for drivers only once in a process, and the platform may have been first.
    ServiceLoader.load(Driver.class).forEach(driver -> {});
    ErrorLines errors = new ErrorLines();
    int status =
        Main.execute(
            new PrintWriter(System.out, false, UTF_8),
            new PrintWriter(new TeeWriter(new OutputStreamWriter(System.err, UTF_8), errors)),
            arguments.toArray(String[]::new));
    return new Outcome(status, errors.lines());
  }

  /** A platform knows only success and failure, and would repeat a run that only had rejects. */
  boolean failed() {
    return status != ExitStatus.DONE.code() && status != ExitStatus.DONE_WITH_REJECTS.code();
  }

  /** For a platform that shows an exception's message as the reason why a job failed. */
  void throwIfFailed() {
    if (failed()) {
      throw new Failure(
          "Varve ended with status %d. %s"
              .formatted(status, errors.isEmpty() ? "See its log." : String.join(" ", errors)));
    }
  }
}
