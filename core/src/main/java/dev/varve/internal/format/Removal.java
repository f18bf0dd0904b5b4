package dev.varve.internal.format;

import dev.varve.internal.base.store.StoredFile;
import java.util.Collection;

/**
 * The planned removal of a table and its files. The catalog lists the table until its data files
 * are gone, so that work which was cut short is found again by the next plan.
 *
 * @param removeOldVersions to follow the work; throws a {@link dev.varve.VarveException} if a
 *     versioned bucket may still keep some of the files
 */
public record Removal(
    Finding finding, long files, long bytes, Runnable work, Runnable removeOldVersions) {
  /** Leaves a table that Varve did not make as it is. */
  public static final Removal OF_FOREIGN_TABLE =
      new Removal(Finding.FOREIGN_TABLE, 0, 0, () -> {}, () -> {});

  /** What was found under the table's name. */
  public enum Finding {
    NOTHING,
    /** A table of Varve's, or some files of one. */
    OWN_TABLE,
    FOREIGN_TABLE
  }

  /** For a format whose folders are its catalog. */
  public static Removal of(
      Collection<StoredFile> files, Runnable work, Runnable removeOldVersions) {
    return new Removal(
        files.isEmpty() ? Finding.NOTHING : Finding.OWN_TABLE,
        files.size(),
        files.stream().mapToLong(StoredFile::bytes).sum(),
        work,
        removeOldVersions);
  }
}
