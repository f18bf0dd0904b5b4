package dev.varve.delta;

import dev.varve.VarveException;
import dev.varve.internal.base.store.StoredFile;
import dev.varve.internal.format.CommitConflict;
import java.util.List;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * Puts a change into a table's log, as the next version's file, if no such file exists.
 *
 * <p>The store's answer does not settle it. A request that was repeated loses to itself, and a slow
 * writer can win a version whose file has been cleaned up. So the table is read back, and the
 * commit counts only if the table names it.
 */
final class Committer {
  private static final int TRIES = 100;

  private final DeltaLog log;
  private final UUID tableId;

  Committer(DeltaLog log, UUID tableId) {
    this.tableId = tableId;
    this.log = log;
  }

  /** Returns the table as it is afterwards, which others may have changed again. */
  DeltaTable commit(@Nullable DeltaTable base, Change change) {
    if (base != null && log.latest().filter(now -> now.id().equals(tableId)).isEmpty()) {
      // The next version would be free, and begin a log that nobody can read.
      throw new CommitConflict(log.name(), new IllegalStateException("The table has been dropped"));
    }
    DeltaTable previous = base;
    for (int tries = 0; tries < TRIES; tries++) {
      long version = previous == null ? 0 : previous.version() + 1;
      boolean written = write(previous, change);
      DeltaTable now = log.latest().orElseThrow(this::unknown);
      LastCommit last = now.lastCommit().orElse(LastCommit.NONE);
      if (last.recent().containsValue(change.id())) {
        return now;
      }
      if (written) {
        if (!last.remembers(version) || now.listing().lastCheckpoint() <= version) {
          throw unknown();
        }
        withdraw(now.listing().commits().get(version));
      }
      if (base == null || !change.canFollow(base, now)) {
        break;
      }
      previous = now;
    }
    throw new CommitConflict(log.name(), new IllegalStateException("The table has changed"));
  }

  private boolean write(@Nullable DeltaTable previous, Change change) {
    return log.attempt(
        "commit to",
        () ->
            Kernel.commit(
                previous == null ? log.engine(Listing.EMPTY, null) : previous.engine(),
                previous == null ? null : previous.snapshot(),
                tableId,
                change.definitionAfter(previous),
                change.actions()));
  }

  private void withdraw(@Nullable StoredFile commit) {
    if (commit != null) {
      log.delete(List.of(commit.location()));
    }
  }

  private VarveException unknown() {
    return VarveException.external(
        "Other writers have changed %s so much that it is unknown whether a commit took effect."
            + " Nothing was lost; run again.",
        log.name());
  }
}
