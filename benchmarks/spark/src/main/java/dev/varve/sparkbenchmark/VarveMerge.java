package dev.varve.sparkbenchmark;

import static java.util.stream.Collectors.joining;

import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/**
 * A merge by Varve.
 *
 * @param plan cells with the figures of its closing line
 */
record VarveMerge(long rows, String plan, Usage usage) {
  static final String HEADING =
      "| Rows | Stages | Tasks | Planned (MB) | Largest task (rows) | Largest task (MB) "
          + Usage.HEADING;

  private static final Pattern CLOSING_LINE =
      Pattern.compile(
          "Spark ran (\\S+) stages of (\\S+) tasks, on \\S+ rows and (\\S+) MB. The largest task"
              + " had (\\S+) rows and (\\S+) MB");

  static VarveMerge of(long rows, Usage usage, String messages) {
    Matcher line = CLOSING_LINE.matcher(messages);
    if (!line.find()) {
      throw new IllegalStateException("Varve did not run on Spark:\n" + messages);
    }
    return new VarveMerge(
        rows, IntStream.rangeClosed(1, 5).mapToObj(line::group).collect(joining(" | ")), usage);
  }

  String row() {
    return String.format(Locale.ROOT, "| %,d | %s %s", rows, plan, usage.row());
  }
}
