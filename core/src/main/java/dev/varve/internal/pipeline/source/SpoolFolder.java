package dev.varve.internal.pipeline.source;

import dev.varve.internal.base.sql.Session;
import dev.varve.internal.base.util.Scratch;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * The part of a session's scratch space that holds decoded files. They are about as large as the
 * input, and are not needed once it is staged, so they make room for the mirror's and the
 * history's.
 */
public final class SpoolFolder {
  private final Session session;
  private @Nullable Scratch folder;

  private SpoolFolder(Session session) {
    this.session = session;
  }

  public static SpoolFolder of(Session session) {
    return session.once(SpoolFolder.class, () -> new SpoolFolder(session));
  }

  public Scratch scratch() {
    if (folder == null) {
      folder = session.scratch().child();
    }
    return folder;
  }

  public void clear() {
    if (folder != null) {
      // Removing gigabytes takes long enough to be done beside the merge.
      CompletableFuture<Void> removal = CompletableFuture.runAsync(folder::close);
      session.onClose(removal::join);
      folder = null;
    }
  }
}
