package dev.varve.internal.base.store;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import dev.varve.internal.base.sql.Session;
import dev.varve.internal.base.sql.Sql;
import dev.varve.internal.base.util.Json;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Supplier;
import java.util.regex.Pattern;

/**
 * Lets DuckDB, which can open only local files, read remote ones.
 *
 * <p>SQL names a remote file by the path of its copy, and carries the {@link Read} of it. Before
 * such a statement runs, its plan tells which columns it uses, and only those are fetched.
 */
public final class RemoteReads implements Session.Inputs {
  private static final Pattern COLUMN = Pattern.compile("\\bf(\\d{1,10})r(\\d{1,18})\\b");

  private final Path folder;
  private final long limit;
  private final FileCache cache;
  private final AtomicLong numbers = new AtomicLong();

  /** One read of some files, local or remote. */
  public static final class Read implements Sql.Input {
    private final List<FileHandle> files;
    private final ReadRequest request;
    private final Sql suffix;

    private Read(Collection<FileHandle> files, ReadRequest request, Sql suffix) {
      this.files = List.copyOf(files);
      this.request = request;
      this.suffix = suffix;
    }

    /** The list of paths for DuckDB's reader. SQL that has it in it fetches the files. */
    public Sql paths() {
      Sql paths = Sql.files(files.stream().map(FileHandle::path).toList());
      return suffix.isEmpty() ? paths : paths.reading(List.of(this));
    }

    /** The name under which a column must be read, by which a plan shows that it is used. */
    public Sql alias(int fieldId) {
      return Sql.of("f%s%s", Sql.number(fieldId), suffix);
    }

    private ReadRequest narrowedTo(Set<String> used) {
      List<ReadRequest.Column> columns = request.columns();
      return columns == null
          ? request
          : new ReadRequest(
              columns.stream().filter(column -> used.contains(alias(column.id()).text())).toList(),
              request.ranges());
    }
  }

  /** Keeps at most {@code limit} bytes in the folder. */
  public RemoteReads(Path folder, long limit, Transfers transfers) {
    this.folder = folder;
    this.limit = limit;
    this.cache = new FileCache(limit, transfers);
  }

  public FileHandle remote(String location, long bytes, FileHandle.Access access) {
    Path path = folder.resolve(UUID.nameUUIDFromBytes(location.getBytes(UTF_8)) + ".parquet");
    return new FileHandle.Remote(path, location, bytes, access, this);
  }

  /** A read of Parquet files that may use any of the wanted columns. It must apply the ranges. */
  public static Read of(Collection<FileHandle> files, ReadRequest request) {
    List<FileHandle.Remote> remote = remote(files);
    return new Read(
        files,
        request,
        remote.isEmpty()
            ? Sql.EMPTY
            : Sql.of("r%s", Sql.number(remote.get(0).reads().numbers.incrementAndGet())));
  }

  /** The list of paths for SQL that reads all of some files, of any kind. */
  public static Sql whole(Collection<FileHandle> files) {
    return of(files, ReadRequest.WHOLE).paths();
  }

  /** The list of paths for SQL that reads only the footers of Parquet files. */
  public static Sql footers(Collection<FileHandle> files) {
    return of(files, new ReadRequest(List.of(), List.of())).paths();
  }

  /** How many bytes of these files a step should read at a time, to leave room for others. */
  public static long bytesPerStep(Collection<FileHandle> files) {
    return remote(files).stream()
        .mapToLong(file -> file.reads().limit / 2)
        .findFirst()
        .orElse(Long.MAX_VALUE);
  }

  @Override
  public Runnable hold(List<Sql.Input> inputs, Supplier<String> plan) {
    List<Read> reads = inputs.stream().map(Read.class::cast).toList();
    if (reads.isEmpty()) {
      return () -> {};
    }
    boolean choosy =
        reads.stream()
            .flatMap(read -> remote(read.files).stream())
            .anyMatch(file -> file.bytes() > SparseCopy.SMALL_FILE);
    return cache.hold(
        needs(reads, Set.of()),
        () -> {
          Set<String> used = new HashSet<>();
          if (choosy) {
            addScannedColumns(Json.read(plan.get(), JsonNode.class), used);
          }
          return needs(reads, used);
        });
  }

  /** Called between tasks. What one has read, the next may too, such as the keys that all share. */
  public void keepOnlyRecent() {
    cache.keepOnlyRecent();
  }

  private static Map<FileHandle.Remote, List<ReadRequest>> needs(
      List<Read> reads, Set<String> used) {
    Map<FileHandle.Remote, List<ReadRequest>> needs = new LinkedHashMap<>();
    for (Read read : reads) {
      ReadRequest request = read.narrowedTo(used);
      remote(read.files)
          .forEach(file -> needs.computeIfAbsent(file, unused -> new ArrayList<>()).add(request));
    }
    return needs;
  }

  /** The optimiser has taken the columns that nothing uses out of the plan. */
  private static void addScannedColumns(JsonNode plan, Set<String> used) {
    if (plan.isTextual()) {
      COLUMN.matcher(plan.asText()).results().forEach(column -> used.add(column.group()));
    }
    plan.forEach(part -> addScannedColumns(part, used));
  }

  private static List<FileHandle.Remote> remote(Collection<FileHandle> files) {
    return files.stream()
        .filter(FileHandle.Remote.class::isInstance)
        .map(FileHandle.Remote.class::cast)
        .toList();
  }
}
