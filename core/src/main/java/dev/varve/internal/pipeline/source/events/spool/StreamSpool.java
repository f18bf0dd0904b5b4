package dev.varve.internal.pipeline.source.events.spool;

import dev.varve.VarveException;
import dev.varve.internal.base.sql.Session;
import dev.varve.internal.pipeline.source.DecodedRows;
import dev.varve.internal.pipeline.source.Input;
import dev.varve.internal.pipeline.source.Remarks;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * One table's spool in a stream that several tables share. It holds a failure back until the table
 * reads its batch, so that the failure stops that table and not the stream.
 */
public final class StreamSpool {
  private final EventSpool spool;
  private long bytes;
  private @Nullable VarveException failure;

  public StreamSpool(EventSpool spool) {
    this.spool = spool;
  }

  /** Has {@code message} add itself to input 0 of the spool, unless the table has failed. */
  public void add(long size, Consumer<EventSpool> message) {
    bytes += size;
    unlessFailed(message);
  }

  public void flush() {
    unlessFailed(EventSpool::flush);
  }

  public void fail(VarveException reason) {
    failure = reason;
  }

  /** The size of all messages added. */
  public long bytes() {
    return bytes;
  }

  public void throwIfFailed() {
    if (failure != null) {
      throw failure;
    }
  }

  /** Ends the batch, and gives its rows the id of {@code input}. */
  public DecodedRows finish(Session session, Input input, Remarks remarks) {
    throwIfFailed();
    return spool.finish(session, List.of(input), input.id(), remarks);
  }

  private void unlessFailed(Consumer<EventSpool> step) {
    try {
      if (failure == null) {
        step.accept(spool);
      }
    } catch (VarveException e) {
      failure = e;
    }
  }
}
