package dev.varve.kafka.protobuf;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.varve.internal.base.util.Json;
import dev.varve.internal.pipeline.source.events.values.ConnectSchema;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * A message of a schema. Its fields are added after it is made, since they may refer back to it.
 */
public final class MessageType implements ProtoType {
  /** What it means that a field is not in the data. */
  enum Presence {
    /** It is NULL. */
    EXPLICIT,
    /** It is zero or empty, or the writer had no other way to send NULL. */
    IMPLICIT,
    /** It is an empty list or map. */
    REPEATED
  }

  /** A field, with the parameters that Confluent's converter keeps in its options. */
  record Field(
      String name, int index, ProtoType type, Presence presence, Map<String, String> parameters) {
    /** Confluent's converter declares a map by its entries. */
    boolean isMap() {
      return presence == Presence.REPEATED
          && type instanceof MessageType message
          && message.isMapEntry();
    }
  }

  private final String name;
  private final List<Field> fields = new ArrayList<>();
  private final Map<Integer, Field> byNumber = new HashMap<>();
  private final @Nullable KnownTypes known;
  private volatile @Nullable ConnectSchema connectSchema;

  MessageType(String name) {
    this.name = name;
    this.known = KnownTypes.of(name);
  }

  void add(
      String field, int number, ProtoType type, Presence presence, Map<String, String> parameters) {
    fields.add(new Field(field, fields.size(), type, presence, parameters));
    byNumber.put(number, fields.get(fields.size() - 1));
  }

  String name() {
    return name;
  }

  List<Field> fields() {
    return fields;
  }

  @Nullable Field field(int number) {
    return byNumber.get(number);
  }

  boolean has(String field) {
    return fields.stream().anyMatch(one -> one.name().equals(field));
  }

  /** Null unless the message stands for a single value, such as a date. */
  @Nullable KnownTypes known() {
    return known;
  }

  ConnectSchema connectSchema() {
    ConnectSchema schema = connectSchema;
    if (schema == null) {
      schema = ConnectSchema.of(toConnect(this, Map.of(), new HashSet<>()));
      connectSchema = schema;
    }
    return schema;
  }

  private boolean isMapEntry() {
    return name.endsWith("Entry")
        && fields.size() == 2
        && fields.get(0).name().equals("key")
        && fields.get(1).name().equals("value");
  }

  private static ObjectNode toConnect(Field field, Set<MessageType> enclosing) {
    if (field.isMap()) {
      return Json.object()
          .put("type", "map")
          .set("values", toConnect(((MessageType) field.type()).fields.get(1), enclosing));
    }
    ObjectNode value = toConnect(field.type(), field.parameters(), enclosing);
    if (!value.has("name") && field.parameters().containsKey("connect.name")) {
      ObjectNode parameters =
          value.put("name", field.parameters().get("connect.name")).putObject("parameters");
      field.parameters().forEach(parameters::put);
    } else if (!value.has("name") && value.path("type").asText().startsWith("int")) {
      value.put("name", ConnectSchema.UNNAMED_INTEGER);
    }
    return field.presence() == Presence.REPEATED
        ? Json.object().put("type", "array").set("items", value)
        : value;
  }

  /** A message within itself gets no type: its values decide. */
  private static ObjectNode toConnect(
      ProtoType type, Map<String, String> parameters, Set<MessageType> enclosing) {
    if (!(type instanceof MessageType message)) {
      return (type instanceof ScalarType scalar ? scalar : ScalarType.STRING).connectSchema();
    }
    if (message.known != null) {
      return message.known.connectSchema(message, parameters);
    }
    if (!enclosing.add(message)) {
      return Json.object().put("type", "any");
    }
    ObjectNode struct = Json.object().put("type", "struct").put("name", message.connectName());
    ArrayNode members = struct.putArray("fields");
    message.fields.forEach(
        field -> members.add(toConnect(field, enclosing).put("field", field.name())));
    enclosing.remove(message);
    return struct;
  }

  /** Converters keep only the last part of the name of one of Debezium's structs. */
  private String connectName() {
    String last = name.substring(name.lastIndexOf('.') + 1);
    return last.matches("Structured(Date|Time|Timestamp|ZonedTimestamp)")
        ? "io.debezium.time." + last
        : name;
  }
}
