package dev.varve.iceberg;

import dev.varve.VarveException;
import dev.varve.internal.format.Housekeeping;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.ManifestFile;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.SnapshotRef;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.io.FileInfo;

/** Upkeep of one Iceberg table's manifests, snapshots and folder. */
final class IcebergHousekeeping implements Housekeeping {
  private final IcebergTable table;
  private final Orphans orphans;
  private final Supplier<Stream<TableMetadata>> everyTable;

  IcebergHousekeeping(IcebergTable table, Supplier<Stream<TableMetadata>> everyTable) {
    this.table = table;
    this.orphans = new Orphans(table, everyTable);
    this.everyTable = everyTable;
  }

  @Override
  public Optional<FileService> fileService() {
    return S3Tables.holds(table) ? Optional.of(S3Tables.SERVICE) : Optional.empty();
  }

  @Override
  public Action tidyIndex() {
    if (table.snapshot() == null) {
      return Action.NONE;
    }
    Manifests manifests = new Manifests(table);
    List<DeleteFile> dangling = manifests.danglingDeletes();
    List<ManifestFile> mergeable = manifests.mergeable();
    return new Action(
        (long) dangling.size() + mergeable.size(), () -> manifests.tidy(dangling, mergeable));
  }

  @Override
  public Action repairBounds() {
    return table.hasUncheckedBounds() ? new FalseBounds(table).plan() : Action.NONE;
  }

  @Override
  public Action expire(int commitsToKeep, Instant abandonedBefore) {
    if (!mayDeleteFiles()) {
      return Action.NONE;
    }
    Expiry expiry = new Expiry(table);
    List<Snapshot> chosen = expiry.choose(commitsToKeep, abandonedBefore);
    return new Action(chosen.size(), () -> expiry.expire(chosen, false));
  }

  @Override
  public Action removeOrphans(Instant writtenBefore) {
    if (!mayDeleteFiles() || S3Tables.holds(table) || !orphans.canList()) {
      return Action.NONE;
    }
    List<String> unused = orphans.leftovers(orphans.list(), writtenBefore);
    return new Action(unused.size(), () -> unused.forEach(table.io()::deleteFile));
  }

  /**
   * The folder is listed before the commit that fences. A commit with a file in that list has then
   * either taken effect already, or never will.
   */
  void purge() {
    requirePurgeable();
    if (table.snapshot() == null) {
      return;
    }
    if (S3Tables.holds(table)) {
      forgetEarlierCommits();
      return;
    }
    List<FileInfo> listed = orphans.list();
    forgetEarlierCommits();
    table.reload().metadata().previousFiles().forEach(entry -> table.io().deleteFile(entry.file()));
    orphans.allUnused(listed).forEach(table.io()::deleteFile);
  }

  @Override
  public void removeOldVersions(Instant writtenBy) {
    if (!S3Tables.holds(table)) {
      ObjectVersions.remove(table, writtenBy, everyTable);
    }
  }

  private void forgetEarlierCommits() {
    new Manifests(table).purge();
    IcebergTable fenced = table.reload();
    List<Snapshot> earlier =
        fenced.metadata().snapshots().stream()
            .filter(snapshot -> !snapshot.equals(fenced.snapshot()))
            .toList();
    // The names of a document's members can be values. Not every REST catalog can remove a schema.
    new Expiry(fenced).expire(earlier, fenced.writesOwnMetadata());
  }

  private void requirePurgeable() {
    List<String> refs =
        table.metadata().refs().keySet().stream()
            .filter(ref -> !ref.equals(SnapshotRef.MAIN_BRANCH))
            .sorted()
            .toList();
    if (!refs.isEmpty()) {
      throw refusal("its tags or branches " + refs + " keep old rows. Drop them");
    }
    if (!mayDeleteFiles()) {
      throw refusal("it has gc.enabled=false. Set that to true");
    }
    if (!S3Tables.holds(table) && !orphans.canList()) {
      throw refusal("its file layer cannot list files. Choose another io-impl");
    }
    if (table.marker().isPresent() && table.foreignChange().isPresent()) {
      throw refusal(table.foreignChange().get() + ". Let 'varve run' deal with that");
    }
  }

  private VarveException refusal(String reason) {
    return VarveException.failed("Cannot purge %s: %s, and try again.", table.name(), reason);
  }

  private boolean mayDeleteFiles() {
    return table.metadata().propertyAsBoolean(TableProperties.GC_ENABLED, true);
  }
}
