package dev.varve.internal.pipeline.merge;

import dev.varve.internal.format.Edit;
import dev.varve.internal.format.Write;

/**
 * A commit that is ready to be made.
 *
 * @param anew whether its table is made from the changelog alone
 */
public record PlannedCommit(Write write, Edit edit, String marker, boolean anew) {
  public void make() {
    if (anew) {
      write.commitAnew(edit, marker);
    } else {
      write.commit(edit, marker);
    }
  }
}
