package dev.varve.iceberg;

import static java.util.stream.Collectors.toSet;
import static org.apache.iceberg.util.PropertyUtil.propertyAsInt;
import static org.apache.iceberg.util.PropertyUtil.propertyAsLong;

import java.time.Instant;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.iceberg.ExpireSnapshots;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.Transaction;
import org.apache.iceberg.util.SnapshotUtil;

/** Expires snapshots, and then deletes the files that only they used. */
final class Expiry {
  private final IcebergTable table;

  Expiry(IcebergTable table) {
    this.table = table;
  }

  /** The snapshots that neither the caller nor the table itself asks to keep. */
  List<Snapshot> choose(int commitsToKeep, Instant abandonedBefore) {
    TableMetadata metadata = table.metadata();
    Map<String, String> properties = metadata.properties();
    long promisedSince =
        System.currentTimeMillis()
            - propertyAsLong(properties, TableProperties.MAX_SNAPSHOT_AGE_MS, 0);
    int count =
        Math.max(
            commitsToKeep, propertyAsInt(properties, TableProperties.MIN_SNAPSHOTS_TO_KEEP, 1));
    List<Long> line = table.ancestry().stream().map(Snapshot::snapshotId).toList();
    // Other engines' commits are judged against Varve's latest, so the way back to it stays.
    int toLast = LastCommit.of(metadata).map(last -> line.indexOf(last.snapshot()) + 1).orElse(0);
    Set<Long> kept = new HashSet<>(line.subList(0, Math.min(line.size(), Math.max(count, toLast))));
    Set<Long> onLine = new HashSet<>(line);
    metadata
        .refs()
        .values()
        .forEach(
            ref -> {
              kept.add(ref.snapshotId());
              SnapshotUtil.ancestorIds(metadata.snapshot(ref.snapshotId()), metadata::snapshot)
                  .stream()
                  .filter(id -> !onLine.contains(id))
                  .forEach(kept::add);
            });
    return metadata.snapshots().stream()
        .filter(snapshot -> !kept.contains(snapshot.snapshotId()))
        .filter(snapshot -> snapshot.timestampMillis() <= promisedSince)
        .filter(
            snapshot ->
                onLine.contains(snapshot.snapshotId())
                    || snapshot.timestampMillis() < abandonedBefore.toEpochMilli())
        .toList();
  }

  /**
   * Iceberg's own clean-up is not used: it deletes a Puffin file when one of several vectors in it
   * is replaced, and it deletes files that were imported from outside the table.
   */
  void expire(List<Snapshot> snapshots, boolean withUnusedSchemas) {
    Commits.attempt(
        table.name(),
        () -> {
          Transaction transaction = table.newTransaction();
          ExpireSnapshots expiry =
              transaction
                  .expireSnapshots()
                  .expireOlderThan(0)
                  .cleanupLevel(ExpireSnapshots.CleanupLevel.NONE);
          snapshots.forEach(snapshot -> expiry.expireSnapshotId(snapshot.snapshotId()));
          expiry.commit();
          if (withUnusedSchemas) {
            // Iceberg counts a snapshot that is expired by its id as one that still uses its
            // schema.
            transaction
                .expireSnapshots()
                .expireOlderThan(0)
                .cleanExpiredMetadata(true)
                .cleanupLevel(ExpireSnapshots.CleanupLevel.NONE)
                .commit();
          }
          transaction.commitTransaction();
        });
    if (S3Tables.holds(table)) {
      return;
    }
    TableMetadata after = table.reload().metadata();
    UsedFiles used = new UsedFiles(table.io());
    used.addStatistics(after);
    used.addSnapshots(after, heirs(after));
    int kept = used.size();
    used.addStatistics(table.metadata());
    used.addSnapshots(
        table.metadata(),
        snapshots.stream()
            .filter(snapshot -> after.snapshot(snapshot.snapshotId()) == null)
            .toList());
    used.after(kept).stream().filter(this::isOwn).forEach(table.io()::deleteFile);
  }

  /**
   * The kept snapshots that use all the old files which any kept one uses. The rest need not be
   * read, since Varve's commits never bring a file back.
   */
  private static List<Snapshot> heirs(TableMetadata metadata) {
    Set<Long> ids = metadata.snapshots().stream().map(Snapshot::snapshotId).collect(toSet());
    return metadata.snapshots().stream()
        .filter(
            snapshot -> !ids.contains(snapshot.parentId()) || CommitKind.of(snapshot).isForeign())
        .toList();
  }

  private boolean isOwn(String location) {
    Map<String, String> properties = table.metadata().properties();
    return Stream.of(
            table.metadata().location(),
            properties.get(TableProperties.WRITE_DATA_LOCATION),
            properties.get(TableProperties.WRITE_METADATA_LOCATION))
        .filter(Objects::nonNull)
        .anyMatch(folder -> Orphans.isWithin(location, folder));
  }
}
