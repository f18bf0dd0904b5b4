package dev.varve.kafka;

import dev.varve.VarveException;
import dev.varve.internal.base.sql.Session;
import dev.varve.internal.base.util.Scratch;
import dev.varve.internal.pipeline.source.Delivery;
import dev.varve.internal.pipeline.source.Feed;
import dev.varve.internal.pipeline.source.Input;
import dev.varve.internal.pipeline.source.Remarks;
import dev.varve.internal.pipeline.source.UnreadableInput;
import dev.varve.internal.pipeline.source.events.EventSpool;
import dev.varve.internal.pipeline.source.events.RowReader;
import dev.varve.internal.state.changelog.TableState;
import dev.varve.internal.state.ledger.LedgerEntry;
import dev.varve.internal.state.ledger.OffsetRange;
import dev.varve.internal.state.ledger.Origin;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** One table's messages from one round. */
final class TopicFeed implements Feed {
  private final EventSpool spool;

  /** Where the table's ledger was taken to stand in each partition that it has messages from. */
  private final Map<Positions.Partition, Long> assumed = new HashMap<>();

  private final Set<String> topics = new HashSet<>();
  private List<OffsetRange> ranges = List.of();
  private long bytes;
  private @Nullable VarveException failure;
  private boolean outrun;

  /** Inputs are numbered from 0 here, and get their real ids when they are delivered. */
  TopicFeed(Scratch scratch, RowReader reader, TableState table) {
    this.spool = new EventSpool(scratch, reader, table, new AtomicLong(1)::getAndIncrement);
  }

  /** Hands the spool a message. What it throws stops this table alone. */
  void add(
      String topic,
      Positions.Partition partition,
      long taken,
      long size,
      Consumer<EventSpool> message) {
    topics.add(topic);
    assumed.put(partition, taken);
    bytes += size;
    withSpool(message);
  }

  /** Has the ledger record how far a topic was read, even if it gave this table nothing. */
  void include(String topic) {
    topics.add(topic);
  }

  void flush() {
    withSpool(EventSpool::flush);
  }

  void stop(VarveException reason) {
    failure = reason;
  }

  boolean reads(String topic) {
    return topics.contains(topic);
  }

  void cover(List<OffsetRange> read) {
    ranges = read;
  }

  List<OffsetRange> ranges() {
    return ranges;
  }

  /** Whether the ledger had moved on, so that the source has to find its place again. */
  boolean wasOutrun() {
    return outrun;
  }

  @Override
  public long bytes() {
    return bytes;
  }

  @Override
  public <T> T next(
      Session session, TableState table, Remarks remarks, Function<Delivery, T> stage) {
    if (failure != null) {
      throw failure;
    }
    outrun =
        assumed.entrySet().stream()
            .anyMatch(
                start -> Positions.takenBy(table.entries(), start.getKey()) != start.getValue());
    if (outrun) {
      return stage.apply(Delivery.NOTHING);
    }
    Input input =
        new Input(
            LedgerEntry.nextId(table.entries()), Origin.ofOffsets(ranges, bytes), null, null, null);
    try {
      return stage.apply(
          new Delivery(
              List.of(input),
              spool.finish(session, List.of(input), input.id(), remarks),
              List.of(),
              false,
              false));
    } catch (UnreadableInput e) {
      throw VarveException.failed(
          "Cannot read %s: %s.", input.origin().path(), String.join("; ", e.reasons().values()));
    }
  }

  private void withSpool(Consumer<EventSpool> step) {
    try {
      if (failure == null) {
        step.accept(spool);
      }
    } catch (VarveException e) {
      failure = e;
    }
  }
}
