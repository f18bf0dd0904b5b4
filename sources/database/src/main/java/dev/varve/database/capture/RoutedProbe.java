package dev.varve.database.capture;

import dev.varve.internal.base.sql.Session;
import dev.varve.internal.format.Naming;
import dev.varve.internal.format.TableName;
import dev.varve.internal.pipeline.source.LiveSource;
import dev.varve.internal.pipeline.source.LiveSource.LiveTable;
import dev.varve.internal.state.changelog.TableState;
import java.util.Map;
import java.util.TreeMap;

/**
 * Lets {@code verify} name tables as the lake does. It leaves out shards, and other databases'
 * tables.
 */
record RoutedProbe(LiveSource.Probe probe, Destinations destinations, Naming naming)
    implements LiveSource.Probe {
  @Override
  public Map<TableName, LiveTable> read(Session session, Map<TableName, TableState> mirrored) {
    Map<TableName, TableState> bySource = new TreeMap<>();
    for (TableName source : destinations.bookmarks().keySet()) {
      TableState state = mirrored.get(inLake(source));
      if (state != null && destinations.isMirroredAlone(source)) {
        bySource.put(source, state);
      }
    }
    Map<TableName, LiveTable> live = new TreeMap<>();
    probe.read(session, bySource).forEach((source, table) -> live.put(inLake(source), table));
    return live;
  }

  @Override
  public void close() {
    probe.close();
  }

  private TableName inLake(TableName source) {
    return naming.table(destinations.tableOf(source));
  }
}
