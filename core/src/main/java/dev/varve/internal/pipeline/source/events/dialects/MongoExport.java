package dev.varve.internal.pipeline.source.events.dialects;

import com.fasterxml.jackson.databind.JsonNode;
import dev.varve.internal.base.util.Json;
import dev.varve.internal.pipeline.source.Operations;
import dev.varve.internal.pipeline.source.events.message.Message;
import dev.varve.internal.pipeline.source.events.message.MessagePart;
import dev.varve.internal.pipeline.source.events.position.SourcePosition;
import dev.varve.internal.pipeline.source.events.position.SourcePosition.Snapshot;
import dev.varve.internal.pipeline.source.events.rows.Event;
import dev.varve.internal.pipeline.source.events.rows.RowReader;
import java.util.List;
import java.util.Map;

/** A document in extended JSON without an envelope, as {@code mongoexport} writes it. */
final class MongoExport implements Dialect {
  @Override
  public boolean recognises(JsonNode value) {
    return value.has(MongoChange.ID) && ExtendedJson.hasTypedValue(value);
  }

  /**
   * Beside a plain id, nothing but a date may tell a document from a plain row. The next may have
   * none, and its numbers must get the same types.
   */
  @Override
  public List<Event> events(MessagePart value, Message message, RowReader rows) {
    SourcePosition position = new SourcePosition(null, null, null, "", Snapshot.NO);
    JsonNode document = value.payload();
    if (ExtendedJson.hasTypedValue(document.path(MongoChange.ID))) {
      return List.of(
          MongoChange.decode(
              Operations.INSERT, position, Json.object().set("after", document), null));
    }
    return List.of(
        EventParts.event(
            Operations.INSERT,
            position,
            ExtendedJson.plainRow(document),
            null,
            Map.of(),
            message,
            rows));
  }
}
