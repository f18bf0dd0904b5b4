package dev.varve.internal.format;

import java.time.Duration;
import java.time.Instant;
import java.util.Optional;

/**
 * Plans work on one table's metadata and old files. None of it changes the table's rows, and any of
 * it may be cut short.
 */
public interface Housekeeping {
  /**
   * Planned work, and how many files or commits it concerns. Running it may throw {@link
   * CommitConflict}.
   */
  record Action(long count, Runnable work) {
    public static final Action NONE = new Action(0, () -> {});
  }

  /**
   * A service that lets nobody else list or delete a table's files, and removes unused ones itself.
   *
   * @param delay how long that takes by default
   * @param terms a sentence on what the delay depends on
   */
  record FileService(String name, Duration delay, String terms) {}

  /** Where there is one, expiry and {@link Catalog#purge} only forget commits. */
  default Optional<FileService> fileService() {
    return Optional.empty();
  }

  /**
   * Deletes what a versioned bucket keeps of the table's deleted files that were written by then.
   *
   * @throws dev.varve.VarveException if any may be left
   */
  void removeOldVersions(Instant writtenBy);

  /** Merges small index files, and forgets delete files that no longer apply. Counts both. */
  Action tidyIndex();

  /**
   * Takes out false column bounds, and ends {@link Table#hasUncheckedBounds}, so it is only for a
   * table whose rows are right. Counts the files that had any; the work is due even for none.
   */
  default Action repairBounds() {
    return Action.NONE;
  }

  /**
   * Forgets all but the newest commits, and deletes the files that only they used. Counts commits.
   * What the table's own properties, tags or branches ask to keep is kept.
   *
   * @param abandonedBefore commits that were rolled back are kept unless they are older than this
   */
  Action expire(int commitsToKeep, Instant abandonedBefore);

  /**
   * Deletes files that no kept commit uses, if they can be shown to have been written for this very
   * table. Counts files.
   */
  Action removeOrphans(Instant writtenBefore);
}
