package dev.varve.internal.pipeline.source.events.message;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.varve.internal.base.util.Json;
import dev.varve.internal.pipeline.source.events.MessageLimits;
import dev.varve.internal.pipeline.source.events.json.ExactJson;
import dev.varve.internal.pipeline.source.events.json.FixedObject;
import dev.varve.internal.pipeline.source.events.json.MemberNames;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Base64;
import java.util.IdentityHashMap;
import java.util.List;
import org.apache.avro.Schema;
import org.apache.avro.io.Decoder;

/**
 * Reads one Avro datum straight into a JSON tree. Avro's generic reader would first build records
 * of its own, which takes longer than all the rest of decoding.
 */
public final class AvroAsJson {
  private static final JsonNodeFactory NODES = ExactJson.MAPPER.getNodeFactory();

  private final Schema root;
  private final IdentityHashMap<Schema, MemberNames> names;
  private long values;
  private long bytes;

  /**
   * @param names from {@link #namesIn}
   */
  AvroAsJson(Schema root, IdentityHashMap<Schema, MemberNames> names) {
    this.root = root;
    this.names = names;
  }

  /** The names of each record's fields, which all data of a schema share. */
  static IdentityHashMap<Schema, MemberNames> namesIn(Schema root) {
    IdentityHashMap<Schema, MemberNames> names = new IdentityHashMap<>();
    addNames(root, names);
    return names;
  }

  private static void addNames(Schema schema, IdentityHashMap<Schema, MemberNames> names) {
    switch (schema.getType()) {
      case UNION -> schema.getTypes().forEach(branch -> addNames(branch, names));
      case ARRAY -> addNames(schema.getElementType(), names);
      case MAP -> addNames(schema.getValueType(), names);
      case RECORD -> {
        if (!names.containsKey(schema)) {
          names.put(
              schema,
              new MemberNames(
                  schema.getFields().stream()
                      .map(field -> field.name().intern())
                      .toArray(String[]::new)));
          schema.getFields().forEach(field -> addNames(field.schema(), names));
        }
      }
      default -> {}
    }
  }

  /** Fails if the datum is past the {@link MessageLimits}. */
  JsonNode datum(Decoder in) throws IOException {
    return value(root, in);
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
    List<Schema.Field> fields = schema.getFields();
    count(MessageLimits.CONTAINER + (1L + MessageLimits.NAME) * fields.size());
    JsonNode[] members = new JsonNode[fields.size()];
    for (int i = 0; i < members.length; i++) {
      members[i] = value(fields.get(i).schema(), in);
    }
    return FixedObject.of(requireNonNull(names.get(schema)), members);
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
