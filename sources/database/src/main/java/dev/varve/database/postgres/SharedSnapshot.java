package dev.varve.database.postgres;

import static dev.varve.internal.base.sql.Sql.literal;

import dev.varve.VarveException;
import dev.varve.database.capture.DatabaseSettings;
import dev.varve.database.capture.Jdbc;
import dev.varve.internal.base.sql.Session;
import dev.varve.internal.base.sql.Sql;
import dev.varve.internal.base.util.Scratch;
import dev.varve.internal.config.Tuning;
import dev.varve.internal.format.TableName;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import org.apache.commons.io.output.ProxyOutputStream;
import org.postgresql.PGConnection;

/** One moment of the database, which several connections read at once. */
final class SharedSnapshot implements AutoCloseable {
  private static final String BEGIN = "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY";
  private static final int MOST_CONNECTIONS = 4;

  /** What one COPY wrote, as CSV. */
  record Chunk(Path file, long rows, int longestRow) {}

  private final DatabaseSettings database;
  private final Jdbc leader;
  private final String id;
  private final long time;
  private final String visibility;
  private final Map<TableName, PgTable> tables = new HashMap<>();
  private final ExecutorService readers;

  SharedSnapshot(DatabaseSettings database, Tuning tuning, Slot slot, List<PgTable> wanted)
      throws SQLException {
    this.database = database;
    this.leader = Connections.open(database);
    try {
      leader.execute(Sql.of(BEGIN));
      // A table that is truncated or rewritten after the snapshot would look empty in it.
      for (PgTable table : wanted) {
        if (table.readable()) {
          leader.execute(Sql.of("LOCK TABLE %s IN ACCESS SHARE MODE", table.only()));
        }
      }
      for (PgTable table : wanted) {
        if (!table.readable()) {
          lockByReading(table);
        }
      }
      this.id = leader.text(Sql.of("SELECT pg_export_snapshot()"));
      this.time =
          Long.parseLong(
              leader.text(
                  Sql.of("SELECT (extract(epoch FROM clock_timestamp()) * 1000000)::int8")));
      this.visibility =
          Slot.point(leader.text(Sql.of("SELECT pg_current_wal_insert_lsn()")))
              + " "
              + leader.text(Sql.of("SELECT pg_current_snapshot()"));
      PgTable.readAll(leader).forEach(table -> tables.put(table.name(), table));
      // A commit that is visible need not be on disk yet, and a crash would take it back.
      slot.mark();
    } catch (SQLException e) {
      leader.close();
      throw e;
    }
    this.readers = Executors.newFixedThreadPool(Math.min(MOST_CONNECTIONS, tuning.threads()));
  }

  /**
   * LOCK takes the right to read the whole table. A query locks it too, but only after the
   * snapshot.
   */
  private void lockByReading(PgTable table) throws SQLException {
    leader.execute(Sql.of("SELECT FROM %s LIMIT 0", table.only()));
    if (leader.holds(
        Sql.of(
            "SELECT count(*) > 0 FROM pg_class WHERE %s AND relfilenode <>"
                + " pg_relation_filenode(oid)",
            Sql.in(
                Sql.of("oid::int8"), table.leaves().stream().map(PgTable.Leaf::oid).toList())))) {
      throw new SQLException(table.name() + " was rewritten just before its copy. Run again");
    }
  }

  long time() {
    return time;
  }

  /** As {@link Visibility#parse} reads it. */
  String visibility() {
    return visibility;
  }

  PgTable table(TableName name) {
    PgTable table = tables.get(name);
    if (table == null) {
      throw VarveException.external("%s left the database just before its copy. Run again.", name);
    }
    return table;
  }

  /** Tables that are read at once take turns here. */
  synchronized <T> List<T> list(Sql sql, Session.RowMapper<T> mapper) {
    try {
      return leader.list(sql, mapper);
    } catch (SQLException e) {
      throw database.failure(e);
    }
  }

  /** Starts copying a query's rows to a file. */
  Future<Chunk> copy(Sql query, Path file) {
    return readers.submit(
        () -> {
          try (Jdbc reader = Connections.open(database);
              RowMeter out =
                  new RowMeter(new BufferedOutputStream(Files.newOutputStream(file), 1 << 16))) {
            reader.execute(Sql.of(BEGIN + "; SET TRANSACTION SNAPSHOT %s", literal(id)));
            long rows =
                reader
                    .connection()
                    .unwrap(PGConnection.class)
                    .getCopyAPI()
                    .copyOut(Sql.of("COPY (%s) TO STDOUT (FORMAT csv)", query).text(), out);
            return new Chunk(file, rows, out.longest);
          } catch (IOException e) {
            throw Scratch.cannotWrite(file, e);
          }
        });
  }

  Chunk await(Future<Chunk> chunk) {
    try {
      return chunk.get();
    } catch (ExecutionException e) {
      throw database.failure(e);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw database.failure(e);
    }
  }

  @Override
  public void close() {
    readers.shutdownNow();
    leader.close();
  }

  /** The driver writes each row in one call. */
  private static final class RowMeter extends ProxyOutputStream {
    private int longest;

    RowMeter(OutputStream out) {
      super(out);
    }

    @Override
    protected void beforeWrite(int bytes) {
      longest = Math.max(longest, bytes);
    }
  }
}
