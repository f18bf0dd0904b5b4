package dev.varve.internal.pipeline.source.files;

import static java.util.stream.Collectors.toMap;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.varve.internal.base.sql.Session;
import dev.varve.internal.base.util.Cores;
import dev.varve.internal.exec.Size;
import dev.varve.internal.exec.TaskRunner;
import dev.varve.internal.state.ledger.LedgerEntry;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;

/** SHA-256 of files' contents, worked out once a round. */
final class Checksums {
  private final Map<String, String> byPath = new ConcurrentHashMap<>();

  private final Set<String> leftToDecoding = ConcurrentHashMap.newKeySet();
  private final TaskRunner runner;
  private final Cores cores;

  Checksums(Session session) {
    this.runner = TaskRunner.of(session);
    this.cores = session.cores();
  }

  /** Computes checksums ahead, on all cores. */
  void computeAll(List<SourceFile> files) {
    cores.map(files, this::of);
  }

  /**
   * Has a cluster compute checksums ahead, in parallel. One machine computes each when it is
   * needed, as it would otherwise fill its disk with downloads.
   */
  void prefetch(Session session, Stream<SourceFile> files) {
    TaskRunner own = TaskRunner.of(session);
    if (own.isCluster()) {
      read(own, files.filter(file -> !byPath.containsKey(file.path())).toList());
    }
  }

  /** Keeps the checksum of a file that a task has read anyway. */
  void remember(String path, String checksum) {
    // A file that could not be read may be readable by the next batch.
    if (!checksum.isEmpty()) {
      byPath.put(path, checksum);
    }
  }

  /** Notes that decoding will hash a file, which is then read only once. */
  void leaveToDecoding(String path) {
    leftToDecoding.add(path);
  }

  boolean isLeftToDecoding(SourceFile file) {
    return leftToDecoding.contains(file.path());
  }

  static String compute(SourceFile file) {
    try (InputStream in = Files.newInputStream(file.file())) {
      return new HashedInput(in).checksumUpTo(file.stamp().bytes());
    } catch (IOException e) {
      // It matches no version, so it is offered for decoding, which names the cause.
      return "";
    }
  }

  @CanIgnoreReturnValue
  String of(SourceFile file) {
    if (!byPath.containsKey(file.path())) {
      read(runner, List.of(file));
    }
    return known(file);
  }

  /** Empty if it has not been computed yet. */
  String known(SourceFile file) {
    return byPath.getOrDefault(file.path(), "");
  }

  private void read(TaskRunner by, List<SourceFile> files) {
    by.map(
            "checksums",
            by.runs(files, SourceFile::size),
            run -> Size.sum(run, SourceFile::size),
            (task, run) -> {
              try (FileFetcher fetcher = new FileFetcher(task)) {
                return run.stream().map(fetcher::fetch).toList().stream()
                    .collect(toMap(SourceFile::path, Checksums::compute));
              }
            })
        .forEach(sums -> sums.forEach(this::remember));
  }

  boolean same(SourceFile file, LedgerEntry entry) {
    return file.stamp().bytes() == entry.origin().seen().bytes()
        && of(file).equals(entry.origin().checksum());
  }
}
