package dev.varve.iceberg;

import static org.apache.iceberg.SnapshotSummary.TOTAL_POS_DELETES_PROP;
import static org.apache.iceberg.SnapshotSummary.TOTAL_RECORDS_PROP;

import com.fasterxml.jackson.annotation.JsonProperty;
import dev.varve.internal.base.util.StoredJson;
import dev.varve.internal.format.DataFile;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.iceberg.ContentFile;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.TableMetadata;
import org.jspecify.annotations.Nullable;

/**
 * The record of Varve's latest commit, by which other engines' later changes are detected. It is a
 * table property, so it outlasts both a rollback and the expiry of its snapshot.
 *
 * @param rows those alive; null if other appends may have come first
 */
record LastCommit(
    @JsonProperty("snapshot") long snapshot,
    @JsonProperty("sequence") long sequence,
    @JsonProperty("rows") @Nullable Long rows) {
  static final String PROPERTY = "varve.last-commit";

  /** What has happened to the rows since. */
  enum Finding {
    UNCHANGED,
    ROLLED_BACK,
    CHANGED,
    UNKNOWN
  }

  static Optional<LastCommit> of(TableMetadata metadata) {
    return Optional.ofNullable(metadata.properties().get(PROPERTY))
        .map(json -> StoredJson.read(json, LastCommit.class));
  }

  static LastCommit at(Snapshot snapshot) {
    long rows =
        Summaries.number(snapshot, TOTAL_RECORDS_PROP)
            - Summaries.number(snapshot, TOTAL_POS_DELETES_PROP);
    return new LastCommit(
        snapshot.snapshotId(),
        snapshot.sequenceNumber(),
        CommitKind.of(snapshot) == CommitKind.UNMARKED ? null : rows);
  }

  Finding check(IcebergTable table) {
    List<Snapshot> ancestry = table.ancestry();
    for (Snapshot current : ancestry) {
      if (current.snapshotId() == snapshot) {
        return Finding.UNCHANGED;
      }
      CommitKind kind = CommitKind.of(current);
      if (!kind.isForeign() || current.sequenceNumber() < sequence) {
        return Finding.ROLLED_BACK;
      }
      if (kind == CommitKind.FOREIGN_CHANGE) {
        return Finding.CHANGED;
      }
      if (Long.valueOf(snapshot).equals(current.parentId())) {
        return Finding.UNCHANGED;
      }
    }
    return ancestry.isEmpty() ? Finding.CHANGED : checkFiles(table);
  }

  /**
   * For an ancestry that expiry has cut. A file written by a change has a later sequence number
   * than this commit, and so has any file compacted from it; a rollback leaves only earlier ones.
   * Dropping whole files leaves no number behind, but shows in the count.
   */
  private Finding checkFiles(IcebergTable table) {
    if (rows == null) {
      return Finding.UNKNOWN;
    }
    List<DataFile> files = table.files();
    if (files.stream().mapToLong(file -> file.rows() - file.deadRows()).sum() != rows) {
      return Finding.CHANGED;
    }
    long newest =
        files.stream()
            .map(table::task)
            .<ContentFile<?>>flatMap(
                task -> Stream.concat(Stream.of(task.file()), task.deletes().stream()))
            .mapToLong(ContentFile::dataSequenceNumber)
            .max()
            .orElse(sequence);
    return newest == sequence ? Finding.UNCHANGED : Finding.UNKNOWN;
  }
}
