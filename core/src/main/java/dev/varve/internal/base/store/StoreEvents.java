package dev.varve.internal.base.store;

import java.io.IOException;
import java.util.Set;

/** Word of files that were written or removed. Any of it may be lost, late or doubled. */
public interface StoreEvents extends AutoCloseable {
  /** Takes the word that has come since the last call. It may leave some for the next. */
  Set<Location> take() throws IOException;

  @Override
  void close();
}
