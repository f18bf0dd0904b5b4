package dev.varve.iceberg;

import dev.varve.internal.format.TableStats;
import java.time.Instant;
import java.util.List;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.SnapshotSummary;
import org.apache.iceberg.util.PropertyUtil;
import org.jspecify.annotations.Nullable;

/** Reads snapshots' summaries, which cost no more than loading the table did. */
final class Summaries {
  private Summaries() {}

  static long number(@Nullable Snapshot snapshot, String name) {
    return snapshot == null || snapshot.summary() == null
        ? 0
        : PropertyUtil.propertyAsLong(snapshot.summary(), name, 0);
  }

  /** Takes a snapshot and its ancestors. */
  static TableStats stats(List<Snapshot> ancestry) {
    Snapshot head = ancestry.isEmpty() ? null : ancestry.get(0);
    return new TableStats(
        number(head, SnapshotSummary.TOTAL_DATA_FILES_PROP),
        number(head, SnapshotSummary.TOTAL_DELETE_FILES_PROP),
        number(head, SnapshotSummary.TOTAL_RECORDS_PROP),
        number(head, SnapshotSummary.TOTAL_POS_DELETES_PROP),
        number(head, SnapshotSummary.CREATED_MANIFESTS_COUNT)
            + number(head, SnapshotSummary.KEPT_MANIFESTS_COUNT),
        ancestry.stream().noneMatch(Summaries::isCompaction) && isCut(ancestry)
            ? Integer.MAX_VALUE
            : (int) ancestry.stream().takeWhile(snapshot -> !isCompaction(snapshot)).count(),
        ancestry.stream()
            .map(snapshot -> Instant.ofEpochMilli(snapshot.timestampMillis()))
            .toList());
  }

  private static boolean isCompaction(Snapshot snapshot) {
    return CommitKind.of(snapshot) == CommitKind.COMPACTION;
  }

  private static boolean isCut(List<Snapshot> ancestry) {
    return !ancestry.isEmpty() && ancestry.get(ancestry.size() - 1).parentId() != null;
  }
}
