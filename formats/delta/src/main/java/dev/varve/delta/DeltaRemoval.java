package dev.varve.delta;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.varve.VarveException;
import dev.varve.internal.base.store.LocalStore;
import dev.varve.internal.base.store.Store;
import dev.varve.internal.base.store.StoredFile;
import dev.varve.internal.format.FileIds;
import dev.varve.internal.format.FolderContents;
import dev.varve.internal.format.Removal;
import java.io.InputStream;
import java.util.Collection;
import java.util.List;
import java.util.NavigableMap;
import org.jspecify.annotations.Nullable;

/** Removes a Delta table, or what is left of one. */
final class DeltaRemoval {
  private final DeltaLog log;
  private final Store store;
  private final @Nullable GlueEntries glue;

  DeltaRemoval(DeltaLog log, @Nullable GlueEntries glue) {
    this.log = log;
    this.store = log.lake().store();
    this.glue = glue;
  }

  Removal plan() {
    Listing listing = log.list();
    boolean exists = !listing.commits().isEmpty();
    if (exists && !isOwn(listing)) {
      return Removal.OF_FOREIGN_TABLE;
    }
    FolderContents contents = FolderContents.list(store, log.folder());
    // Without a log, only its name shows that a file is Varve's.
    List<StoredFile> files =
        contents.where(
            path ->
                exists || isInLog(path) || FileIds.isInName(path) || LocalStore.isUnfinished(path));
    return Removal.of(
        files,
        () -> {
          if (exists) {
            delete(contents.where(path -> !isInLog(path)));
            unwind(listing);
          }
          delete(exists ? contents.where(DeltaRemoval::isInLog) : files);
          contents.removeEmptyFolders();
          if (glue != null) {
            glue.remove(log);
          }
        },
        () -> contents.removeOldVersions(store));
  }

  /** Commits go one by one, newest first, so that the log can be read for as long as it has any. */
  private void unwind(Listing listing) {
    NavigableMap<Long, StoredFile> readable = listing.readable();
    delete(listing.find("_last_checkpoint").stream().toList());
    delete(listing.commits().headMap(readable.firstKey()).values());
    readable.descendingMap().values().forEach(commit -> delete(List.of(commit)));
  }

  /** A log that is damaged still shows who wrote it. */
  private boolean isOwn(Listing listing) {
    try {
      return log.latest().map(DeltaTable::isOwn).orElse(true);
    } catch (VarveException damaged) {
      return listing.commits().values().stream()
          .anyMatch(commit -> text(commit).contains(LastCommit.PROPERTY));
    }
  }

  private String text(StoredFile commit) {
    return log.attempt(
        "read",
        () -> {
          try (InputStream in = store.read(commit.location())) {
            return new String(in.readAllBytes(), UTF_8);
          }
        });
  }

  private static boolean isInLog(String path) {
    return path.startsWith(Listing.FOLDER + "/");
  }

  private void delete(Collection<StoredFile> files) {
    if (!files.isEmpty()) {
      log.run("drop", () -> store.delete(files.stream().map(StoredFile::location).toList()));
    }
  }
}
