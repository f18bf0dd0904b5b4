package dev.varve.internal.pipeline.ingest;

import static dev.varve.internal.base.sql.Sql.literal;

import dev.varve.internal.base.schema.TimeText;
import dev.varve.internal.base.schema.Type;
import dev.varve.internal.base.schema.Type.Scalar;
import dev.varve.internal.base.sql.Sql;
import dev.varve.internal.base.sql.SqlTemplate;
import dev.varve.internal.base.util.Names;
import dev.varve.internal.pipeline.source.text.TextForms;
import java.util.stream.Stream;

/** The kinds of value that a text can be read as without losing anything. */
public enum TextKind {
  LONG,
  DECIMAL,
  DOUBLE,
  BOOLEAN,
  DATE,
  TIMESTAMP,
  TIMESTAMPTZ,
  TEXT;

  private static final String DAY = "(\\d{4}[-/]\\d\\d[-/]\\d\\d|\\d\\d?\\.\\d\\d?\\.\\d{4})";
  private static final String CLOCK = "[ T]\\d\\d?:\\d\\d(:\\d\\d(\\.\\d{1,6}0*)?)?";

  public int bit() {
    return switch (this) {
      case LONG -> 1;
      case DECIMAL -> 2;
      case DOUBLE -> 4;
      case BOOLEAN -> 8;
      case DATE -> 16;
      case TIMESTAMP -> 32;
      case TIMESTAMPTZ -> 64;
      case TEXT -> 128;
    };
  }

  /** The kinds that share a type with this one. */
  int family() {
    return switch (this) {
      case LONG, DECIMAL -> LONG.bit() | DECIMAL.bit();
      case DATE, TIMESTAMP -> DATE.bit() | TIMESTAMP.bit();
      default -> bit();
    };
  }

  static TextKind of(Type type) {
    if (type instanceof Type.Decimal || type == Scalar.INT) {
      return DECIMAL;
    }
    return type == Scalar.FLOAT
        ? DOUBLE
        : Stream.of(values())
            .filter(kind -> Names.same(kind.name(), type.kind()))
            .findFirst()
            .orElse(TEXT);
  }

  /** Of each text in a form. */
  static TextKind of(TextForms.Form form, boolean key) {
    if (form == TextForms.Form.INT || form == TextForms.Form.LONG) {
      return LONG;
    }
    return key
        ? TEXT
        : switch (form) {
          case DECIMAL -> DECIMAL;
          case BOOLEAN -> BOOLEAN;
          case DATE -> DATE;
          case TIMESTAMP -> TIMESTAMP;
          case INSTANT -> TIMESTAMPTZ;
          default -> TEXT;
        };
  }

  /** SQL for whether a text is a long in its plain spelling. */
  static Sql isLong(Sql text) {
    return Sql.of("CAST(TRY_CAST(%1$s AS BIGINT) AS VARCHAR) IS NOT DISTINCT FROM %1$s", text);
  }

  /** SQL for the bit of a text's kind. A key is a plain integer or text: 1.1 is not 1.10. */
  public static Sql classify(Sql text, boolean key) {
    Sql integer = Sql.of("CASE WHEN %s IS NULL THEN 0 WHEN %s THEN 1", text, isLong(text));
    if (key) {
      return Sql.of("%s ELSE 128 END", integer);
    }
    return SqlTemplate.of(
            """
            ${integer}
            WHEN NOT regexp_matches(${text}, '^[-+0-9tfTF]') THEN 128
            WHEN regexp_full_match(${text}, '-?(0|[1-9]\\d*)(\\.\\d+)?') THEN 2
            WHEN regexp_full_match(${text}, '[+-]?\\d(\\.\\d{1,16}[eE][+-]?|[eE][+-])([12]?\\d)?\\d') THEN 4
            WHEN lower(${text}) IN ('true', 'false') THEN 8
            WHEN NOT regexp_matches(${text}, ${day}) THEN 128
            WHEN TRY_CAST(regexp_replace(regexp_extract(${text}, ${day}), '(\\d+)\\.(\\d+)\\.(\\d+)',
              '\\3-\\2-\\1') AS DATE) IS NULL THEN 128
            WHEN regexp_full_match(${text}, ${day}) THEN 16
            WHEN NOT regexp_matches(${text}, '^[-./\\d]+[ T]([01]?\\d|2[0-3]):[0-5]\\d(:[0-5]\\d|[^:]|$)') THEN 128
            WHEN regexp_full_match(${text}, ${timestamp}) THEN 32
            WHEN regexp_full_match(${text}, ${instant}) THEN 64
            ELSE 128 END\
            """)
        .with("integer", integer)
        .with("text", text)
        .with("day", literal("^" + DAY))
        .with("timestamp", literal(DAY + CLOCK))
        .with("instant", literal(TimeText.ISO_DATE + CLOCK + TimeText.OFFSET))
        .sql();
  }
}
