package dev.varve.internal.base.store;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.JsonNode;
import dev.varve.internal.base.sql.Session;
import dev.varve.internal.base.util.Json;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Supplier;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;

/**
 * Lets DuckDB, which can open only local files, read remote ones.
 *
 * <p>SQL names a remote file by the path of its copy, and bears a mark that stands for the read.
 * Before a statement with marks runs, its plan tells which columns it uses, and only those are
 * fetched.
 */
public final class RemoteReads implements Session.Inputs {
  private static final Pattern MARK = Pattern.compile("/\\*read (\\d{1,18})\\*/");
  private static final Pattern COLUMN = Pattern.compile("\\bf(\\d{1,10})r(\\d{1,18})\\b");

  private final Path folder;
  private final long limit;
  private final FileCache copies;
  private final Map<Long, Marked> marked = new ConcurrentHashMap<>();
  private final AtomicLong numbers = new AtomicLong();

  private record Marked(List<FileHandle.Remote> files, ReadRequest wanted) {}

  /** How SQL must spell one read of some files: with its mark, and these names for its columns. */
  public record Read(String mark, String suffix) {
    public String alias(int fieldId) {
      return "f" + fieldId + suffix;
    }
  }

  /** Keeps at most {@code limit} bytes in the folder. */
  public RemoteReads(Path folder, long limit, Transfers transfers) {
    this.folder = folder;
    this.limit = limit;
    this.copies = new FileCache(limit, transfers);
  }

  public FileHandle remote(String location, long bytes, FileHandle.Access access) {
    Path path = folder.resolve(UUID.nameUUIDFromBytes(location.getBytes(UTF_8)) + ".parquet");
    return new FileHandle.Remote(path, location, bytes, access, this);
  }

  /** A read of Parquet files that may use any of the wanted columns. It must apply the ranges. */
  public static Read of(Collection<FileHandle> files, ReadRequest wanted) {
    List<FileHandle.Remote> remote = remote(files);
    if (remote.isEmpty()) {
      return new Read("", "");
    }
    RemoteReads reads = remote.get(0).reads();
    long number = reads.numbers.incrementAndGet();
    reads.marked.put(number, new Marked(remote, wanted));
    return new Read("/*read " + number + "*/", "r" + number);
  }

  /** The mark for SQL that reads all of some files, of any kind. */
  public static String whole(Collection<FileHandle> files) {
    return of(files, ReadRequest.WHOLE).mark();
  }

  /** The mark for SQL that reads only the footers of Parquet files. */
  public static String footers(Collection<FileHandle> files) {
    return of(files, new ReadRequest(List.of(), List.of())).mark();
  }

  /** The marks of a view's SQL, which a statement that uses the view must bear. */
  public static String marksIn(String sql) {
    return MARK.matcher(sql).results().map(MatchResult::group).collect(joining());
  }

  /** How many bytes of these files a step should read at a time, to leave room for others. */
  public static long bytesPerStep(Collection<FileHandle> files) {
    return remote(files).stream()
        .mapToLong(file -> file.reads().limit / 2)
        .findFirst()
        .orElse(Long.MAX_VALUE);
  }

  @Override
  public Runnable hold(String sql, Supplier<String> plan) {
    Map<Long, Marked> reads = new HashMap<>();
    if (!marked.isEmpty()) {
      MARK.matcher(sql)
          .results()
          .map(mark -> Long.valueOf(mark.group(1)))
          .forEach(number -> reads.computeIfAbsent(number, marked::get));
    }
    if (reads.isEmpty()) {
      return () -> {};
    }
    boolean choosy =
        reads.values().stream()
            .flatMap(read -> read.files().stream())
            .anyMatch(file -> file.bytes() > SparseCopy.SMALL_FILE);
    return copies.hold(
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
    copies.keepOnlyRecent();
  }

  /** SQL does not outlive the sessions that were open when it was written. */
  @Override
  public void sessionsEnded() {
    marked.clear();
  }

  private static Map<FileHandle.Remote, List<ReadRequest>> needs(
      Map<Long, Marked> reads, Set<String> used) {
    Map<FileHandle.Remote, List<ReadRequest>> needs = new LinkedHashMap<>();
    reads.forEach(
        (number, read) -> {
          ReadRequest wanted = narrowed(read.wanted(), new Read("", "r" + number), used);
          read.files()
              .forEach(
                  file -> needs.computeIfAbsent(file, unused -> new ArrayList<>()).add(wanted));
        });
    return needs;
  }

  private static ReadRequest narrowed(ReadRequest all, Read read, Set<String> used) {
    List<ReadRequest.Column> columns = all.columns();
    return columns == null
        ? all
        : new ReadRequest(
            columns.stream().filter(column -> used.contains(read.alias(column.id()))).toList(),
            all.ranges());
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
