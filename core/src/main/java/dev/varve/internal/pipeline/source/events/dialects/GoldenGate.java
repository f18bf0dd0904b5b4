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
import dev.varve.internal.pipeline.source.events.position.SourcePosition.Snapshot;
import dev.varve.internal.pipeline.source.events.rows.Event;
import dev.varve.internal.pipeline.source.events.rows.RowReader;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.apache.commons.lang3.StringUtils;

/**
 * The messages of GoldenGate's operation formatters, which have before and after, and of its row
 * formatters, which have the columns beside the metadata. Both leave out a column that the trail
 * does not have, and write null for NULL.
 */
final class GoldenGate implements Dialect {
  private static final Set<String> MEMBERS =
      Set.of(
          "table",
          "op_type",
          "op_ts",
          "current_ts",
          "pos",
          "primary_keys",
          "tokens",
          "before",
          "after",
          "csn",
          "xid");
  private static final List<String> ROW_METADATA =
      List.of("table", "op_type", "op_ts", "current_ts", "pos", "primary_keys", "tokens");

  /** The number of a trail file and the offset in it have at least ten digits each. */
  private static final int POSITION_LENGTH = 20;

  /** Avro cannot leave a column out, so it has this flag for each. */
  private static final String MISSING = "_isMissing";

  @Override
  public boolean recognises(JsonNode value) {
    if (!value.has("op_type") || !value.has("op_ts") || !value.path("table").isTextual()) {
      return false;
    }
    String position = value.path("pos").asText("");
    return (position.length() >= POSITION_LENGTH && StringUtils.isNumeric(position.substring(1)))
        || (Envelopes.hasOnly(value, MEMBERS) && (hasImages(value) || isTruncate(value)));
  }

  @Override
  public boolean passesOver(JsonNode value) {
    return value.path("op_type").asText().equals("DDL");
  }

  /** The name is SCHEMA.TABLE, or CATALOG.SCHEMA.TABLE. */
  @Override
  public Optional<TableOrigin> origin(MessagePart value, Message message) {
    List<String> parts = List.of((".." + value.payload().path("table").asText()).split("\\.", -1));
    int last = parts.size() - 1;
    return TableOrigin.of(
        Envelopes.connectorOf(message), parts.get(last - 2), parts.get(last - 1), parts.get(last));
  }

  @Override
  public List<Event> events(MessagePart value, Message message, RowReader rows) {
    JsonNode envelope = value.payload();
    String trail = envelope.path("pos").asText("");
    // A row that was read straight from its table has no place in a trail.
    boolean copied = trail.startsWith("-");
    SourcePosition position =
        new SourcePosition(
            Envelopes.time(value.get("op_ts"), rows.settings().capture().zone()),
            Envelopes.time(value.get("current_ts"), rows.settings().capture().zone()),
            copied || trail.isEmpty() ? null : trail,
            "goldengate",
            copied ? Snapshot.INCREMENTAL : Snapshot.NO);
    if (isTruncate(envelope)) {
      return List.of(EventParts.truncate(position));
    }
    String word = envelope.path("op_type").asText();
    String op =
        word.equals("K") || word.endsWith("UPDATE")
            ? Operations.UPDATE
            : EventParts.operation(word);
    MessagePart before = null;
    MessagePart row;
    if (hasImages(envelope)) {
      row = present(Envelopes.row(value, op.equals(Operations.DELETE) ? "before" : "after"));
      if (op.equals(Operations.UPDATE) && envelope.hasNonNull("before")) {
        before = present(Envelopes.row(value, "before"));
        // What only the old image has is unchanged.
        before.payload().forEachEntry(((ObjectNode) row.payload())::putIfAbsent);
      }
    } else {
      row = present(value);
      ((ObjectNode) row.payload()).remove(ROW_METADATA);
    }
    Event event =
        Envelopes.change(
            op, position, row, before, Envelopes.texts(envelope.path("primary_keys")), rows);
    return List.of(op.equals(Operations.UPDATE) ? event.compressed() : event);
  }

  private static boolean hasImages(JsonNode value) {
    return value.path("after").isObject() || value.path("before").isObject();
  }

  private static boolean isTruncate(JsonNode value) {
    String word = value.path("op_type").asText();
    return Names.same(word, "T") || Names.same(word, "TRUNCATE");
  }

  /** A copy of an image, with just the columns that the trail has. */
  private static MessagePart present(MessagePart image) {
    JsonNode all = image.payload();
    if (!all.isObject()) {
      throw new BadMessage("its row is not a JSON object");
    }
    ObjectNode columns = Json.object();
    all.forEachEntry(
        (name, value) -> {
          boolean isFlag = name.endsWith(MISSING) && value.isBoolean();
          if (!isFlag && !(value.isNull() && all.path(name + MISSING).booleanValue())) {
            columns.set(name, value);
          }
        });
    return new MessagePart(columns, image.schema());
  }
}
