package dev.varve.database.postgres;

import dev.varve.VarveException;
import dev.varve.database.capture.Jdbc;
import dev.varve.internal.base.sql.Sql;
import dev.varve.internal.pipeline.source.RoundDeadline;
import java.sql.SQLException;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Transactions that are writing to tables. */
final class Writers {
  private static final Logger LOG = LoggerFactory.getLogger(Writers.class);
  private static final Duration PAUSE = Duration.ofMillis(100);
  private static final int PAUSES_TO_A_WORD = 100;

  private Writers() {}

  /**
   * Waits for those that are at work now. What they wrote before a table was published is in no
   * stream, so a copy must see it.
   */
  static void await(Jdbc jdbc, List<PgTable> tables, RoundDeadline deadline) throws SQLException {
    Object leaves =
        tables.stream()
            .flatMap(table -> table.leaves().stream())
            .mapToLong(PgTable.Leaf::oid)
            .toArray();
    Map<String, String> open = of(jdbc, leaves);
    for (int pauses = 1; !open.isEmpty(); pauses++) {
      if (deadline.isStopping()) {
        throw VarveException.external("Stopped before a copy. The next run makes it.");
      }
      if (pauses % PAUSES_TO_A_WORD == 0) {
        LOG.info("The copy waits for the transactions of the processes {}", open.values());
      }
      deadline.sleep(PAUSE);
      open.keySet().retainAll(of(jdbc, leaves).keySet());
    }
  }

  /** The process of each, by its transaction. */
  private static Map<String, String> of(Jdbc jdbc, Object leaves) throws SQLException {
    Map<String, String> open = new HashMap<>();
    jdbc.list(
            Sql.of(
                """
                SELECT DISTINCT id.transactionid::text, coalesce(id.pid::text, 'of a prepared transaction')
                FROM pg_locks held JOIN pg_locks id USING (virtualtransaction)
                WHERE id.locktype = 'transactionid' AND id.mode = 'ExclusiveLock'
                  AND held.relation::int8 = ANY (?) AND held.mode = 'RowExclusiveLock'
                  AND held.database = (SELECT oid FROM pg_database WHERE datname = current_database())\
                """),
            row -> Map.entry(row.getString(1), row.getString(2)),
            leaves)
        .forEach(writer -> open.put(writer.getKey(), writer.getValue()));
    return open;
  }
}
