package dev.varve.internal.pipeline.merge;

import dev.varve.internal.base.sql.Sql;
import dev.varve.internal.exec.Rows;
import dev.varve.internal.format.Bounds;
import dev.varve.internal.format.DataFile;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The input of a merge.
 *
 * @param events what to fold, less the seeds
 * @param existing the rows that the table has for those keys. Each is {@code late} if all its key's
 *     events are folded again, and {@code blind} if only its key has been read
 * @param direct what the other keys do
 * @param linked keys that must be folded in one task
 * @param rows about how many events and existing rows there are; 0 only if there are none
 * @param bounds within which all the keys lie
 * @param files those that the table's rows were read from
 */
record Scope(
    Rows events,
    Rows existing,
    @Nullable Direct direct,
    @Nullable Rows linked,
    long rows,
    int fromPeriod,
    List<Bounds> bounds,
    List<DataFile> files) {

  /** A table's whole rows, as {@link #existing} has them. */
  static Rows marked(Rows rows, boolean late) {
    return rows.select(Sql.of("*, %s AS late, false AS blind", Sql.bool(late)));
  }
}
