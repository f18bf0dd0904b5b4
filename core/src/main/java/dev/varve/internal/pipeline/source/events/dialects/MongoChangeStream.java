package dev.varve.internal.pipeline.source.events.dialects;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.varve.internal.base.util.Json;
import dev.varve.internal.base.util.Micros;
import dev.varve.internal.config.TableOrigin;
import dev.varve.internal.pipeline.source.Operations;
import dev.varve.internal.pipeline.source.events.BadMessage;
import dev.varve.internal.pipeline.source.events.json.ExactJson;
import dev.varve.internal.pipeline.source.events.message.Message;
import dev.varve.internal.pipeline.source.events.message.MessagePart;
import dev.varve.internal.pipeline.source.events.position.SourcePosition;
import dev.varve.internal.pipeline.source.events.position.SourcePosition.Snapshot;
import dev.varve.internal.pipeline.source.events.rows.Event;
import dev.varve.internal.pipeline.source.events.rows.RowReader;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.TimeUnit;

/** The events of MongoDB's own change streams, in extended JSON. */
final class MongoChangeStream implements Dialect {
  private static final Set<String> CHANGES =
      Set.of("insert", "update", "replace", "delete", "drop", "rename");

  /** The id is the stream's resume token. */
  @Override
  public boolean recognises(JsonNode value) {
    return value.path("operationType").isTextual()
        && (value.path("_id").has("_data")
            || (value.path("ns").has("coll") && value.has("documentKey")));
  }

  @Override
  public boolean passesOver(JsonNode value) {
    return !CHANGES.contains(value.path("operationType").asText());
  }

  @Override
  public Optional<TableOrigin> origin(MessagePart value, Message message) {
    JsonNode namespace = value.payload().path("ns");
    return TableOrigin.of(
        Envelopes.connectorOf(message),
        namespace.path("db").asText(""),
        "",
        namespace.path("coll").asText(""));
  }

  @Override
  public List<Event> events(MessagePart value, Message message, RowReader rows) {
    JsonNode change = value.payload();
    SourcePosition position = position(change);
    String type = change.path("operationType").asText();
    if (type.equals("drop")) {
      return List.of(EventParts.truncate(position));
    }
    if (type.equals("rename")) {
      throw Envelopes.renamedAway();
    }
    ObjectNode asDebezium = Json.object();
    asDebezium.set("filter", change.get("documentKey"));
    asDebezium.set("after", change.get("fullDocument"));
    asDebezium.set("updateDescription", change.get("updateDescription"));
    if (type.equals("replace") && !change.hasNonNull("fullDocument")) {
      throw new BadMessage("it has no document");
    }
    String op = type.equals("replace") ? Operations.UPDATE : EventParts.operation(type);
    return List.of(MongoChange.decode(op, position, asDebezium, null));
  }

  /** The rows that MongoDB's connector copies at its start have no cluster time. */
  private static SourcePosition position(JsonNode change) {
    JsonNode given = change.path("clusterTime");
    JsonNode cluster =
        (given.isTextual() ? ExactJson.parse(given.textValue()) : given).path("$timestamp");
    boolean logged = cluster.has("t");
    if (!logged && !given.isMissingNode() && !given.isNull()) {
      throw new BadMessage("its clusterTime, '%s', is not in extended JSON", given);
    }
    return new SourcePosition(
        ExtendedJson.read(change.path("wallTime")) instanceof Instant wall
            ? (Long) Micros.of(wall)
            : Envelopes.time(cluster.path("t"), TimeUnit.SECONDS),
        null,
        logged ? cluster.path("t").asLong() + " " + cluster.path("i").asLong() : null,
        "mongodb",
        change.path("_id").has("copyingData") ? Snapshot.INCREMENTAL : Snapshot.NO);
  }
}
