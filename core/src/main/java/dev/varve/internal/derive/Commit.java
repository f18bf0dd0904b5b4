package dev.varve.internal.derive;

import dev.varve.internal.lake.Edit;
import dev.varve.internal.lake.Write;

/**
 * A commit that is ready to be made.
 *
 * @param anew whether its table is made from the changelog alone
 */
public record Commit(Write write, Edit edit, String marker, boolean anew) {
  public void make() {
    if (anew) {
      write.commitAnew(edit, marker);
    } else {
      write.commit(edit, marker);
    }
  }
}
