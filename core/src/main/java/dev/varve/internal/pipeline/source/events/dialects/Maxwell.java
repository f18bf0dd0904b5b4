package dev.varve.internal.pipeline.source.events.dialects;

import com.fasterxml.jackson.databind.JsonNode;
import dev.varve.internal.base.util.Names;
import dev.varve.internal.config.TableOrigin;
import dev.varve.internal.pipeline.source.Operations;
import dev.varve.internal.pipeline.source.events.BadMessage;
import dev.varve.internal.pipeline.source.events.message.Message;
import dev.varve.internal.pipeline.source.events.message.MessagePart;
import dev.varve.internal.pipeline.source.events.position.LogPositions;
import dev.varve.internal.pipeline.source.events.position.SourcePosition;
import dev.varve.internal.pipeline.source.events.position.SourcePosition.Snapshot;
import dev.varve.internal.pipeline.source.events.rows.Event;
import dev.varve.internal.pipeline.source.events.rows.RowReader;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.apache.commons.lang3.math.NumberUtils;
import org.jspecify.annotations.Nullable;

/** Maxwell's messages. An update has the whole new row, and those old values that have changed. */
final class Maxwell implements Dialect {
  private static final Set<String> MEMBERS =
      Set.of(
          "database",
          "table",
          "type",
          "ts",
          "data",
          "old",
          "xid",
          "xoffset",
          "commit",
          "position",
          "gtid",
          "server_id",
          "thread_id",
          "schema_id",
          "push_ts",
          "query",
          "comment",
          "primary_key",
          "primary_key_columns",
          "def",
          "sql",
          "charset",
          "encrypted");
  private static final Set<String> CHANGES = Set.of("insert", "update", "delete");
  private static final String BOOTSTRAPPED = "bootstrap-insert";
  private static final String CREATED = "table-create";
  private static final String ALTERED = "table-alter";
  private static final String DROPPED = "table-drop";

  /** Schema changes are stamped in milliseconds, and rows in seconds, which stay below this. */
  private static final long LEAST_MILLIS = 100_000_000_000L;

  private static final Set<String> NOTICES =
      Set.of(
          "bootstrap-start",
          "bootstrap-complete",
          ALTERED,
          "database-create",
          "database-alter",
          "database-drop");

  @Override
  public boolean recognises(JsonNode value) {
    if (!value.has("database") || !value.path("ts").isNumber()) {
      return false;
    }
    String type = value.path("type").asText();
    if (CHANGES.contains(type)) {
      // A filter in JavaScript can add members of its own.
      return value.has("table")
          && (value.path("data").isObject() || value.has("encrypted"))
          && (value.path("xid").isNumber() || Envelopes.hasOnly(value, MEMBERS));
    }
    return type.startsWith("bootstrap-")
        ? value.path("data").isObject() || value.has("encrypted")
        : (type.equals(CREATED) || type.equals(DROPPED) || NOTICES.contains(type))
            && Envelopes.hasOnly(value, MEMBERS);
  }

  @Override
  public boolean passesOver(JsonNode value) {
    String type = value.path("type").asText();
    return type.equals(CREATED)
        ? value.path("def").path("primary-key").isEmpty()
        : NOTICES.contains(type) && !(type.equals(ALTERED) && renames(value));
  }

  private static boolean renames(JsonNode alter) {
    return Stream.of("database", "table")
        .anyMatch(
            part ->
                alter.path("old").has(part)
                    && alter.path("def").has(part)
                    && !alter.path("old").path(part).equals(alter.path("def").path(part)));
  }

  @Override
  public Optional<TableOrigin> origin(MessagePart value, Message message) {
    JsonNode row = value.payload();
    // Schema changes may have a topic of their own.
    return TableOrigin.of(
        row.has("data") ? Envelopes.connectorOf(message) : "",
        row.path("database").asText(""),
        "",
        row.path("table").asText(""));
  }

  @Override
  public List<Event> events(MessagePart value, Message message, RowReader rows) {
    JsonNode envelope = value.payload();
    String type = envelope.path("type").asText();
    if (type.equals(CREATED)) {
      return List.of(Event.namingKey(Envelopes.texts(envelope.path("def").path("primary-key"))));
    }
    if (type.equals(ALTERED)) {
      throw Envelopes.renamedAway();
    }
    if (envelope.has("encrypted")) {
      throw new BadMessage("Maxwell has encrypted its row; run Maxwell with encrypt=none");
    }
    // A bootstrap may have a WHERE clause, which its messages do not show.
    boolean copied = type.equals(BOOTSTRAPPED);
    Long time =
        Envelopes.time(
            envelope.path("ts"),
            type.equals(DROPPED) && envelope.path("ts").asLong() >= LEAST_MILLIS
                ? TimeUnit.MILLISECONDS
                : TimeUnit.SECONDS);
    SourcePosition position =
        new SourcePosition(
            time,
            // Only a bootstrap's rows are stamped by Maxwell's own clock.
            copied ? time : null,
            copied ? null : sequence(envelope),
            envelope.hasNonNull("server_id")
                ? "maxwell/" + envelope.path("server_id").asText()
                : "maxwell",
            copied ? Snapshot.INCREMENTAL : Snapshot.NO);
    if (type.equals(DROPPED)) {
      return List.of(EventParts.truncate(position));
    }
    MessagePart row = Envelopes.row(value, "data");
    return List.of(
        Envelopes.change(
            copied ? Operations.INSERT : EventParts.operation(type),
            position,
            row,
            value.get("old"),
            envelope.has("primary_key_columns")
                ? Envelopes.texts(envelope.path("primary_key_columns"))
                : keyNames(message.key(), row.payload()),
            rows));
  }

  /** A position is like {@code bin.000006:800911}. A transaction's last row may have no offset. */
  private static @Nullable String sequence(JsonNode envelope) {
    String position = envelope.path("position").asText("");
    int colon = position.lastIndexOf(':');
    long offset = NumberUtils.toLong(position.substring(colon + 1), -1);
    return colon < 0 || offset < 0
        ? null
        : LogPositions.binlog(
            position.substring(0, colon),
            offset,
            envelope.path("xoffset").asLong(envelope.has("commit") ? Long.MAX_VALUE : 0));
  }

  /**
   * A message's key is {@code {"database": ..., "pk.id": 1}} or {@code [database, table, [{"id":
   * 1}]]}, with the names in lower case.
   */
  private static List<String> keyNames(@Nullable MessagePart key, JsonNode row) {
    if (key == null) {
      return List.of();
    }
    Stream<String> folded =
        key.payload().isArray()
            ? key.payload().path(2).valueStream().flatMap(Maxwell::names)
            : names(key.payload())
                .filter(name -> name.startsWith("pk."))
                .map(name -> name.substring(3));
    return folded
        .map(name -> names(row).filter(own -> Names.same(own, name)).findFirst().orElse(name))
        .toList();
  }

  private static Stream<String> names(JsonNode object) {
    return object.propertyStream().map(Map.Entry::getKey);
  }
}
