package dev.varve.internal.pipeline.source.events.dialects;

import com.fasterxml.jackson.databind.JsonNode;
import dev.varve.internal.config.TableOrigin;
import dev.varve.internal.pipeline.source.Operations;
import dev.varve.internal.pipeline.source.events.message.Message;
import dev.varve.internal.pipeline.source.events.message.MessagePart;
import dev.varve.internal.pipeline.source.events.position.SourcePosition;
import dev.varve.internal.pipeline.source.events.rows.Event;
import dev.varve.internal.pipeline.source.events.rows.RowReader;
import java.time.ZoneOffset;
import java.time.temporal.Temporal;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Reads an event from DMS's JSON message, which has data and metadata, and leaves out the columns
 * that are null.
 */
final class DmsMessage implements Dialect {
  @Override
  public boolean recognises(JsonNode value) {
    return value.path("metadata").has("record-type");
  }

  @Override
  public boolean passesOver(JsonNode value) {
    JsonNode metadata = value.path("metadata");
    return metadata.path("table-name").asText().startsWith("awsdms_")
        || !(metadata.path("record-type").asText().equals("data")
            || value.path("control").path("table-def").has("primary-key")
            || isTruncate(metadata)
            || isRename(metadata));
  }

  @Override
  public Optional<TableOrigin> origin(MessagePart value, Message message) {
    JsonNode metadata = value.payload().path("metadata");
    return TableOrigin.of(
        Envelopes.connectorOf(message),
        "",
        metadata.path("schema-name").asText(""),
        metadata.path("table-name").asText(""));
  }

  /** Each full load begins with a drop too. Only the source's own has a position in its log. */
  private static boolean isTruncate(JsonNode metadata) {
    String operation = metadata.path("operation").asText();
    return operation.equals("truncate-table")
        || (operation.equals("drop-table")
            && !metadata.path("stream-position").asText("").isEmpty());
  }

  private static boolean isRename(JsonNode metadata) {
    return metadata.path("operation").asText().equals("rename-table");
  }

  @Override
  public List<Event> events(MessagePart value, Message message, RowReader rows) {
    return List.of(decode(value, rows));
  }

  private static Event decode(MessagePart value, RowReader rows) {
    JsonNode metadata = value.payload().path("metadata");
    Long built = time(value, "timestamp");
    Long committed = time(value, "commit-timestamp");
    String operation = metadata.path("operation").asText();
    boolean load = operation.equals("load");
    String streamPosition = metadata.path("stream-position").asText("");
    SourcePosition position =
        new SourcePosition(
            committed == null ? built : committed,
            built,
            streamPosition.isEmpty() ? null : streamPosition,
            "dms",
            load ? SourcePosition.Snapshot.INCREMENTAL : SourcePosition.Snapshot.NO);
    if (isTruncate(metadata)) {
      return EventParts.truncate(position);
    }
    if (isRename(metadata)) {
      throw Envelopes.renamed();
    }
    if (!metadata.path("record-type").asText().equals("data")) {
      return Event.namingKey(Envelopes.texts(value.payload().at("/control/table-def/primary-key")));
    }
    Map<String, @Nullable Object> row = new LinkedHashMap<>(rows.read(value.get("data")));
    Map<String, @Nullable Object> old = new LinkedHashMap<>();
    value.payload().properties().stream()
        .filter(
            field ->
                field.getValue().isObject()
                    && !Set.of("data", "metadata", "control").contains(field.getKey()))
        .forEach(field -> old.putAll(rows.read(value.get(field.getKey()))));
    // A column that is now null is left out, so its old value may be alone.
    String prefix = rows.settings().capture().beforePrefix();
    List.copyOf(row.keySet()).stream()
        .filter(name -> name.startsWith(prefix))
        .forEach(name -> old.put(name.substring(prefix.length()), row.remove(name)));
    return new Event(
        load ? Operations.INSERT : EventParts.operation(operation),
        position,
        row,
        null,
        List.of(),
        old,
        null,
        false);
  }

  private static @Nullable Long time(MessagePart value, String member) {
    MessagePart time = Envelopes.row(value, "metadata").get(member);
    return time != null && (time.payload().isTextual() || time.typed() instanceof Temporal)
        ? Envelopes.time(time, ZoneOffset.UTC)
        : null;
  }
}
