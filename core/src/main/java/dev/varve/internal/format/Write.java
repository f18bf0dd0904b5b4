package dev.varve.internal.format;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** One planned commit. New columns, rows and marker become visible together, or not at all. */
public interface Write {
  /** The columns as they will be, with the ids that new files must carry. */
  List<StoredField> fields();

  /** As it was asked for, unless the table's own properties say otherwise. */
  Storage storage();

  /** Whether columns, partitioning or properties will change, even without rows. */
  boolean changesLayout();

  FileShape shape();

  /**
   * Commits, provided that Varve has made no other commit with a marker since the base, and nobody
   * has changed what the edit relies on. Without a marker, appends do not conflict.
   *
   * <p>After any failure other than a conflict, the commit may or may not have taken effect.
   *
   * @throws CommitConflict if the table must be loaded and the work done again
   */
  void commit(Edit edit, @Nullable String marker);

  /**
   * As {@link #commit}, for an edit that replaces every file with rows that owe nothing to the old
   * ones. It ends {@link Table#hasUncheckedBounds}.
   */
  default void commitAnew(Edit edit, String marker) {
    commit(edit, marker);
  }

  /**
   * Swaps files for others with the same live rows, and leaves the layout and the marker alone.
   * Varve's commits since the base conflict only if they touched those files.
   *
   * @throws CommitConflict if the swap did not take place
   */
  void commitCompaction(List<DataFile> removed, List<NewFile> added);
}
