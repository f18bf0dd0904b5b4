package dev.varve.database.capture;

import static java.util.Objects.requireNonNull;

import dev.varve.VarveException;
import dev.varve.internal.config.Config;
import dev.varve.internal.config.TableSettings;
import dev.varve.internal.format.TableName;
import dev.varve.internal.pipeline.source.LiveSource.LiveTable;
import dev.varve.internal.state.changelog.TableState;
import java.sql.SQLException;
import java.util.Map;
import java.util.TreeMap;

/**
 * A lake's tables, by whether they can be compared with the database.
 *
 * @param followed the targets whose changes in flight are in the log
 * @param refused each of these says why not
 */
public record Comparables(
    Map<TableName, TargetTable> targets,
    Map<TableName, Bookmark> followed,
    Map<TableName, LiveTable> refused) {
  public static Comparables of(Server server, Map<TableName, TableState> mirrored, Config config)
      throws SQLException {
    Map<TableName, Bookmark> bookmarks = new TreeMap<>();
    mirrored.forEach(
        (table, known) ->
            Bookmark.of(known.entries()).ifPresent(bookmark -> bookmarks.put(table, bookmark)));
    Comparables result = new Comparables(new TreeMap<>(), new TreeMap<>(), new TreeMap<>());
    for (SourceTable table : server.survey(bookmarks)) {
      Bookmark bookmark = bookmarks.get(table.name());
      if (bookmark != null) {
        result.add(
            TargetTable.of(table, requireNonNull(mirrored.get(table.name())), config), bookmark);
      }
    }
    return result;
  }

  private void add(TargetTable target, Bookmark bookmark) {
    SourceTable table = target.table();
    boolean replaced = target.settings().mode() == TableSettings.Mode.REPLACE;
    String reason =
        table.copyReason() == null || replaced
            ? table.problem()
            : "The next run will copy it again, as " + table.copyReason() + ".";
    if (reason != null) {
      refused.put(
          table.name(),
          (session, mirror, columns, key) -> {
            throw VarveException.failed("%s", reason);
          });
      return;
    }
    targets.put(table.name(), target);
    if (!replaced) {
      followed.put(table.name(), bookmark);
    }
  }
}
