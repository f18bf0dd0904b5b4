package dev.varve.internal.base.store;

import java.io.IOException;
import java.io.InputStream;
import java.util.OptionalLong;

/** Reaches a file through a {@link Store}, with this process's own credentials. */
public record StoreAccess(Store store, Location file) implements FileHandle.Access {
  @Override
  public InputStream read(long from, long length) throws IOException {
    return store.read(file, from, length);
  }

  @Override
  public OptionalLong size() throws IOException {
    return store.find(file).stream().mapToLong(StoredFile::bytes).findFirst();
  }

  @Override
  public void copyTo(Location target) throws IOException {
    store.copy(file, target);
  }
}
