package dev.varve.internal.pipeline.source.events.rows;

import static dev.varve.internal.base.sql.Sql.literal;
import static dev.varve.internal.base.sql.Sql.number;

import dev.varve.internal.base.schema.Type;
import dev.varve.internal.base.schema.Type.Scalar;
import dev.varve.internal.base.sql.Sql;
import dev.varve.internal.base.sql.SqlRewrite;
import dev.varve.internal.base.sql.SqlTemplate;
import dev.varve.internal.config.ColumnSettings;
import dev.varve.internal.state.ledger.InputField;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Undoes Debezium's encodings in SQL, for events without a schema that were logged before their
 * column's type was declared. {@link RowReader} does the same for new ones.
 */
public final class EncodedValues {
  private static final long MICROS_IN_YEAR = ChronoUnit.YEARS.getDuration().toSeconds() * 1_000_000;

  private EncodedValues() {}

  /** Turns a field's text into that of its declared type. Text that is no such value stays. */
  public static Optional<SqlRewrite> decoding(InputField field, ColumnSettings columns) {
    Type type = columns.typeOf(field.name()).orElse(Scalar.UNKNOWN);
    if (field.type() == Scalar.STRING && field.form() != InputField.Form.TEXT) {
      if (type instanceof Type.Decimal decimal) {
        Boolean base64 = columns.base64Decimals();
        return orAsItIs(text -> decimal(text, decimal.scale(), base64));
      }
      return type == Scalar.BINARY
          ? orAsItIs(text -> Sql.of("hex(from_base64(%s))", text))
          : Optional.empty();
    }
    if (field.type() instanceof Type.Struct struct
        && struct.field("scale").isPresent()
        && struct.field("value").isPresent()
        && (type instanceof Type.Decimal || RowReader.OTHER_NUMBERS.contains(type))) {
      return orAsItIs(EncodedValues::variableScale);
    }
    if (field.type() != Scalar.INT && field.type() != Scalar.LONG) {
      return Optional.empty();
    }
    ChronoUnit unit = RowReader.unit(columns, field.name()).orElse(null);
    if (type == Scalar.DATE) {
      return orAsItIs(text -> Sql.of("DATE '1970-01-01' + CAST(%s AS INTEGER)", text));
    }
    if (type == Scalar.TIME && unit != null) {
      return orAsItIs(
          text ->
              Sql.of(
                  "CASE WHEN %1$s BETWEEN 0 AND 86399999999 THEN make_timestamp(%1$s)::TIME END",
                  micros(text, unit)));
    }
    if (type == Scalar.TIMESTAMP || type == Scalar.TIMESTAMPTZ) {
      Sql offset = literal(type == Scalar.TIMESTAMP ? "" : "+00");
      return orAsItIs(
          text ->
              Sql.of(
                  "make_timestamp(%s) || %s",
                  unit == null ? microsBySize(text) : micros(text, unit), offset));
    }
    return Optional.empty();
  }

  /** Whether two declarations of a column count a time in different units. */
  public static boolean unitDiffers(ColumnSettings one, ColumnSettings other, String column) {
    return !RowReader.unit(one, column).equals(RowReader.unit(other, column));
  }

  private static Optional<SqlRewrite> orAsItIs(SqlRewrite decoded) {
    return Optional.of(
        text -> Sql.of("coalesce(try(CAST(%s AS VARCHAR)), %s)", decoded.apply(text), text));
  }

  private static Sql micros(Sql text, ChronoUnit unit) {
    return Sql.of(
        "(CAST(%s AS BIGINT) %s)",
        text,
        switch (unit) {
          case MILLIS -> Sql.of("* 1000");
          case NANOS -> Sql.of("// 1000");
          default -> Sql.EMPTY;
        });
  }

  private static Sql microsBySize(Sql text) {
    return Sql.of(
        "list_filter([%s], lambda micros: micros > %s AND micros < %s)[1]",
        Sql.list(
            List.of(ChronoUnit.MILLIS, ChronoUnit.MICROS, ChronoUnit.NANOS),
            unit -> Sql.of("try(%s)", micros(text, unit))),
        number(3 * MICROS_IN_YEAR),
        number(230 * MICROS_IN_YEAR));
  }

  /** Zeros at the end of a fraction are dropped, so that an integer is one. */
  private static Sql variableScale(Sql json) {
    return SqlTemplate.of(
            """
            list_transform([{'unscaled': ${unscaled}, 'scale': json_extract_string(${json}, 'scale')::INTEGER}], lambda n:
              CASE WHEN n.scale <= 0 THEN n.unscaled || repeat('0', -n.scale)
                   ELSE CASE WHEN n.unscaled < 0 THEN '-' ELSE '' END || rtrim(rtrim(
                     coalesce(nullif(left(abs(n.unscaled)::VARCHAR, -n.scale), ''), '0') || '.'
                     || right(repeat('0', n.scale) || abs(n.unscaled), n.scale), '0'), '.') END)[1]\
            """)
        .with("unscaled", unscaled(Sql.of("json_extract_string(%s, 'value')", json)))
        .with("json", json)
        .sql();
  }

  /** The bytes are the number in two's complement. */
  private static Sql unscaled(Sql base64) {
    return Sql.of(
        """
        list_reduce(
          list_transform(regexp_extract_all(hex(from_base64(%s)), '..'), lambda byte, i:
            ('0x' || byte)::INTEGER::HUGEINT - CASE WHEN i = 1 AND byte >= '80' THEN 256 ELSE 0 END),
          lambda high, low: high * 256 + low)\
        """,
        base64);
  }

  private static Sql decimal(Sql text, int scale, @Nullable Boolean base64) {
    Sql digitsToo =
        base64 != null
            ? Sql.bool(base64)
            : Sql.of("%s AND strlen(%s) %% 4 = 0", Sql.bool(scale > 0), text);
    return SqlTemplate.of(
            """
            CASE WHEN NOT regexp_full_match(${text}, ${digits}) OR ${digitsToo}
              THEN CAST(CAST(${unscaled} AS VARCHAR) || 'e-${scale}' AS DECIMAL(38, ${scale})) END\
            """)
        .with("text", text)
        .with("digits", literal(RowReader.DECIMAL_TEXT.pattern()))
        .with("digitsToo", digitsToo)
        .with("unscaled", unscaled(text))
        .with("scale", scale)
        .sql();
  }
}
