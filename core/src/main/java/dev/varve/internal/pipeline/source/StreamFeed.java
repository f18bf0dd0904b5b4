package dev.varve.internal.pipeline.source;

import dev.varve.VarveException;
import dev.varve.internal.base.sql.Session;
import dev.varve.internal.state.changelog.TableState;
import java.util.List;

/**
 * A feed of one input that was read ahead from a stream: Kafka's topics, or a database. The input
 * starts at the position that the ledger held when the source last looked, so it is valid only
 * while the ledger still ends there. It is taken whole or not at all.
 */
public abstract class StreamFeed implements Feed {
  private boolean stale;

  /** Whether the table's ledger ends where this feed's input starts. */
  protected abstract boolean continues(TableState table);

  /** Describes the input, which is to have the given id. */
  protected abstract Input input(long id, TableState table, Remarks remarks);

  protected abstract DecodedRows decode(Session session, Input input, Remarks remarks);

  /**
   * Whether the input was dropped because another run had moved the table on. The source must then
   * read its position from the ledger again.
   */
  public final boolean isStale() {
    return stale;
  }

  @Override
  public BatchReader nextBatch(Session session, TableState table, Remarks remarks) {
    stale = !continues(table);
    if (stale) {
      return () -> Delivery.NOTHING;
    }
    Input input = input(table.nextId(), table, remarks);
    return new BatchReader() {
      @Override
      public Delivery read() {
        return Delivery.of(List.of(input), decode(session, input, remarks));
      }

      @Override
      public void setAside(InputProblem problem) {
        throw problem instanceof UnreadableInput unreadable
            ? VarveException.failed(
                "Cannot read %s: %s.",
                input.origin().path(), String.join("; ", unreadable.reasons().values()))
            : problem;
      }
    };
  }
}
