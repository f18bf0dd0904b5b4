package dev.varve.internal.pipeline.run;

import dev.varve.VarveException;
import dev.varve.internal.config.Config;
import dev.varve.internal.config.TableOrigin;
import dev.varve.internal.config.TableSettings;
import dev.varve.internal.format.Catalog;
import dev.varve.internal.format.TableName;
import dev.varve.internal.state.changelog.ChangelogMarker;
import dev.varve.internal.state.changelog.KnownOrigins;
import dev.varve.internal.state.changelog.KnownOrigins.Known;
import dev.varve.internal.state.changelog.TakenInputs;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Stops the tables that an origin's removal from a {@code from} would leave wrong: the one that
 * holds its rows, which could mix them with another's, and the one that would begin without them.
 */
public final class RemovedOrigins {
  private final Config config;
  private final Catalog catalog;
  private @Nullable Map<TableName, ChangelogMarker> markers;

  RemovedOrigins(Config config, Catalog catalog) {
    this.config = config;
    this.catalog = catalog;
  }

  /** The changelog keeps the old setting until this passes, and so the question is asked again. */
  public static void requireFromKept(
      Config config, TableName table, TableSettings settings, ChangelogMarker marker) {
    if (settings.from().isSet()
        || !marker.tableSettings().from().isSet()
        || config.tableFolders().keySet().stream()
            .map(config.naming()::table)
            .anyMatch(table::equals)) {
      return;
    }
    for (TableOrigin origin : heldByFrom(marker)) {
      TableName next = config.naming().table(origin.tableName());
      if (!next.equals(table) && config.routes().askingFor(origin).isEmpty()) {
        throw VarveException.failed(
            "Its 'from' has been removed, but its rows come from %1$s, whose changes now go to"
                + " %2$s. Put the setting back, or move it to the table that is to take the rows"
                + " over. If the source's table has been renamed to this one's name, run with"
                + " --accept-source %3$s.",
            origin, next, table);
      }
    }
  }

  /** For a table that is about to begin. A database's table begins with a whole copy. */
  void requireNoEarlierRows(TableName table, @Nullable String folder) {
    if (config.sourceKind().equals("database")) {
      return;
    }
    markers()
        .forEach(
            (holder, marker) -> {
              for (TableOrigin origin : heldByFrom(marker)) {
                if (Objects.equals(folder, marker.source())
                    && config.routes().askingFor(origin).isEmpty()
                    && config.naming().table(origin.tableName()).equals(table)) {
                  throw VarveException.failed(
                      "The earlier rows from %1$s are in %2$s, whose 'from' no longer matches that"
                          + " origin. Match it there again, or %3$s. To begin this table without"
                          + " those rows, run with --accept-source %4$s.",
                      origin,
                      holder,
                      marker.origins().haveShards()
                          ? "drop that table and take a new snapshot"
                          : "give this table \"from: ['%s']\", so that it takes them over"
                              .formatted(origin.path()),
                      table);
                }
              }
            });
  }

  private static List<TableOrigin> heldByFrom(ChangelogMarker marker) {
    KnownOrigins origins = marker.origins();
    return origins.heir() != null || !marker.tableSettings().from().isSet()
        ? List.of()
        : origins.shards().stream()
            .flatMap(shard -> origins.current(shard).stream())
            .map(Known::origin)
            .toList();
  }

  private synchronized Map<TableName, ChangelogMarker> markers() {
    if (markers == null) {
      markers = TakenInputs.markers(catalog);
    }
    return markers;
  }
}
