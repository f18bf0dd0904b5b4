package dev.varve.internal.base.store;

import java.io.IOException;
import java.util.Set;

/**
 * Notifications from an object store that files were written or removed. Any of them may be lost,
 * late or repeated.
 */
public interface StoreEvents extends AutoCloseable {
  /** Takes the word that has come since the last call. It may leave some for the next. */
  Set<Location> take() throws IOException;

  @Override
  void close();
}
