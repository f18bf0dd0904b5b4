package dev.varve.internal.format;

import dev.varve.ErrorCategory;
import dev.varve.ExitStatus;
import dev.varve.VarveException;

/** Thrown when another writer has committed first. The commit did not take effect. */
public final class CommitConflict extends VarveException {
  private static final long serialVersionUID = 1L;

  public CommitConflict(TableName table, Throwable cause) {
    super(
        ExitStatus.FAILED,
        ErrorCategory.EXTERNAL,
        "Another writer keeps changing "
            + table
            + ". Nothing was lost; run again when it has finished.",
        cause);
  }
}
