package dev.varve.internal.base.sql;

import dev.varve.internal.base.util.OutOfMemory;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;

/**
 * How large the rows are that a session reads, and so how many of them it may hold at once.
 *
 * <p>DuckDB passes rows along in vectors of 2,048, however large they are, and neither counts nor
 * spills their text. Rows are <i>wide</i> if such a vector would be too large, or if they have
 * hundreds of columns. Only a Parquet file's row groups make shorter vectors, so wide rows are kept
 * in files with small row groups, and only a few at a time are put in a temporary table, sorted or
 * hashed.
 *
 * <p>Sizes here are those of long texts and lists. They leave out the {@link #VALUE_BYTES} that
 * every value takes.
 */
public final class RowSizes {
  public static final int VECTOR_ROWS = 2048;

  /** What a number, or the start of a text, takes in a vector. */
  public static final int VALUE_BYTES = 16;

  /**
   * A thread holds a vector for each step of a query, beside the pages that it reads and writes.
   */
  private static final int VECTORS_PER_THREAD = 24;

  /** A row is held several times while it is merged, beside its key's stored row. */
  private static final int COPIES_OF_A_ROW = 20;

  private final Session session;
  private final MemoryLimit limit;
  private final NavigableMap<Long, Long> rowsBySize = new TreeMap<>(Comparator.reverseOrder());
  private Runnable onWide = () -> {};
  private int columns;
  private boolean wide;

  RowSizes(Session session, MemoryLimit limit) {
    this.session = session;
    this.limit = limit;
  }

  /** Notes the number of columns of some rows, before SQL reads them. */
  public void addColumns(int count) {
    if (count > columns) {
      columns = count;
      if (limit.adaptTo(session, count)) {
        becomeWide();
      }
    }
  }

  /** Notes some neighbouring rows, before SQL reads them. */
  public void add(long rows, long bytes) {
    if (rows > 0 && bytes >= rows) {
      rowsBySize.merge(bytes / rows, rows, Long::sum);
      if (!wide && mostBytes(VECTOR_ROWS) > vectorBytes()) {
        becomeWide();
      }
    }
  }

  /** Notes the rows of a file that is neither compressed nor encoded. */
  public void addPlain(Path file, long rows, int columnCount) {
    addColumns(columnCount);
    add(rows, file.toFile().length() - (rows + 4) * columnCount * VALUE_BYTES);
  }

  /** Sets what is run once the rows turn out to be wide, before any of them is read. */
  public void onWide(Runnable step) {
    onWide = step;
  }

  public boolean areWide() {
    return wide;
  }

  /** The size of so many of the largest rows. */
  public long mostBytes(long rows) {
    long bytes = 0;
    long left = rows;
    for (Map.Entry<Long, Long> alike : rowsBySize.entrySet()) {
      if (left == 0) {
        break;
      }
      long taken = Math.min(left, alike.getValue());
      bytes += taken * alike.getKey();
      left -= taken;
    }
    return bytes;
  }

  /** How many of the largest rows fit in some bytes; at least one. */
  public long rowsWithin(long bytes) {
    return Math.max(1, bytes / Math.max(1, mostBytes(1) + (long) columns * VALUE_BYTES));
  }

  /** Each thread's share of DuckDB's memory. */
  public long threadBytes() {
    return limit.threadBytes();
  }

  /** The most that one vector should hold. */
  public long vectorBytes() {
    return threadBytes() / VECTORS_PER_THREAD;
  }

  /** The most that a single row may hold. */
  public long largestRow() {
    return session.databaseMemory() / COPIES_OF_A_ROW;
  }

  /** Why input with a row that is larger than that stays pending. */
  public String tooLarge(String row, long bytes) {
    return "%s takes %d MB, and there is memory for rows of %d MB. %s"
        .formatted(row, (bytes >> 20) + 1, largestRow() >> 20, OutOfMemory.ADVICE);
  }

  private void becomeWide() {
    if (wide) {
      return;
    }
    wide = true;
    onWide.run();
    // After a filter or a join, DuckDB would gather short vectors into full ones.
    session.execute(Sql.of("SET SESSION enable_caching_operators = false"));
  }
}
