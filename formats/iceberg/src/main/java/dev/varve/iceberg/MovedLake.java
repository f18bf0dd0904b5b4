package dev.varve.iceberg;

import static java.util.stream.Collectors.toSet;

import dev.varve.VarveException;
import dev.varve.internal.base.store.Location;
import dev.varve.internal.format.LakeAccess;
import dev.varve.internal.format.OldPlace;
import dev.varve.internal.format.TableName;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.io.FileIO;

/** Recognises the tables of a lake that was moved or copied, and makes their folders its own. */
final class MovedLake {
  private final CatalogEntries entries;
  private final CatalogSettings settings;
  private final LakeAccess lake;
  private final FileIO io;

  MovedLake(CatalogEntries entries, CatalogSettings settings, LakeAccess lake, FileIO io) {
    this.entries = entries;
    this.settings = settings;
    this.lake = lake;
    this.io = io;
  }

  /** Whether a table's folder lies in another lake's folder than this one. */
  static boolean isElsewhere(LakeAccess lake, Location table) {
    Location root = table.parent().parent();
    return !root.equals(lake.root())
        && !CatalogSettings.real(root).equals(CatalogSettings.real(lake.root()));
  }

  /** The same of the table to which a catalog's entry points. */
  static boolean pointsElsewhere(LakeAccess lake, String metadataFile) {
    return isElsewhere(lake, tableOf(metadataFile));
  }

  /**
   * Whether a folder holds a table that was written somewhere else.
   *
   * @param registered the metadata files that the catalog has for folders of that name
   */
  boolean holdsMovedTable(TableName folder, List<String> registered) {
    if (registered.stream().anyMatch(file -> pointsElsewhere(lake, file))) {
      return MetadataFolder.list(lake, io, folder).hasCommits();
    }
    return registered.isEmpty()
        && MetadataFolder.list(lake, io, folder)
            .highest()
            .filter(commit -> commit.properties().containsKey(OwnColumns.PROPERTY))
            .filter(commit -> wasMoved(folder, commit))
            .isPresent();
  }

  /**
   * Rewrites the paths in some folders, as far as they need it. The catalog's entries are left to
   * point at the old place, but for those of tables that have not come along.
   *
   * @param rewritten is told of each folder that needed it
   * @return notes on the tables that have not come along
   */
  List<String> rewrite(List<TableName> folders, Consumer<TableName> rewritten) {
    Set<TableName> withTables = new HashSet<>();
    List<TableName> moved = new ArrayList<>();
    for (TableName folder : folders) {
      List<TableMetadata> commits = MetadataFolder.list(lake, io, folder).commits(name -> true);
      if (!commits.isEmpty()) {
        withTables.add(folder);
      }
      if (commits.stream().anyMatch(commit -> wasMoved(folder, commit))) {
        commits.forEach(commit -> requireMovable(folder, commit));
        moved.add(folder);
      }
    }
    Map<TableIdentifier, String> old = entriesOfOldPlace(withTables);
    if (!settings.catalogLiesIn(lake.root())) {
      old.forEach((id, file) -> OldPlace.requireVacated(id.toString(), tableOf(file)));
    }
    for (TableName folder : moved) {
      new Relocation(lake, io, folder)
          .rewrite(MetadataFolder.list(lake, io, folder).commits(name -> true));
      rewritten.accept(folder);
    }
    List<String> notes = new ArrayList<>();
    old.forEach(
        (id, file) -> {
          if (!withTables.contains(folderOf(file))) {
            entries.forget(id);
            notes.add(id + ": its folder has not come along, so the catalog no longer lists it.");
          }
        });
    return notes;
  }

  private Map<TableIdentifier, String> entriesOfOldPlace(Set<TableName> folders) {
    Map<TableIdentifier, String> old = new LinkedHashMap<>(entries.metadataLocations());
    old.values().removeIf(file -> !pointsElsewhere(lake, file));
    Set<Location> roots =
        old.values().stream()
            .filter(file -> folders.contains(folderOf(file)))
            .map(file -> tableOf(file).parent().parent())
            .collect(toSet());
    old.values().removeIf(file -> !roots.contains(tableOf(file).parent().parent()));
    return old;
  }

  private boolean wasMoved(TableName folder, TableMetadata commit) {
    Location written = Location.parse(commit.location());
    return nameOf(written).equals(folder) && isElsewhere(lake, written);
  }

  private void requireMovable(TableName folder, TableMetadata commit) {
    for (String property :
        List.of(TableProperties.WRITE_DATA_LOCATION, TableProperties.WRITE_METADATA_LOCATION)) {
      if (commit.properties().containsKey(property)) {
        throw VarveException.failed(
            "%s keeps files where its property %s says, so it cannot be moved. Put the lake back at"
                + " %s. Nothing has been changed.",
            folder, property, Location.parse(commit.location()).parent().parent());
      }
    }
    if (!lake.naming().table(folder).equals(folder)) {
      throw VarveException.failed(
          "The catalog takes only lower case, digits and underscores, so it cannot list %s. Use a"
              + " JDBC catalog for this lake. Nothing has been changed.",
          folder);
    }
  }

  private static Location tableOf(String metadataFile) {
    return Location.parse(metadataFile).parent().parent();
  }

  static TableName folderOf(String metadataFile) {
    return nameOf(tableOf(metadataFile));
  }

  private static TableName nameOf(Location table) {
    return new TableName(table.parent().name(), table.name());
  }
}
