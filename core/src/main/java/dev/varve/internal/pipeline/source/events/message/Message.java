package dev.varve.internal.pipeline.source.events.message;

import dev.varve.internal.config.TableOrigin;
import dev.varve.internal.pipeline.source.events.MessageLocation;
import org.jspecify.annotations.Nullable;

/**
 * A parsed message.
 *
 * @param value null for a tombstone
 * @param oldKey the key that the row had before, where a header names it
 * @param origin null until it has been worked out, from the message and from where it was found
 */
public record Message(
    @Nullable MessagePart key,
    @Nullable MessagePart value,
    @Nullable MessagePart oldKey,
    MessageLocation place,
    @Nullable TableOrigin origin) {
  public Message(
      @Nullable MessagePart key,
      @Nullable MessagePart value,
      @Nullable MessagePart oldKey,
      MessageLocation place) {
    this(key, value, oldKey, place, null);
  }

  public Message from(@Nullable TableOrigin other) {
    return new Message(key, value, oldKey, place, other);
  }

  /** The message as one line of an event file: key, tab, value. */
  public String toLine() {
    return (key == null ? "" : key.toJson() + "\t") + (value == null ? "null" : value.toJson());
  }
}
