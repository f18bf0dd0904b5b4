package dev.varve.internal.base.store;

import dev.varve.VarveException;
import dev.varve.internal.base.util.Plugins;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Path;
import java.time.Instant;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * A local disk or an object store. Safe for use from several threads. A file that is not there is a
 * {@link NoSuchFileException}. Whatever has been written survives a loss of power, and a reader
 * sees all of a file or none of it.
 */
public interface Store extends AutoCloseable {
  /** What lies directly in a folder. */
  record Children(List<StoredFile> files, List<Location> folders) {}

  /** Shows every file below a folder, in no set order. A folder that is not there is empty. */
  void list(Location folder, Consumer<StoredFile> each) throws IOException;

  Children children(Location folder) throws IOException;

  Optional<StoredFile> find(Location file) throws IOException;

  /** Reads from a position, at most {@code length} bytes. */
  InputStream read(Location file, long from, long length) throws IOException;

  default InputStream read(Location file) throws IOException {
    return read(file, 0, Long.MAX_VALUE);
  }

  /**
   * Copies the very version that was listed to a local file.
   *
   * @throws FileChanged if it has been written since
   */
  void download(StoredFile file, Path target) throws IOException;

  /** Takes a local file away, to a name that is not in use. */
  void move(Path file, Location target) throws IOException;

  /** As {@link #move}, for a file that need not survive a loss of power. */
  default void moveWorkingFile(Path file, Location target) throws IOException {
    move(file, target);
  }

  /** Copies a file within the store, to a name that is not in use. */
  void copy(Location file, Location target) throws IOException;

  /** Writes a small file, over any that is there. */
  void write(Location file, byte[] contents) throws IOException;

  /**
   * Writes a small file unless there is one, and says whether it did. Of several callers at once,
   * one wins. A request that was repeated can lose to itself, so a loser should look at the file.
   */
  boolean create(Location file, byte[] contents) throws IOException;

  /** Files that are not there are passed over. */
  void delete(Collection<Location> files) throws IOException;

  /** Whether the store keeps deleted or overwritten files below a folder, written by some time. */
  default boolean hasOldVersions(Location folder, Instant writtenBy) {
    return false;
  }

  /**
   * Deletes for good what the store keeps of such files, names included.
   *
   * @throws VarveException if any may be left
   */
  default void removeOldVersions(Location folder, Instant writtenBy) {}

  /** Opens the queue to which the store sends word of its files. */
  default StoreEvents arrivals(String queue) {
    throw VarveException.wrongSettings("Only a source in S3 can have a queue.");
  }

  @Override
  default void close() {}

  /** The store in which a location lies. */
  static Store of(Location location) {
    return of(location, null);
  }

  /** The same through another library's client, if it is one that the store can use. */
  static Store of(Location location, @Nullable Object client) {
    if (location.isLocal()) {
      return new LocalStore();
    }
    return Plugins.find(Kind.class, location.scheme(), Kind::scheme)
        .orElseThrow(
            () ->
                VarveException.wrongSettings(
                    "Cannot reach %s. Write a folder, or s3://bucket/prefix with varve-aws on the"
                        + " class path.",
                    location))
        .open(client);
  }

  /** A kind of remote store, found through {@link java.util.ServiceLoader}. */
  interface Kind {
    String scheme();

    Store open(@Nullable Object client);
  }
}
