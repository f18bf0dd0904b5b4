package dev.varve.faults;

import dev.varve.faults.Call.Kind;
import dev.varve.iceberg.LocalFileIO;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Map;
import org.apache.iceberg.io.FileInfo;
import org.apache.iceberg.io.InputFile;
import org.apache.iceberg.io.OutputFile;
import org.apache.iceberg.io.PositionOutputStream;
import org.apache.iceberg.io.SeekableInputStream;
import org.apache.iceberg.io.SupportsPrefixOperations;

/** Local storage whose every call passes a {@link Tap}. */
public final class TappedFileIO implements SupportsPrefixOperations {
  private static final long serialVersionUID = 1;

  private final LocalFileIO local = new LocalFileIO();
  private String tapId;

  @Override
  public Iterable<FileInfo> listPrefix(String prefix) {
    return local.listPrefix(prefix);
  }

  @Override
  public void deletePrefix(String prefix) {
    local.deletePrefix(prefix);
  }

  @Override
  public void initialize(Map<String, String> properties) {
    tapId = properties.get(Tap.ID_PROPERTY);
    local.initialize(properties);
  }

  @Override
  public Map<String, String> properties() {
    return Map.of(Tap.ID_PROPERTY, tapId);
  }

  @Override
  public InputFile newInputFile(String path) {
    return new Input(local.newInputFile(path));
  }

  @Override
  public OutputFile newOutputFile(String path) {
    return new Output(local.newOutputFile(path));
  }

  @Override
  public void deleteFile(String path) {
    pass(
        Kind.DELETE_FILE,
        path,
        () -> {
          local.deleteFile(path);
          return null;
        });
  }

  private <T> T pass(Kind kind, String path, Tap.Effect<T, IOException> effect) {
    try {
      return Tap.withId(tapId).pass(new Call(kind, path), effect);
    } catch (Outage | IOException e) {
      throw new UncheckedIOException(new IOException(e.getMessage(), e));
    }
  }

  private final class Input implements InputFile {
    private final InputFile file;

    Input(InputFile file) {
      this.file = file;
    }

    @Override
    public String location() {
      return file.location();
    }

    @Override
    public long getLength() {
      return pass(Kind.READ_FILE, location(), file::getLength);
    }

    @Override
    public boolean exists() {
      return pass(Kind.READ_FILE, location(), file::exists);
    }

    @Override
    public SeekableInputStream newStream() {
      return pass(Kind.READ_FILE, location(), file::newStream);
    }
  }

  private final class Output implements OutputFile {
    private final OutputFile file;

    Output(OutputFile file) {
      this.file = file;
    }

    @Override
    public String location() {
      return file.location();
    }

    @Override
    public InputFile toInputFile() {
      return new Input(file.toInputFile());
    }

    @Override
    public PositionOutputStream create() {
      return new Upload(location(), pass(Kind.CREATE_FILE, location(), file::create));
    }

    @Override
    public PositionOutputStream createOrOverwrite() {
      return new Upload(location(), pass(Kind.CREATE_FILE, location(), file::createOrOverwrite));
    }
  }

  /** Holds back the second half of a file, so that a failure to finish leaves it torn. */
  private final class Upload extends PositionOutputStream {
    private final ByteArrayOutputStream buffer = new ByteArrayOutputStream();
    private final String location;
    private final PositionOutputStream target;
    private boolean closed;

    Upload(String location, PositionOutputStream target) {
      this.location = location;
      this.target = target;
    }

    @Override
    public long getPos() {
      return buffer.size();
    }

    @Override
    public void write(int value) {
      buffer.write(value);
    }

    @Override
    public void close() throws IOException {
      if (closed) {
        return;
      }
      closed = true;
      byte[] bytes = buffer.toByteArray();
      int half = bytes.length / 2;
      try (target) {
        target.write(bytes, 0, half);
        pass(
            Kind.FINISH_FILE,
            location,
            () -> {
              target.write(bytes, half, bytes.length - half);
              return null;
            });
      }
    }
  }
}
