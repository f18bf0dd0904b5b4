package dev.varve.internal.pipeline.source.events;

import org.jspecify.annotations.Nullable;

/**
 * Where a message was found.
 *
 * @param topic null in a file
 * @param offset in its partition; in a file, its line
 * @param publishedAt the broker's time stamp, in microseconds
 */
public record MessageLocation(
    @Nullable String topic, int partition, long offset, @Nullable Long publishedAt) {
  public static MessageLocation line(long number) {
    return new MessageLocation(null, 0, number, null);
  }
}
