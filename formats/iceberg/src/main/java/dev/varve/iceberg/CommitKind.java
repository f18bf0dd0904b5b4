package dev.varve.iceberg;

import java.util.EnumSet;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.iceberg.DataOperations;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.SnapshotAncestryValidator;
import org.apache.iceberg.SnapshotUpdate;
import org.jspecify.annotations.Nullable;

/** Who made a snapshot, and why. Varve writes this into the summary of its own. */
enum CommitKind {
  MARKED("marked"),
  UNMARKED("unmarked"),
  COMPACTION("compaction"),
  INDEX("index"),
  PURGE("purge"),
  FOREIGN_COMPACTION("foreign_compaction"),
  FOREIGN_CHANGE("foreign_change");

  private static final String SUMMARY_KEY = "varve.commit";

  private final String word;

  CommitKind(String word) {
    this.word = word;
  }

  static CommitKind of(Snapshot snapshot) {
    String word =
        snapshot.summary() == null ? "" : snapshot.summary().getOrDefault(SUMMARY_KEY, "");
    return Stream.of(values())
        .filter(kind -> kind.word.equals(word))
        .findFirst()
        .orElse(
            DataOperations.REPLACE.equals(snapshot.operation())
                ? FOREIGN_COMPACTION
                : FOREIGN_CHANGE);
  }

  boolean isForeign() {
    return this == FOREIGN_COMPACTION || this == FOREIGN_CHANGE;
  }

  void stamp(SnapshotUpdate<?> update) {
    update.set(SUMMARY_KEY, word);
  }

  /** Passes a commit of this kind if nothing that it minds lies between its base and it. */
  SnapshotAncestryValidator fence(@Nullable Snapshot base) {
    Set<CommitKind> harmless =
        switch (this) {
          case MARKED -> EnumSet.of(COMPACTION, INDEX, FOREIGN_COMPACTION);
          case UNMARKED, COMPACTION -> EnumSet.complementOf(EnumSet.of(PURGE, FOREIGN_CHANGE));
          default -> EnumSet.noneOf(CommitKind.class);
        };
    return ancestors -> {
      for (Snapshot snapshot : ancestors) {
        if (base != null && snapshot.snapshotId() == base.snapshotId()) {
          return true;
        }
        if (!harmless.contains(of(snapshot))) {
          return false;
        }
      }
      return base == null;
    };
  }

  /** Passes only directly on top of a snapshot. */
  static SnapshotAncestryValidator directlyOn(Snapshot base) {
    return INDEX.fence(base);
  }
}
