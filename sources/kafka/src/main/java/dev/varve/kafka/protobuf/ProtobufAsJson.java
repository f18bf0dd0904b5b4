package dev.varve.kafka.protobuf;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.protobuf.CodedInputStream;
import com.google.protobuf.WireFormat;
import dev.varve.VarveException;
import dev.varve.internal.pipeline.source.events.BadMessage;
import dev.varve.internal.pipeline.source.events.MessageLimits;
import dev.varve.internal.pipeline.source.events.json.ExactJson;
import dev.varve.internal.pipeline.source.events.message.MessagePart;
import dev.varve.kafka.protobuf.MessageType.Field;
import dev.varve.kafka.protobuf.MessageType.Presence;
import java.io.IOException;
import java.time.DateTimeException;
import java.util.LinkedHashMap;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Reads one message's data straight into a JSON tree, so that its size can be held to the {@link
 * MessageLimits} on the way.
 */
public final class ProtobufAsJson {
  private static final JsonNodeFactory NODES = ExactJson.MAPPER.getNodeFactory();

  /** Protobuf's own limit. */
  private static final int LEVELS = 100;

  /** Where a field stands, which decides what its absence means. */
  private enum Place {
    /** Nothing here can be NULL without saying so. */
    NEVER_NULL,
    /** The top of an envelope. */
    ENVELOPE,
    /** The top of a flattened event. */
    FLATTENED,
    ROW,
    /** Its values are not stored, so nobody is asked about them. */
    OLD_ROW,
    /** A position or a mark that is absent is unknown. */
    METADATA;

    Place of(Field field) {
      return switch (this) {
        case ENVELOPE ->
            field.name().equals("after") ? ROW : field.name().equals("before") ? OLD_ROW : METADATA;
        case FLATTENED -> field.name().startsWith("__") ? METADATA : ROW;
        default -> this;
      };
    }
  }

  private final CodedInputStream in;
  private final AbsentValues absent;
  private long values;
  private int level;

  private ProtobufAsJson(CodedInputStream in, AbsentValues absent) {
    this.in = in;
    this.absent = absent;
  }

  /** Reads a message that fills the rest of the input. */
  public static MessagePart read(
      ProtobufSchema schema, MessageType type, CodedInputStream in, AbsentValues absent) {
    Place top =
        schema.marksNulls()
            ? Place.NEVER_NULL
            : type.has("op") && type.has("source") && type.has("after")
                ? Place.ENVELOPE
                : Place.FLATTENED;
    try {
      return new MessagePart(
          new ProtobufAsJson(in, absent).message(type, top), type.connectSchema());
    } catch (IOException | ArithmeticException | DateTimeException e) {
      throw new BadMessage("it does not fit its Protobuf schema: %s", VarveException.describe(e));
    }
  }

  private JsonNode message(MessageType type, Place place) throws IOException {
    if (++level > LEVELS) {
      throw new IOException("it is nested more than " + LEVELS + " levels deep");
    }
    count(MessageLimits.CONTAINER + (1L + MessageLimits.NAME) * type.fields().size());
    KnownTypes known = type.known();
    @Nullable JsonNode[] read = new JsonNode[type.fields().size()];
    for (int tag = in.readTag(); tag != 0; tag = in.readTag()) {
      Field field = type.field(WireFormat.getTagFieldNumber(tag));
      if (field == null) {
        throw new IOException(
            "%s has no field %d".formatted(type.name(), WireFormat.getTagFieldNumber(tag)));
      }
      read[field.index()] =
          field(field, WireFormat.getTagWireType(tag), read[field.index()], place.of(field));
    }
    ObjectNode message = new ObjectNode(NODES, new LinkedHashMap<>(2 * read.length));
    for (Field field : type.fields()) {
      JsonNode value = read[field.index()];
      message.set(
          field.name(),
          value != null ? value : absent(field, known == null ? place : Place.NEVER_NULL));
    }
    level--;
    return known == null ? message : known.value(message);
  }

  /** A field's value once another piece of it has been read. */
  private JsonNode field(Field field, int wireType, @Nullable JsonNode before, Place place)
      throws IOException {
    if (field.presence() != Presence.REPEATED) {
      if (before != null && field.type() instanceof MessageType) {
        throw new IOException("it has the field " + field.name() + " twice");
      }
      return value(field, wireType, place);
    }
    if (field.isMap()) {
      ObjectNode map = before == null ? NODES.objectNode() : (ObjectNode) before;
      JsonNode entry = value(field, wireType, Place.NEVER_NULL);
      return map.set(entry.path("key").asText(), entry.path("value"));
    }
    ArrayNode list = before == null ? NODES.arrayNode() : (ArrayNode) before;
    int ofItems = wireTypeOf(field.type());
    if (wireType == WireFormat.WIRETYPE_LENGTH_DELIMITED && ofItems != wireType) {
      int outer = in.pushLimit(in.readRawVarint32());
      while (!in.isAtEnd()) {
        count(1);
        list.add(value(field, ofItems, place));
      }
      in.popLimit(outer);
      return list;
    }
    count(1);
    return list.add(value(field, wireType, place));
  }

  private JsonNode value(Field field, int wireType, Place place) throws IOException {
    if (wireType != wireTypeOf(field.type())) {
      throw new IOException("the field " + field.name() + " has another type");
    }
    if (field.type() instanceof MessageType type) {
      int outer = in.pushLimit(in.readRawVarint32());
      JsonNode message = message(type, place);
      in.popLimit(outer);
      return message;
    }
    return field.type() instanceof ProtoType.EnumType type
        ? constant(type, in.readEnum())
        : ((ScalarType) field.type()).read(in);
  }

  private JsonNode absent(Field field, Place within) {
    if (field.presence() == Presence.REPEATED) {
      return field.isMap() ? NODES.objectNode() : NODES.arrayNode();
    }
    if (field.presence() == Presence.EXPLICIT || isNull(field, within)) {
      return NODES.nullNode();
    }
    return field.type() instanceof ProtoType.EnumType type
        ? constant(type, 0)
        : ((ScalarType) field.type()).zero();
  }

  private boolean isNull(Field field, Place within) {
    Place place = within.of(field);
    if (place == Place.METADATA || within == Place.ENVELOPE) {
      return true;
    }
    if (place == Place.NEVER_NULL || absent.keyColumns().test(field.name())) {
      return false;
    }
    if (absent.meaning().isEmpty() && place == Place.ROW) {
      absent.undecided().accept(field.name());
    }
    return !absent.meaning().equals(Optional.of(AbsentValues.Meaning.ZEROS));
  }

  private void count(long more) {
    values += more;
    MessageLimits.requireValues(values);
  }

  private static JsonNode constant(ProtoType.EnumType type, int number) {
    String name = type.names().get(number);
    return NODES.textNode(name == null ? String.valueOf(number) : name);
  }

  private static int wireTypeOf(ProtoType type) {
    return type instanceof ScalarType scalar
        ? scalar.wireType()
        : type instanceof MessageType
            ? WireFormat.WIRETYPE_LENGTH_DELIMITED
            : WireFormat.WIRETYPE_VARINT;
  }
}
