package dev.varve.database.capture;

import dev.varve.VarveException;
import dev.varve.database.debezium.Messages;
import dev.varve.internal.base.sql.Session;
import dev.varve.internal.base.util.Scratch;
import dev.varve.internal.pipeline.source.DecodedRows;
import dev.varve.internal.pipeline.source.Input;
import dev.varve.internal.pipeline.source.LiveSource;
import dev.varve.internal.pipeline.source.Remarks;
import dev.varve.internal.pipeline.source.events.BadMessage;
import dev.varve.internal.pipeline.source.events.Event;
import dev.varve.internal.pipeline.source.events.EventDecoder;
import dev.varve.internal.pipeline.source.events.EventSpool;
import dev.varve.internal.pipeline.source.events.Message;
import dev.varve.internal.pipeline.source.events.MessageLocation;
import dev.varve.internal.pipeline.source.events.RowReader;
import dev.varve.internal.pipeline.source.events.SourcePosition;
import java.util.List;
import java.util.function.UnaryOperator;
import org.apache.kafka.connect.source.SourceRecord;
import org.jspecify.annotations.Nullable;

/** One table's records, on their way through the event decoder into scratch space. */
final class Changes implements LiveSource.Rows {
  private final RowReader reader;
  private final EventSpool spool;
  private long count;
  private long bytes;
  private @Nullable VarveException failure;

  Changes(Scratch scratch, TargetTable target) {
    this.reader = new RowReader(target.settings());
    this.spool = new EventSpool(scratch, reader, target.known(), null);
  }

  /**
   * @param place makes the record's place in the lake from what the record says of itself
   */
  void add(SourceRecord record, Messages messages, UnaryOperator<SourcePosition> place) {
    Message message = messages.of(record, MessageLocation.line(++count));
    long size = Messages.bytes(message);
    bytes += size;
    guarded(
        () -> {
          try {
            Event event = EventDecoder.decode(message, reader, false);
            spool.add(0, message, event.with(place.apply(event.capture())), size);
          } catch (BadMessage e) {
            spool.reject(0, message.place(), e.reason(), message.toLine());
          }
        });
  }

  void flush() {
    guarded(spool::flush);
  }

  long bytes() {
    return bytes;
  }

  @Override
  public DecodedRows decode(Session session, Input input, Remarks remarks) {
    if (failure != null) {
      throw failure;
    }
    return spool.finish(session, List.of(input), input.id(), remarks);
  }

  /** What the spool throws stops this table alone. */
  private void guarded(Runnable step) {
    try {
      if (failure == null) {
        step.run();
      }
    } catch (VarveException e) {
      failure = e;
    }
  }
}
