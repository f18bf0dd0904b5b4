package dev.varve.internal.exec;

import static dev.varve.internal.base.sql.Sql.number;

import dev.varve.internal.base.sql.Relation;
import dev.varve.internal.base.sql.RowSizes;
import dev.varve.internal.base.sql.Session;
import dev.varve.internal.base.sql.Sql;
import dev.varve.internal.base.store.FileHandle;
import dev.varve.internal.base.util.Scratch;
import dev.varve.internal.config.Tuning;
import dev.varve.internal.format.parquet.RowGroups;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.function.Consumer;
import java.util.function.LongUnaryOperator;

/**
 * Cuts work by key into partitions that fit in memory, and does each in turn within one session.
 *
 * <p>Many small rows spread evenly, so one pass cuts them. A few {@linkplain RowSizes wide} ones do
 * not: each of their partitions is measured, and cut again if it is too large.
 */
final class KeyPartitions {
  private static final int MOST_PARTITIONS = 4096;

  /** A pass holds back at least one wide row for each partition, and writes a file for each. */
  private static final int MOST_WIDE_PARTITIONS = 48;

  private final Session session;
  private final RowSizes sizes;
  private final ByKey input;
  private final Consumer<List<Relation>> task;

  KeyPartitions(Session session, ByKey input, Consumer<List<Relation>> task) {
    this.session = session;
    this.sizes = session.rowSizes();
    this.input = input;
    this.task = task;
  }

  /** {@code taskRows} says how many rows of a given size fit in memory. */
  void run(List<Relation> whole, LongUnaryOperator taskRows) {
    long bytes = sizes.mostBytes(input.rows());
    long rowBytes = Math.max(input.rowBytes(), bytes / Math.max(1, input.rows()));
    long count = Math.min(MOST_PARTITIONS, 1 + (input.rows() - 1) / taskRows.applyAsLong(rowBytes));
    if (sizes.areWide()) {
      count = Math.max(Math.min(count, mostWidePartitions()), widePartitions(bytes));
    }
    if (count <= 1) {
      task.accept(whole);
    } else {
      List<Relation> empty =
          whole.stream().map(rows -> session.keep("empty", rows.none())).toList();
      cut(whole, empty, count, 1);
    }
  }

  /**
   * Reads each relation once, however many partitions there are.
   *
   * @param used the product of the earlier passes' counts, which have used up that much of a hash
   */
  private void cut(List<Relation> whole, List<Relation> empty, long count, long used) {
    Sql partition = Sql.of("(%s) // %s %% %s", input.place(session), number(used), number(count));
    List<NavigableMap<Long, List<StoredRows.Block>>> partitioned =
        whole.stream().map(rows -> Partitioner.write(session, rows, partition, count)).toList();
    for (long number :
        partitioned.stream()
            .flatMap(partitions -> partitions.keySet().stream())
            .distinct()
            .toList()) {
      List<Relation> parts = new ArrayList<>();
      List<FileHandle> files = new ArrayList<>();
      for (Map<Long, List<StoredRows.Block>> partitions : partitioned) {
        List<StoredRows.Block> blocks = partitions.getOrDefault(number, List.of());
        Relation none = empty.get(parts.size());
        parts.add(
            blocks.isEmpty() ? none : new StoredRows(none.columns(), blocks).relation(session));
        blocks.forEach(block -> files.add(block.file()));
      }
      long again = sizes.areWide() ? widePartitions(RowGroups.bytesInMemory(session, files)) : 1;
      if (again > 1 && used < Partitioner.HASHES / count / again && hasSeveralKeys(parts)) {
        cut(parts, empty, again, used * count);
      } else {
        task.accept(parts);
      }
      files.forEach(file -> Scratch.remove(file.path()));
    }
  }

  /** Aims a third below the limit, so that few partitions need another pass. */
  private long widePartitions(long bytes) {
    long limit = wideTaskBytes();
    return bytes <= limit ? 1 : Math.min(mostWidePartitions(), 1 + bytes / (limit * 2 / 3));
  }

  private long mostWidePartitions() {
    return Math.max(2, Math.min(MOST_WIDE_PARTITIONS, sizes.rowsWithin(sizes.threadBytes() / 4)));
  }

  /** All of a task's wide rows may be in one vector, of which DuckDB spills nothing. */
  private long wideTaskBytes() {
    return Tuning.taskBytes(session.databaseMemory()) * 2 / 3;
  }

  private boolean hasSeveralKeys(List<Relation> parts) {
    Sql places =
        Sql.unionAll(
            parts.stream()
                .map(rows -> Sql.of("SELECT %s AS place FROM %s", input.place(session), rows))
                .toList());
    return session.number(Sql.of("SELECT (min(place) < max(place))::INT FROM (%s)", places)) == 1;
  }
}
