package dev.varve.delta;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.varve.internal.base.store.Location;
import dev.varve.internal.base.store.Store;
import dev.varve.internal.base.store.StoredFile;
import io.delta.kernel.defaults.engine.fileio.FileIO;
import io.delta.kernel.defaults.engine.fileio.InputFile;
import io.delta.kernel.defaults.engine.fileio.OutputFile;
import io.delta.kernel.defaults.engine.fileio.PositionOutputStream;
import io.delta.kernel.defaults.engine.fileio.SeekableInputStream;
import io.delta.kernel.utils.CloseableIterator;
import io.delta.kernel.utils.FileStatus;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.FileAlreadyExistsException;
import java.util.HashSet;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Shows Kernel a table's log as one {@link Listing} found it. A log's files never change, so each
 * is fetched once, however often Kernel reads it.
 */
final class LogFiles implements FileIO {
  private static final String PREFIX = Kernel.TABLE + "/";
  private static final Pattern DIGIT = Pattern.compile("\\p{Nd}");

  /** A decimal type in a schema, which an action holds as escaped JSON. */
  private static final Pattern DECIMAL_TYPE =
      Pattern.compile("ype\\\\\":\\\\\"decimal\\(\\p{Nd}+,\\p{Nd}+\\)");

  private final Store store;
  private final Location table;
  private final Listing listing;
  private final Map<Location, byte[]> fetched = new ConcurrentHashMap<>();

  /** Takes over what an earlier view has fetched, where that is still of use. */
  LogFiles(Store store, Location table, Listing listing, @Nullable LogFiles earlier) {
    this.store = store;
    this.table = table;
    this.listing = listing;
    if (earlier != null) {
      Set<StoredFile> same = new HashSet<>(earlier.listing.files());
      for (StoredFile file : listing.files()) {
        byte[] bytes = earlier.fetched.get(file.location());
        if (bytes != null
            && same.contains(file)
            && Listing.version(file).orElse(-1) >= listing.lastCheckpoint()) {
          fetched.put(file.location(), bytes);
        }
      }
    }
  }

  byte[] read(String path) throws IOException {
    // It only spares a reader the listing, which has been made already.
    if (path.endsWith("/_last_checkpoint")) {
      throw new FileNotFoundException(path);
    }
    Location file = locate(path);
    byte[] bytes = fetched.get(file);
    if (bytes == null) {
      try (InputStream in = store.read(file)) {
        bytes = in.readAllBytes();
      }
      fetched.put(file, bytes);
    }
    return bytes;
  }

  void create(String path, byte[] contents) throws IOException {
    if (!store.create(locate(path), contents)) {
      throw new FileAlreadyExistsException(locate(path).text());
    }
  }

  @Override
  public CloseableIterator<FileStatus> listFrom(String path) {
    Location first = locate(path);
    return Kernel.closeable(
        listing.files().stream()
            .filter(file -> file.location().compareTo(first) >= 0)
            .map(this::status)
            .iterator());
  }

  /** Kernel asks only about a commit that it has just written, and Varve drops the answer. */
  @Override
  public FileStatus getFileStatus(String path) {
    return FileStatus.of(withAsciiDigits(path));
  }

  @Override
  public String resolvePath(String path) {
    return path;
  }

  /** A store makes folders as it needs them. */
  @Override
  public boolean mkdirs(String path) {
    return true;
  }

  @Override
  public InputFile newInputFile(String path, long size) {
    return new InputFile() {
      @Override
      public long length() throws IOException {
        return read(path).length;
      }

      @Override
      public String path() {
        return path;
      }

      @Override
      public SeekableInputStream newStream() throws IOException {
        return new BytesStream(read(path));
      }
    };
  }

  @Override
  public OutputFile newOutputFile(String path) {
    return new OutputFile() {
      @Override
      public String path() {
        return path;
      }

      @Override
      public PositionOutputStream create(boolean unlessThere) {
        throw new UnsupportedOperationException("DuckDB writes the Parquet files");
      }

      @Override
      public void writeAtomically(CloseableIterator<String> lines, boolean overwrite)
          throws IOException {
        String actions = String.join("\n", lines.toInMemoryList()) + "\n";
        byte[] contents =
            DECIMAL_TYPE
                .matcher(actions)
                .replaceAll(type -> Matcher.quoteReplacement(withAsciiDigits(type.group())))
                .getBytes(UTF_8);
        if (overwrite) {
          store.write(locate(path), contents);
        } else {
          LogFiles.this.create(path, contents);
        }
      }
    };
  }

  @Override
  public boolean delete(String path) {
    throw new UnsupportedOperationException("Only upkeep deletes files");
  }

  @Override
  public void copyFileAtomically(String from, String to, boolean overwrite) {
    throw new UnsupportedOperationException(
        "Only tables that a catalog manages have commits to copy");
  }

  @Override
  public Optional<String> getConf(String name) {
    return Optional.empty();
  }

  /**
   * Kernel spells versions and decimal types in the default locale's digits, such as Arabic ones.
   */
  private static String withAsciiDigits(String text) {
    return DIGIT
        .matcher(text)
        .replaceAll(digit -> String.valueOf(Character.digit(digit.group().codePointAt(0), 10)));
  }

  private Location locate(String path) {
    return path.startsWith(PREFIX)
        ? table.child(withAsciiDigits(path.substring(PREFIX.length())))
        : table.resolve(path);
  }

  private FileStatus status(StoredFile file) {
    return FileStatus.of(
        PREFIX + table.pathTo(file.location()), file.bytes(), file.modified() / 1000);
  }
}
