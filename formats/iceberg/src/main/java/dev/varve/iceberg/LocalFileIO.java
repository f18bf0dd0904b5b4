package dev.varve.iceberg;

import static java.util.Objects.requireNonNull;

import dev.varve.internal.base.store.LocalStore;
import dev.varve.internal.base.store.Location;
import java.io.BufferedOutputStream;
import java.io.File;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.iceberg.exceptions.NotFoundException;
import org.apache.iceberg.io.BulkDeletionFailureException;
import org.apache.iceberg.io.DelegateFileIO;
import org.apache.iceberg.io.FileInfo;
import org.apache.iceberg.io.InputFile;
import org.apache.iceberg.io.OutputFile;
import org.apache.iceberg.io.PositionOutputStream;

/** Files on a local disk. Each is synced when it is closed, so no commit outlives its files. */
public class LocalFileIO implements DelegateFileIO {
  private static final long serialVersionUID = 1L;

  /** Iceberg's locations are not percent-encoded, so they are not URIs. */
  static String location(Path path) {
    return "file://" + path.toAbsolutePath();
  }

  /** Of a file or folder in any store. */
  static String location(Location place) {
    return place.isLocal() ? location(place.path()) : place.text();
  }

  static Path path(String location) {
    return Path.of(location.replaceFirst("^file:(//)?", ""));
  }

  @Override
  public InputFile newInputFile(String location) {
    return new Input(location, org.apache.iceberg.Files.localInput(path(location).toFile()));
  }

  @Override
  public OutputFile newOutputFile(String location) {
    return new Output(location, path(location));
  }

  @Override
  public void deleteFile(String location) {
    try {
      Files.deleteIfExists(path(location));
    } catch (IOException e) {
      throw new UncheckedIOException("Cannot delete " + location, e);
    }
  }

  /** Otherwise Iceberg hands them to its pool, and sleeps while it waits. */
  @Override
  public void deleteFiles(Iterable<String> locations) {
    int failures = 0;
    for (String location : locations) {
      try {
        deleteFile(location);
      } catch (UncheckedIOException e) {
        failures++;
      }
    }
    if (failures > 0) {
      throw new BulkDeletionFailureException(failures);
    }
  }

  /** Takes a folder. */
  @Override
  public Iterable<FileInfo> listPrefix(String prefix) {
    List<FileInfo> files = new ArrayList<>();
    try {
      new LocalStore()
          .list(
              Location.parse(prefix),
              file ->
                  files.add(
                      new FileInfo(
                          location(file.location().path()), file.bytes(), file.modified() / 1000)));
    } catch (IOException e) {
      throw new UncheckedIOException("Cannot list " + prefix, e);
    }
    return files;
  }

  @Override
  public void deletePrefix(String prefix) {
    listPrefix(prefix).forEach(file -> deleteFile(file.location()));
  }

  @Override
  public Map<String, String> properties() {
    return Map.of();
  }

  /** Iceberg's own local files forget the scheme, and a location must stay exactly as it is. */
  private record Input(String location, InputFile file) implements InputFile {
    @Override
    public long getLength() {
      long length = file.getLength();
      // Java gives 0 for a file that is not there, which a reader would take for damage.
      if (length == 0 && !file.exists()) {
        throw new NotFoundException("Location does not exist: %s", location);
      }
      return length;
    }

    @Override
    public org.apache.iceberg.io.SeekableInputStream newStream() {
      return file.newStream();
    }

    @Override
    public boolean exists() {
      return file.exists();
    }
  }

  private record Output(String location, Path path) implements OutputFile {
    @Override
    public PositionOutputStream create() {
      return open(StandardOpenOption.CREATE_NEW);
    }

    @Override
    public PositionOutputStream createOrOverwrite() {
      return open(StandardOpenOption.CREATE);
    }

    @Override
    public InputFile toInputFile() {
      return new Input(location, org.apache.iceberg.Files.localInput(new File(path.toString())));
    }

    private PositionOutputStream open(StandardOpenOption creation) {
      try {
        LocalStore.createFolder(requireNonNull(path.getParent()));
        return new SyncingStream(
            path,
            new BufferedOutputStream(
                Files.newOutputStream(path, creation, StandardOpenOption.TRUNCATE_EXISTING)));
      } catch (IOException e) {
        throw new UncheckedIOException("Cannot create " + path, e);
      }
    }
  }

  private static final class SyncingStream extends PositionOutputStream {
    private final Path path;
    private final OutputStream out;
    private long position;
    private boolean closed;

    SyncingStream(Path path, OutputStream out) {
      this.path = path;
      this.out = out;
    }

    @Override
    public long getPos() {
      return position;
    }

    @Override
    public void write(int value) throws IOException {
      out.write(value);
      position++;
    }

    @Override
    public void write(byte[] bytes, int offset, int length) throws IOException {
      out.write(bytes, offset, length);
      position += length;
    }

    @Override
    public void close() throws IOException {
      if (!closed) {
        closed = true;
        out.close();
        LocalStore.sync(path);
        LocalStore.sync(requireNonNull(path.getParent()));
      }
    }
  }
}
