package dev.varve.internal.pipeline.source.events.dialects;

import com.fasterxml.jackson.databind.JsonNode;
import dev.varve.internal.base.util.Json;
import dev.varve.internal.config.TableOrigin;
import dev.varve.internal.format.TableName;
import dev.varve.internal.pipeline.source.Operations;
import dev.varve.internal.pipeline.source.events.message.Message;
import dev.varve.internal.pipeline.source.events.message.MessagePart;
import dev.varve.internal.pipeline.source.events.position.SourcePosition;
import dev.varve.internal.pipeline.source.events.rows.Event;
import dev.varve.internal.pipeline.source.events.rows.RowReader;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Finds the {@link Dialect} of a message, and has it read the message. */
public final class EventDecoder {
  /** Why a table's rename is rejected under its old name. That matters only if it has had rows. */
  public static final String RENAMED_AWAY =
      "it renames a table, which Varve does not follow: the rows so far stay under this name";

  /** It also reads the plain rows that no dialect recognises. */
  private static final Dialect ROWS = new FlattenedEvent();

  /** A message's key can look like a document, so this is none of the envelopes. */
  private static final Dialect DOCUMENTS = new MongoExport();

  /** The commonest come first. */
  private static final Dialect[] ENVELOPES = {
    new DebeziumEnvelope(),
    new DmsMessage(),
    ROWS,
    new DebeziumSchemaChange(),
    new Canal(),
    new Maxwell(),
    new GoldenGate(),
    new Datastream(),
    new MongoChangeStream(),
    new UnreadEnvelope()
  };

  private EventDecoder() {}

  /** Heartbeats, schema changes, transaction markers, and whatever else changes no row. */
  public static boolean isPassedOver(Message message) {
    MessagePart value = message.value();
    return value == null
        ? message.key() == null
        : dialectOf(value.payload()).passesOver(value.payload());
  }

  /** The source table that a message names itself. A tombstone names none. */
  public static Optional<TableOrigin> originOf(Message message) {
    MessagePart value = message.value();
    return value == null ? Optional.empty() : dialectOf(value.payload()).origin(value, message);
  }

  /** With the origin that it names itself, unless it has been given one. */
  public static Message withOwnOrigin(Message message) {
    return message.origin() != null ? message : message.from(originOf(message).orElse(null));
  }

  public static Optional<TableName> tableOf(Message message) {
    return originOf(message).map(TableOrigin::tableName);
  }

  /** Whether a value is certainly a change event, and not a key or a plain row. */
  public static boolean isEvent(JsonNode value) {
    return envelopeOf(value) != null;
  }

  /**
   * Reads a message that is not passed over. An event without an operation only names the key.
   *
   * @param documents whether the table is known to hold MongoDB's documents
   */
  public static List<Event> events(Message message, RowReader rows, boolean documents) {
    MessagePart value = message.value();
    if (value != null && value.schema() != null) {
      rows.replacedNulls().see(value, value.schema());
    }
    return value == null
        ? List.of(tombstone(message, rows, documents))
        : dialectOf(value.payload()).events(value, message, rows);
  }

  private static Event tombstone(Message message, RowReader rows, boolean documents) {
    return documents
        ? MongoChange.decode(
            Operations.TOMBSTONE, SourcePosition.UNKNOWN, Json.object(), message.key())
        : EventParts.event(
            Operations.TOMBSTONE,
            SourcePosition.UNKNOWN,
            new LinkedHashMap<>(),
            null,
            Map.of(),
            message,
            rows);
  }

  private static Dialect dialectOf(JsonNode value) {
    Dialect envelope = envelopeOf(value);
    if (envelope != null) {
      return envelope;
    }
    return DOCUMENTS.recognises(value) ? DOCUMENTS : ROWS;
  }

  private static @Nullable Dialect envelopeOf(JsonNode value) {
    for (Dialect dialect : ENVELOPES) {
      if (dialect.recognises(value)) {
        return dialect;
      }
    }
    return null;
  }
}
