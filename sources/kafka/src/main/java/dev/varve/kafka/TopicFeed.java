package dev.varve.kafka;

import dev.varve.VarveException;
import dev.varve.internal.base.sql.Session;
import dev.varve.internal.pipeline.source.BatchReader;
import dev.varve.internal.pipeline.source.DecodedRows;
import dev.varve.internal.pipeline.source.Input;
import dev.varve.internal.pipeline.source.Remarks;
import dev.varve.internal.pipeline.source.StreamFeed;
import dev.varve.internal.pipeline.source.events.rows.RowReader;
import dev.varve.internal.pipeline.source.events.spool.EventSpool;
import dev.varve.internal.pipeline.source.events.spool.StreamSpool;
import dev.varve.internal.state.changelog.TableState;
import dev.varve.internal.state.ledger.OffsetRange;
import dev.varve.internal.state.ledger.Origin;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;

/** One table's messages from one round. */
final class TopicFeed extends StreamFeed {
  private final StreamSpool spool;

  /** For each partition that gave messages, the offset at which the ledger is expected to end. */
  private final Map<Positions.Partition, Long> starts = new HashMap<>();

  private final Set<String> topics = new HashSet<>();
  private List<OffsetRange> ranges = List.of();

  /** Inputs are numbered from 0 here, and get their real ids when they are delivered. */
  TopicFeed(Session session, RowReader reader, TableState table, boolean anyPrivate) {
    EventSpool events = new EventSpool(session, reader, table, new AtomicLong(1)::getAndIncrement);
    if (anyPrivate) {
      events.withholdStrays();
    }
    this.spool = new StreamSpool(events);
  }

  /** Hands the spool a message. What it throws stops this table alone. */
  void add(
      String topic,
      Positions.Partition partition,
      long taken,
      long size,
      Consumer<EventSpool> message) {
    topics.add(topic);
    starts.put(partition, taken);
    spool.add(size, message);
  }

  /** Has the ledger record how far a topic was read, even if it gave this table nothing. */
  void include(String topic) {
    topics.add(topic);
  }

  void flush() {
    spool.flush();
  }

  void stop(VarveException reason) {
    spool.fail(reason);
  }

  boolean reads(String topic) {
    return topics.contains(topic);
  }

  /** Sets the offsets that the round has read, for the ledger to record. */
  void cover(List<OffsetRange> read) {
    ranges = read;
  }

  List<OffsetRange> ranges() {
    return ranges;
  }

  @Override
  public long bytes() {
    return spool.bytes();
  }

  /** A reason to stop is reported even if the messages are stale. */
  @Override
  public BatchReader nextBatch(Session session, TableState table, Remarks remarks) {
    spool.throwIfFailed();
    return super.nextBatch(session, table, remarks);
  }

  @Override
  protected boolean continues(TableState table) {
    return starts.entrySet().stream()
        .allMatch(start -> Positions.takenBy(table.entries(), start.getKey()) == start.getValue());
  }

  @Override
  protected Input input(long id, TableState table, Remarks remarks) {
    return new Input(id, Origin.ofOffsets(ranges, bytes()), null, null, null);
  }

  @Override
  protected DecodedRows decode(Session session, Input input, Remarks remarks) {
    return spool.finish(session, input, remarks);
  }
}
