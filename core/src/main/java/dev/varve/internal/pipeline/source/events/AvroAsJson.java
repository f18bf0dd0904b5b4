package dev.varve.internal.pipeline.source.events;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.LinkedHashMap;
import org.apache.avro.Schema;
import org.apache.avro.io.DatumReader;
import org.apache.avro.io.Decoder;
import org.jspecify.annotations.Nullable;

/**
 * Reads Avro data straight into a JSON tree. Avro's generic reader would first build records of its
 * own, which takes longer than all the rest of decoding.
 */
public final class AvroAsJson implements DatumReader<JsonNode> {
  private static final JsonNodeFactory NODES = MessagePart.EXACT.getNodeFactory();

  private @Nullable Schema writersSchema;

  @Override
  public void setSchema(Schema schema) {
    writersSchema = schema;
  }

  @Override
  public JsonNode read(@Nullable JsonNode reuse, Decoder in) throws IOException {
    return value(requireNonNull(writersSchema), in);
  }

  static JsonNode value(Schema schema, Decoder in) throws IOException {
    return switch (schema.getType()) {
      case UNION -> value(schema.getTypes().get(in.readIndex()), in);
      case RECORD -> record(schema, in);
      case ARRAY -> array(schema.getElementType(), in);
      case MAP -> map(schema.getValueType(), in);
      case STRING -> NODES.textNode(in.readString());
      case ENUM -> NODES.textNode(schema.getEnumSymbols().get(in.readEnum()));
      case INT -> NODES.numberNode((long) in.readInt());
      case LONG -> NODES.numberNode(in.readLong());
      case FLOAT -> NODES.numberNode(in.readFloat());
      case DOUBLE -> NODES.numberNode(in.readDouble());
      case BOOLEAN -> NODES.booleanNode(in.readBoolean());
      case BYTES -> {
        ByteBuffer buffer = in.readBytes(null);
        byte[] bytes = new byte[buffer.remaining()];
        buffer.get(bytes);
        yield NODES.binaryNode(bytes);
      }
      case FIXED -> {
        byte[] bytes = new byte[schema.getFixedSize()];
        in.readFixed(bytes);
        yield NODES.binaryNode(bytes);
      }
      case NULL -> {
        in.readNull();
        yield NODES.nullNode();
      }
    };
  }

  private static JsonNode record(Schema schema, Decoder in) throws IOException {
    ObjectNode record = new ObjectNode(NODES, new LinkedHashMap<>(2 * schema.getFields().size()));
    for (Schema.Field field : schema.getFields()) {
      record.set(field.name(), value(field.schema(), in));
    }
    return record;
  }

  private static JsonNode array(Schema items, Decoder in) throws IOException {
    ArrayNode array = NODES.arrayNode();
    for (long block = in.readArrayStart(); block > 0; block = in.arrayNext()) {
      for (long i = 0; i < block; i++) {
        array.add(value(items, in));
      }
    }
    return array;
  }

  private static JsonNode map(Schema values, Decoder in) throws IOException {
    ObjectNode map = NODES.objectNode();
    for (long block = in.readMapStart(); block > 0; block = in.mapNext()) {
      for (long i = 0; i < block; i++) {
        map.set(in.readString(), value(values, in));
      }
    }
    return map;
  }
}
