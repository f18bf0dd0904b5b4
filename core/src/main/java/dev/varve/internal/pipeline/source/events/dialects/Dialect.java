package dev.varve.internal.pipeline.source.events.dialects;

import com.fasterxml.jackson.databind.JsonNode;
import dev.varve.internal.config.TableOrigin;
import dev.varve.internal.pipeline.source.events.message.Message;
import dev.varve.internal.pipeline.source.events.message.MessagePart;
import dev.varve.internal.pipeline.source.events.rows.Event;
import dev.varve.internal.pipeline.source.events.rows.RowReader;
import java.util.List;
import java.util.Optional;

/**
 * One tool's way to write changes as messages. Each method but the first is given only messages
 * that the dialect recognises, and never a tombstone.
 */
interface Dialect {
  /** Whether a message's value is certainly this tool's, and not a row with such column names. */
  boolean recognises(JsonNode value);

  /** Whether a message changes no row, as a heartbeat or a schema change. */
  default boolean passesOver(JsonNode value) {
    return false;
  }

  /** Empty if the message names no table. */
  default Optional<TableOrigin> origin(MessagePart value, Message message) {
    return Optional.empty();
  }

  /**
   * The changes of a message that is not passed over, in their order. An event without an operation
   * only names the key.
   */
  List<Event> events(MessagePart value, Message message, RowReader rows);
}
