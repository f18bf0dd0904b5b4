package dev.varve.internal.pipeline.merge;

import dev.varve.internal.base.sql.SelectList;
import dev.varve.internal.base.sql.Sql;
import dev.varve.internal.exec.Rows;
import java.util.Optional;

/**
 * What a plan hands to the fold.
 *
 * @param events the events to fold, without seeds
 * @param stored the table's rows for those keys. Each is {@code late} if all its key's events are
 *     folded, and {@code keys_only} if its values have not been read
 * @param linked keys that must be folded in one task
 * @param rows about how many events and stored rows there are; 0 only if there are none
 * @param fromPeriod the period between loads from which the events begin
 */
record FoldInput(Rows events, Rows stored, Optional<Rows> linked, long rows, int fromPeriod) {

  /** For keys that are folded from their first event. */
  static FoldInput ofAllEvents(Rows events, Rows stored, Optional<Rows> linked, long rows) {
    return new FoldInput(events, marked(stored, true), linked, rows, 0);
  }

  /** A table's whole rows, with the columns that {@link #stored} adds. */
  static Rows marked(Rows rows, boolean late) {
    return rows.with(SelectList.of().with("late", Sql.bool(late)).with("keys_only", Sql.FALSE));
  }
}
