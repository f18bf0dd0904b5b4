package dev.varve.internal.pipeline.source.events;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.core.json.JsonReadFeature;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.cfg.JsonNodeFeature;
import com.fasterxml.jackson.databind.json.JsonMapper;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/**
 * A message's key or value, in the form that Kafka Connect gives it as JSON.
 *
 * @param schema null if the message carries none
 */
public record MessagePart(JsonNode payload, @Nullable ConnectSchema schema) {

  /** Numbers keep all their digits, and none passes through a double. */
  public static final ObjectMapper EXACT =
      JsonMapper.builder(
              JsonFactory.builder()
                  .streamReadConstraints(
                      StreamReadConstraints.builder()
                          .maxNestingDepth(MessageLimits.LEVELS)
                          .maxStringLength(MessageLimits.MOST_BYTES)
                          .build())
                  .enable(JsonReadFeature.ALLOW_NON_NUMERIC_NUMBERS)
                  .build())
          .enable(
              DeserializationFeature.USE_BIG_DECIMAL_FOR_FLOATS,
              DeserializationFeature.FAIL_ON_TRAILING_TOKENS)
          .disable(JsonNodeFeature.STRIP_TRAILING_BIGDECIMAL_ZEROES)
          .build();

  /** Reads JSON with or without the schema block; null for JSON's null, or for nothing. */
  public static @Nullable MessagePart ofJson(byte[] json) {
    MessageLimits.requireJson(json.length, i -> json[i]);
    try {
      return unwrap(EXACT.readTree(json));
    } catch (IOException e) {
      throw notJson(e);
    }
  }

  public static JsonNode parse(String json) {
    MessageLimits.requireJson(json.length(), json::charAt);
    try {
      return EXACT.readTree(json);
    } catch (IOException e) {
      throw notJson(e);
    }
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

  /** A tree as JSON on one line. */
  public static ByteBuffer bytesOf(JsonNode tree) {
    try {
      return tree instanceof PlainObject plain
          ? plain.json()
          : ByteBuffer.wrap(EXACT.writeValueAsBytes(tree));
    } catch (JsonProcessingException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Whether {@link #bytesOf} keeps each value's kind. It writes NaN as text, and 1.5E1 as 15. */
  public static boolean readsBackAlike(JsonNode tree) {
    if (tree instanceof PlainObject) {
      return true;
    }
    if (tree.isContainerNode()) {
      return tree.valueStream().allMatch(MessagePart::readsBackAlike);
    }
    return tree.isBigDecimal()
        ? tree.decimalValue().scale() != 0
        : !tree.isFloatingPointNumber() && !tree.isBinary();
  }

  private static BadMessage notJson(IOException failure) {
    String cause =
        failure instanceof JsonProcessingException json
            ? json.getOriginalMessage()
            : failure.getMessage();
    return new BadMessage(
        "it is not valid JSON: %s", String.valueOf(cause).lines().findFirst().orElse(""));
  }
}
