package dev.varve.database.capture;

import dev.varve.database.debezium.Messages;
import dev.varve.internal.base.sql.Session;
import dev.varve.internal.format.TableName;
import dev.varve.internal.pipeline.source.DecodedRows;
import dev.varve.internal.pipeline.source.Input;
import dev.varve.internal.pipeline.source.LiveSource;
import dev.varve.internal.pipeline.source.Remarks;
import dev.varve.internal.pipeline.source.events.BadMessage;
import dev.varve.internal.pipeline.source.events.MessageLocation;
import dev.varve.internal.pipeline.source.events.dialects.EventDecoder;
import dev.varve.internal.pipeline.source.events.message.Message;
import dev.varve.internal.pipeline.source.events.position.SourcePosition;
import dev.varve.internal.pipeline.source.events.rows.Event;
import dev.varve.internal.pipeline.source.events.rows.RowReader;
import dev.varve.internal.pipeline.source.events.spool.EventSpool;
import dev.varve.internal.pipeline.source.events.spool.StreamSpool;
import java.util.Collection;
import java.util.HashSet;
import java.util.Set;
import java.util.function.UnaryOperator;
import org.apache.kafka.connect.source.SourceRecord;

/** One table's change records, decoded as events and spooled to scratch space. */
final class SpooledChanges implements LiveSource.Rows {
  private final RowReader reader;
  private final StreamSpool spool;
  private final Set<String> leftOut = new HashSet<>();
  private long count;

  SpooledChanges(Session session, TargetTable target) {
    this.reader = new RowReader(target.settings());
    this.spool = new StreamSpool(new EventSpool(session, reader, target.known(), null));
  }

  /**
   * @param place turns the position that the record states into the one that orders it in the lake
   */
  void add(SourceRecord record, Messages messages, UnaryOperator<SourcePosition> place) {
    add(messages.of(record, MessageLocation.line(++count)), place);
  }

  /** Adds a document of a copy, in extended JSON. */
  void addDocument(TableName collection, String json) {
    add(
        Messages.ofCopied(collection, json, MessageLocation.line(++count)),
        own -> SnapshotCopy.UNDATED);
  }

  private void add(Message message, UnaryOperator<SourcePosition> place) {
    long size = Messages.bytes(message);
    spool.add(
        size,
        events -> {
          try {
            for (Event event : EventDecoder.events(message, reader, false)) {
              events.add(0, message, event.with(place.apply(event.position())));
            }
          } catch (BadMessage e) {
            events.reject(0, message.place(), e.reason(), message.toLine());
          }
        });
  }

  /** Names columns that the database has, and does not send. */
  void leaveOut(Collection<String> columns) {
    leftOut.addAll(columns);
  }

  void flush() {
    spool.flush();
  }

  long bytes() {
    return spool.bytes();
  }

  @Override
  public DecodedRows decode(Session session, Input input, Remarks remarks) {
    return spool.finish(session, input, remarks).leavingOut(leftOut);
  }
}
