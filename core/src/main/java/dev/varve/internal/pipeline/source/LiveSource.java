package dev.varve.internal.pipeline.source;

import dev.varve.RetainedLog;
import dev.varve.RunOptions;
import dev.varve.internal.base.schema.Field;
import dev.varve.internal.base.sql.Session;
import dev.varve.internal.base.sql.Sql;
import dev.varve.internal.config.Config;
import dev.varve.internal.format.Catalog;
import dev.varve.internal.format.TableName;
import dev.varve.internal.state.changelog.TableState;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** A source that is a database, and so can be asked about itself. */
public interface LiveSource extends Source {
  /** Empty if the settings name another kind of source, or none. */
  static Optional<LiveSource> of(Config config) {
    return config.sourceKind().equals("database")
        ? Optional.of((LiveSource) Source.open(config, config.tuning(), RunOptions.defaults()))
        : Optional.empty();
  }

  /** Empty for a database that keeps no log on a reader's behalf. */
  Optional<RetainedLog> retainedLog(Session session, Catalog catalog);

  /** Removes what Varve has made in the database, and names each thing. */
  List<String> detach(Session session, Catalog catalog);

  /** Keeps hold of the changes that the lake lacks. Call it before loading the lake's tables. */
  Probe probe(Session session, Catalog catalog);

  /** A look at the database, which changes neither it nor the lake. */
  interface Probe extends AutoCloseable {
    /**
     * What feeds each of the lake's tables, by shard. That is the empty text in a table without
     * shards. Those that are excluded, gone, or another database's are left out.
     *
     * @param mirrored for each table, the inputs that its mirror reflects
     */
    Map<TableName, Map<String, LiveTable>> read(
        Session session, Map<TableName, TableState> mirrored);

    @Override
    void close();
  }

  /** One table of a probe. */
  interface LiveTable {
    /**
     * Leaves out the rows that checksums show to be the same on both sides.
     *
     * @param mirror a relation that has the aliases of {@code columns}
     * @throws VarveException if the table cannot be compared
     */
    Suspects suspects(Session session, Sql mirror, List<Field> columns, List<String> key);
  }

  /**
   * What remains to be compared row by row.
   *
   * @param inFlight the changes that the database has and the mirror lacks
   */
  record Suspects(Sql mirror, Rows source, Rows inFlight) {}

  /** Rows that have yet to be given their input. */
  interface Rows {
    DecodedRows decode(Session session, Input input, Remarks remarks);
  }
}
