package dev.varve.internal.base.schema;

import dev.varve.internal.base.schema.Type.Decimal;
import dev.varve.internal.base.schema.Type.Scalar;
import dev.varve.internal.base.sql.Sql;
import dev.varve.internal.base.sql.SqlTemplate;

/** SQL that reads text as a type exactly. DuckDB's own casts round, and forgive too much. */
public final class TextValues {
  private TextValues() {}

  /** NULL where the text is not a value of the type, or would lose digits in it. */
  public static Sql parse(Sql text, Type type, TimeText times) {
    if (type instanceof Decimal decimal) {
      return exactNumber(text, decimal, decimal.scale());
    }
    if (!(type instanceof Scalar scalar)) {
      return Conversion.fromText(text, type);
    }
    return switch (scalar) {
      case UNKNOWN -> Conversion.nullOf(type);
      case STRING -> text;
      case INT, LONG -> exactNumber(text, type, 0);
      case FLOAT, DOUBLE -> floatingPoint(text, type);
      case BOOLEAN -> Sql.of("TRY_CAST(trim(%s) AS BOOLEAN)", text);
      case BINARY ->
          Sql.of(
              """
              CASE WHEN regexp_full_match(%1$s, '(\\\\x|0x)?([0-9a-fA-F]{2})*')
                THEN unhex(regexp_replace(%1$s, '^(\\\\x|0x)', '')) END\
              """,
              text);
      case TIME, TIMESTAMP, TIMESTAMPTZ ->
          withinMicroseconds(text, parseDeclared(text, type, times));
      case DATE -> times.date(text);
    };
  }

  /** As {@link #parse}, but a time loses its digits beyond microseconds. */
  public static Sql parseDeclared(Sql text, Type type, TimeText times) {
    if (type == Scalar.TIME) {
      return Sql.of(
          """
          CASE WHEN regexp_full_match(%1$s, '\\s*\\d?\\d:\\d\\d(:\\d\\d(\\.\\d+)?)?\\s*')
            THEN TRY_CAST(%1$s AS TIME) END\
          """,
          text);
    }
    if (type == Scalar.TIMESTAMPTZ) {
      return Sql.of("make_timestamptz(%s)", times.micros(text));
    }
    return type == Scalar.TIMESTAMP ? times.timestamp(text) : parse(text, type, times);
  }

  /** Whether text is one of MySQL's dates with a zero for the month or the day, which mean none. */
  public static Sql isZeroDate(Sql text) {
    return Sql.of(
        "regexp_full_match(%s, %s)",
        text, Sql.literal("\\d{4}-(00-\\d\\d|\\d\\d-00)([ T][\\d:.]+)?"));
  }

  private static Sql exactNumber(Sql text, Type type, int scale) {
    return SqlTemplate.of(
            """
            CASE WHEN regexp_full_match(${text}, '\\s*[+-]?(\\d+|\\d*\\.\\d{0,${scale}}0*)\\s*')
              AND regexp_matches(${text}, '\\d')
                   THEN TRY_CAST(${text} AS ${type})
                 WHEN regexp_full_match(${text}, '\\s*[+-]?\\d(\\.\\d{1,14}0*)?[eE][+-]?\\d{1,3}\\s*')
                   AND CAST(TRY_CAST(${text} AS ${type}) AS DOUBLE) = TRY_CAST(${text} AS DOUBLE)
                   THEN TRY_CAST(${text} AS ${type}) END\
            """)
        .with("text", text)
        .with("type", type)
        .with("scale", scale)
        .sql();
  }

  /** A cast turns a number too large for the type into infinity. */
  private static Sql floatingPoint(Sql text, Type type) {
    return SqlTemplate.of(
            """
            CASE WHEN NOT contains(${text}, '_')
                  AND (isfinite(TRY_CAST(${text} AS ${type})) OR NOT regexp_matches(${text}, '\\d'))
                 THEN TRY_CAST(${text} AS ${type}) END\
            """)
        .with("text", text)
        .with("type", type)
        .sql();
  }

  private static Sql withinMicroseconds(Sql text, Sql value) {
    return Sql.of(
        "CASE WHEN NOT regexp_matches(%s, ':\\d\\d[.,]\\d{6}0*[1-9]') THEN %s END", text, value);
  }
}
