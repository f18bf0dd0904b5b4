package dev.varve.internal.pipeline.upkeep;

import static java.time.temporal.ChronoUnit.DAYS;

import dev.varve.internal.format.TableStats;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * Why upkeep is under way, and so which of its steps are due.
 *
 * @param runStart when the run began that upkeep follows; null if upkeep was asked for
 */
record UpkeepTrigger(@Nullable Instant runStart, boolean dryRun, boolean onCluster) {
  private static final int CLUSTER_SCALE = 64;

  private static final int MANY_INDEX_FILES = 32;
  private static final int FILES_IN_A_RUN = 8;

  boolean isThorough() {
    return runStart == null;
  }

  /** A run leaves what is beyond this to later ones, so that none of them takes very long. */
  long mostBytesToCompact(long fileBytes) {
    return isThorough() ? Long.MAX_VALUE : FILES_IN_A_RUN * fileBytes * scale();
  }

  /** How many times one machine's work can be done at once. */
  int scale() {
    return onCluster ? CLUSTER_SCALE : 1;
  }

  /** No data file has more than one delete file of Varve's, so any beyond that may be stale. */
  boolean isIndexDue(TableStats stats) {
    return isThorough()
        || stats.indexFiles() >= MANY_INDEX_FILES
        || stats.deleteFiles() > stats.dataFiles();
  }

  /** Expiry is a commit too, so a run lets a tenth too many gather first. */
  boolean isExpiryDue(TableStats stats, int commitsToKeep) {
    return isThorough() || stats.commits().size() - commitsToKeep > commitsToKeep / 10;
  }

  /** Listing a folder is dear, so only a table's first run of each day does it. */
  boolean isSweepDue(TableStats stats) {
    Instant start = runStart;
    return start == null
        || stats.commits().stream()
            .filter(time -> time.isBefore(start))
            .findFirst()
            .filter(previous -> previous.isBefore(Instant.now().truncatedTo(DAYS)))
            .isPresent();
  }
}
