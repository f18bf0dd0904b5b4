package dev.varve.internal.exec;

import static dev.varve.internal.base.sql.Sql.literal;

import dev.varve.internal.base.sql.Session;
import java.util.ArrayList;
import java.util.List;
import java.util.NavigableMap;
import java.util.TreeMap;
import org.apache.commons.lang3.StringUtils;

/** Deals a relation's rows out to files, in one pass. */
final class Partitioner {
  /** How many places hashes are spread over. */
  static final long HASHES = 1L << 62;

  private static final long ROWS_PER_FLUSH = 1_000_000;
  private static final long LEAST_FLUSH_THRESHOLD = 1024;

  private Partitioner() {}

  static String place(String hash) {
    return "(" + hash + " >> 2)::BIGINT";
  }

  /**
   * The files of each hand that gets rows. {@code hand} is SQL for a number below {@code hands}.
   */
  static NavigableMap<Long, List<StoredRows.Block>> deal(
      Session session, String relation, String hand, long hands) {
    // DuckDB holds rows back until each hand has twice this many. At its default, that means
    // sorting the whole relation on disk.
    session.execute(
        "SET SESSION partitioned_write_flush_threshold = "
            + Math.max(LEAST_FLUSH_THRESHOLD, ROWS_PER_FLUSH / 2 / hands));
    NavigableMap<Long, List<StoredRows.Block>> dealt = new TreeMap<>();
    session.forEach(
        "COPY (SELECT *, %s AS varve_hand FROM %s) TO %s (%s, PARTITION_BY (varve_hand))"
            .formatted(
                hand, relation, literal(session.scratch().next("").toString()), StoredRows.FORMAT),
        row -> {
          StoredRows.Block block = StoredRows.Block.written(row);
          String folder = String.valueOf(block.file().path().getParent());
          dealt
              .computeIfAbsent(
                  Long.valueOf(StringUtils.substringAfterLast(folder, "=")), n -> new ArrayList<>())
              .add(block);
        });
    session.execute("RESET SESSION partitioned_write_flush_threshold");
    return dealt;
  }
}
