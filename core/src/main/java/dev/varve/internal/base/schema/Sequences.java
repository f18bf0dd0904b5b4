package dev.varve.internal.base.schema;

import static dev.varve.internal.base.sql.Sql.literal;

import dev.varve.internal.base.sql.Sql;
import dev.varve.internal.base.sql.SqlTemplate;
import java.util.List;
import java.util.stream.IntStream;

/**
 * Source positions. They compare token by token, where a token is a run of letters and digits. One
 * of hexadecimal digits is a number of any length, which also orders decimal ones rightly. In other
 * tokens, the runs of digits are numbers.
 */
public final class Sequences {
  /** SQL Server marks bytes with 0x, and PostgreSQL with a backslash and x. */
  private static final String BYTES = "(?:0x|\\\\x)";

  /** Only a column's value can be negative: within one, a hyphen is a separator. */
  private static final String NEGATIVE = "(?:^| )-\\d+(?:\\.\\d+)?";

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
                 WHEN regexp_full_match(${text}, ${onlyNumbers}) THEN ${split}
                 ELSE ${tokens} END\
            """)
        .with("text", text)
        .with("number", number(text))
        .with("plainPair", plainPair(text))
        .with("two", numbers(text, 2))
        .with("three", numbers(text, 3))
        .with("onlyNumbers", literal("(0x)?[0-9A-Fa-f]+([:/. ](0x)?[0-9A-Fa-f]+)*"))
        .with("split", splitNumbers(text))
        .with("tokens", tokens(text))
        .sql();
  }

  /**
   * The condition that a position has more than runs of decimal digits to go by. For all others,
   * {@link #sortable} gives what it gave in release 0.1.0.
   */
  public static Sql isHexadecimalOrNegative(Sql text) {
    return Sql.of(
        "regexp_matches(%s, %s)",
        text,
        literal(
            "(?i)"
                + NEGATIVE
                + "|"
                + BYTES
                + "[0-9a-f]|(^|[^0-9a-z])\\d*[a-f][0-9a-f]*([^0-9a-z]|$)"));
  }

  /**
   * The shape of most databases' log positions, which needs no pattern for each token. Each piece
   * is a number and the separator after it, so the last is given one for the while.
   */
  private static Sql splitNumbers(Sql text) {
    return Sql.of(
        """
        rtrim(array_to_string(list_transform(
          string_split(replace(replace(replace(replace(lower(%s), ':', ':|'), '/', '/|'), '.', '.|'), ' ', ' |') || ' ', '|'),
          lambda piece: lpad((strlen(ltrim(piece, '0x')) - 1)::VARCHAR, 8, '0') || ltrim(piece, '0x')), ''))\
        """,
        text);
  }

  /** A negative number sorts by the complements of its length and its digits. */
  private static Sql tokens(Sql text) {
    return SqlTemplate.of(
            """
            array_to_string(list_transform(regexp_extract_all(${text}, ${token}), lambda token: CASE
              WHEN regexp_full_match(token, ${hexadecimal}) THEN ${value}
              WHEN strlen(token) = 1 THEN token
              WHEN contains(token, '-')
                THEN split_part(token, '-', 1) || '-' || translate(${size}, '0123456789', '9876543210')
              ELSE array_to_string(list_transform(regexp_extract_all(token, '\\d+|\\D+'),
                lambda run: CASE WHEN run[1] BETWEEN '0' AND '9' THEN ${run} ELSE run END), '') END), '')\
            """)
        .with("text", text)
        .with("token", literal("(?s)" + NEGATIVE + "|\\\\x[0-9A-Fa-f]+|[0-9A-Za-z]+|."))
        .with("hexadecimal", literal("(?i)" + BYTES + "?[0-9a-f]+"))
        .with("value", number(Sql.of("ltrim(lower(token), '0x\\')")))
        .with(
            "size",
            Sql.of(
                "%s || split_part(token, '.', 2)",
                number(Sql.of("split_part(ltrim(token, ' -'), '.', 1)"))))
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

  /**
   * SQL for the 16 digits of time that begin DMS's sequence of 35, given its {@link #sortable}
   * form. It is NULL for any other position.
   */
  public static Sql dmsTime(Sql sortable) {
    return Sql.of(
        "CASE WHEN regexp_full_match(%1$s, '0000003520\\d{33}') THEN %1$s[9:24] END", sortable);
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
