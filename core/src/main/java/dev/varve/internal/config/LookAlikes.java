package dev.varve.internal.config;

import dev.varve.internal.base.util.Names;
import java.io.StringReader;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.yaml.snakeyaml.Yaml;
import org.yaml.snakeyaml.error.MarkedYAMLException;
import org.yaml.snakeyaml.events.Event;
import org.yaml.snakeyaml.events.ScalarEvent;

/**
 * Characters that web pages and word processors put in place of YAML's punctuation. They look right
 * but are text to YAML, so the damage shows elsewhere, or not at all.
 */
final class LookAlikes {
  private static final String SPACE = "[\\p{Zs}\\u200B\\u2060\\uFEFF&&[^ ]]";
  private static final String QUOTE = "[\\u2018\\u2019\\u201C-\\u201E]";
  private static final String DASH = "[\\u2010-\\u2015\\u2022\\u2212]";
  private static final String WIDE = "[\\uFF0C\\uFF1A\\uFF3B\\uFF5B]";
  private static final Pattern ANY = Pattern.compile(String.join("|", SPACE, QUOTE, DASH, WIDE));

  /** Within a value they are text like any other. Each match ends with the culprit. */
  private static final Pattern AS_PUNCTUATION =
      Pattern.compile(
          "(?:^|:|^-)%1$s|%1$s(?=$| *#)|^%2$s|^%3$s(?= )|^[a-z_]*%4$s"
              .formatted(SPACE, QUOTE, DASH, WIDE));

  private LookAlikes() {}

  /** Says where the first one stands for punctuation, and what to type instead. */
  static Optional<String> find(String text, Yaml parser) {
    if (!ANY.matcher(text).find()) {
      return Optional.empty();
    }
    try {
      for (Event event : parser.parse(new StringReader(text))) {
        // A single character can be meant, as a delimiter for one.
        if (event instanceof ScalarEvent scalar
            && scalar.isPlain()
            && scalar.getValue().length() > 1) {
          Matcher found = AS_PUNCTUATION.matcher(scalar.getValue());
          if (found.find()) {
            return Optional.of(advice(scalar.getStartMark().getLine(), found.group()));
          }
        }
      }
      return Optional.empty();
    } catch (MarkedYAMLException e) {
      return near(e.getProblemMark().getLine(), text.lines().toList())
          .map(advice -> advice + " YAML's complaint: " + e.getProblem() + ".");
    }
  }

  /** The parser often takes a damaged line for the start of a value, and stumbles on the next. */
  private static Optional<String> near(int stumbledOn, List<String> lines) {
    return IntStream.iterate(Math.min(stumbledOn, lines.size() - 1), n -> n >= 0, n -> n - 1)
        .filter(n -> !lines.get(n).isBlank() && !lines.get(n).strip().startsWith("#"))
        .limit(2)
        .boxed()
        .flatMap(n -> ANY.matcher(lines.get(n)).results().map(found -> advice(n, found.group())))
        .findFirst();
  }

  private static String advice(int line, String match) {
    char culprit = match.charAt(match.length() - 1);
    return ("line %d has a %s (U+%04X), as text copied from a web page or a document can. Type"
            + " the plain character instead; if it is meant, put the value in straight quotes.")
        .formatted(line + 1, Names.fold(Character.getName(culprit)), (int) culprit);
  }
}
