package dev.varve.hudi;

import dev.varve.internal.base.schema.Type;
import dev.varve.internal.format.StoredField;
import dev.varve.internal.format.TableName;
import java.math.BigInteger;
import java.util.List;
import org.apache.avro.LogicalTypes;
import org.apache.avro.Schema;

/** A table's schema as its commits carry it. */
final class AvroSchemas {
  private AvroSchemas() {}

  /** Readers add Hudi's own columns themselves. */
  static String of(TableName table, Shape shape) {
    String name = StoredColumns.name(table.name());
    return struct(name + "_record", "hoodie." + name, StoredColumns.of(shape)).toString();
  }

  /** The names of Avro's types must differ, so each lies in a namespace of its field's path. */
  private static Schema struct(String name, String namespace, List<StoredField> fields) {
    return Schema.createRecord(
        name,
        null,
        namespace,
        false,
        fields.stream()
            .map(
                field ->
                    new Schema.Field(
                        field.name(),
                        optional(field, namespace + "." + name),
                        null,
                        Schema.Field.NULL_DEFAULT_VALUE))
            .toList());
  }

  private static Schema optional(StoredField field, String namespace) {
    return Schema.createUnion(Schema.create(Schema.Type.NULL), required(field, namespace));
  }

  private static Schema required(StoredField field, String namespace) {
    Type type = field.type();
    String within = namespace + "." + field.name();
    if (type instanceof Type.Struct) {
      // A field may be called "string", but a type may not.
      return struct(field.name() + "_record", namespace, field.children());
    }
    if (type instanceof Type.ListOf) {
      return Schema.createArray(optional(field.children().get(0), within));
    }
    if (type instanceof Type.MapOf) {
      return Schema.createMap(optional(field.children().get(1), within));
    }
    if (type instanceof Type.Decimal decimal) {
      int bytes = BigInteger.TEN.pow(decimal.precision()).bitLength() / Byte.SIZE + 1;
      return LogicalTypes.decimal(decimal.precision(), decimal.scale())
          .addToSchema(Schema.createFixed("fixed", null, within, bytes));
    }
    return switch ((Type.Scalar) type) {
      case BOOLEAN -> Schema.create(Schema.Type.BOOLEAN);
      case INT -> Schema.create(Schema.Type.INT);
      case LONG -> Schema.create(Schema.Type.LONG);
      case FLOAT -> Schema.create(Schema.Type.FLOAT);
      case DOUBLE -> Schema.create(Schema.Type.DOUBLE);
      case DATE -> LogicalTypes.date().addToSchema(Schema.create(Schema.Type.INT));
      case TIMESTAMP ->
          LogicalTypes.localTimestampMicros().addToSchema(Schema.create(Schema.Type.LONG));
      case TIMESTAMPTZ ->
          LogicalTypes.timestampMicros().addToSchema(Schema.create(Schema.Type.LONG));
      case BINARY -> Schema.create(Schema.Type.BYTES);
      case STRING, TIME, UNKNOWN -> Schema.create(Schema.Type.STRING);
    };
  }
}
