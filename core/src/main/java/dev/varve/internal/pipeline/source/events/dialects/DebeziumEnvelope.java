package dev.varve.internal.pipeline.source.events.dialects;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.varve.internal.base.util.Json;
import dev.varve.internal.base.util.Names;
import dev.varve.internal.config.TableOrigin;
import dev.varve.internal.pipeline.source.Operations;
import dev.varve.internal.pipeline.source.events.BadMessage;
import dev.varve.internal.pipeline.source.events.message.Message;
import dev.varve.internal.pipeline.source.events.message.MessagePart;
import dev.varve.internal.pipeline.source.events.position.SourcePosition;
import dev.varve.internal.pipeline.source.events.rows.Event;
import dev.varve.internal.pipeline.source.events.rows.RowReader;
import dev.varve.internal.pipeline.source.events.values.Values;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Reads an event from Debezium's usual message, which has before, after, source and op. */
final class DebeziumEnvelope implements Dialect {
  /** A truncate has no row, so one of these must show that its source is Debezium's. */
  private static final List<String> SOURCE_FIELDS =
      List.of("connector", "ts_ms", "table", "collection");

  @Override
  public boolean recognises(JsonNode value) {
    if (!value.has("op")) {
      return false;
    }
    JsonNode source = value.path("source");
    if (source.isObject()) {
      return value.has("after")
          || value.has("before")
          || SOURCE_FIELDS.stream().anyMatch(source::has);
    }
    return !value.has("id") && isImage(value.path("before")) && isImage(value.path("after"));
  }

  /** MongoDB's are text. */
  private static boolean isImage(JsonNode image) {
    return image.isNull() || image.isObject() || image.asText().startsWith("{");
  }

  /** A logical message, as from {@code pg_logical_emit_message}. */
  @Override
  public boolean passesOver(JsonNode value) {
    return value.path("op").asText().equals("m");
  }

  @Override
  public Optional<TableOrigin> origin(MessagePart value, Message message) {
    return TableOrigin.ofDebezium(value.payload().path("source"));
  }

  @Override
  public List<Event> events(MessagePart value, Message message, RowReader rows) {
    return List.of(decode(value, message, rows));
  }

  private static Event decode(MessagePart value, Message message, RowReader rows) {
    JsonNode envelope = value.payload();
    UnreadEnvelope.refuseLookalike(envelope.path("source"));
    String letter = envelope.path("op").asText();
    String op = EventParts.operation(letter);
    SourcePosition position =
        SourcePosition.of(
            envelope.path("source"), envelope, Names.same(letter, "r"), message.place());
    if (op.equals(Operations.TRUNCATE)) {
      return EventParts.truncate(position);
    }
    if (envelope.path("source").has("collection") || envelope.path("after").isTextual()) {
      return MongoChange.decode(op, position, envelope, message.key());
    }
    boolean deletes = op.equals(Operations.DELETE);
    MessagePart row = value.get(deletes ? "before" : "after");
    if (row == null && !deletes) {
      throw new BadMessage("it has no row in 'after'");
    }
    Map<String, @Nullable Object> values = rows.read(deletes ? keyFields(row, message, rows) : row);
    MessagePart before =
        message.oldKey() != null && values.containsValue(Values.UNAVAILABLE)
            ? message.oldKey()
            : value.get("before");
    Map<String, @Nullable Object> old =
        rows.read(deletes ? null : keyFields(before, message, rows));
    return EventParts.event(
        op, position, values, row == null ? null : row.schema(), old, message, rows);
  }

  /**
   * Besides the key, an old row may hold made-up defaults. Where the key is not known yet, all is
   * kept.
   */
  private static @Nullable MessagePart keyFields(
      @Nullable MessagePart row, Message message, RowReader rows) {
    if (row == null
        || !(row.payload() instanceof ObjectNode all)
        || (rows.settings().key().isEmpty() && message.key() == null)) {
      return row;
    }
    ObjectNode key = Json.object();
    all.properties().stream()
        .filter(
            field ->
                rows.settings().isKey(field.getKey())
                    || (message.key() != null && message.key().payload().has(field.getKey())))
        .forEach(field -> key.set(field.getKey(), field.getValue()));
    return new MessagePart(key, row.schema());
  }
}
