package dev.varve.database.debezium;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.BinaryNode;
import com.fasterxml.jackson.databind.node.DecimalNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.varve.internal.format.TableName;
import dev.varve.internal.pipeline.source.events.MessageLocation;
import dev.varve.internal.pipeline.source.events.json.ExactJson;
import dev.varve.internal.pipeline.source.events.message.Message;
import dev.varve.internal.pipeline.source.events.message.MessagePart;
import dev.varve.internal.pipeline.source.events.values.ConnectSchema;
import java.math.BigDecimal;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiFunction;
import java.util.function.Function;
import org.apache.kafka.connect.data.Field;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.data.Struct;
import org.apache.kafka.connect.json.JsonConverter;
import org.apache.kafka.connect.source.SourceRecord;
import org.jspecify.annotations.Nullable;

/** Turns Debezium's records into the messages that it would write to Kafka, less their source. */
public final class Messages {
  private static final JsonNodeFactory NODES = ExactJson.MAPPER.getNodeFactory();
  private static final List<String> PASSED_ON = List.of("op", "ts_us", "updateDescription");

  /** A column in Connect's JSON form: its schema, and how a value that is not null is written. */
  public record Form(ObjectNode schema, Function<Object, JsonNode> value) {}

  private record Layout(ConnectSchema envelope, List<Form> columns) {}

  private final BiFunction<TableName, Schema, Form> forms;
  private final IdentityHashMap<Schema, Layout> layouts = new IdentityHashMap<>();

  public Messages(BiFunction<TableName, Schema, Form> forms) {
    this.forms = forms;
  }

  /** For columns as Debezium types them. */
  public static Messages standard() {
    return new Messages((table, column) -> standardForm(column));
  }

  private static Form standardForm(Schema column) {
    try (JsonConverter converter = new JsonConverter()) {
      converter.configure(Map.of(), false);
      return new Form(converter.asJsonSchema(column), Messages::json);
    }
  }

  /** Null for a heartbeat, a transaction's edge and all else that changes no row. */
  public static @Nullable TableName tableOf(SourceRecord record) {
    if (!(record.value() instanceof Struct value) || value.schema().field("after") == null) {
      return null;
    }
    Struct source = source(record);
    return new TableName(
        source.getString(source.schema().field("schema") == null ? "db" : "schema"),
        source.getString(source.schema().field("table") == null ? "collection" : "table"));
  }

  /** The {@code source} block of a change. */
  public static Struct source(SourceRecord change) {
    return ((Struct) change.value()).getStruct("source");
  }

  public Message of(SourceRecord change, MessageLocation place) {
    Struct value = (Struct) change.value();
    Struct source = source(change);
    ObjectNode envelope = NODES.objectNode();
    ObjectNode origin = envelope.putObject("source").put("ts_us", source.getInt64("ts_us"));
    for (String name : PASSED_ON) {
      if (value.schema().field(name) != null) {
        envelope.set(name, json(value.get(name)));
      }
    }
    Schema row = value.schema().field("after").schema();
    if (row.type() == Schema.Type.STRING) {
      origin.put("collection", source.getString("collection"));
      envelope.put("after", value.getString("after"));
      return new Message(
          new MessagePart(json(change.key()), null), new MessagePart(envelope, null), null, place);
    }
    Layout layout =
        layouts.computeIfAbsent(row, schema -> layout(requireNonNull(tableOf(change)), schema));
    envelope.set("before", row(value.getStruct("before"), layout));
    envelope.set("after", row(value.getStruct("after"), layout));
    return new Message(null, new MessagePart(envelope, layout.envelope()), null, place);
  }

  /** The message of a snapshot for one document. */
  public static Message ofCopied(TableName collection, String json, MessageLocation place) {
    ObjectNode envelope = NODES.objectNode().put("op", "r").put("after", json);
    envelope.putObject("source").put("collection", collection.name());
    return new Message(null, new MessagePart(envelope, null), null, place);
  }

  /** Roughly the memory that a message's values take. */
  public static long bytes(Message message) {
    JsonNode after = requireNonNull(message.value()).payload().path("after");
    long bytes = 32L + after.asText("").length();
    for (JsonNode value : after) {
      bytes += 8 + (value.isTextual() ? value.textValue().length() : 16L * value.size());
      bytes += value instanceof BinaryNode binary ? binary.binaryValue().length : 0;
    }
    return bytes;
  }

  private Layout layout(TableName table, Schema row) {
    List<Form> columns =
        row.fields().stream().map(field -> forms.apply(table, field.schema())).toList();
    ObjectNode envelope = NODES.objectNode().put("type", "struct");
    for (String image : List.of("before", "after")) {
      ArrayNode fields =
          envelope
              .withArrayProperty("fields")
              .addObject()
              .put("field", image)
              .put("type", "struct")
              .putArray("fields");
      for (Field field : row.fields()) {
        fields.add(columns.get(field.index()).schema().deepCopy().put("field", field.name()));
      }
    }
    return new Layout(ConnectSchema.of(envelope), columns);
  }

  private static JsonNode row(@Nullable Struct row, Layout layout) {
    if (row == null) {
      return NODES.nullNode();
    }
    ObjectNode json = NODES.objectNode();
    for (Field field : row.schema().fields()) {
      Object value = row.getWithoutDefault(field.name());
      json.set(
          field.name(),
          value == null ? null : layout.columns().get(field.index()).value().apply(value));
    }
    return json;
  }

  /** A value of Connect's data model. */
  public static JsonNode json(@Nullable Object value) {
    if (value == null) {
      return NODES.nullNode();
    }
    if (value instanceof String text) {
      return NODES.textNode(text);
    }
    if (value instanceof Integer || value instanceof Long || value instanceof Short) {
      return NODES.numberNode(((Number) value).longValue());
    }
    if (value instanceof BigDecimal number) {
      return DecimalNode.valueOf(number);
    }
    if (value instanceof Struct struct) {
      ObjectNode object = NODES.objectNode();
      struct
          .schema()
          .fields()
          .forEach(field -> object.set(field.name(), json(struct.getWithoutDefault(field.name()))));
      return object;
    }
    if (value instanceof List<?> items) {
      return NODES.arrayNode().addAll(items.stream().map(Messages::json).toList());
    }
    if (value instanceof Float number) {
      return NODES.numberNode(number);
    }
    if (value instanceof Double number) {
      return NODES.numberNode(number);
    }
    return value instanceof Boolean flag
        ? NODES.booleanNode(flag)
        : ExactJson.MAPPER.valueToTree(value);
  }
}
