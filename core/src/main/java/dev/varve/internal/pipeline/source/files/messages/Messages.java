package dev.varve.internal.pipeline.source.files.messages;

import dev.varve.internal.pipeline.source.events.message.Message;
import java.util.function.Consumer;

/** Receives the messages of a file, in their order. */
public interface Messages {
  void message(Message message);

  void unreadable(long line, String reason, String raw);

  /**
   * Does, on any thread, the work for which a message needs no other. Its line may not be known
   * yet, and is then 0.
   *
   * @return what stands in for {@link #message} when that message's turn comes, if it does
   */
  default Consumer<Message> prepare(Message message) {
    return this::message;
  }
}
