package dev.varve.internal.pipeline.source.files;

import dev.varve.internal.base.store.Location;
import dev.varve.internal.state.ledger.Origin.Stamp;
import java.io.IOException;
import java.io.InputStream;
import java.io.Serializable;
import java.nio.file.Path;
import java.util.List;
import java.util.OptionalLong;

/** Where a source's files lie: on a disk, or in an object store. */
public interface FileLister {
  /** A data file. Its path is below the folder that was listed, with forward slashes. */
  record Item(String path, Stamp stamp, Handle handle) {}

  /** Reaches one version of a file. Two handles of one version are equal. */
  interface Handle extends Serializable {
    /** The file on this machine, where it stays until it is released. */
    Path open() throws IOException;

    /** Some of its bytes, without fetching all of it. */
    InputStream peek(long from, long length) throws IOException;

    boolean isUnchanged(Stamp stamp);

    /** When a file beside it was last written, in microseconds. */
    OptionalLong modifiedBeside(String name);

    /** Whether it shows only once it is whole. */
    default boolean isAtomic() {
      return false;
    }

    /** Starts to download it, if there is room. */
    default void prefetch() {}

    default void release() {}
  }

  boolean isFolder(Location folder);

  /** In order of path. Passes over the lake, if it lies within. */
  List<Item> list(Location folder, List<String> problems);
}
