package dev.varve.internal.pipeline.source.files.messages;

import dev.varve.internal.config.TableOrigin;
import dev.varve.internal.pipeline.source.events.BadMessage;
import dev.varve.internal.pipeline.source.events.MessageLimits;
import dev.varve.internal.pipeline.source.events.MessageLocation;
import dev.varve.internal.pipeline.source.events.dialects.EventDecoder;
import dev.varve.internal.pipeline.source.events.message.Message;
import dev.varve.internal.pipeline.source.events.rows.Event;
import dev.varve.internal.pipeline.source.events.rows.RowReader;
import dev.varve.internal.pipeline.source.events.spool.EventSpool;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.function.Consumer;

/** Decodes one file's messages into a table's spool. */
public final class SpooledMessages implements Messages {
  /** Enough for a delete, its tombstone, and a bad message or two between it and the next. */
  private static final int RECALLED = 4;

  /** A document within a message is past a limit, so the file cannot be read. */
  public static final class TooLarge extends UncheckedIOException {
    private static final long serialVersionUID = 1L;

    private TooLarge(IOException cause) {
      super(cause);
    }
  }

  private final EventSpool events;
  private final RowReader rows;
  private final long input;
  private final long skipLines;

  /** The last messages that an earlier run has taken, on which the next may depend. */
  private final Deque<Message> skipped = new ArrayDeque<>();

  /**
   * @param input the file's id
   * @param skipLines how many lines an earlier run has taken
   */
  public SpooledMessages(EventSpool events, RowReader rows, long input, long skipLines) {
    this.events = events;
    this.rows = rows;
    this.input = input;
    this.skipLines = skipLines;
  }

  @Override
  public void message(Message message) {
    if (message.place().offset() > skipLines) {
      recallSkipped();
      decoded(message).accept(message);
    } else if (!EventDecoder.isPassedOver(message)) {
      skipped.add(message);
      if (skipped.size() > RECALLED) {
        skipped.remove();
      }
    }
  }

  /** Lines that are skipped are not worth decoding. */
  @Override
  public Consumer<Message> prepare(Message message) {
    return skipLines == 0 ? decoded(message) : this::message;
  }

  @Override
  public void unreadable(long line, String reason, String raw) {
    if (line > skipLines) {
      recallSkipped();
      events.reject(input, MessageLocation.line(line), reason, raw);
    }
  }

  private void recallSkipped() {
    while (!skipped.isEmpty()) {
      events.recall(input, skipped.remove());
    }
  }

  private Consumer<Message> decoded(Message message) {
    if (EventDecoder.isPassedOver(message)) {
      return passedOver -> {};
    }
    if (message.value() == null) {
      // How a tombstone's key is read depends on the events before it.
      return tombstone -> events.add(input, tombstone);
    }
    TableOrigin origin = EventDecoder.withOwnOrigin(message).origin();
    try {
      List<Event> decoded = EventDecoder.events(message, rows, false);
      return placed -> {
        Message named = placed.origin() == null ? placed.from(origin) : placed;
        for (Event event : decoded) {
          events.add(input, named, event);
        }
      };
    } catch (MessageLimits.Exceeded e) {
      return placed -> {
        throw new TooLarge(e.at(placed.place().offset()));
      };
    } catch (BadMessage e) {
      return placed -> events.reject(input, placed.from(origin), e.reason());
    }
  }
}
