package dev.varve.internal.pipeline.source;

import dev.varve.internal.base.sql.Session;
import dev.varve.internal.state.changelog.TableState;

/** One table's input during one round. The run takes it a batch at a time. */
public interface Feed {
  /** Roughly how much input there is, taken or not. */
  long bytes();

  /**
   * Begins the table's next batch: input that its ledger lacks.
   *
   * @param session holds the decoded rows until the batch has been committed
   */
  BatchReader nextBatch(Session session, TableState table, Remarks remarks);

  /** The feed of a table for which a source has nothing. */
  static Feed empty() {
    return new Feed() {
      @Override
      public long bytes() {
        return 0;
      }

      @Override
      public BatchReader nextBatch(Session session, TableState table, Remarks remarks) {
        return () -> Delivery.NOTHING;
      }
    };
  }
}
