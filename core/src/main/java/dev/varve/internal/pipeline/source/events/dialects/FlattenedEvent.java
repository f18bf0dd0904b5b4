package dev.varve.internal.pipeline.source.events.dialects;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.varve.internal.base.util.Json;
import dev.varve.internal.base.util.Names;
import dev.varve.internal.config.TableOrigin;
import dev.varve.internal.pipeline.source.Operations;
import dev.varve.internal.pipeline.source.events.BadMessage;
import dev.varve.internal.pipeline.source.events.message.Message;
import dev.varve.internal.pipeline.source.events.message.MessagePart;
import dev.varve.internal.pipeline.source.events.position.LogPositions;
import dev.varve.internal.pipeline.source.events.position.SourcePosition;
import dev.varve.internal.pipeline.source.events.rows.Event;
import dev.varve.internal.pipeline.source.events.rows.RowReader;
import dev.varve.internal.pipeline.source.events.values.Values;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.commons.lang3.Strings;
import org.jspecify.annotations.Nullable;

/**
 * Reads an event from a message that is a bare row, with whatever Debezium's flattening has added
 * under names that begin with {@code __}.
 */
final class FlattenedEvent implements Dialect {
  private static final Pattern METADATA =
      Pattern.compile(
          "__(source_.*|transaction_.*|op|deleted|ts_[mun]s|db|schema|table|collection|name|connector|version|snapshot|txId|xmin|gtid|thread|query|rs)");

  private static final Pattern SCHEMA_NAME =
      Pattern.compile(".+\\.([^.]+)\\.([^.]+)\\.(Value|Key|Envelope)");

  @Override
  public boolean recognises(JsonNode value) {
    return value.has("__op") || value.has("__deleted");
  }

  /** Debezium's heartbeats and transaction markers, which have no envelope. */
  @Override
  public boolean passesOver(JsonNode value) {
    return (value.size() == 1 && value.has("ts_ms"))
        || (value.has("event_count")
            && value.has("id")
            && Set.of("BEGIN", "END").contains(value.path("status").asText()));
  }

  @Override
  public Optional<TableOrigin> origin(MessagePart value, Message message) {
    JsonNode source = source(value.payload());
    Optional<TableOrigin> named = TableOrigin.ofDebezium(source);
    if (source.hasNonNull("schema") || message.place().topic() != null) {
      return named;
    }
    // PostgreSQL's db is not its schema, which only the name of the message's schema has.
    String database = source.path("db").asText("");
    return Stream.of(value, message.key())
        .filter(part -> part != null && part.schema() != null)
        .map(
            part ->
                SCHEMA_NAME.matcher(
                    requireNonNull(requireNonNull(part).schema())
                        .definition()
                        .path("name")
                        .asText("")))
        .filter(Matcher::matches)
        .map(
            name ->
                new TableOrigin(
                    source.path("name").asText(""),
                    database,
                    name.group(1).equals(database) ? "" : name.group(1),
                    named.map(TableOrigin::table).orElse(name.group(2))))
        .findFirst()
        .or(() -> named);
  }

  @Override
  public List<Event> events(MessagePart value, Message message, RowReader rows) {
    return List.of(decode(value, message, rows));
  }

  private static Event decode(MessagePart value, Message message, RowReader rows) {
    if (!(value.payload() instanceof ObjectNode all)) {
      throw new BadMessage("it is not a JSON object");
    }
    ObjectNode row = Json.object();
    all.properties().stream()
        .filter(
            field ->
                !isMetadata(field.getKey())
                    || field.getKey().equals(rows.settings().capture().time())
                    || rows.settings().capture().sequence().contains(field.getKey()))
        .forEach(field -> row.set(field.getKey(), field.getValue()));
    String letter = all.path("__op").asText("c");
    String op =
        all.path("__deleted").asText().equals("true")
            ? Operations.DELETE
            : EventParts.operation(letter);
    ObjectNode envelope = Json.object().set("ts_ms", all.get("__ts_ms"));
    envelope.set("ts_us", all.get("__ts_us"));
    ObjectNode source = source(all);
    if ((!source.hasNonNull("ts_ms") && !source.hasNonNull("ts_us"))
        || Strings.CS.startsWith(rows.settings().capture().time(), "__ts_")) {
      source.setAll(envelope);
    }
    SourcePosition position =
        SourcePosition.of(source, envelope, Names.same(letter, "r"), message.place());
    if (op.equals(Operations.TRUNCATE)) {
      return EventParts.truncate(position);
    }
    Map<String, @Nullable Object> values = rows.read(new MessagePart(row, value.schema()));
    Map<String, @Nullable Object> old =
        message.oldKey() != null && values.containsValue(Values.UNAVAILABLE)
            ? rows.read(message.oldKey())
            : Map.of();
    return EventParts.event(op, position, values, value.schema(), old, message, rows);
  }

  /** Flattening adds source fields as {@code __name} or {@code __source_name}. */
  private static ObjectNode source(JsonNode value) {
    ObjectNode source = Json.object();
    value.properties().stream()
        .filter(
            field ->
                isMetadata(field.getKey())
                    && !(field.getKey().startsWith("__ts_") && field.getKey().endsWith("s")))
        .forEach(
            field ->
                source.set(
                    Strings.CS.removeStart(field.getKey().substring(2), "source_"),
                    field.getValue()));
    return source;
  }

  /** Data has such names too, as Mongoose's {@code __v} shows. */
  private static boolean isMetadata(String field) {
    return field.startsWith("__")
        && (LogPositions.FIELDS.contains(field.substring(2)) || METADATA.matcher(field).matches());
  }
}
