package dev.varve.kafka;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import dev.varve.internal.base.util.Json;
import dev.varve.internal.pipeline.source.events.BadMessage;
import dev.varve.internal.pipeline.source.events.json.PlainJson;
import dev.varve.internal.pipeline.source.events.message.MessagePart;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * Keys that name no schema: JSON, other text, or an integer as Kafka's own serializers write it.
 */
final class PlainKeys {
  private PlainKeys() {}

  /** Null for JSON's null, and for bytes that are none of these. */
  static @Nullable MessagePart read(byte[] bytes, PlainJson parser) {
    if (hasIntegerLength(bytes) && !isText(bytes)) {
      return integer(bytes);
    }
    try {
      return Frame.begins(bytes) ? null : MessagePart.ofJson(bytes, parser, true);
    } catch (BadMessage e) {
      return isText(bytes)
          ? new MessagePart(Json.object().textNode(new String(bytes, UTF_8)), null)
          : null;
    }
  }

  static boolean hasIntegerLength(byte[] bytes) {
    return bytes.length == Long.BYTES
        || bytes.length == Integer.BYTES
        || bytes.length == Short.BYTES;
  }

  static MessagePart integer(byte[] bytes) {
    return new MessagePart(Json.object().numberNode(new BigInteger(bytes).longValue()), null);
  }

  /**
   * Whether a key that was read as a frame is an integer all the same: its row has that, and lacks
   * the other.
   */
  static boolean isIntegerByItsRow(byte[] bytes, MessagePart asFrame, MessagePart value) {
    JsonNode payload = value.payload();
    JsonNode row =
        payload.hasNonNull("after")
            ? payload.path("after")
            : payload.hasNonNull("before") ? payload.path("before") : payload;
    long integer = ByteBuffer.wrap(bytes).getLong();
    for (JsonNode cell : row) {
      if (cell.isIntegralNumber() && cell.longValue() == integer) {
        JsonNode key = asFrame.payload();
        String framed = (key.isObject() ? key.valueStream().findFirst().orElse(key) : key).asText();
        return row.valueStream().noneMatch(other -> other.asText().equals(framed));
      }
    }
    return false;
  }

  static boolean isText(byte[] bytes) {
    String text = new String(bytes, UTF_8);
    return text.chars().noneMatch(c -> c < ' ' && c != '\t' && c != '\n' && c != '\r')
        && Arrays.equals(text.getBytes(UTF_8), bytes);
  }
}
