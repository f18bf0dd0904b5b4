package dev.varve.internal.pipeline.source;

import static dev.varve.internal.base.sql.Sql.literal;

import dev.varve.internal.base.sql.Sql;
import dev.varve.internal.base.util.Names;
import java.util.List;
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
  public static Sql parse(Sql text) {
    List<Sql> cases =
        WORDS.entrySet().stream()
            .map(e -> Sql.of("WHEN %s THEN %s", literal(e.getKey()), literal(e.getValue())))
            .toList();
    return Sql.of(
        "CASE lower(trim(coalesce(%s, ''))) WHEN '' THEN %s %s END",
        text, literal(INSERT), Sql.join(" ", cases));
  }
}
