package dev.varve.internal.format;

import java.time.Instant;
import java.util.List;
import java.util.Optional;

/** A table as it was at one commit. */
public interface Table {
  TableName name();

  List<StoredField> fields();

  /** The columns under the names that other engines see, which one of them may have changed. */
  List<StoredField> shownFields();

  /** Whether Varve made the table. */
  boolean isOwn();

  /** The text that Varve's latest commit carried; empty if there has been none. */
  Optional<String> marker();

  /** The live files that may hold rows within all the bounds. */
  List<DataFile> files(List<Bounds> bounds);

  default List<DataFile> files() {
    return files(List.of());
  }

  /** The size of the live files, found without listing them. */
  long bytes();

  TableStats stats();

  /** What someone else has done to the rows since Varve's latest commit, if anything. */
  Optional<String> foreignChange();

  /**
   * Whether other engines' commits have expired before Varve saw them, and what is left neither
   * shows nor rules out a {@link #foreignChange}.
   */
  boolean hasUnseenCommits();

  /**
   * Whether release 0.1.0 has written to the table since it was last found sound. It may then have
   * false column bounds, which {@link #files} does not go by, and rows that those have made wrong.
   */
  default boolean hasUncheckedBounds() {
    return false;
  }

  /** The table as it was then; empty if it did not exist yet. */
  Optional<Table> atCommit(Instant time);
}
