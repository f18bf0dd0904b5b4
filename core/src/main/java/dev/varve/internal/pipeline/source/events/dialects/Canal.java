package dev.varve.internal.pipeline.source.events.dialects;

import com.fasterxml.jackson.databind.JsonNode;
import dev.varve.internal.base.util.Names;
import dev.varve.internal.config.TableOrigin;
import dev.varve.internal.config.TableSettings;
import dev.varve.internal.pipeline.source.Operations;
import dev.varve.internal.pipeline.source.events.BadMessage;
import dev.varve.internal.pipeline.source.events.message.Message;
import dev.varve.internal.pipeline.source.events.message.MessagePart;
import dev.varve.internal.pipeline.source.events.position.SourcePosition;
import dev.varve.internal.pipeline.source.events.position.SourcePosition.Snapshot;
import dev.varve.internal.pipeline.source.events.rows.Event;
import dev.varve.internal.pipeline.source.events.rows.RowReader;
import dev.varve.internal.pipeline.source.events.values.ConnectSchema;
import dev.varve.internal.pipeline.source.events.values.MySqlText;
import dev.varve.internal.pipeline.source.events.values.Values;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Canal's flat messages, which TiCDC writes too. One holds several rows of a statement, with each
 * value as text.
 */
final class Canal implements Dialect {
  private static final Set<String> MEMBERS =
      Set.of(
          "data",
          "database",
          "es",
          "gtid",
          "id",
          "isDdl",
          "mysqlType",
          "old",
          "pkNames",
          "sql",
          "sqlType",
          "table",
          "ts",
          "type",
          "_tidb");
  private static final Pattern TEMPORARY =
      Pattern.compile("(?i)\\bDROP\\s+(/\\*!\\d+\\s+)?TEMPORARY\\b");
  private static final int CACHED_SCHEMAS = 2000;

  private final Map<JsonNode, ConnectSchema> schemas = new ConcurrentHashMap<>();

  @Override
  public boolean recognises(JsonNode value) {
    return (value.has("es") || value.has("isDdl") || value.has("pkNames"))
        && value.path("type").isTextual()
        && (value.path("isDdl").isBoolean() || value.path("data").isArray())
        && (value.path("mysqlType").isObject() || Envelopes.hasOnly(value, MEMBERS));
  }

  @Override
  public boolean passesOver(JsonNode value) {
    String type = value.path("type").asText();
    return !endsRows(value)
        && !type.equals("RENAME")
        && (value.path("isDdl").asBoolean()
            || Set.of("QUERY", "GTID", "XACOMMIT", "XAROLLBACK", "MHEARTBEAT", "TIDB_WATERMARK")
                .contains(type));
  }

  @Override
  public Optional<TableOrigin> origin(MessagePart value, Message message) {
    JsonNode flat = value.payload();
    return TableOrigin.of(
        Envelopes.connectorOf(message),
        flat.path("database").asText(""),
        "",
        flat.path("table").asText(""));
  }

  @Override
  public List<Event> events(MessagePart value, Message message, RowReader rows) {
    JsonNode flat = value.payload();
    String type = flat.path("type").asText();
    // Alibaba's DTS gives the rows of its first copy this type.
    boolean copied = type.equals("INIT");
    // The id only counts Canal's batches, and starts again with it.
    SourcePosition position =
        new SourcePosition(
            Envelopes.time(flat.path("es"), TimeUnit.MILLISECONDS),
            Envelopes.time(flat.path("ts"), TimeUnit.MILLISECONDS),
            flat.path("_tidb").path("commitTs").asText(null),
            "canal",
            copied ? Snapshot.INCREMENTAL : Snapshot.NO);
    if (endsRows(flat)) {
      return List.of(EventParts.truncate(position));
    }
    if (type.equals("RENAME")) {
      throw Envelopes.renamed();
    }
    String op = copied ? Operations.INSERT : EventParts.operation(type);
    JsonNode data = flat.path("data");
    if (!data.isArray() || data.isEmpty()) {
      throw new BadMessage("it has no rows in 'data'; the source needs binlog_format=ROW");
    }
    if (flat.path("_tidb").path("onlyHandleKey").asBoolean()
        || flat.path("_tidb").has("claimCheckLocation")) {
      throw new BadMessage("TiCDC has sent only the row's key; raise its max-message-bytes");
    }
    ConnectSchema schema = schemaOf(flat.path("mysqlType"));
    List<String> keyNames = Envelopes.texts(flat.path("pkNames"));
    List<Event> events = new ArrayList<>(data.size());
    for (int i = 0; i < data.size(); i++) {
      JsonNode old = flat.path("old").path(i);
      events.add(
          Envelopes.change(
              op,
              position,
              new MessagePart(data.path(i), schema),
              old.isObject() ? new MessagePart(old, schema) : null,
              keyNames,
              rows));
    }
    TableSettings settings = rows.settings();
    List<String> key = settings.key().isEmpty() ? keyNames : settings.key();
    return events.size() == 1 || key.isEmpty() || settings.mode() != TableSettings.Mode.MERGE
        ? events
        : lastOfEachKey(events, key);
  }

  /** ERASE is a drop. A temporary table may have had the name of one that stays. */
  private static boolean endsRows(JsonNode flat) {
    String type = flat.path("type").asText();
    return type.equals("TRUNCATE")
        || (type.equals("ERASE")
            && !flat.path("table").asText("").isEmpty()
            && !TEMPORARY.matcher(flat.path("sql").asText("")).find());
  }

  /**
   * A message's rows share one place in the input, so nothing orders them later. Where a statement
   * touches a key twice, as {@code id = id + 1} does, only the last may stay.
   */
  private static List<Event> lastOfEachKey(List<Event> events, List<String> key) {
    Set<List<String>> later = new HashSet<>();
    List<Event> kept = new ArrayList<>();
    for (int i = events.size() - 1; i >= 0; i--) {
      Event event = events.get(i);
      List<String> own = textsOf(key, event.row());
      boolean lasts = own.isEmpty() || later.add(own);
      boolean vacates = !event.oldKey().isEmpty() && later.add(textsOf(key, event.oldKey()));
      if (lasts || vacates) {
        kept.add(
            new Event(
                lasts ? event.op() : Operations.DELETE,
                event.position(),
                lasts ? event.row() : event.oldKey(),
                event.schema(),
                event.keyNames(),
                lasts && vacates ? event.oldKey() : Map.of(),
                null,
                false));
      }
    }
    Collections.reverse(kept);
    return kept;
  }

  /** Empty unless the row has all of the key's columns under these names. */
  private static List<String> textsOf(List<String> key, Map<String, @Nullable Object> row) {
    String[] texts = new String[key.size()];
    row.forEach(
        (name, value) -> {
          int part = Names.indexOf(key, name);
          if (part >= 0) {
            texts[part] = value == null ? "" : "=" + Values.text(value);
          }
        });
    return Stream.of(texts).anyMatch(Objects::isNull) ? List.of() : List.of(texts);
  }

  private @Nullable ConnectSchema schemaOf(JsonNode types) {
    if (!types.isObject() || types.isEmpty()) {
      return null;
    }
    ConnectSchema schema = schemas.get(types);
    if (schema == null) {
      if (schemas.size() > CACHED_SCHEMAS) {
        schemas.clear();
      }
      schema = MySqlText.schemaOf(types);
      schemas.put(types.deepCopy(), schema);
    }
    return schema;
  }
}
