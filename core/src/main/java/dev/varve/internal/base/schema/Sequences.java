package dev.varve.internal.base.schema;

import dev.varve.internal.base.sql.Sql;
import dev.varve.internal.base.sql.SqlTemplate;
import java.util.List;
import java.util.stream.IntStream;

/** Source positions, in which runs of digits compare as numbers of any length. */
public final class Sequences {
  private Sequences() {}

  /** SQL for a text that sorts as the position does: each number gets its length in front. */
  public static Sql sortable(Sql text) {
    return SqlTemplate.of(
            """
            CASE WHEN ${text} IS NULL THEN NULL
                 WHEN regexp_full_match(${text}, '[1-9]\\d* [1-9]\\d*') THEN ${plainPair}
                 WHEN regexp_full_match(${text}, '\\d+') THEN ${number}
                 WHEN regexp_full_match(${text}, '\\d+ \\d+') THEN ${two}
                 WHEN regexp_full_match(${text}, '\\d+ \\d+ \\d+') THEN ${three}
                 ELSE array_to_string(list_transform(regexp_extract_all(${text}, '\\d+|\\D+'),
                   lambda run: CASE WHEN run[1] BETWEEN '0' AND '9' THEN ${run} ELSE run END), '') END\
            """)
        .with("text", text)
        .with("number", number(text))
        .with("plainPair", plainPair(text))
        .with("two", numbers(text, 2))
        .with("three", numbers(text, 3))
        .with("run", number(Sql.of("run")))
        .sql();
  }

  /**
   * SQL for a number that positions share only if they sort as their plain texts do. It is NULL for
   * all but one or two numbers without zeros in front.
   */
  public static Sql layout(Sql text) {
    return Sql.of(
        """
        CASE WHEN regexp_full_match(%1$s, '[1-9]\\d*( [1-9]\\d*)?')
             THEN (strlen(%1$s) << 32) + strpos(%1$s, ' ') END\
        """,
        text);
  }

  /**
   * An aggregate for the greatest {@link #sortable} in a group of one {@link #layout}. It spares
   * making one for each row.
   */
  public static Sql greatest(Sql text, Sql layout) {
    return Sql.of(
        "CASE WHEN %1$s IS NULL THEN max(CASE WHEN %1$s IS NULL THEN %2$s END) ELSE %3$s END",
        layout, sortable(text), sortable(Sql.of("max(%s)", text)));
  }

  /** SQL for the position that several columns give together; NULL if all are empty. */
  public static Sql join(List<Sql> texts) {
    return texts.isEmpty()
        ? Sql.of("NULL::VARCHAR")
        : Sql.of(
            "nullif(rtrim(concat_ws(' ', %s)), '')",
            Sql.list(texts, text -> Sql.of("coalesce(%s, '')", text)));
  }

  /**
   * The shapes of Debezium's positions, for which splitting is far quicker than the general way.
   */
  private static Sql numbers(Sql text, int count) {
    return Sql.join(
        " || ' ' || ",
        IntStream.rangeClosed(1, count)
            .mapToObj(part -> number(Sql.of("split_part(%s, ' ', %s)", text, Sql.number(part))))
            .toList());
  }

  /** PostgreSQL's two numbers have no zeros in front, so the space's place gives their lengths. */
  private static Sql plainPair(Sql text) {
    return Sql.of(
        """
        concat(lpad((strpos(%1$s, ' ') - 1)::VARCHAR, 8, '0'),
          replace(%1$s, ' ', lpad((strlen(%1$s) - strpos(%1$s, ' '))::VARCHAR, 9, ' 00000000')))\
        """,
        text);
  }

  private static Sql number(Sql digits) {
    return Sql.of("lpad(strlen(ltrim(%1$s, '0'))::VARCHAR, 8, '0') || ltrim(%1$s, '0')", digits);
  }
}
