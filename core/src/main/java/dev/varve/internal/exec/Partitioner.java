package dev.varve.internal.exec;

import static dev.varve.internal.base.sql.Sql.literal;

import dev.varve.internal.base.sql.Relation;
import dev.varve.internal.base.sql.Session;
import dev.varve.internal.base.sql.Sql;
import dev.varve.internal.format.parquet.RowGroups;
import java.util.ArrayList;
import java.util.List;
import java.util.NavigableMap;
import java.util.TreeMap;
import org.apache.commons.lang3.StringUtils;

/** Writes a relation's rows to separate files for each partition, in one pass. */
final class Partitioner {
  /** How many places hashes are spread over. */
  static final long HASHES = 1L << 62;

  private Partitioner() {}

  static Sql place(Sql hash) {
    return Sql.of("(%s >> 2)::BIGINT", hash);
  }

  /**
   * The files of each partition that gets rows. {@code partition} is SQL for a number below {@code
   * partitions}.
   */
  static NavigableMap<Long, List<StoredRows.Block>> write(
      Session session, Relation relation, Sql partition, long partitions) {
    RowGroups.flushPartitions(session, relation.columns().size(), partitions);
    NavigableMap<Long, List<StoredRows.Block>> blocks = new TreeMap<>();
    session.forEach(
        Sql.of(
            "COPY (SELECT *, %s AS varve_partition FROM %s) TO %s (%s, PARTITION_BY"
                + " (varve_partition))",
            partition,
            relation,
            literal(session.scratch().next("").toString()),
            StoredRows.format(session, relation)),
        row -> {
          StoredRows.Block block = StoredRows.Block.written(row);
          String folder = String.valueOf(block.file().path().getParent());
          blocks
              .computeIfAbsent(
                  Long.valueOf(StringUtils.substringAfterLast(folder, "=")), n -> new ArrayList<>())
              .add(block);
        });
    session.execute(Sql.of("RESET SESSION partitioned_write_flush_threshold"));
    return blocks;
  }
}
