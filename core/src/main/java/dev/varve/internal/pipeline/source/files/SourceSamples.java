package dev.varve.internal.pipeline.source.files;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Comparator.comparing;
import static java.util.Objects.requireNonNull;

import dev.varve.internal.base.store.Location;
import dev.varve.internal.base.store.Store;
import dev.varve.internal.base.store.Transfers;
import dev.varve.internal.base.util.Scratch;
import dev.varve.internal.config.Config;
import dev.varve.internal.format.TableName;
import dev.varve.internal.pipeline.source.files.parquet.ParquetMessages;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.apache.commons.io.IOUtils;

/**
 * A few files of each of a source's folders, and of those only enough to show their shape. The work
 * grows with the number of files only as the listing does.
 */
public final class SourceSamples {
  private static final Set<String> ONE_TABLE = Set.of("csv", "tsv", "parquet");
  private static final int FILES_OF_ONE_TABLE = 4;
  private static final int FILES_OF_MANY_TABLES = 24;
  private static final int TEXT_BYTES = 128 << 10;
  private static final int EVENT_BYTES = 1 << 20;
  private static final int WHOLE_PARQUET_BYTES = 8 << 20;
  private static final int FOOTER_BYTES = 64 << 20;
  private static final byte[] PARQUET_MAGIC = "PAR1".getBytes(UTF_8);

  /** What an excerpt is. */
  public enum Form {
    TEXT,
    TRANSACTIONS,
    PARQUET,
    /** It names the columns, but has no rows. */
    PARQUET_FOOTER
  }

  /**
   * Some of one file.
   *
   * @param local the excerpt, unpacked
   * @param cut whether it ends before the file does
   */
  public record Excerpt(String path, boolean load, Form form, Path local, boolean cut) {}

  /** The files that lie in one table's folder. */
  public record Folder(
      TableName table, long files, List<Excerpt> excerpts, List<String> problems) {}

  private final Store store;
  private final Location root;
  private final Scratch scratch;

  private SourceSamples(Store store, Location root, Scratch scratch) {
    this.store = store;
    this.root = root;
    this.scratch = scratch;
  }

  /** An excerpt is gone once its folder has been looked at. Several are looked at at once. */
  public static <T> List<T> look(
      Config config,
      Scratch scratch,
      Transfers transfers,
      List<String> problems,
      Function<Folder, T> look) {
    Map<TableName, List<SourceFile>> tables = new TreeMap<>();
    try (SourceTree tree = new SourceTree(config, List.of())) {
      tree.list(problems)
          .forEach(
              (file, table) -> tables.computeIfAbsent(table, name -> new ArrayList<>()).add(file));
    }
    try (Store store = Store.of(config.sourceFolder())) {
      return transfers.map(
          tables.entrySet(),
          table -> {
            try (Scratch own = scratch.child()) {
              SourceSamples excerpts = new SourceSamples(store, config.sourceFolder(), own);
              return look.apply(excerpts.of(table.getKey(), table.getValue()));
            }
          });
    }
  }

  private Folder of(TableName table, List<SourceFile> files) {
    List<Excerpt> excerpts = new ArrayList<>();
    List<String> problems = new ArrayList<>();
    for (SourceFile file : choose(files)) {
      try {
        excerpts.add(excerpt(file));
      } catch (IOException e) {
        problems.add("Cannot read " + file.path() + ": " + FileProblems.describe(e) + ".");
      }
    }
    return new Folder(table, files.size(), excerpts, problems);
  }

  /**
   * The files to sample: a load, and changes from the oldest to the newest, since columns come and
   * go.
   */
  private static List<SourceFile> choose(List<SourceFile> files) {
    Map<Boolean, List<SourceFile>> kinds =
        files.stream()
            .filter(file -> file.stamp().bytes() > 0)
            .sorted(comparing(SourceFile::name))
            .collect(Collectors.partitioningBy(SourceSamples::isLoad));
    List<SourceFile> changes = requireNonNull(kinds.get(false));
    int wanted =
        changes.stream().limit(1).allMatch(SourceSamples::holdsOneTable)
            ? FILES_OF_ONE_TABLE
            : FILES_OF_MANY_TABLES;
    return Stream.concat(
            requireNonNull(kinds.get(true)).stream().limit(1),
            LongStream.range(0, changes.isEmpty() ? 0 : wanted)
                .mapToObj(i -> changes.get((int) (i * (changes.size() - 1) / (wanted - 1))))
                .distinct())
        .toList();
  }

  private static boolean holdsOneTable(SourceFile file) {
    return ONE_TABLE.contains(DataNames.extension(file.name()))
        && !SharedFiles.isTransactions(file);
  }

  private static boolean isLoad(SourceFile file) {
    return file.loadName(List.of()).isPresent();
  }

  private Excerpt excerpt(SourceFile file) throws IOException {
    Location location = root.child(file.path());
    long size = file.stamp().bytes();
    int limit = holdsOneTable(file) ? TEXT_BYTES : EVENT_BYTES;
    FileRanges ranges = new FileRanges(size, (from, length) -> store.read(location, from, length));
    byte[] start = unpack(ranges, limit);
    Path local = scratch.next(".excerpt");
    if (!Arrays.equals(Arrays.copyOf(start, PARQUET_MAGIC.length), PARQUET_MAGIC)) {
      Form form = SharedFiles.isTransactions(file) ? Form.TRANSACTIONS : Form.TEXT;
      boolean cut = start.length == limit;
      return new Excerpt(file.path(), isLoad(file), form, Files.write(local, start), cut);
    }
    if (size > WHOLE_PARQUET_BYTES && !ParquetMessages.holdsEvents(ranges)) {
      Files.write(local, PARQUET_MAGIC);
      Files.write(local, footer(location, size), StandardOpenOption.APPEND);
      return new Excerpt(file.path(), isLoad(file), Form.PARQUET_FOOTER, local, true);
    }
    try (InputStream in = FileBytes.unpacked(store.read(location))) {
      Files.copy(in, local);
    }
    return new Excerpt(file.path(), isLoad(file), Form.PARQUET, local, false);
  }

  private static byte[] unpack(FileRanges file, int limit) throws IOException {
    try (InputStream in = FileBytes.unpacked(file.fromStart())) {
      return in.readNBytes(limit);
    }
  }

  /** A Parquet file ends with its footer, the footer's length and the magic. */
  private byte[] footer(Location file, long size) throws IOException {
    int length = ByteBuffer.wrap(last(file, size, 8)).order(ByteOrder.LITTLE_ENDIAN).getInt();
    if (length < 0 || length > Math.min(FOOTER_BYTES, size - 8)) {
      throw new IOException("it does not end as a Parquet file does");
    }
    return last(file, size, length + 8);
  }

  private byte[] last(Location file, long size, int count) throws IOException {
    try (InputStream in = store.read(file, size - count, count)) {
      return IOUtils.readFully(in, count);
    }
  }
}
