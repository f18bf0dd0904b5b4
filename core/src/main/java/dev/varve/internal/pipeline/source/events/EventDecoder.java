package dev.varve.internal.pipeline.source.events;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import dev.varve.internal.base.util.Json;
import dev.varve.internal.format.TableName;
import dev.varve.internal.pipeline.source.Operations;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Decodes a message into the event that it states, after detecting which form of message it is. */
public final class EventDecoder {
  private static final Pattern SCHEMA_NAME =
      Pattern.compile(".+\\.([^.]+)\\.([^.]+)\\.(Value|Key|Envelope)");

  private EventDecoder() {}

  /** Heartbeats, schema changes, transaction markers, logical messages and DMS's own records. */
  public static boolean isPassedOver(Message message) {
    if (message.value() == null) {
      return message.key() == null;
    }
    JsonNode value = message.value().payload();
    if (DmsMessage.isOne(value)) {
      JsonNode metadata = value.path("metadata");
      return metadata.path("table-name").asText().startsWith("awsdms_")
          || !(metadata.path("record-type").asText().equals("data")
              || value.path("control").path("table-def").has("primary-key")
              || DmsMessage.isTruncate(metadata));
    }
    return (value.size() == 1 && value.has("ts_ms"))
        || (value.has("source")
            && !value.has("op")
            && (value.has("ddl") || value.has("tableChanges")))
        || (value.has("status") && value.has("id") && value.has("event_count"))
        || (DebeziumEnvelope.isOne(value) && value.path("op").asText().equals("m"));
  }

  /** The table that a message names itself. */
  public static Optional<TableName> tableOf(Message message) {
    JsonNode value = message.value() == null ? Json.object() : message.value().payload();
    if (DmsMessage.isOne(value)) {
      return table(
          value.path("metadata").path("schema-name"), value.path("metadata").path("table-name"));
    }
    JsonNode source =
        DebeziumEnvelope.isOne(value) ? value.path("source") : FlattenedEvent.source(value);
    Optional<TableName> named =
        table(
            source.path(source.hasNonNull("schema") ? "schema" : "db"),
            source.path(source.has("collection") ? "collection" : "table"));
    if (DebeziumEnvelope.isOne(value) || source.hasNonNull("schema")) {
      return named;
    }
    // PostgreSQL's db is not its schema, which only the name of the message's schema has.
    return Stream.of(message.value(), message.key())
        .filter(part -> part != null && part.schema() != null && message.place().topic() == null)
        .map(part -> SCHEMA_NAME.matcher(requireNonNull(requireNonNull(part).schema()).name()))
        .filter(Matcher::matches)
        .map(name -> new TableName(name.group(1), named.map(TableName::name).orElse(name.group(2))))
        .filter(table -> message.value() != null)
        .findFirst()
        .or(() -> named);
  }

  /** Whether a value is certainly a change event, and not a key or a plain row. */
  public static boolean isEvent(JsonNode value) {
    return DebeziumEnvelope.isOne(value)
        || DmsMessage.isOne(value)
        || value.has("__op")
        || value.has("__deleted");
  }

  /**
   * Reads a message that is not passed over. DMS's table definitions give an event without an
   * operation, which only names the key.
   *
   * @param documents whether the table is known to hold MongoDB's documents
   */
  public static Event decode(Message message, RowReader rows, boolean documents) {
    MessagePart value = message.value();
    if (value == null) {
      MessagePart key = requireNonNull(message.key());
      return documents
          ? MongoChange.decode(Operations.TOMBSTONE, SourcePosition.UNKNOWN, Json.object(), key)
          : EventParts.event(
              Operations.TOMBSTONE,
              SourcePosition.UNKNOWN,
              new LinkedHashMap<>(),
              null,
              Map.of(),
              message,
              rows);
    }
    if (DmsMessage.isOne(value.payload())) {
      return DmsMessage.decode(value, rows);
    }
    return DebeziumEnvelope.isOne(value.payload())
        ? DebeziumEnvelope.decode(value, message, rows)
        : FlattenedEvent.decode(value, message, rows);
  }

  private static Optional<TableName> table(JsonNode namespace, JsonNode name) {
    return name.asText("").isEmpty()
        ? Optional.empty()
        : Optional.of(
            new TableName(
                namespace.asText("").isEmpty() ? TableName.MAIN : namespace.asText(),
                name.asText()));
  }
}
