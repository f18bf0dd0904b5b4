package dev.varve.internal.pipeline.source.events.spool;

import com.fasterxml.jackson.core.JsonGenerator;
import dev.varve.internal.base.schema.Field;
import dev.varve.internal.base.schema.Type;
import dev.varve.internal.base.schema.Type.Scalar;
import dev.varve.internal.pipeline.source.events.spool.EventTypeInference.Members;
import dev.varve.internal.pipeline.source.events.spool.EventTypeInference.Target;
import dev.varve.internal.pipeline.source.events.values.Values;
import java.io.IOException;
import java.util.HexFormat;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Writes nested values as JSON that DuckDB reads as their field's type, exactly. */
final class ValueWriter {
  private ValueWriter() {}

  /**
   * Whether a value is NULL in a type. A struct without values is so even in text: it leaves no
   * trace in a field that is not text yet.
   */
  static boolean isNull(Object value, Type type) {
    return type == Scalar.UNKNOWN
        || (value instanceof Map && !(type instanceof Type.MapOf) && ValueKinds.isNothing(value));
  }

  static void write(JsonGenerator out, @Nullable Object value, Type type, @Nullable Members members)
      throws IOException {
    if (value == null || isNull(value, type)) {
      out.writeNull();
    } else if (type instanceof Type.ListOf list) {
      out.writeStartArray();
      for (Object item : Values.asList(value)) {
        write(out, item, list.element(), members);
      }
      out.writeEndArray();
    } else if (type.isNested()) {
      out.writeStartObject();
      if (members != null) {
        for (Map.Entry<String, @Nullable Object> entry : Values.asMap(value).entrySet()) {
          Target target = members.targetOf(entry.getKey(), entry.getValue());
          if (target != null) {
            out.writeFieldName(target.field().name());
            write(out, target.take(entry.getValue()), target.field().type(), target.members());
          }
        }
      } else {
        for (Map.Entry<String, @Nullable Object> entry : Values.asMap(value).entrySet()) {
          Field field =
              type instanceof Type.Struct struct
                  ? struct.field(entry.getKey()).orElseThrow()
                  : new Field(entry.getKey(), ((Type.MapOf) type).value());
          out.writeFieldName(field.name());
          write(out, entry.getValue(), field.type(), null);
        }
      }
      out.writeEndObject();
    } else if (type == Scalar.BINARY) {
      out.writeString(HexFormat.of().withPrefix("\\x").formatHex((byte[]) value));
    } else if (type == Scalar.INT || type == Scalar.LONG) {
      out.writeNumber(((Number) value).longValue());
    } else if (type == Scalar.DOUBLE) {
      out.writeString(Double.toString(((Number) value).doubleValue()));
    } else {
      out.writeString(Values.text(value));
    }
  }
}
