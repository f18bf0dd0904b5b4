package dev.varve.internal.base.sql;

import static dev.varve.internal.base.sql.Sql.literal;
import static dev.varve.internal.base.sql.Sql.number;

import java.sql.SQLException;
import java.util.HashMap;
import java.util.Map;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A DuckDB's memory and threads, which change while a session works on hundreds of columns.
 *
 * <p>In each thread, each step of a query reserves a full vector for each column, and DuckDB counts
 * all of that against its limit. Most steps pass most columns on without touching what they have
 * reserved, which then takes no real memory. So the limit is raised by those reservations, and
 * there are fewer threads, for the part that is touched.
 */
final class MemoryLimit {
  private static final Logger LOG = LoggerFactory.getLogger(MemoryLimit.class);
  private static final long VECTOR_BYTES = (long) RowSizes.VECTOR_ROWS * RowSizes.VALUE_BYTES;

  /** Vectors for each column in each thread, in Varve's longest statements. */
  private static final int RESERVED = 24;

  private static final int TOUCHED = 10;

  private final long bytes;
  private final int threads;
  private final Session.Action<Sql> configure;
  private final Map<Session, Integer> manyColumns = new HashMap<>();

  MemoryLimit(long bytes, int threads, Session.Action<Sql> configure) {
    this.bytes = bytes;
    this.threads = threads;
    this.configure = configure;
  }

  /** The real memory that DuckDB may use. */
  long bytes() {
    return bytes;
  }

  long threadBytes() {
    return bytes / threads;
  }

  /** Returns whether the columns are so many that the limit had to be raised. */
  synchronized boolean adaptTo(Session session, int columns) {
    if (columns * VECTOR_BYTES * RESERVED <= threadBytes()) {
      return false;
    }
    manyColumns.put(session, columns);
    apply();
    return true;
  }

  synchronized void release(Session session) {
    if (manyColumns.remove(session) != null) {
      apply();
    }
  }

  private void apply() {
    long step = VECTOR_BYTES * manyColumns.values().stream().mapToLong(n -> n).max().orElse(0);
    long working = step == 0 ? threads : Math.max(1, Math.min(threads, bytes / step / TOUCHED));
    long limit = Math.max(bytes, working * step * RESERVED);
    try {
      // Memory that was freed but kept would be touched already when it is next reserved.
      configure.accept(
          step == 0
              ? Sql.of(
                  "RESET GLOBAL allocator_flush_threshold; RESET GLOBAL"
                      + " allocator_bulk_deallocation_flush_threshold")
              : Sql.of(
                  "SET GLOBAL allocator_flush_threshold = '16MB'; SET GLOBAL"
                      + " allocator_bulk_deallocation_flush_threshold = '16MB'"));
      configure.accept(
          Sql.of(
              "SET GLOBAL threads = %s; SET GLOBAL memory_limit = %s",
              number(working), literal(limit + "B")));
    } catch (SQLException e) {
      // A query has locked the settings, or other sessions hold more than a lower limit allows.
      LOG.debug("DuckDB's limit stays as it is", e);
    }
  }
}
