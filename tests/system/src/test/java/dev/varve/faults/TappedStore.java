package dev.varve.faults;

import dev.varve.internal.base.store.Location;
import dev.varve.internal.base.store.Store;
import dev.varve.internal.base.store.StoredFile;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Path;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;

/**
 * A store whose every call passes a {@link Tap}. Listings and put-if-absent play the catalog's
 * part.
 */
record TappedStore(Store store, Tap tap) implements Store {
  private interface Step {
    void take() throws IOException;
  }

  @Override
  public void list(Location folder, Consumer<StoredFile> each) throws IOException {
    run(Call.Kind.READ_CATALOG, folder, () -> store.list(folder, each));
  }

  @Override
  public Children children(Location folder) throws IOException {
    return pass(Call.Kind.READ_CATALOG, folder, () -> store.children(folder));
  }

  @Override
  public Optional<StoredFile> find(Location file) throws IOException {
    return pass(Call.Kind.READ_FILE, file, () -> store.find(file));
  }

  @Override
  public InputStream read(Location file, long from, long length) throws IOException {
    return pass(Call.Kind.READ_FILE, file, () -> store.read(file, from, length));
  }

  @Override
  public void download(StoredFile file, Path target) throws IOException {
    run(Call.Kind.READ_FILE, file.location(), () -> store.download(file, target));
  }

  @Override
  public void move(Path file, Location target) throws IOException {
    run(Call.Kind.CREATE_FILE, target, () -> store.move(file, target));
  }

  @Override
  public void write(Location file, byte[] contents) throws IOException {
    run(Call.Kind.CREATE_FILE, file, () -> store.write(file, contents));
  }

  /**
   * After a lost connection the request is repeated, as S3's client does, and meets its own file.
   */
  @Override
  public boolean create(Location file, byte[] contents) throws IOException {
    try {
      return tap.pass(
          new Call(kindOfCreating(file), file.text()), () -> store.create(file, contents));
    } catch (Outage e) {
      if (e.isConnectionLost()) {
        return store.create(file, contents);
      }
      throw new IOException(e.getMessage(), e);
    }
  }

  @Override
  public void copy(Location file, Location target) throws IOException {
    run(Call.Kind.CREATE_FILE, target, () -> store.copy(file, target));
  }

  /** One at a time, so that a failure can come between any two. */
  @Override
  public void delete(Collection<Location> files) throws IOException {
    for (Location file : files) {
      run(Call.Kind.DELETE_FILE, file, () -> store.delete(List.of(file)));
    }
  }

  /** Of the several files that a Hudi commit creates, its entry in the journal decides it. */
  private static Call.Kind kindOfCreating(Location file) {
    boolean decides =
        !file.text().contains("/.hoodie") || file.name().matches("0*[1-9]\\d*\\.json");
    return decides ? Call.Kind.WRITE_CATALOG : Call.Kind.CREATE_FILE;
  }

  private void run(Call.Kind kind, Location subject, Step step) throws IOException {
    pass(
        kind,
        subject,
        () -> {
          step.take();
          return true;
        });
  }

  private <T> T pass(Call.Kind kind, Location subject, Tap.Effect<T, IOException> effect)
      throws IOException {
    try {
      return tap.pass(new Call(kind, subject.text()), effect);
    } catch (Outage e) {
      throw new IOException(e.getMessage(), e);
    }
  }
}
