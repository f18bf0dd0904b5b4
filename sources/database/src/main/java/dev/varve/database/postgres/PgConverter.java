package dev.varve.database.postgres;

import dev.varve.database.postgres.PgType.Kind;
import dev.varve.internal.base.util.Json;
import io.debezium.connector.postgresql.UnchangedToastedReplicationMessageColumn;
import io.debezium.spi.converter.CustomConverter;
import io.debezium.spi.converter.RelationalColumn;
import java.sql.Types;
import java.util.Properties;
import org.apache.kafka.connect.data.SchemaBuilder;

/**
 * Takes every column's values from Debezium before its own converters do. Those round intervals,
 * fail on NaN and on nested arrays, and make up values for the NULLs of a deleted row.
 */
public final class PgConverter implements CustomConverter<SchemaBuilder, RelationalColumn> {
  /** Stands for a large value that an update left as it was. PostgreSQL's text cannot hold it. */
  static final String UNCHANGED = "\0";

  @Override
  public void configure(Properties settings) {}

  @Override
  public void converterFor(
      RelationalColumn column, ConverterRegistration<SchemaBuilder> registration) {
    PgType type =
        PgType.of(
            column.nativeType(),
            column.jdbcType() == Types.ARRAY,
            column.length().orElse(0),
            column.scale().orElse(0));
    Kind kind = type.array() ? Kind.TEXT : type.kind();
    SchemaBuilder schema =
        switch (kind) {
          case BOOLEAN -> SchemaBuilder.bool();
          case INT, LONG, DATE, TIMESTAMP, TIMESTAMPTZ -> SchemaBuilder.int64();
          case FLOAT -> SchemaBuilder.float32();
          case DOUBLE -> SchemaBuilder.float64();
          default -> SchemaBuilder.string();
        };
    registration.register(
        schema.optional().name(Json.write(type)),
        value -> value == null ? null : convert(kind, value));
  }

  /** The type that a column's schema was made for. */
  static PgType typeOf(org.apache.kafka.connect.data.Schema column) {
    return Json.read(column.name(), PgType.class);
  }

  /** Debezium also passes each column's default through here, in other forms. It is never read. */
  private static Object convert(Kind kind, Object value) {
    return switch (kind) {
      case BOOLEAN -> value;
      case INT, LONG -> ((Number) value).longValue();
      case FLOAT -> ((Number) value).floatValue();
      case DOUBLE -> ((Number) value).doubleValue();
      case DATE, TIMESTAMP, TIMESTAMPTZ ->
          value instanceof Number || value instanceof String ? 0L : PgText.count(value);
      default ->
          UnchangedToastedReplicationMessageColumn.isUnchangedToastedValue(value)
              ? UNCHANGED
              : PgText.of(value);
    };
  }
}
