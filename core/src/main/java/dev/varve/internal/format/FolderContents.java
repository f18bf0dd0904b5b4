package dev.varve.internal.format;

import dev.varve.VarveException;
import dev.varve.internal.base.store.Location;
import dev.varve.internal.base.store.Store;
import dev.varve.internal.base.store.StoredFile;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.NavigableMap;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** The files in a table's folder, less those of other tables whose folders lie within it. */
public final class FolderContents {
  /** A file of the log of a table in any format, with the folder of that table. */
  private static final Pattern IN_NESTED_LOG =
      Pattern.compile(
          "(?!\\.hoodie/)(.+?/)(_delta_log/.+|\\.hoodie/.+|metadata/[^/]+\\.metadata\\.json)");

  private final Location folder;
  private final NavigableMap<String, StoredFile> files = new TreeMap<>();
  private final Set<String> nested = new TreeSet<>();

  public FolderContents(Location folder, Collection<StoredFile> listed) {
    this.folder = folder;
    listed.forEach(file -> files.put(folder.pathTo(file.location()), file));
    files.keySet().stream()
        .map(IN_NESTED_LOG::matcher)
        .filter(Matcher::matches)
        .forEach(log -> nested.add(log.group(1)));
    // A nested table can be called "data".
    files
        .keySet()
        .removeIf(path -> nested.stream().anyMatch(path::startsWith) && !FileIds.isInName(path));
  }

  public static FolderContents list(Store store, Location folder) {
    List<StoredFile> listed = new ArrayList<>();
    try {
      store.list(folder, listed::add);
    } catch (IOException e) {
      throw new UncheckedIOException("Cannot list " + folder, e);
    }
    return new FolderContents(folder, listed);
  }

  /** The files whose paths within the folder pass a test, in the order of those paths. */
  public List<StoredFile> where(Predicate<String> test) {
    return files.keySet().stream().filter(test).map(files::get).toList();
  }

  public boolean holdsOtherTables() {
    return !nested.isEmpty();
  }

  /** Deletes what a versioned bucket keeps of the folder's files, or says why it cannot. */
  public void removeOldVersions(Store store) {
    if (!holdsOtherTables()) {
      store.removeOldVersions(folder, Instant.now());
    } else if (store.hasOldVersions(folder, Instant.now())) {
      throw VarveException.external(
          "Old object versions are left in %s/, which holds other tables too. Delete the noncurrent"
              + " versions there yourself.",
          folder);
    }
  }

  /** On a disk, removes the folder and those in it, as far as they are empty. */
  public void removeEmptyFolders() {
    if (!folder.isLocal() || holdsOtherTables() || !Files.isDirectory(folder.path())) {
      return;
    }
    try (Stream<Path> paths = Files.walk(folder.path())) {
      paths
          .filter(Files::isDirectory)
          .sorted(Comparator.reverseOrder())
          .forEach(path -> path.toFile().delete());
    } catch (IOException e) {
      throw new UncheckedIOException("Cannot remove " + folder, e);
    }
  }
}
