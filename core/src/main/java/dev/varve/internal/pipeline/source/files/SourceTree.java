package dev.varve.internal.pipeline.source.files;

import static java.util.Objects.requireNonNull;

import dev.varve.VarveException;
import dev.varve.internal.base.store.Location;
import dev.varve.internal.base.store.Store;
import dev.varve.internal.base.util.Micros;
import dev.varve.internal.config.Config;
import dev.varve.internal.format.TableName;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.commons.lang3.Strings;
import org.jspecify.annotations.Nullable;

/** A source's files, each with the table in whose folder it lies. */
final class SourceTree implements AutoCloseable {
  private final Config config;
  private final Location root;
  private final List<String> selected;
  private final DiskLister disk;
  private final LoadFiles loads;
  private final @Nullable BucketLister bucket;

  /** If the folder is itself a table's and one table is {@code selected}, that is its name. */
  SourceTree(Config config, List<String> selected) {
    this.config = config;
    this.root = config.sourceFolder();
    this.selected = selected;
    this.loads = new LoadFiles(config);
    this.disk = new DiskLister(config.lakeFolder());
    if (root.isLocal() && !disk.isFolder(root)) {
      throw VarveException.wrongSettings(
          "The source %s is not a folder. Point --from or source.path at the folder that holds the"
              + " files.",
          root);
    }
    if (config.lakeFolder().contains(root)) {
      throw VarveException.wrongSettings(
          "The source %s lies within the lake. Give the lake a folder of its own.", root);
    }
    this.bucket =
        Stream.concat(Stream.of(root), config.tableFolders().values().stream())
            .filter(folder -> !folder.isLocal())
            .findFirst()
            .map(
                folder ->
                    new BucketLister(
                        Store.of(folder),
                        config.lakeFolder(),
                        config.queue().orElse(null),
                        config.relist()))
            .orElse(null);
  }

  LoadFiles loads() {
    return loads;
  }

  Optional<BucketLister> bucket() {
    return Optional.ofNullable(bucket);
  }

  /** Begins a round, and says whether any file may have changed since the last. */
  boolean update(boolean watch) {
    return bucket == null
        || bucket.inventory().update(watch)
        || root.isLocal()
        || config.tableFolders().values().stream().anyMatch(Location::isLocal);
  }

  /**
   * The files, each with its table. A load's folder is listed afresh, as a lost event would make
   * the load lack a part.
   */
  Map<SourceFile, TableName> list(List<String> problems) {
    List<String> found = new ArrayList<>();
    Map<SourceFile, TableName> files = walk(found);
    if (config.queue().isPresent() && confirmLoads(files)) {
      return walk(problems);
    }
    problems.addAll(found);
    return files;
  }

  @Override
  public void close() {
    bucket().ifPresent(BucketLister::close);
  }

  /** Returns whether a folder was listed again, which may have changed the files. */
  private boolean confirmLoads(Map<SourceFile, TableName> files) {
    boolean listed = false;
    for (Map.Entry<SourceFile, TableName> entry : files.entrySet()) {
      SourceFile file = entry.getKey();
      TableName table = entry.getValue();
      if (file.handle() instanceof BucketLister.Stored stored && loads.isLoad(file, table)) {
        Location place = stored.file().location();
        Location folder = new Location(Strings.CS.removeEnd(place.text(), "/" + file.inTable()));
        listed |=
            stored
                .bucket()
                .inventory()
                .confirm(folder, place, file.stamp().modified() + Micros.of(loads.settle(table)));
      }
    }
    return listed;
  }

  private Map<SourceFile, TableName> walk(List<String> problems) {
    Map<SourceFile, TableName> files = new LinkedHashMap<>();
    Map<TableName, Location> ownFolders = config.tableFolders();
    List<FileLister.Item> listed = new ArrayList<>(shelf(root).list(root, problems));
    ownFolders.forEach(
        (table, folder) -> {
          if (!shelf(folder).isFolder(folder)) {
            problems.add(
                "The path of %s, %s, is not a folder. Paths are relative to the settings file."
                    .formatted(table, folder));
            return;
          }
          for (FileLister.Item item : shelf(folder).list(folder, problems)) {
            files.put(sourceFile(item, root.pathTo(folder.child(item.path())), item.path()), table);
          }
        });
    if (!ownFolders.isEmpty()) {
      Set<Location> taken = Set.copyOf(ownFolders.values());
      listed.removeIf(item -> isBelowAny(root.child(item.path()), taken));
    }
    TableFolders folders = folders(listed);
    for (FileLister.Item item : listed) {
      TableFolders.Place place = folders.of(item.path());
      if (!ownFolders.containsKey(place.table())) {
        files.put(
            sourceFile(item, item.path(), item.path().substring(place.folder().length())),
            place.table());
      }
    }
    return files;
  }

  private static boolean isBelowAny(Location file, Set<Location> folders) {
    Location parent = file.parent();
    return !parent.equals(file) && (folders.contains(parent) || isBelowAny(parent, folders));
  }

  private TableFolders folders(List<FileLister.Item> files) {
    TableFolders folders = new TableFolders(config, new TableName(TableName.MAIN, root.name()));
    boolean renamed =
        selected.size() == 1
            && !selected.get(0).matches(".*[*?].*")
            && files.stream().allMatch(file -> folders.of(file.path()).folder().isEmpty());
    return renamed ? new TableFolders(config, TableName.parse(selected.get(0))) : folders;
  }

  private FileLister shelf(Location folder) {
    return folder.isLocal() ? disk : requireNonNull(bucket);
  }

  private static SourceFile sourceFile(FileLister.Item item, String path, String inTable) {
    return new SourceFile(item.handle(), path, inTable, item.stamp(), List.of());
  }
}
