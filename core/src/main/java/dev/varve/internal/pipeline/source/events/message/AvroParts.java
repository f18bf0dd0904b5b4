package dev.varve.internal.pipeline.source.events.message;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.varve.VarveException;
import dev.varve.internal.pipeline.source.events.BadMessage;
import dev.varve.internal.pipeline.source.events.MessageLimits;
import dev.varve.internal.pipeline.source.events.json.ExactJson;
import dev.varve.internal.pipeline.source.events.json.MemberNames;
import dev.varve.internal.pipeline.source.events.values.ConnectSchema;
import java.io.IOException;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.avro.AvroRuntimeException;
import org.apache.avro.NameValidator;
import org.apache.avro.Schema;
import org.apache.avro.io.BinaryDecoder;
import org.apache.avro.io.Decoder;
import org.apache.avro.io.DecoderFactory;
import org.jspecify.annotations.Nullable;

/**
 * Turns the Avro data of one writer's schema into {@link MessagePart}s, so that Avro is read as
 * JSON is.
 */
public final class AvroParts {
  private static final JsonNodeFactory NODES = ExactJson.MAPPER.getNodeFactory();

  /** Avro's own logical types, by the Connect types that are encoded alike. */
  private static final Map<String, String> LOGICAL =
      Map.of(
          "decimal", "org.apache.kafka.connect.data.Decimal",
          "date", "io.debezium.time.Date",
          "time-millis", "io.debezium.time.Time",
          "time-micros", "io.debezium.time.MicroTime",
          "timestamp-millis", "io.debezium.time.Timestamp",
          "timestamp-micros", "io.debezium.time.MicroTimestamp",
          "timestamp-nanos", "io.debezium.time.NanoTimestamp",
          "local-timestamp-millis", "io.debezium.time.Timestamp",
          "local-timestamp-micros", "io.debezium.time.MicroTimestamp");

  static {
    // Unless told, Avro believes any length that a damaged message states, and allocates it.
    for (String limit :
        List.of("bytes.maxLength", "string.maxLength", "collectionItems.maxLength")) {
      System.getProperties()
          .putIfAbsent(
              "org.apache.avro.limits." + limit,
              String.valueOf(limit.startsWith("c") ? 1 << 22 : MessageLimits.MOST_BYTES));
    }
  }

  private final Schema schema;
  private final IdentityHashMap<Schema, MemberNames> names;
  private final ConnectSchema connect;

  public AvroParts(Schema schema) {
    this.schema = schema;
    this.names = AvroAsJson.namesIn(schema);
    this.connect = ConnectSchema.of(toConnect(schema, new HashSet<>()));
  }

  /** Parses the schema that a file states, as leniently as Avro's own reader does. */
  public static Schema writersSchema(String json) {
    return new Schema.Parser(NameValidator.NO_VALIDATION).setValidateDefaults(false).parse(json);
  }

  /** Reads a bare datum that fills the rest of a message. */
  public @Nullable MessagePart binary(byte[] bytes, int offset) {
    MessageLimits.requireBytes(bytes.length - offset);
    BinaryDecoder decoder =
        DecoderFactory.get().binaryDecoder(bytes, offset, bytes.length - offset, null);
    try {
      MessagePart part = read(decoder);
      if (!decoder.isEnd()) {
        throw new IOException("bytes are left over");
      }
      return part;
    } catch (IOException
        | AvroRuntimeException
        | IndexOutOfBoundsException
        | UnsupportedOperationException e) {
      throw misfit(e);
    }
  }

  /** Reads Avro's JSON encoding. */
  public @Nullable MessagePart json(String text) {
    try {
      return read(DecoderFactory.get().jsonDecoder(schema, text));
    } catch (IOException | AvroRuntimeException e) {
      throw misfit(e);
    }
  }

  public @Nullable MessagePart of(JsonNode datum) {
    return datum.isNull() ? null : new MessagePart(datum, connect);
  }

  /** Reads the next datum. Fails if it is past the {@link MessageLimits}. */
  public @Nullable MessagePart read(Decoder decoder) throws IOException {
    return of(new AvroAsJson(schema, names).datum(decoder));
  }

  private static BadMessage misfit(Exception cause) {
    return new BadMessage("it does not fit its Avro schema: %s", VarveException.describe(cause));
  }

  /** Confluent's converter keeps the default of an optional field in a property of its type. */
  private static ObjectNode withDefault(ObjectNode optional, Schema type) {
    Object fallback = type.getObjectProp("connect.default");

    boolean scalar =
        Stream.of(Number.class, String.class, Boolean.class, byte[].class)
            .anyMatch(kind -> kind.isInstance(fallback));
    if (!scalar) {
      return optional;
    }
    Object value =
        fallback instanceof String text && type.getType() == Schema.Type.BYTES
            ? text.getBytes(ISO_8859_1)
            : fallback;
    return optional.put("optional", true).set("default", ExactJson.MAPPER.valueToTree(value));
  }

  /** A union of several types, or a record within itself, gets no type: its values decide. */
  private static ObjectNode toConnect(Schema schema, Set<String> enclosing) {
    ObjectNode node = NODES.objectNode();
    switch (schema.getType()) {
      case UNION -> {
        List<Schema> branches =
            schema.getTypes().stream()
                .filter(branch -> branch.getType() != Schema.Type.NULL)
                .toList();
        return branches.size() == 1
            ? withDefault(toConnect(branches.get(0), enclosing), branches.get(0))
            : node.put("type", "any");
      }
      case RECORD -> {
        if (!enclosing.add(schema.getFullName())) {
          return node.put("type", "any");
        }
        ArrayNode fields =
            node.put("type", "struct").put("name", schema.getFullName()).putArray("fields");
        schema
            .getFields()
            .forEach(
                field ->
                    fields.add(toConnect(field.schema(), enclosing).put("field", field.name())));
        enclosing.remove(schema.getFullName());
      }
      case ARRAY ->
          node.put("type", "array").set("items", toConnect(schema.getElementType(), enclosing));
      case MAP ->
          node.put("type", "map").set("values", toConnect(schema.getValueType(), enclosing));
      case INT -> node.put("type", "int32");
      case LONG -> node.put("type", "int64");
      case FIXED -> node.put("type", "bytes");
      case ENUM -> node.put("type", "string");
      default -> node.put("type", schema.getType().getName());
    }
    String name =
        requireNonNullElse(
            schema.getProp("connect.name"),
            LOGICAL.getOrDefault(String.valueOf(schema.getProp("logicalType")), ""));
    if (!name.isEmpty()) {
      ObjectNode parameters = node.put("name", name).putObject("parameters");
      if (schema.getObjectProp("connect.parameters") instanceof Map<?, ?> given) {
        given.forEach((key, value) -> parameters.put(key.toString(), value.toString()));
      } else if (schema.getObjectProp("precision") != null) {
        parameters.put("connect.decimal.precision", schema.getObjectProp("precision").toString());
        parameters.put("scale", String.valueOf(schema.getObjectProp("scale")));
      }
    }
    return node;
  }
}
