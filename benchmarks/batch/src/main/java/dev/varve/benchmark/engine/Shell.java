package dev.varve.benchmark.engine;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.Throwables;
import dev.varve.benchmark.measure.Session;
import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.io.PrintStream;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;

/** The serving side of {@link Session}. */
final class Shell {
  private Shell() {}

  /** Runs the statements in the arguments or, without any, those on standard input. */
  static void serve(String[] arguments, Function<String, List<String>> engine) {
    PrintStream answers = System.out;
    // Libraries print there too.
    System.setOut(System.err);
    Stream<String> statements =
        arguments.length > 0
            ? Stream.of(arguments)
            : new BufferedReader(new InputStreamReader(System.in, UTF_8)).lines();
    try {
      statements.forEach(
          statement -> {
            engine.apply(statement).forEach(row -> answers.println(Session.ROW + row));
            answers.println(Session.DONE + 0);
          });
    } catch (Throwable e) {
      // Scala throws checked exceptions undeclared, and Spark's threads would outlive this one.
      System.err.println(Throwables.getStackTraceAsString(e));
      System.exit(1);
    }
  }
}
