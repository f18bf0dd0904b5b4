package dev.varve.database.postgres;

import dev.varve.database.capture.Comparables;
import dev.varve.database.capture.DatabaseProbe;
import dev.varve.database.capture.DatabaseSettings;
import dev.varve.internal.base.sql.Session;
import dev.varve.internal.config.Config;
import dev.varve.internal.format.TableName;
import dev.varve.internal.pipeline.source.LiveSource.LiveTable;
import dev.varve.internal.pipeline.source.LiveSource.Suspects;
import dev.varve.internal.state.changelog.TableState;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** Reads from one snapshot only the key ranges whose checksums differ from the mirror's. */
final class PgProbe implements DatabaseProbe {
  private final PostgresServer server;
  private final DatabaseSettings database;
  private final Config config;
  private final Unread unread;
  private @Nullable SharedSnapshot snapshot;

  PgProbe(PostgresServer server, DatabaseSettings database, Config config, Unread unread) {
    this.server = server;
    this.database = database;
    this.config = config;
    this.unread = unread;
  }

  @Override
  public Map<TableName, LiveTable> read(Session session, Map<TableName, TableState> mirrored) {
    try {
      Comparables comparables = Comparables.of(server, mirrored, config);
      SharedSnapshot now = server.snapshot(server.tables(comparables.targets().keySet()));
      snapshot = now;
      Map<TableName, UnreadKeys> inFlight = new HashMap<>();
      Map<TableName, LiveTable> live = new TreeMap<>(comparables.refused());
      comparables
          .targets()
          .forEach(
              (name, target) -> {
                PgTable table = now.table(name).narrowedTo(target.columns());
                UnreadKeys keys =
                    new UnreadKeys(table, target.settings().asSent(), session.scratch());
                inFlight.put(name, keys);
                live.put(
                    name,
                    (own, mirror, columns, key) -> {
                      RangeSums.Differing ranges =
                          new RangeSums(own, now, table, target.settings(), mirror, columns)
                              .differing();
                      return new Suspects(
                          ranges.mirror(), PgCopy.rows(now, table, ranges.condition()), keys);
                    });
              });
      unread.read(comparables.followed(), inFlight);
      return live;
    } catch (SQLException | RuntimeException e) {
      throw database.failure(e);
    }
  }

  @Override
  public void close() {
    if (snapshot != null) {
      snapshot.close();
    }
  }
}
