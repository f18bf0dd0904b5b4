package dev.varve.truth;

import static dev.varve.truth.DebeziumSetting.FLATTENED;
import static dev.varve.truth.DebeziumSetting.LARGE_VALUES;
import static dev.varve.truth.DebeziumSetting.NO_SCHEMAS;
import static dev.varve.truth.DebeziumSetting.NO_TOMBSTONES;
import static dev.varve.truth.DebeziumSetting.PARTIAL_UPDATES;
import static dev.varve.truth.DebeziumSetting.SHARDS_BY_ROUTER;
import static dev.varve.truth.DebeziumSetting.VALUES_ONLY;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.varve.truth.Database.Change;
import dev.varve.truth.Database.Tuple;
import dev.varve.truth.DebeziumSetup.Shard;
import java.math.BigDecimal;
import java.time.Instant;
import java.time.LocalDate;
import java.time.temporal.ChronoUnit;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Turns one connector's changes into messages, as Kafka Connect's JSON converter writes them. */
final class DebeziumMessages {
  private static final JsonNodeFactory JSON = JsonNodeFactory.instance;
  private static final String UNAVAILABLE = "__debezium_unavailable_value";
  private static final Column LARGE = Column.FAX;

  /** What the manual's {@code add.fields} takes from the source block, besides the time. */
  private static final Set<String> ADDED =
      Set.of(
          ("name db schema table snapshot sequence lsn server_id file pos row commit_lsn change_lsn"
                  + " event_serial_no scn commit_scn rs_id ssn keyspace shard vgtid mod_number")
              .split(" "));

  private final DebeziumSetup setup;
  private final Shard shard;
  private final List<Column> columns;
  private final DebeziumTopics topics;
  private final Supplier<Instant> clock;
  private Instant lastSent = Instant.EPOCH;

  DebeziumMessages(
      DebeziumSetup setup,
      Shard shard,
      List<Column> columns,
      DebeziumTopics topics,
      Supplier<Instant> clock) {
    this.setup = setup;
    this.shard = shard;
    this.columns = columns;
    this.topics = topics;
    this.clock = clock;
  }

  /** A change of the key becomes a delete and an insert at one position. */
  void sendChange(Change change, ObjectNode source) {
    Tuple before = change.before();
    Tuple after = change.after();
    boolean sameKey =
        before != null && after != null && Application.id(before) == Application.id(after);
    if (before != null && !sameKey) {
      send(before, envelope("d", oldRow(before), JSON.nullNode(), source));
      if (!setup.has(NO_TOMBSTONES) && !setup.has(FLATTENED) && !setup.has(VALUES_ONLY)) {
        send(before, null);
      }
    }
    if (after == null) {
      return;
    }
    if (before == null || !sameKey) {
      send(after, envelope("c", JSON.nullNode(), newRow(before, after), source));
    } else if (!isDocuments()) {
      boolean keyOnly = setup.connector() == DebeziumConnector.POSTGRESQL;
      send(
          after,
          envelope("u", keyOnly ? JSON.nullNode() : row(before), newRow(before, after), source));
    } else {
      JsonNode document = setup.has(PARTIAL_UPDATES) ? JSON.nullNode() : row(after);
      ObjectNode envelope = envelope("u", JSON.nullNode(), document, source);
      send(after, envelope.set("updateDescription", updateDescription(before, after)));
    }
  }

  void sendRead(Tuple row, ObjectNode source) {
    send(row, envelope("r", JSON.nullNode(), row(row), source));
  }

  /** By the connector's clock. */
  Instant lastSent() {
    return lastSent;
  }

  void sendTruncate(ObjectNode source) {
    send(null, envelope("t", JSON.nullNode(), JSON.nullNode(), source));
  }

  private void send(@Nullable Tuple row, @Nullable ObjectNode envelope) {
    String value = envelope == null ? "null" : converted(transformed(envelope), "Value");
    String key = row == null ? "null" : converted(key(row), "Key");
    topics.send(
        setup.topic(shard),
        row == null ? null : Application.id(row),
        setup.has(VALUES_ONLY) ? value : key + "\t" + value);
  }

  private ObjectNode key(Tuple row) {
    ObjectNode key = JSON.objectNode();
    long id = Application.id(row);
    if (isDocuments()) {
      key.put("id", String.valueOf(id));
    } else {
      key.put("id", id);
    }
    if (setup.has(SHARDS_BY_ROUTER)) {
      key.put(
          "__dbz__physicalTableIdentifier",
          shard.connectorName() + "." + setup.qualifiedTable(shard));
    }
    return key;
  }

  private ObjectNode envelope(String op, JsonNode before, JsonNode after, ObjectNode source) {
    ObjectNode envelope = JSON.objectNode();
    envelope.set("before", before);
    envelope.set("after", after);
    envelope.set("source", source);
    Instant now =
        clock.get().isAfter(lastSent) ? clock.get() : lastSent.plus(50, ChronoUnit.MICROS);
    lastSent = now;
    envelope.put("op", op).put("ts_ms", now.toEpochMilli());
    return source.has("ts_us")
        ? envelope.put("ts_us", ChronoUnit.MICROS.between(Instant.EPOCH, now))
        : envelope;
  }

  private ObjectNode transformed(ObjectNode envelope) {
    if (!setup.has(FLATTENED)) {
      return envelope;
    }
    boolean deleted = envelope.get("after").isNull();
    ObjectNode flat = envelope.get(deleted ? "before" : "after").deepCopy();
    flat.put("__deleted", String.valueOf(deleted)).set("__op", envelope.get("op"));
    flat.set("__ts_ms", envelope.get("ts_ms"));
    String time = envelope.get("source").has("ts_us") ? "ts_us" : "ts_ms";
    envelope.get("source").properties().stream()
        .filter(field -> ADDED.contains(field.getKey()) || field.getKey().equals(time))
        .forEach(field -> flat.set("__source_" + field.getKey(), field.getValue()));
    return flat;
  }

  /** PostgreSQL logs only the key of a row that goes, and MongoDB nothing. */
  private JsonNode oldRow(Tuple row) {
    return switch (setup.connector()) {
      case MONGODB -> JSON.nullNode();
      case POSTGRESQL -> row(new Tuple(Map.of(Column.ID, Application.id(row))));
      default -> row(row);
    };
  }

  private JsonNode newRow(@Nullable Tuple before, Tuple after) {
    Object large = after.get(LARGE);
    boolean unchanged = before != null && large != null && large.equals(before.get(LARGE));
    return row(setup.has(LARGE_VALUES) && unchanged ? after.with(LARGE, UNAVAILABLE) : after);
  }

  /** A document is a text of JSON, and lacks the fields that have no value. */
  private JsonNode row(Tuple row) {
    ObjectNode fields = JSON.objectNode();
    if (isDocuments()) {
      fields.put("_id", Application.id(row));
    }
    columns.stream()
        .filter(column -> !isDocuments() || row.get(column) != null)
        .forEach(column -> fields.set(column.name(), value(row.get(column))));
    return isDocuments() ? JSON.textNode(fields.toString()) : fields;
  }

  private ObjectNode updateDescription(Tuple before, Tuple after) {
    ObjectNode description = JSON.objectNode();
    ArrayNode removed = description.putArray("removedFields");
    ObjectNode updated = JSON.objectNode();
    for (Column column : columns) {
      if (after.get(column) == null && before.get(column) != null) {
        removed.add(column.name());
      } else if (!Objects.equals(before.get(column), after.get(column))) {
        updated.set(column.name(), value(after.get(column)));
      }
    }
    return description.put("updatedFields", updated.toString());
  }

  private static JsonNode value(@Nullable Object value) {
    if (value instanceof BigDecimal number) {
      return JSON.textNode(
          Base64.getEncoder().encodeToString(number.unscaledValue().toByteArray()));
    }
    if (value instanceof LocalDate date) {
      return JSON.numberNode(date.toEpochDay());
    }
    if (value instanceof Long number) {
      return JSON.numberNode(number);
    }
    return value == null ? JSON.nullNode() : JSON.textNode(value.toString());
  }

  private String converted(ObjectNode payload, String role) {
    if (setup.has(NO_SCHEMAS)) {
      return payload.toString();
    }
    ObjectNode message = JSON.objectNode();
    String name = setup.topic(shard) + "." + (payload.has("source") ? "Envelope" : role);
    message.set("schema", struct(payload).put("name", name));
    return message.set("payload", payload).toString();
  }

  private ObjectNode struct(JsonNode payload) {
    ObjectNode schema = JSON.objectNode().put("type", "struct");
    ArrayNode fields = schema.putArray("fields");
    payload
        .properties()
        .forEach(
            field ->
                fields.add(
                    schemaOf(field.getKey(), field.getValue())
                        .put("optional", true)
                        .put("field", field.getKey())));
    return schema;
  }

  private ObjectNode schemaOf(String field, JsonNode value) {
    if (!isDocuments() && (field.equals("before") || field.equals("after"))) {
      return struct(row(new Tuple(Map.of())));
    }
    if (value.isObject()) {
      return struct(value);
    }
    ObjectNode schema = JSON.objectNode();
    if (value.isArray()) {
      return schema.put("type", "array").set("items", JSON.objectNode().put("type", "string"));
    }
    Column.Type type =
        columns.stream()
            .filter(column -> !isDocuments() && column.name().equals(field))
            .map(Column::type)
            .findFirst()
            .orElse(value.isNumber() ? Column.Type.INTEGER : Column.Type.TEXT);
    return switch (type) {
      case INTEGER -> schema.put("type", "int64");
      case TEXT -> schema.put("type", "string");
      case DATE -> schema.put("type", "int32").put("name", "io.debezium.time.Date");
      case DECIMAL ->
          schema
              .put("type", "bytes")
              .put("name", "org.apache.kafka.connect.data.Decimal")
              .set(
                  "parameters",
                  JSON.objectNode().put("scale", "2").put("connect.decimal.precision", "8"));
      case TIMESTAMP -> throw new IllegalArgumentException("No table here has a timestamp");
    };
  }

  private boolean isDocuments() {
    return setup.connector() == DebeziumConnector.MONGODB;
  }
}
