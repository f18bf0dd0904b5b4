package dev.varve.database.capture;

import dev.varve.internal.base.sql.Session;
import dev.varve.internal.format.Naming;
import dev.varve.internal.format.TableName;
import dev.varve.internal.pipeline.source.LiveSource;
import dev.varve.internal.pipeline.source.LiveSource.LiveTable;
import dev.varve.internal.state.changelog.TableState;
import java.util.Map;
import java.util.TreeMap;

/** Lets {@code verify} name tables as the lake does. It leaves out other databases' tables. */
record RoutedProbe(DatabaseProbe probe, Destinations destinations, Naming naming)
    implements LiveSource.Probe {
  @Override
  public Map<TableName, Map<String, LiveTable>> read(
      Session session, Map<TableName, TableState> mirrored) {
    Map<TableName, TableState> bySource = new TreeMap<>();
    for (TableName source : destinations.bookmarks().keySet()) {
      TableState state = mirrored.get(inLake(source));
      if (state != null && destinations.bookmarkAt(source).isPresent()) {
        String shard = destinations.shardOf(source);
        bySource.put(source, shard.isEmpty() ? state : state.asShard(shard));
      }
    }
    Map<TableName, Map<String, LiveTable>> live = new TreeMap<>();
    probe
        .read(session, bySource)
        .forEach(
            (source, table) ->
                live.computeIfAbsent(inLake(source), same -> new TreeMap<>())
                    .put(destinations.shardOf(source), table));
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
