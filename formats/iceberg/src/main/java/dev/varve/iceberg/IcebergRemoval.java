package dev.varve.iceberg;

import static java.util.stream.Collectors.toSet;

import dev.varve.VarveException;
import dev.varve.internal.base.store.Location;
import dev.varve.internal.base.store.StoredFile;
import dev.varve.internal.format.FileIds;
import dev.varve.internal.format.FolderContents;
import dev.varve.internal.format.Removal;
import dev.varve.internal.format.TableName;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.catalog.Catalog;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.exceptions.NotFoundException;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.io.SupportsBulkOperations;
import org.apache.iceberg.io.SupportsPrefixOperations;
import org.jspecify.annotations.Nullable;

/**
 * Removes an Iceberg table, or what is left of one. Iceberg's own purge is not used: it forgets the
 * table before it deletes a file, passes over failures, and leaves the files that no commit names.
 */
final class IcebergRemoval {
  private final Catalog catalog;
  private final CatalogSettings settings;

  private final TableName name;
  private final TableIdentifier id;
  private final Supplier<Stream<TableMetadata>> everyTable;

  IcebergRemoval(
      Catalog catalog,
      CatalogSettings settings,
      TableName name,
      TableIdentifier id,
      Supplier<Stream<TableMetadata>> everyTable) {
    this.catalog = catalog;
    this.settings = settings;

    this.name = name;
    this.id = id;
    this.everyTable = everyTable;
  }

  /**
   * Plans for a table that does not load.
   *
   * @param listed whether the catalog has it, with a metadata file that is gone
   */
  Removal ofRemains(boolean listed, Supplier<FileIO> files) {
    if (settings.kind() == CatalogSettings.Kind.REST) {
      return byCatalog(listed);
    }
    FileIO io = files.get();
    Location folder = settings.usualFolder(name, id);
    return plan(io, folder, null, listed, () -> ObjectVersions.removeBelow(io, folder));
  }

  Removal of(IcebergTable table) {
    if (!table.isOwn()) {
      return Removal.OF_FOREIGN_TABLE;
    }
    if (S3Tables.holds(table)) {
      return byCatalog(true);
    }
    TableMetadata current = table.metadata();
    if (!current.propertyAsBoolean(TableProperties.GC_ENABLED, true)) {
      throw refusal("it has gc.enabled=false. Set that to true");
    }
    return plan(
        table.io(),
        Location.parse(current.location()),
        current,
        true,
        () -> ObjectVersions.remove(table, Instant.now(), everyTable));
  }

  /** For a table whose files only its catalog can delete. */
  private Removal byCatalog(boolean listed) {
    return new Removal(
        listed ? Removal.Finding.OWN_TABLE : Removal.Finding.NOTHING,
        0,
        0,
        () -> forget(listed, true),
        () -> {});
  }

  /**
   * The manifest lists go before the catalog's entry, and without them no commit in the folder can
   * pass for one that the catalog has lost.
   */
  private Removal plan(
      FileIO io,
      Location folder,
      @Nullable TableMetadata current,
      boolean listed,
      Runnable removeOldVersions) {
    FolderContents contents = list(io, folder);
    List<StoredFile> files = ownFiles(io, folder, contents, current);
    List<String> paths = files.stream().map(file -> file.location().text()).toList();
    Predicate<String> isList = path -> MetadataFolder.fileName(path).startsWith("snap-");
    Predicate<String> isMetadata =
        path -> Orphans.isWithin(path, folder + "/" + MetadataFolder.NAME);
    return new Removal(
        listed || !files.isEmpty() ? Removal.Finding.OWN_TABLE : Removal.Finding.NOTHING,
        files.size(),
        files.stream().mapToLong(StoredFile::bytes).sum(),
        () -> {
          if (current != null) {
            delete(io, filesElsewhere(io, current));
          }
          delete(io, paths.stream().filter(isMetadata.negate()).toList());
          delete(io, paths.stream().filter(isMetadata.and(isList)).toList());
          delete(
              io,
              paths.stream()
                  .filter(isMetadata.and(isList.or(MetadataFolder::isCommit).negate()))
                  .toList());
          forget(listed, false);
          delete(io, paths.stream().filter(isMetadata.and(MetadataFolder::isCommit)).toList());
          contents.removeEmptyFolders();
        },
        removeOldVersions);
  }

  /** A table that was renamed stays in its folder, and Varve then makes a new one there. */
  private List<StoredFile> ownFiles(
      FileIO io, Location folder, FolderContents contents, @Nullable TableMetadata current) {
    MetadataFolder metadata =
        new MetadataFolder(
            io,
            folder + "/" + MetadataFolder.NAME,
            contents.where(path -> path.startsWith(MetadataFolder.NAME + "/")).stream()
                .map(file -> file.location().name())
                .toList());
    List<TableMetadata> commits = metadata.commits(file -> true);
    Predicate<TableMetadata> isCurrent =
        commit -> current != null && commit.uuid().equals(current.uuid());
    Set<String> listedTables =
        commits.stream().allMatch(isCurrent)
            ? Set.of()
            : everyTable.get().map(TableMetadata::uuid).collect(toSet());
    List<TableMetadata> own =
        commits.stream()
            .filter(
                isCurrent.or(
                    commit ->
                        commit.properties().containsKey(OwnColumns.PROPERTY)
                            && !listedTables.contains(commit.uuid())))
            .toList();
    if (own.size() == commits.size()) {
      // Without a commit, only its name shows that a file is Varve's.
      return contents.where(
          path ->
              own.isEmpty()
                  ? FileIds.isInName(path) || Orphans.isManifestOrMark(path)
                  : path.startsWith("data/") || path.startsWith(MetadataFolder.NAME + "/"));
    }
    UsedFiles used = new UsedFiles(io);
    own.forEach(commit -> addFiles(used, commit, snapshot -> !metadata.isGone(snapshot)));
    return contents.where(used::contains);
  }

  /** Those in the folders that the table's properties name. */
  private static List<String> filesElsewhere(FileIO io, TableMetadata table) {
    List<String> folders =
        Stream.of(TableProperties.WRITE_DATA_LOCATION, TableProperties.WRITE_METADATA_LOCATION)
            .map(table.properties()::get)
            .filter(Objects::nonNull)
            .toList();
    if (folders.isEmpty()) {
      return List.of();
    }
    UsedFiles used = new UsedFiles(io);
    addFiles(used, table, snapshot -> true);
    return used.after(0).stream()
        .filter(file -> !MetadataFolder.isCommit(file))
        .filter(file -> folders.stream().anyMatch(folder -> Orphans.isWithin(file, folder)))
        .toList();
  }

  private static void addFiles(UsedFiles used, TableMetadata commit, Predicate<Snapshot> isThere) {
    used.add(commit.metadataFileLocation());
    used.addStatistics(commit);
    for (Snapshot snapshot : commit.snapshots().stream().filter(isThere).toList()) {
      try {
        used.addSnapshots(commit, List.of(snapshot));
      } catch (NotFoundException e) {
        // An earlier try has deleted some of them.
      }
    }
  }

  private FolderContents list(FileIO io, Location folder) {
    if (!(io instanceof SupportsPrefixOperations lister)) {
      throw refusal("its file layer cannot list files. Choose another io-impl");
    }
    List<StoredFile> files = new ArrayList<>();
    lister
        .listPrefix(folder + "/")
        .forEach(
            file -> files.add(new StoredFile(Location.parse(file.location()), file.size(), 0, "")));
    return new FolderContents(folder, files);
  }

  private void forget(boolean listed, boolean purge) {
    if (listed) {
      catalog.dropTable(id, purge);
    }
  }

  private static void delete(FileIO io, List<String> files) {
    if (io instanceof SupportsBulkOperations bulk && !(io instanceof LocalFileIO)) {
      bulk.deleteFiles(files);
    } else {
      // One by one, a failure says which file it was and why.
      files.forEach(io::deleteFile);
    }
  }

  private VarveException refusal(String reason) {
    return VarveException.failed("Cannot drop %s: %s, and try again.", name, reason);
  }
}
