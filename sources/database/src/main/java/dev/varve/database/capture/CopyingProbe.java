package dev.varve.database.capture;

import static java.util.Objects.requireNonNull;

import dev.varve.internal.base.sql.Session;
import dev.varve.internal.config.Config;
import dev.varve.internal.format.TableName;
import dev.varve.internal.pipeline.source.LiveSource.LiveTable;
import dev.varve.internal.pipeline.source.LiveSource.Suspects;
import dev.varve.internal.pipeline.source.RoundDeadline;
import dev.varve.internal.state.changelog.TableState;
import java.sql.SQLException;
import java.util.Map;
import java.util.TreeMap;

/** Copies the tables, and then reads the log from each mirror's position to beyond the copy. */
public final class CopyingProbe implements DatabaseProbe {
  private final Server server;
  private final DatabaseSettings database;
  private final Config config;

  CopyingProbe(Server server, DatabaseSettings database, Config config) {
    this.server = server;
    this.database = database;
    this.config = config;
  }

  @Override
  public Map<TableName, LiveTable> read(Session session, Map<TableName, TableState> mirrored) {
    try {
      Comparables tables = Comparables.of(server, mirrored, config);
      Map<TableName, LiveTable> live = new TreeMap<>(tables.refused());
      if (tables.targets().isEmpty()) {
        return live;
      }
      Copy copy = server.copy(session, tables.targets(), RoundDeadline.once());
      RecordsByTable inFlight =
          new RecordsByTable(session, table -> requireNonNull(tables.targets().get(table)));
      Map<TableName, Bookmark> unread = new TreeMap<>(tables.followed());
      while (!unread.isEmpty()) {
        Map<TableName, Bookmark> next = server.nextToFollow(unread, table -> true);
        try (LogReader logReader = new LogReader(server.follow(next), next.keySet(), "")) {
          logReader.read(inFlight, next, table -> true, () -> true, () -> false);
        }
        unread.keySet().removeAll(next.keySet());
      }
      for (TableName table : tables.targets().keySet()) {
        live.put(
            table,
            (own, mirror, columns, key) ->
                new Suspects(mirror, copy.rows(table), inFlight.of(table)));
      }
      return live;
    } catch (SQLException | RuntimeException e) {
      throw database.failure(e);
    }
  }

  @Override
  public void close() {}
}
