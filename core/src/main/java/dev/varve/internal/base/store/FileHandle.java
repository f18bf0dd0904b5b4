package dev.varve.internal.base.store;

import dev.varve.internal.base.util.Scratch;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;

/** A file of a table, which DuckDB can read through {@link RemoteReads}. It never changes. */
public sealed interface FileHandle {
  /** Where DuckDB finds it. A remote file is there only while a statement reads it. */
  Path path();

  /** The size that it has now; empty if it is gone. */
  OptionalLong presentBytes();

  /** The size that it was written with. */
  long bytes();

  /** The caller reads {@code length} bytes at most. */
  InputStream read(long from, long length) throws IOException;

  /** A file that lies within this one. */
  FileHandle part(long from, long length, Scratch scratch);

  /** The whole file on this machine, for a reader other than DuckDB. */
  Path fetch(Scratch scratch) throws IOException;

  /** A file on this machine. */
  record Local(Path path) implements FileHandle {
    @Override
    public OptionalLong presentBytes() {
      return Files.isRegularFile(path)
          ? OptionalLong.of(path.toFile().length())
          : OptionalLong.empty();
    }

    @Override
    public long bytes() {
      return path.toFile().length();
    }

    @Override
    public InputStream read(long from, long length) throws IOException {
      return new LocalStore().read(Location.of(path), from, length);
    }

    @Override
    public FileHandle part(long from, long length, Scratch scratch) {
      Path part = scratch.next("");
      try (InputStream in = read(from, length)) {
        Files.copy(in, part);
      } catch (IOException e) {
        throw new UncheckedIOException("Cannot read " + path, e);
      }
      return new Local(part);
    }

    @Override
    public Path fetch(Scratch scratch) {
      return path;
    }

    @Override
    public String toString() {
      return path.toString();
    }
  }

  /** A file in an object store. Two handles of one file are equal. */
  record Remote(Path path, String location, long bytes, Access access, RemoteReads reads)
      implements FileHandle {
    @Override
    public OptionalLong presentBytes() {
      try {
        return access.size();
      } catch (IOException e) {
        throw new UncheckedIOException("Cannot look for " + location, e);
      }
    }

    @Override
    public InputStream read(long from, long length) throws IOException {
      return access.read(from, length);
    }

    @Override
    public FileHandle part(long start, long partBytes, Scratch scratch) {
      return reads.remote(
          location + "#" + start,
          partBytes,
          new Access() {
            @Override
            public InputStream read(long from, long length) throws IOException {
              return access.read(start + from, length);
            }

            @Override
            public OptionalLong size() {
              return OptionalLong.of(partBytes);
            }
          });
    }

    @Override
    public Path fetch(Scratch scratch) throws IOException {
      Path copy = scratch.next("");
      try (OutputStream out = Files.newOutputStream(copy)) {
        for (long from = 0; from < bytes; from += SparseCopy.REQUEST_BYTES) {
          try (InputStream in = read(from, Math.min(SparseCopy.REQUEST_BYTES, bytes - from))) {
            in.transferTo(out);
          }
        }
      }
      return copy;
    }

    @Override
    public boolean equals(@Nullable Object other) {
      return other instanceof Remote remote && remote.path.equals(path);
    }

    @Override
    public int hashCode() {
      return path.hashCode();
    }

    @Override
    public String toString() {
      return location;
    }
  }

  /** Reaches a remote file, with whatever credentials its table has. */
  interface Access {
    /** The caller reads {@code length} bytes at most. */
    InputStream read(long from, long length) throws IOException;

    OptionalLong size() throws IOException;

    /** For a file that tasks have staged. */
    default void copyTo(Location target) throws IOException {
      throw new IOException("Only a staged file can be copied to " + target);
    }
  }
}
