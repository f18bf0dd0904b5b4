package dev.varve.spark.entry;

import dev.varve.spark.bridge.Failure;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.commons.text.StringTokenizer;
import org.apache.commons.text.matcher.StringMatcherFactory;

/** Runs a command as a Glue job, which ends by returning or throwing, and never by an exit. */
public final class GlueEntry implements Function<String[], Integer> {
  @Override
  public Integer apply(String[] arguments) {
    Outcome outcome = Outcome.onSpark(command(List.of(arguments)));
    outcome.throwIfFailed();
    return outcome.status();
  }

  /** Glue passes arguments of its own too, in any order, and some of them without a value. */
  static List<String> command(List<String> arguments) {
    String settings =
        value(arguments, "--settings")
            .orElseThrow(
                () ->
                    new Failure(
                        "The job has no settings. Give it the argument --settings, such as"
                            + " s3://bucket/varve.yaml."));
    List<String> command =
        new StringTokenizer(value(arguments, "--command").orElse("run"))
            .setQuoteMatcher(StringMatcherFactory.INSTANCE.quoteMatcher())
            .getTokenList();
    return Stream.of(
            command.subList(0, 1), List.of("-c", settings), command.subList(1, command.size()))
        .flatMap(List::stream)
        .toList();
  }

  private static Optional<String> value(List<String> arguments, String name) {
    String found = "";
    for (int i = 0; i < arguments.size(); i++) {
      String word = arguments.get(i);
      if (word.startsWith(name + "=")) {
        found = word.substring(name.length() + 1);
      } else if (word.equals(name) && i + 1 < arguments.size()) {
        found = arguments.get(i + 1);
      }
    }
    return Optional.of(found.strip()).filter(text -> !text.isEmpty() && !text.startsWith("--"));
  }
}
