package dev.varve.iceberg;

import dev.varve.internal.base.util.StoredJson;
import java.util.Map;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.SnapshotAncestryValidator;
import org.apache.iceberg.SnapshotUpdate;
import org.jspecify.annotations.Nullable;

/**
 * The record that a table has no false bounds, and no rows that such bounds have made wrong.
 *
 * <p>It names the {@link LastCommit} for which that holds, and each commit passes it on. Release
 * 0.1.0 does not, so any commit of that release voids it.
 */
final class CheckedBounds {
  /** Among the table's properties, and in the summary of each snapshot that passed it on. */
  static final String PROPERTY = "varve.bounds-checked";

  private CheckedBounds() {}

  static boolean holds(Map<String, String> properties) {
    String last = properties.get(LastCommit.PROPERTY);
    return last != null
        && String.valueOf(StoredJson.read(last, LastCommit.class).snapshot())
            .equals(properties.get(PROPERTY));
  }

  static void stamp(SnapshotUpdate<?> update) {
    update.set(PROPERTY, "true");
  }

  /** Passes unless a commit of Varve's that lacks the record has come after the base. */
  static SnapshotAncestryValidator unbrokenSince(@Nullable Snapshot base) {
    return ancestors -> {
      for (Snapshot snapshot : ancestors) {
        if (base != null && snapshot.snapshotId() == base.snapshotId()) {
          break;
        }
        if (!CommitKind.of(snapshot).isForeign() && !snapshot.summary().containsKey(PROPERTY)) {
          return false;
        }
      }
      return true;
    };
  }
}
