package dev.varve.internal.format.parquet;

import static dev.varve.internal.base.sql.Sql.number;

import dev.varve.internal.base.sql.RowSizes;
import dev.varve.internal.base.sql.Session;
import dev.varve.internal.base.sql.Sql;
import dev.varve.internal.base.sql.SqlTemplate;
import dev.varve.internal.base.store.FileHandle;
import dev.varve.internal.base.store.RemoteReads;
import dev.varve.internal.format.DataFile;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** The size in memory of row groups: of those that are read, and of those to be written. */
public final class RowGroups {
  /** Each thread buffers a whole row group, and then holds its pages too. */
  private static final int COPIES_PER_THREAD = 5;

  /** A reader unpacks a page whole, and DuckDB's own limit is 100 MB. */
  private static final long PAGE_BYTES = 4L << 20;

  /** What DuckDB sets aside for each value that a column's dictionary may get. */
  private static final int DICTIONARY_ENTRY_BYTES = 256;

  /**
   * A dictionary has each text once, so its chunk's size must be multiplied. That size includes the
   * indexes, of up to two bytes a row, which are taken off unless the statistics show a long text.
   * The product is a guess, and is held to what a row group can have been when it was written.
   */
  private static final SqlTemplate SIZES =
      SqlTemplate.of(
          """
          SELECT any_value(n), count(*), sum(greatest(0, greatest(stored, least(repeated, ${mostRepeated})) - ${valueBytes} * (n + 4)))::BIGINT
          FROM (
            SELECT file_name, row_group_id, row_group_num_rows AS n, total_uncompressed_size AS stored,
                   CASE WHEN type = 'BYTE_ARRAY' AND stats_distinct_count > 0 THEN
                     (stored - CASE WHEN min_is_exact AND max_is_exact THEN 2 * num_values ELSE 0 END)
                       / stats_distinct_count * (num_values - coalesce(stats_null_count, 0))
                   ELSE 0 END AS repeated
            FROM parquet_metadata(${files}))
          GROUP BY file_name, row_group_id\
          """);

  private static final long MOST_REPEATED_BYTES = 64L << 20;

  private static final long ROWS_PER_FLUSH = 1_000_000;
  private static final long LEAST_FLUSH_ROWS = 1024;

  private RowGroups() {}

  /** Tells a session's {@link RowSizes} of some files that it is about to read. */
  public static void announce(Session session, Collection<DataFile> files) {
    Set<FileHandle> known = session.once(RowGroups.class, HashSet::new);
    List<FileHandle> fresh = DataFile.handles(files).stream().filter(known::add).toList();
    for (Group group : measure(session, fresh)) {
      session.rowSizes().addColumns(group.columns);
      session.rowSizes().add(group.rows, group.bytes);
    }
  }

  /** The size of some files' rows, with all their values. */
  public static long bytesInMemory(Session session, List<FileHandle> files) {
    return measure(session, files).stream()
        .mapToLong(group -> group.bytes + group.rows * group.columns * RowSizes.VALUE_BYTES)
        .sum();
  }

  /**
   * The options of a COPY that keep it within the session's memory.
   *
   * @param mostRows for a row group, if there is memory enough
   * @param mostBytes likewise
   * @param mostDictionary values in a column's dictionary, likewise
   */
  public static Sql limits(
      Session session, int columns, long mostRows, long mostBytes, int mostDictionary) {
    RowSizes sizes = session.rowSizes();
    Sql dictionary = dictionaryLimit(session, columns, mostDictionary);
    long bytes = Math.min(mostBytes, sizes.threadBytes() / COPIES_PER_THREAD);
    long rows = mostRows;
    if (sizes.areWide()) {
      // DuckDB counts a whole vector for each column, even if it has one row. A limit below that
      // would make a row group of every short vector, so many columns are bounded by rows instead.
      long values = (long) columns * RowSizes.VALUE_BYTES;
      rows = Math.max(1, Math.min(rows, bytes / values));
      bytes = Math.min(bytes, sizes.vectorBytes()) + values * RowSizes.VECTOR_ROWS;
    }
    return Sql.of(
        "ROW_GROUP_SIZE %s, ROW_GROUP_SIZE_BYTES %s, DATA_PAGE_SIZE_LIMIT %s, %s",
        number(rows), number(bytes), number(PAGE_BYTES), dictionary);
  }

  /**
   * Bounds what the session's next partitioned COPY holds back. DuckDB waits until each partition
   * has twice the threshold, which at its default means sorting the whole relation on disk.
   */
  public static void flushPartitions(Session session, int columns, long partitions) {
    RowSizes sizes = session.rowSizes();
    long rowBytes =
        (long) columns * RowSizes.VALUE_BYTES
            + sizes.mostBytes(RowSizes.VECTOR_ROWS) / RowSizes.VECTOR_ROWS;
    long threshold =
        sizes.areWide()
            ? sizes.rowsWithin(sizes.vectorBytes() * 4 / partitions)
            : Math.max(
                LEAST_FLUSH_ROWS,
                Math.min(ROWS_PER_FLUSH, session.databaseMemory() / rowBytes) / 2 / partitions);
    session.execute(
        Sql.of("SET SESSION partitioned_write_flush_threshold = %s", number(threshold)));
  }

  static Sql dictionaryLimit(Session session, int columns, int most) {
    session.rowSizes().addColumns(columns);
    long bytes = session.rowSizes().threadBytes() / (session.rowSizes().areWide() ? 4 : 1);
    long affordable = bytes / DICTIONARY_ENTRY_BYTES / columns;
    return Sql.of("DICTIONARY_SIZE_LIMIT %s", number(Math.min(most, affordable)));
  }

  private record Group(long rows, int columns, long bytes) {}

  private static List<Group> measure(Session session, List<FileHandle> files) {
    return files.isEmpty()
        ? List.of()
        : session.list(
            SIZES
                .with("files", RemoteReads.footers(files))
                .with("mostRepeated", MOST_REPEATED_BYTES)
                .with("valueBytes", RowSizes.VALUE_BYTES),
            row -> new Group(row.getLong(1), row.getInt(2), row.getLong(3)));
  }
}
