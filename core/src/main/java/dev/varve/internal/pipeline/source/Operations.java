package dev.varve.internal.pipeline.source;

import static java.util.stream.Collectors.joining;

import dev.varve.internal.base.util.Names;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;

/** The words that name an operation, in any letter case. */
public final class Operations {
  public static final String INSERT = "insert";
  public static final String UPDATE = "update";
  public static final String DELETE = "delete";

  public static final String TRUNCATE = "truncate";

  /** A delete that has neither time nor position of its own. */
  public static final String TOMBSTONE = "tombstone";

  /** The operation of a full load's rows. */
  public static final String LOAD = "load";

  private static final Map<String, String> WORDS =
      new TreeMap<>(
          Map.of(
              "i", INSERT, "insert", INSERT, "c", INSERT, "r", INSERT, "u", UPDATE, "update",
              UPDATE, "d", DELETE, "delete", DELETE));

  private Operations() {}

  public static Optional<String> of(String word) {
    return Optional.ofNullable(WORDS.get(Names.fold(word.strip())));
  }

  /** SQL for the operation that a field names: an insert if it is empty, NULL if it is no word. */
  public static String parse(String text) {
    String cases =
        WORDS.entrySet().stream()
            .map(e -> "WHEN '%s' THEN '%s'".formatted(e.getKey(), e.getValue()))
            .collect(joining(" "));
    return "CASE lower(trim(coalesce(%s, ''))) WHEN '' THEN '%s' %s END"
        .formatted(text, INSERT, cases);
  }
}
