package dev.varve.internal.pipeline.source.files;

import static java.util.Comparator.comparing;

import dev.varve.VarveException;
import dev.varve.internal.base.store.Location;
import dev.varve.internal.base.store.Store;
import dev.varve.internal.base.store.StoredFile;
import dev.varve.internal.state.ledger.ImportMark;
import dev.varve.internal.state.ledger.Origin.Stamp;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;

/** The files that an import names, each with the path by which the lake will know it. */
public final class ImportFiles {
  private final List<SourceFile> files;
  private final List<Location> locations;

  private ImportFiles(Map<Location, SourceFile> found) {
    this.files = found.values().stream().sorted(comparing(SourceFile::path)).toList();
    this.locations = List.copyOf(found.keySet());
  }

  /**
   * Lists files and folders, here or in a bucket.
   *
   * @throws VarveException if one has nothing to import
   */
  public static ImportFiles of(List<String> arguments) {
    Map<Location, SourceFile> found = new TreeMap<>();
    for (String argument : arguments) {
      Location root = parse(argument);
      String shown =
          ImportMark.PREFIX
              + (root.isLocal() && !argument.startsWith("file:")
                  ? Path.of(argument).normalize()
                  : root);
      List<FileLister.Item> items = root.isLocal() ? onDisk(root) : inBucket(root);
      if (items.isEmpty()) {
        throw VarveException.wrongSettings("Found no CSV or Parquet files in %s.", argument);
      }
      for (FileLister.Item item : items) {
        String path =
            item.path().isEmpty() || shown.equals(ImportMark.PREFIX)
                ? shown + item.path()
                : shown + "/" + item.path();
        found.putIfAbsent(
            root.child(item.path()),
            new SourceFile(item.handle(), path, path, item.stamp(), List.of()));
      }
    }
    return new ImportFiles(found);
  }

  /** The first that lies in a folder. */
  public Optional<Location> firstIn(Location folder) {
    return locations.stream().filter(folder::contains).findFirst();
  }

  List<SourceFile> files() {
    return files;
  }

  private static Location parse(String argument) {
    try {
      if (!argument.isBlank()) {
        return Location.parse(argument);
      }
    } catch (IllegalArgumentException e) {
      throw VarveException.wrongSettings(
          "'%s' is neither a path nor s3://bucket/prefix.", argument);
    }
    throw VarveException.wrongSettings("The name of a file to import is empty.");
  }

  private static List<FileLister.Item> onDisk(Location root) {
    if (!Files.exists(root.path())) {
      throw VarveException.wrongSettings("There is no file or folder %s to import.", root);
    }
    List<String> problems = new ArrayList<>();
    List<FileLister.Item> items = new DiskLister(root).list(root, problems);
    if (!problems.isEmpty()) {
      throw VarveException.wrongSettings("%s", problems.get(0));
    }
    if (Files.isDirectory(root.path())
        && ExportFiles.liesInTable(
            root.path(), items.stream().map(item -> root.child(item.path()).path()).toList())) {
      throw isTable(root);
    }
    return items;
  }

  private static List<FileLister.Item> inBucket(Location root) {
    List<StoredFile> stored = new ArrayList<>();
    try (Store store = Store.of(root)) {
      if (!root.key().isEmpty()) {
        store.find(root).ifPresent(stored::add);
      }
      if (stored.isEmpty()) {
        store.list(root, stored::add);
      }
    } catch (IOException e) {
      throw new UncheckedIOException("Cannot list " + root, e);
    }
    List<FileLister.Item> items = new ArrayList<>();
    for (StoredFile file : stored) {
      String path = root.pathTo(file.location());
      if (ExportFiles.isTableMetadata(path)) {
        throw isTable(root);
      }
      if (path.isEmpty() || DataNames.isPath(path)) {
        items.add(
            new FileLister.Item(
                path,
                new Stamp(file.bytes(), file.modified(), file.version()),
                FileFetcher.RemoteHandle.of(file, Optional.empty())));
      }
    }
    return items;
  }

  private static VarveException isTable(Location folder) {
    return VarveException.wrongSettings(
        "%s, and import that.", ExportFiles.tableAdvice(folder.toString()));
  }
}
