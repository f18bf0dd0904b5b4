package dev.varve.internal.pipeline.source;

import dev.varve.internal.base.sql.Session;
import dev.varve.internal.base.util.Scratch;
import org.jspecify.annotations.Nullable;

/**
 * The part of a session's scratch space that holds decoded files. They are about as large as the
 * input, and are not needed once it is staged, so they make room for the mirror's and the
 * history's.
 */
public final class SpoolFolder {
  private final Scratch parent;
  private @Nullable Scratch folder;

  private SpoolFolder(Scratch parent) {
    this.parent = parent;
  }

  public static SpoolFolder of(Session session) {
    return session.once(SpoolFolder.class, () -> new SpoolFolder(session.scratch()));
  }

  public Scratch scratch() {
    if (folder == null) {
      folder = parent.child();
    }
    return folder;
  }

  public void clear() {
    if (folder != null) {
      folder.close();
      folder = null;
    }
  }
}
