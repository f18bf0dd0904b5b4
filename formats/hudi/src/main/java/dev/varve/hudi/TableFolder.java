package dev.varve.hudi;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.varve.internal.base.store.Location;
import dev.varve.internal.base.store.StoredFile;
import dev.varve.internal.format.LakeAccess;
import dev.varve.internal.format.TableName;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.Collection;
import java.util.List;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.TreeMap;

/** One table's files, by their paths within its folder. */
record TableFolder(LakeAccess lake, TableName name) {
  static final String META = ".hoodie";
  static final String PROPERTIES = META + "/hoodie.properties";

  private interface Call<T> {
    T on(Location file) throws IOException;
  }

  /** A path within a partition, which may be the table's folder itself. */
  static String join(String partition, String file) {
    return partition.isEmpty() ? file : partition + "/" + file;
  }

  static String partitionOf(String path) {
    return path.substring(0, Math.max(0, path.lastIndexOf('/')));
  }

  Location location(String path) {
    return lake.folder(name).child(path);
  }

  /** Every file at any depth below a folder. */
  NavigableMap<String, StoredFile> list(String folder) {
    Location root = location("");
    NavigableMap<String, StoredFile> files = new TreeMap<>();
    return call(
        "list",
        folder,
        below -> {
          lake.store().list(below, file -> files.put(root.pathTo(file.location()), file));
          return files;
        });
  }

  boolean exists(String path) {
    return call("look for", path, lake.store()::find).isPresent();
  }

  /** Empty if the file is not there, or has nothing in it. */
  Optional<String> text(String path) {
    return call(
        "read",
        path,
        file -> {
          try (InputStream in = lake.store().read(file)) {
            return Optional.of(new String(in.readAllBytes(), UTF_8)).filter(s -> !s.isEmpty());
          } catch (NoSuchFileException e) {
            return Optional.empty();
          }
        });
  }

  /** As {@link Store#create}. */
  @CanIgnoreReturnValue
  boolean create(String path, byte[] contents) {
    return call("write", path, file -> lake.store().create(file, contents));
  }

  void write(String path, byte[] contents) {
    Location file = location(path);
    try {
      if (file.isLocal()) {
        // If Hadoop wrote the old file, it would hold the new one to that file's checksum.
        lake.store().delete(List.of(file.parent().child("." + file.name() + ".crc")));
      }
      lake.store().write(file, contents);
    } catch (IOException e) {
      throw failure("write", path, e);
    }
  }

  void move(Path file, String path) {
    try {
      lake.store().move(file, location(path));
    } catch (IOException e) {
      throw failure("write", path, e);
    }
  }

  /** In no set order. */
  void delete(Collection<String> paths) {
    try {
      if (!paths.isEmpty()) {
        lake.store().delete(paths.stream().map(this::location).toList());
      }
    } catch (IOException e) {
      throw failure("delete files in", "", e);
    }
  }

  private <T> T call(String verb, String path, Call<T> call) {
    try {
      return call.on(location(path));
    } catch (IOException e) {
      throw failure(verb, path, e);
    }
  }

  private UncheckedIOException failure(String verb, String path, IOException cause) {
    return new UncheckedIOException("Cannot " + verb + " " + location(path), cause);
  }
}
