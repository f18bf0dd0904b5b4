package dev.varve.internal.pipeline.source.events;

import com.fasterxml.jackson.core.JsonGenerator;
import dev.varve.internal.base.schema.Field;
import dev.varve.internal.base.schema.Type;
import dev.varve.internal.base.schema.Type.Scalar;
import dev.varve.internal.base.util.Names;
import dev.varve.internal.pipeline.source.events.EventTypeInference.Members;
import dev.varve.internal.pipeline.source.events.EventTypeInference.Target;
import java.io.IOException;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Writes values as JSON that DuckDB reads as their field's type, exactly. */
final class ValueWriter {
  private ValueWriter() {}

  /** Writes the members of a row or struct, each under the name that {@code names} gives it. */
  static void members(
      JsonGenerator out,
      Map<String, @Nullable Object> values,
      Members members,
      Function<Target, String> names)
      throws IOException {
    for (Map.Entry<String, @Nullable Object> entry : values.entrySet()) {
      Object value = entry.getValue();
      List<Target> targets = members.bySource().get(entry.getKey());
      targets =
          targets != null
              ? targets
              : members.bySource().get(Names.fold(ValueKinds.columnName(entry.getKey())));
      if (value == null || targets == null || Values.UNAVAILABLE.equals(value)) {
        continue;
      }
      Target target = targets.get(0);
      for (int i = 1; i < targets.size(); i++) {
        target =
            targets.get(i).kinds().contains(ValueKinds.kindOf(value)) ? targets.get(i) : target;
      }
      out.writeFieldName(names.apply(target));
      write(out, value, target.field().type(), target.members());
    }
  }

  private static void write(
      JsonGenerator out, @Nullable Object value, Type type, @Nullable Members members)
      throws IOException {
    boolean emptyStruct =
        value instanceof Map
            && type != Scalar.STRING
            && !(type instanceof Type.MapOf)
            && ValueKinds.isNothing(value);
    if (value == null || type == Scalar.UNKNOWN || emptyStruct) {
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
        members(out, Values.asMap(value), members, target -> target.field().name());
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
