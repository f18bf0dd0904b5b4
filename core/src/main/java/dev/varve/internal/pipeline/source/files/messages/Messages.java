package dev.varve.internal.pipeline.source.files.messages;

import dev.varve.internal.pipeline.source.events.Message;

/** Receives the messages of a file. */
public interface Messages {
  /** {@code bytes} is about how large the message was. */
  void message(Message message, long bytes);

  void unreadable(long line, String reason, String raw);
}
