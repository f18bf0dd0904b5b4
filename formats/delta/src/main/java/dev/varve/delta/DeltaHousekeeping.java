package dev.varve.delta;

import dev.varve.VarveException;
import dev.varve.internal.base.store.LocalStore;
import dev.varve.internal.base.store.Location;
import dev.varve.internal.base.store.StoredFile;
import dev.varve.internal.format.CommitConflict;
import dev.varve.internal.format.FileIds;
import dev.varve.internal.format.Housekeeping;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Pattern;

/**
 * Upkeep of one Delta table: checkpoints, log clean-up and vacuum. A version's files are deleted
 * together with its commit, so every version in the log can be read.
 */
final class DeltaHousekeeping implements Housekeeping {
  private final DeltaTable table;
  private final DeltaLog log;

  DeltaHousekeeping(DeltaTable table) {
    this.table = table;
    this.log = table.log();
  }

  @Override
  public Action tidyIndex() {
    return Checkpoints.isDue(table)
        ? new Action(table.listing().commitsSinceCheckpoint(), () -> Checkpoints.ensure(table))
        : Action.NONE;
  }

  @Override
  public Action expire(int commitsToKeep, Instant abandonedBefore) {
    NavigableMap<Long, StoredFile> commits = table.listing().readable();
    Instant horizon = DeltaProperties.keptSince(table.definition());
    long oldest =
        commits.headMap(table.version() - commitsToKeep + 1, true).entrySet().stream()
            .filter(commit -> DeltaTable.time(commit.getValue()).isBefore(horizon))
            .mapToLong(Map.Entry::getKey)
            .max()
            .orElse(-1);
    int count = table.listing().commits().headMap(oldest).size();
    return count == 0 ? Action.NONE : new Action(count, () -> expireBefore(oldest));
  }

  @Override
  public void removeOldVersions(Instant writtenBy) {
    log.lake().store().removeOldVersions(log.folder(), writtenBy);
  }

  @Override
  public Action removeOrphans(Instant writtenBefore) {
    Pattern own =
        Pattern.compile(
            "%s/(%s\\.parquet|deletion_vector_%2$s\\.bin)"
                .formatted(NewFiles.FOLDER, new FileIds(table.id()).pattern()));
    List<Location> old =
        listFolder().stream()
            .filter(file -> DeltaTable.time(file).isBefore(writtenBefore))
            .map(StoredFile::location)
            .filter(
                file ->
                    own.matcher(log.folder().pathTo(file)).matches()
                        || LocalStore.isUnfinished(file.name()))
            .toList();
    if (old.isEmpty()) {
      return Action.NONE;
    }
    DeltaTable now = log.latest().orElseThrow();
    Set<Location> used = usedSince(now, now.listing().readable().firstKey());
    List<Location> unused = old.stream().filter(file -> !used.contains(file)).toList();
    return new Action(unused.size(), () -> log.delete(unused));
  }

  /**
   * The folder is listed before the commit that fences. A commit with a file in that list has then
   * either taken effect already, or never will. Returns the table as it is afterwards.
   */
  DeltaTable purge() {
    if (table.marker().isPresent() && table.foreignChange().isPresent()) {
      throw VarveException.internal(
          "Cannot purge %s: %s. Let 'varve run' deal with that, and try again.",
          table.name(), table.foreignChange().get());
    }
    List<StoredFile> listed = listFolder();
    DeltaTable now =
        new Committer(log, table.id())
            .commit(
                table,
                new Change(
                    Change.Kind.PURGE, table.definition().layout(), List.of(), List.of(), null));
    DeltaTable fenced = now.at(now.lastCommit().orElseThrow().purged());
    if (!Checkpoints.writeWithoutTombstones(fenced)) {
      throw new CommitConflict(
          table.name(), new IllegalStateException("Another writer has made the checkpoint"));
    }
    deleteLogBefore(log.list(), fenced.version());
    Set<Location> used = locations(fenced.entries());
    boolean hasManifests = fenced.definition().enables(DeltaProperties.MANIFESTS);
    log.delete(
        listed.stream()
            .filter(file -> !isLog(file) && !used.contains(file.location()))
            .map(StoredFile::location)
            .filter(file -> !hasManifests || !SymlinkManifests.folder(log).contains(file))
            .toList());
    return now;
  }

  private void expireBefore(long oldest) {
    Set<Location> unused = new TreeSet<>();
    log.changes(table.listing().commits().headMap(oldest, true).values())
        .forEach(commit -> unused.addAll(locations(commit.removed())));
    unused.removeAll(usedSince(table, oldest));
    Checkpoints.ensure(table.at(oldest));
    // After a crash, readers may still be sent to a checkpoint that is about to go.
    if (table.listing().lastCheckpoint() > oldest) {
      Checkpoints.ensure(table.at(table.listing().lastCheckpoint()));
    }
    deleteLogBefore(table.listing(), oldest);
    log.delete(unused.stream().filter(log.folder()::contains).toList());
  }

  private void deleteLogBefore(Listing listing, long version) {
    log.delete(
        listing.files().stream()
            .filter(file -> Listing.version(file).orElse(version) < version)
            .map(StoredFile::location)
            .toList());
  }

  /** What was live in a version either is live still, or has been removed since. */
  private Set<Location> usedSince(DeltaTable latest, long version) {
    Set<Location> used = locations(latest.entries());
    log.changes(latest.listing().commits().tailMap(version, false).values())
        .forEach(commit -> used.addAll(locations(commit.removed())));
    return used;
  }

  private Set<Location> locations(Collection<FileEntry> files) {
    Set<Location> locations = new HashSet<>();
    for (FileEntry file : files) {
      locations.add(FileEntry.locate(log.folder(), file.path()));
      Vectors.locate(log.folder(), file.deletionVector()).ifPresent(locations::add);
    }
    return locations;
  }

  private boolean isLog(StoredFile file) {
    return file.location().parent().equals(log.folder().child(Listing.FOLDER))
        && (Listing.version(file).isPresent() || file.location().name().equals("_last_checkpoint"));
  }

  private List<StoredFile> listFolder() {
    return log.attempt(
        "list",
        () -> {
          List<StoredFile> files = new ArrayList<>();
          log.lake().store().list(log.folder(), files::add);
          return files;
        });
  }
}
