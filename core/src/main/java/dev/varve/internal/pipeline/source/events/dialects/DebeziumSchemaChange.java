package dev.varve.internal.pipeline.source.events.dialects;

import com.fasterxml.jackson.databind.JsonNode;
import dev.varve.internal.config.TableOrigin;
import dev.varve.internal.pipeline.source.events.message.Message;
import dev.varve.internal.pipeline.source.events.message.MessagePart;
import dev.varve.internal.pipeline.source.events.position.SourcePosition;
import dev.varve.internal.pipeline.source.events.rows.Event;
import dev.varve.internal.pipeline.source.events.rows.RowReader;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The messages of Debezium's topic of schema changes. Only a drop and a rename bear on rows. */
final class DebeziumSchemaChange implements Dialect {
  private static final Pattern DROP =
      Pattern.compile("(?is)\\s*+(/\\*.*?\\*/\\s*+)?DROP\\s+TABLE\\b");

  /** A table's id is like {@code "db"."orders"}. After a rename, a comma and the old id follow. */
  private static final Pattern RENAMED = Pattern.compile("\",\".*\\.\"([^\"]+)\"$");

  @Override
  public boolean recognises(JsonNode value) {
    return (value.has("ddl") || value.has("tableChanges"))
        && value.path("source").isObject()
        && !value.has("op");
  }

  /** A snapshot begins by dropping each table from the connector's own copy of the schema. */
  @Override
  public boolean passesOver(JsonNode value) {
    return !value.path("source").path("snapshot").asText("false").equals("false")
        || (oldName(value).isEmpty() && droppedName(value).isEmpty());
  }

  @Override
  public Optional<TableOrigin> origin(MessagePart value, Message message) {
    JsonNode change = value.payload();
    Optional<String> table = oldName(change).or(() -> droppedName(change));
    return TableOrigin.ofDebezium(change.path("source"))
        .flatMap(
            named ->
                table.map(
                    name ->
                        new TableOrigin(
                            named.connector(), named.database(), named.schema(), name)));
  }

  @Override
  public List<Event> events(MessagePart value, Message message, RowReader rows) {
    JsonNode change = value.payload();
    if (oldName(change).isPresent()) {
      throw Envelopes.renamedAway();
    }
    return List.of(
        EventParts.truncate(
            SourcePosition.of(change.path("source"), change, false, message.place())));
  }

  private static Optional<String> oldName(JsonNode value) {
    Matcher ids = RENAMED.matcher(value.path("tableChanges").path(0).path("id").asText(""));
    return ids.find() ? Optional.of(ids.group(1)) : Optional.empty();
  }

  /** A statement that drops several tables has a message for each. */
  private static Optional<String> droppedName(JsonNode value) {
    return Optional.of(value.path("source").path("table").asText(""))
        .filter(
            table -> !table.isEmpty() && DROP.matcher(value.path("ddl").asText("")).lookingAt());
  }
}
