package dev.varve.testing;

import java.util.List;

/**
 * Reads a lake with its format's own reader, so that a mistake in Varve's writer cannot be hidden
 * by the same mistake in its reader.
 *
 * <p>Tables are named in full, as in {@code main.items__history}. One that does not exist reads as
 * empty.
 */
public interface Tables {
  boolean exists(String table);

  List<Row> rows(String table);

  /** What a reader would have seen after each commit that is kept, oldest first. */
  List<List<Row>> rowsAtEachCommit(String table);

  /** The live data files. */
  long dataFiles(String table);

  /** The rows that are in those files, but marked dead. */
  long deadRows(String table);

  /** The given columns of each row as text, such as {@code 1 | bolt | NULL}, sorted. */
  default List<String> lines(String table, String... columns) {
    return rows(table).stream().map(row -> row.line(columns)).sorted().toList();
  }
}
