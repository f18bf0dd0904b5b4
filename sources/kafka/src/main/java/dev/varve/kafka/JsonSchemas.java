package dev.varve.kafka;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.varve.internal.base.util.Json;
import dev.varve.internal.pipeline.source.events.values.ConnectSchema;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;

/** Finds Kafka Connect's schema in a JSON Schema that AWS's converter has made of one. */
final class JsonSchemas {
  private static final String INDEX = "connect.index";

  private JsonSchemas() {}

  /** Empty for any other JSON Schema: its messages' values decide their types. */
  static Optional<ConnectSchema> toConnect(JsonNode schema) {
    return schema.findValue(INDEX) == null
        ? Optional.empty()
        : Optional.of(ConnectSchema.of(convert(schema)));
  }

  private static ObjectNode convert(JsonNode schema) {
    ObjectNode connect = Json.object();
    if (schema.has("oneOf")) {
      List<JsonNode> branches =
          schema
              .path("oneOf")
              .valueStream()
              .filter(branch -> !branch.path("type").asText().equals("null"))
              .toList();
      return branches.size() == 1 ? convert(branches.get(0)) : connect.put("type", "any");
    }
    String type = schema.path("connect.type").asText(schema.path("type").asText());
    switch (type) {
      case "object" -> {
        ArrayNode fields = connect.put("type", "struct").putArray("fields");
        schema
            .path("properties")
            .propertyStream()
            .sorted(Comparator.comparingInt(property -> property.getValue().path(INDEX).asInt()))
            .forEach(
                property ->
                    fields.add(convert(property.getValue()).put("field", property.getKey())));
      }
      case "array" -> connect.put("type", type).set("items", convert(schema.path("items")));
      // A map whose keys are not text is a list of entries.
      case "map" ->
          connect
              .put("type", schema.has("items") ? "any" : type)
              .set("values", convert(schema.path("additionalProperties")));
      default -> connect.put("type", type);
    }
    if (schema.has("connect.name")) {
      connect.set("name", schema.get("connect.name"));
    }
    if (schema.has("connect.parameters")) {
      connect.set("parameters", schema.get("connect.parameters"));
    }
    return connect;
  }
}
