package dev.varve.internal.pipeline.source.events.dialects;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.varve.internal.base.util.Json;
import dev.varve.internal.pipeline.source.events.message.AvroAsJson;
import dev.varve.internal.pipeline.source.events.message.MessagePart;
import dev.varve.internal.pipeline.source.events.values.ConnectSchema;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Reads Avro's JSON encoding where its schema is missing, as kafka-avro-console-consumer prints it:
 * each optional value is wrapped in its type's name. The result is the message in plain JSON.
 */
public final class AvroUnions {
  private static final Set<String> SCALARS =
      Set.of("boolean", "int", "long", "float", "double", "string");

  /** Members that no tool fills with an object. A row's column may hold one of any shape. */
  private static final String[] WITNESSES = {"ts_ms", "__op", "__deleted"};

  /** The members of Debezium's own records that hold bytes, by the start of the record's name. */
  private static final Map<String, String> BYTES =
      Map.of("io.debezium.data.VariableScaleDecimal", "value", "io.debezium.data.geometry.", "wkb");

  private static final Set<String> IMAGES = Set.of("before", "after");

  private AvroUnions() {}

  /** Leaves a value alone unless it is an event whose own fields show the encoding. */
  public static @Nullable MessagePart unwrap(@Nullable MessagePart value) {
    if (value == null || value.schema() != null || !isWrapped(value.payload())) {
      return value;
    }
    JsonNode plain = members(value.payload());
    return EventDecoder.isEvent(plain)
        ? new MessagePart(plain, ConnectSchema.of(bareStrings(value.payload())))
        : value;
  }

  private static boolean isWrapped(JsonNode value) {
    for (String witness : WITNESSES) {
      JsonNode member = value.get(witness);
      if (member != null && !member.isNull()) {
        return member.isObject() && SCALARS.contains(soleName(member));
      }
    }
    return isNamedRecord(value.path("after")) || isNamedRecord(value.path("before"));
  }

  private static boolean isNamedRecord(JsonNode value) {
    String type = soleName(value);
    return type.contains(".") && value.path(type).isObject();
  }

  /** A value that cannot be null has no wrapper. So only a declared type tells bytes from text. */
  private static ObjectNode bareStrings(JsonNode record) {
    ObjectNode schema = Json.object().put("type", "struct");
    ArrayNode fields = schema.putArray("fields");
    record.forEachEntry(
        (name, member) -> {
          if (member.isTextual()) {
            fields.addObject().put("field", name).put("type", ConnectSchema.TEXT_OR_BYTES);
          } else if (IMAGES.contains(name) && isNamedRecord(member)) {
            fields.add(bareStrings(member.path(soleName(member))).put("field", name));
          }
        });
    return schema;
  }

  /** No field's name in Avro has a dot, so one that has names a type. */
  private static JsonNode plain(JsonNode value) {
    String type = soleName(value);
    JsonNode inner = value.path(type);
    if (type.equals("bytes") && inner.isTextual()) {
      return AvroAsJson.base64(inner);
    }
    if ((SCALARS.contains(type) && inner.isValueNode())
        || (type.equals("array") && inner.isArray())
        || (type.equals("map") && inner.isObject())
        || type.contains(".")) {
      JsonNode plain = members(inner);
      BYTES.forEach(
          (name, member) -> {
            if (type.startsWith(name) && inner.path(member).isTextual()) {
              ((ObjectNode) plain).set(member, AvroAsJson.base64(inner.path(member)));
            }
          });
      return plain;
    }
    return members(value);
  }

  private static JsonNode members(JsonNode value) {
    if (value.isArray()) {
      ArrayNode items = Json.object().arrayNode();
      value.forEach(item -> items.add(plain(item)));
      return items;
    }
    if (!value.isObject()) {
      return value;
    }
    ObjectNode object = Json.object();
    value.properties().forEach(member -> object.set(member.getKey(), plain(member.getValue())));
    return object;
  }

  /** Empty for anything but an object with one member. */
  private static String soleName(JsonNode value) {
    return value.isObject() && value.size() == 1 ? value.fieldNames().next() : "";
  }
}
