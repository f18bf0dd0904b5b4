package dev.varve.internal.pipeline.source.files.loads;

import dev.varve.internal.state.ledger.LedgerEntry;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * What is known of a load's file when the rules judge it.
 *
 * @param modified its modification time, in microseconds
 * @param latest the last version of its path that counts, if any. It has another path only if the
 *     file has been gzipped since
 * @param repeats a version taken earlier that has the same contents, if any
 * @param oldStamps whether each load may bear the same stamp, which then tells none from another
 * @param hasGrown whether it is {@code latest} with more appended. That takes a read of the file,
 *     so it is asked last
 */
public record LoadFile(
    String path,
    LoadName name,
    long modified,
    @Nullable LedgerEntry latest,
    @Nullable LedgerEntry repeats,
    Finding finding,
    boolean oldStamps,
    BooleanSupplier hasGrown) {
  /** What this run has found out by trying to stage the file. */
  public enum Finding {
    NONE,
    /** It cannot be read, and the ledger has yet to record that. */
    UNREADABLE,
    /** It cannot be read, as the ledger has recorded. */
    STILL_UNREADABLE,
    /** It is of a later load than the part that it overwrote, whatever its bytes suggest. */
    OF_LATER_LOAD
  }

  boolean isUnreadable() {
    return finding == Finding.UNREADABLE || finding == Finding.STILL_UNREADABLE;
  }

  /** Whether the rows of one of its versions tell which load they belong to. */
  boolean isDated(@Nullable LedgerEntry version) {
    return version != null && version.contents().dated() && !oldStamps;
  }

  boolean hasNewContents() {
    return repeats == null;
  }

  /** Whether the same contents have been written again since they were taken as input. */
  boolean isRewrittenSinceTaken() {
    return repeats != null && isRewritten(repeats, repeats.origin().modified());
  }

  /** Whether the same contents have been written again since a run last noted them as a repeat. */
  boolean isRewrittenSinceSeen() {
    return repeats != null && isRewritten(repeats, repeats.origin().seen().modified());
  }

  /** As {@link #isRewrittenSinceSeen}, whether or not it carries a time. */
  boolean hasNewStamp() {
    return repeats != null && modified != repeats.origin().seen().modified();
  }

  /** Rows that carry their time belong to one load only, so writing them again means nothing. */
  private boolean isRewritten(LedgerEntry same, long knownModified) {
    return !isDated(same) && modified != knownModified;
  }
}
