package dev.varve.internal.base.schema;

import static dev.varve.internal.base.sql.Sql.fill;
import static java.util.stream.Collectors.joining;

import dev.varve.internal.base.sql.Sql;
import java.util.List;
import java.util.stream.IntStream;

/** Source positions, in which runs of digits compare as numbers of any length. */
public final class Sequences {
  private Sequences() {}

  /** SQL for a text that sorts as the position does: each number gets its length in front. */
  public static String sortable(String text) {
    return fill(
        """
        CASE WHEN ${text} IS NULL THEN NULL
             WHEN regexp_full_match(${text}, '\\d+') THEN ${number}
             WHEN regexp_full_match(${text}, '\\d+ \\d+') THEN ${two}
             WHEN regexp_full_match(${text}, '\\d+ \\d+ \\d+') THEN ${three}
             ELSE array_to_string(list_transform(regexp_extract_all(${text}, '\\d+|\\D+'),
               lambda run: CASE WHEN run[1] BETWEEN '0' AND '9' THEN ${run} ELSE run END), '') END\
        """,
        "text",
        text,
        "number",
        number(text),
        "two",
        numbers(text, 2),
        "three",
        numbers(text, 3),
        "run",
        number("run"));
  }

  /** SQL for the position that several columns give together; NULL if all are empty. */
  public static String join(List<String> texts) {
    return texts.isEmpty()
        ? "NULL::VARCHAR"
        : "nullif(rtrim(concat_ws(' ', %s)), '')"
            .formatted(Sql.list(texts, text -> "coalesce(" + text + ", '')"));
  }

  /**
   * The shapes of Debezium's positions, for which splitting is far quicker than the general way.
   */
  private static String numbers(String text, int count) {
    return IntStream.rangeClosed(1, count)
        .mapToObj(part -> number("split_part(%s, ' ', %d)".formatted(text, part)))
        .collect(joining(" || ' ' || "));
  }

  private static String number(String digits) {
    return "lpad(strlen(ltrim(%1$s, '0'))::VARCHAR, 8, '0') || ltrim(%1$s, '0')".formatted(digits);
  }
}
