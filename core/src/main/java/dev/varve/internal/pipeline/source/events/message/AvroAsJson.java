package dev.varve.internal.pipeline.source.events.message;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.varve.internal.base.util.Json;
import dev.varve.internal.pipeline.source.events.MessageLimits;
import dev.varve.internal.pipeline.source.events.json.ExactJson;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Base64;
import java.util.LinkedHashMap;
import org.apache.avro.Schema;
import org.apache.avro.io.Decoder;

/**
 * Reads Avro data straight into a JSON tree. Avro's generic reader would first build records of its
 * own, which takes longer than all the rest of decoding.
 */
public final class AvroAsJson {
  private static final JsonNodeFactory NODES = ExactJson.MAPPER.getNodeFactory();

  private long values;
  private long bytes;

  /** Fails if the datum is past the {@link MessageLimits}. */
  public JsonNode datum(Schema schema, Decoder in) throws IOException {
    values = 0;
    bytes = 0;
    return value(schema, in);
  }

  private JsonNode value(Schema schema, Decoder in) throws IOException {
    return switch (schema.getType()) {
      case UNION -> value(schema.getTypes().get(in.readIndex()), in);
      case RECORD -> record(schema, in);
      case ARRAY -> array(schema.getElementType(), in);
      case MAP -> map(schema.getValueType(), in);
      case STRING -> NODES.textNode(string(in));
      case ENUM -> NODES.textNode(schema.getEnumSymbols().get(in.readEnum()));
      case INT -> NODES.numberNode((long) in.readInt());
      case LONG -> NODES.numberNode(in.readLong());
      case FLOAT -> NODES.numberNode(in.readFloat());
      case DOUBLE -> NODES.numberNode(in.readDouble());
      case BOOLEAN -> NODES.booleanNode(in.readBoolean());
      case BYTES -> {
        ByteBuffer buffer = in.readBytes(null);
        byte[] binary = room(buffer.remaining());
        buffer.get(binary);
        yield NODES.binaryNode(binary);
      }
      case FIXED -> {
        byte[] binary = room(schema.getFixedSize());
        in.readFixed(binary);
        yield NODES.binaryNode(binary);
      }
      case NULL -> {
        in.readNull();
        yield NODES.nullNode();
      }
    };
  }

  private String string(Decoder in) throws IOException {
    String text = in.readString();
    bytes += text.length();
    MessageLimits.requireBytes(bytes);
    return text;
  }

  private byte[] room(int length) {
    bytes += length;
    MessageLimits.requireBytes(bytes);
    return new byte[length];
  }

  private void count(long more) {
    values += more;
    MessageLimits.requireValues(values);
  }

  private JsonNode record(Schema schema, Decoder in) throws IOException {
    count(MessageLimits.CONTAINER + (1L + MessageLimits.NAME) * schema.getFields().size());
    ObjectNode record = new ObjectNode(NODES, new LinkedHashMap<>(2 * schema.getFields().size()));
    for (Schema.Field field : schema.getFields()) {
      record.set(field.name(), value(field.schema(), in));
    }
    return record;
  }

  private JsonNode array(Schema items, Decoder in) throws IOException {
    count(MessageLimits.CONTAINER);
    ArrayNode array = NODES.arrayNode();
    for (long block = in.readArrayStart(); block > 0; block = in.arrayNext()) {
      for (long i = 0; i < block; i++) {
        count(1);
        array.add(value(items, in));
      }
    }
    return array;
  }

  private JsonNode map(Schema members, Decoder in) throws IOException {
    count(MessageLimits.CONTAINER);
    ObjectNode map = NODES.objectNode();
    for (long block = in.readMapStart(); block > 0; block = in.mapNext()) {
      for (long i = 0; i < block; i++) {
        count(1 + MessageLimits.NAME);
        map.set(string(in), value(members, in));
      }
    }
    return map;
  }

  /** Bytes from Avro's JSON encoding, which writes each as one character. */
  public static JsonNode base64(JsonNode bytes) {
    return Json.object()
        .textNode(Base64.getEncoder().encodeToString(bytes.textValue().getBytes(ISO_8859_1)));
  }
}
