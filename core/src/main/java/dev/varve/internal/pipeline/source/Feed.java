package dev.varve.internal.pipeline.source;

import dev.varve.internal.base.sql.Session;
import dev.varve.internal.state.changelog.TableState;
import java.util.function.Function;

/** One table's input during one run. */
public interface Feed {
  /** Roughly how much input there is, taken or not. */
  long bytes();

  /**
   * Picks and decodes the next batch, and lets {@code stage} work on it. Input that turns out to be
   * unreadable, also within {@code stage}, is set aside and the batch is picked again.
   */
  <T> T next(Session session, TableState table, Remarks remarks, Function<Delivery, T> stage);

  /** The feed of a table for which a source has nothing. */
  static Feed empty() {
    return new Feed() {
      @Override
      public long bytes() {
        return 0;
      }

      @Override
      public <T> T next(
          Session session, TableState table, Remarks remarks, Function<Delivery, T> stage) {
        return stage.apply(Delivery.NOTHING);
      }
    };
  }
}
