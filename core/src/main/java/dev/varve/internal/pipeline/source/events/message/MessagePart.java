package dev.varve.internal.pipeline.source.events.message;

import com.fasterxml.jackson.databind.JsonNode;
import dev.varve.internal.pipeline.source.events.json.ExactJson;
import dev.varve.internal.pipeline.source.events.json.PlainJson;
import dev.varve.internal.pipeline.source.events.values.ConnectSchema;
import org.jspecify.annotations.Nullable;

/**
 * A message's key or value, in the form that Kafka Connect gives it as JSON.
 *
 * @param schema null if the message carries none
 */
public record MessagePart(JsonNode payload, @Nullable ConnectSchema schema) {

  /** Reads JSON with or without the schema block; null for JSON's null, or for nothing. */
  public static @Nullable MessagePart ofJson(byte[] json) {
    return unwrap(ExactJson.parse(json));
  }

  /** The same, but sooner for parts that are like those which the parser has had. */
  public static @Nullable MessagePart ofJson(byte[] json, PlainJson parser, boolean isKey) {
    JsonNode plain = parser.whole(json, isKey);
    return plain == null ? ofJson(json) : unwrap(plain);
  }

  public static @Nullable MessagePart unwrap(JsonNode node) {
    boolean wrapped = node.has("payload") && node.size() == (node.has("schema") ? 2 : 1);
    JsonNode payload = wrapped ? node.path("payload") : node;
    if (payload.isNull() || payload.isMissingNode()) {
      return null;
    }
    return new MessagePart(
        payload,
        wrapped && node.path("schema").has("type") ? ConnectSchema.of(node.path("schema")) : null);
  }

  /** A field and its schema; null if it is absent or null. */
  public @Nullable MessagePart get(String field) {
    JsonNode value = payload.get(field);
    return value == null || value.isNull()
        ? null
        : new MessagePart(value, schema == null ? null : schema.field(field));
  }

  /** The value as its schema reads it; null if it has none. */
  public @Nullable Object typed() {
    return schema == null ? null : schema.read(payload);
  }

  /** JSON that {@link #ofJson} reads back. */
  public String toJson() {
    return schema == null
        ? payload.toString()
        : "{\"schema\":" + schema.json() + ",\"payload\":" + payload + "}";
  }
}
