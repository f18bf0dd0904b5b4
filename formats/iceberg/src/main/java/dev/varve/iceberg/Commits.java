package dev.varve.iceberg;

import dev.varve.ExitStatus;
import dev.varve.VarveException;
import dev.varve.internal.base.util.StoredJson;
import dev.varve.internal.format.CommitConflict;
import dev.varve.internal.format.TableName;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.SnapshotAncestryValidator;
import org.apache.iceberg.SnapshotUpdate;
import org.apache.iceberg.Transaction;
import org.apache.iceberg.UpdateProperties;
import org.apache.iceberg.exceptions.AlreadyExistsException;
import org.apache.iceberg.exceptions.CommitFailedException;
import org.apache.iceberg.exceptions.NotFoundException;
import org.apache.iceberg.exceptions.ValidationException;
import org.jspecify.annotations.Nullable;

/** The steps that all of Varve's Iceberg commits share. */
final class Commits {
  private Commits() {}

  /** Ends a transaction with a snapshot, which becomes the table's {@link LastCommit}. */
  static void finish(
      Transaction transaction,
      SnapshotUpdate<?> update,
      CommitKind kind,
      SnapshotAncestryValidator fence,
      @Nullable String marker) {
    finish(transaction, update, kind, fence, marker, false);
  }

  /** As above. A commit that {@code repairsBounds} begins the record of {@link CheckedBounds}. */
  static void finish(
      Transaction transaction,
      SnapshotUpdate<?> update,
      CommitKind kind,
      SnapshotAncestryValidator fence,
      @Nullable String marker,
      boolean repairsBounds) {
    Snapshot base = transaction.table().currentSnapshot();
    boolean checked =
        repairsBounds || base == null || CheckedBounds.holds(transaction.table().properties());
    SnapshotAncestryValidator unbroken = CheckedBounds.unbrokenSince(base);
    kind.stamp(update);
    if (checked) {
      CheckedBounds.stamp(update);
    }
    update.validateWith(
        ancestors -> fence.validate(ancestors) && (!checked || unbroken.validate(ancestors)));
    ManifestThreads.use(update, transaction.table().io());
    try {
      update.commit();
    } catch (NotFoundException e) {
      throw new CommitFailedException(e, "The base has expired");
    }
    UpdateProperties properties = transaction.updateProperties();
    LastCommit last = LastCommit.at(transaction.table().currentSnapshot());
    properties.set(LastCommit.PROPERTY, StoredJson.write(last));
    if (checked) {
      properties.set(CheckedBounds.PROPERTY, String.valueOf(last.snapshot()));
    }
    if (marker != null) {
      properties.set(IcebergTable.MARKER, marker);
    }
    properties.commit();
    transaction.commitTransaction();
  }

  /** Tells a commit that lost a race from one whose outcome is unknown. */
  static void attempt(TableName name, Runnable commit) {
    try {
      commit.run();
    } catch (VarveException e) {
      throw e;
    } catch (RuntimeException e) {
      if (isConflict(e)) {
        throw new CommitConflict(name, e);
      }
      // The files stay. The next run finds out from the marker.
      throw new VarveException(
          ExitStatus.FAILED,
          "Cannot commit to %s: %s. Nothing is lost; run again."
              .formatted(name, VarveException.describe(e).replaceFirst("\\.$", "")),
          e);
    }
  }

  /** Iceberg takes a base that was rolled back or has expired for a wrong argument. */
  private static boolean isConflict(RuntimeException e) {
    return e instanceof ValidationException
        || e instanceof CommitFailedException
        || e instanceof AlreadyExistsException
        || (e instanceof IllegalArgumentException
            && String.valueOf(e.getMessage()).contains("is not an ancestor of"));
  }
}
