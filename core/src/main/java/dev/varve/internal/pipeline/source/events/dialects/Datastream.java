package dev.varve.internal.pipeline.source.events.dialects;

import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.JsonNode;
import dev.varve.internal.config.TableOrigin;
import dev.varve.internal.pipeline.source.Operations;
import dev.varve.internal.pipeline.source.events.BadMessage;
import dev.varve.internal.pipeline.source.events.message.Message;
import dev.varve.internal.pipeline.source.events.message.MessagePart;
import dev.varve.internal.pipeline.source.events.position.SourcePosition;
import dev.varve.internal.pipeline.source.events.position.SourcePosition.Snapshot;
import dev.varve.internal.pipeline.source.events.rows.Event;
import dev.varve.internal.pipeline.source.events.rows.RowReader;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Google Datastream's events, in JSON or Avro. Each has a whole row, and they come in any order.
 */
final class Datastream implements Dialect {
  /** For events without sort keys: those of MySQL, of Oracle, and of the others. */
  private static final List<String> POSITION =
      List.of("log_file", "log_position", "scn", "rs_id", "ssn", "lsn");

  @Override
  public boolean recognises(JsonNode value) {
    return value.path("source_metadata").isObject()
        && value.path("payload").isObject()
        && (value.has("read_method") || value.path("source_metadata").has("change_type"));
  }

  /** Only the stream's name tells two servers apart. Its last part is unique only in a project. */
  @Override
  public Optional<TableOrigin> origin(MessagePart value, Message message) {
    JsonNode source = value.payload().path("source_metadata");
    return TableOrigin.of(
        value.payload().path("stream_name").asText(""),
        source.path("database").asText(""),
        source.path("schema").asText(""),
        source.path("table").asText(""));
  }

  @Override
  public List<Event> events(MessagePart value, Message message, RowReader rows) {
    JsonNode envelope = value.payload();
    JsonNode source = envelope.path("source_metadata");
    String method = envelope.path("read_method").asText("");
    if (!source.has("table")) {
      throw new BadMessage(
          "it is an event of Datastream's '%s', and Varve reads only those of relational databases",
          method);
    }
    boolean copied = method.contains("backfill");
    SourcePosition position =
        new SourcePosition(
            Envelopes.time(value.get("source_timestamp"), ZoneOffset.UTC),
            Envelopes.time(value.get("read_timestamp"), ZoneOffset.UTC),
            copied ? null : sequence(envelope.path("sort_keys"), source),
            envelope.hasNonNull("stream_name")
                ? "datastream/" + envelope.path("stream_name").asText()
                : "datastream",
            copied ? Snapshot.INCREMENTAL : Snapshot.NO);
    // SQL Server's events name the columns of their index instead.
    JsonNode key = source.path(source.has("primary_keys") ? "primary_keys" : "replication_index");
    return List.of(
        Envelopes.change(
            operation(source),
            position,
            Envelopes.row(value, "payload"),
            null,
            Envelopes.texts(key),
            rows));
  }

  /**
   * A key change is an UPDATE-DELETE and an UPDATE-INSERT. The second alone is any other update.
   */
  private static String operation(JsonNode source) {
    String type = source.path("change_type").asText("INSERT");
    if (source.path("is_deleted").asBoolean() || type.equals("UPDATE-DELETE")) {
      return Operations.DELETE;
    }
    return type.equals("UPDATE-INSERT") ? Operations.UPDATE : EventParts.operation(type);
  }

  /**
   * The first sort key is the time. It is left out because it can run against the log: that of an
   * UPDATE-INSERT is a second ahead of its UPDATE-DELETE's. The rows of a statement share a
   * position, so an UPDATE-INSERT gets one more number: it follows the deletes that free its key.
   */
  private static @Nullable String sequence(JsonNode sortKeys, JsonNode source) {
    Stream<JsonNode> parts =
        sortKeys.size() > 1
            ? sortKeys.valueStream().skip(1)
            : POSITION.stream().filter(source::hasNonNull).map(source::path);
    String text = parts.map(part -> part.asText("").strip()).collect(joining(" "));
    if (text.isBlank()) {
      return null;
    }
    return source.path("change_type").asText().equals("UPDATE-INSERT") ? text + " 1" : text;
  }
}
