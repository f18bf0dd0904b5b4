package dev.varve.internal.pipeline.source.events;

import org.jspecify.annotations.Nullable;

/**
 * A parsed message.
 *
 * @param value null for a tombstone
 * @param oldKey the key that the row had before, where a header names it
 */
public record Message(
    @Nullable MessagePart key,
    @Nullable MessagePart value,
    @Nullable MessagePart oldKey,
    MessageLocation place) {
  /** The message as one line of an event file: key, tab, value. */
  public String toLine() {
    return (key == null ? "" : key.toJson() + "\t") + (value == null ? "null" : value.toJson());
  }
}
