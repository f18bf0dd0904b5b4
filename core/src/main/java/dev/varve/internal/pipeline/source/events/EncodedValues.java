package dev.varve.internal.pipeline.source.events;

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

  /** The bytes are the unscaled number in two's complement. */
  private static Sql decimal(Sql text, int scale, @Nullable Boolean base64) {
    Sql digitsToo =
        base64 != null
            ? Sql.bool(base64)
            : Sql.of("%s AND strlen(%s) %% 4 = 0", Sql.bool(scale > 0), text);
    return SqlTemplate.of(
            """
            CASE WHEN NOT regexp_full_match(${text}, ${digits}) OR ${digitsToo}
              THEN CAST(CAST(list_reduce(
                     list_transform(regexp_extract_all(hex(from_base64(${text})), '..'), lambda byte, i:
                       ('0x' || byte)::INTEGER::HUGEINT - CASE WHEN i = 1 AND byte >= '80' THEN 256 ELSE 0 END),
                     lambda high, low: high * 256 + low) AS VARCHAR) || 'e-${scale}' AS DECIMAL(38, ${scale})) END\
            """)
        .with("text", text)
        .with("digits", literal(RowReader.DECIMAL_TEXT.pattern()))
        .with("digitsToo", digitsToo)
        .with("scale", scale)
        .sql();
  }
}
