package dev.varve.internal.pipeline.source.files;

import static java.util.Comparator.comparingLong;

import dev.varve.internal.base.sql.Session;
import dev.varve.internal.base.util.Scratch;
import dev.varve.internal.config.Shortcuts;
import dev.varve.internal.config.TableSettings;
import dev.varve.internal.exec.TaskRunner;
import dev.varve.internal.pipeline.source.files.csv.GrownCsv;
import dev.varve.internal.pipeline.source.files.messages.GrownMessages;
import dev.varve.internal.pipeline.source.files.messages.MessageFile;
import dev.varve.internal.pipeline.source.files.messages.Stretches;
import dev.varve.internal.state.ledger.LedgerEntry;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.Serializable;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.commons.io.IOUtils;

/**
 * Compares files with the versions that were taken of them, where the bytes are: on a cluster, in a
 * task. The tables that share a file share the answers for a round.
 */
final class Prefixes {
  /** The contents of an earlier version. */
  private record Contents(long bytes, String checksum) implements Serializable {
    static Contents of(LedgerEntry entry) {
      return new Contents(entry.origin().seen().bytes(), entry.origin().checksum());
    }
  }

  private record Comparison(String path, Contents earlier) {}

  /** How an earlier version relates to a file. */
  private enum Match {
    NONE,
    /** The file has more bytes after it. */
    STORED,
    /** The file has been packed since, and may have grown as well. */
    UNPACKED
  }

  private interface Reading<T> extends Serializable {
    T of(Session task, SourceFile file) throws IOException;
  }

  private final TaskRunner runner;
  private final Shortcuts shortcuts;
  private final Map<Comparison, Match> matches = new ConcurrentHashMap<>();
  private final Map<Comparison, ResumePoint> points = new ConcurrentHashMap<>();

  Prefixes(Session session, Shortcuts shortcuts) {
    this.runner = TaskRunner.of(session);
    this.shortcuts = shortcuts;
  }

  /** Those of some versions to which the file only adds. One pass over it answers for all. */
  List<LedgerEntry> among(List<LedgerEntry> versions, SourceFile file) {
    List<Contents> open =
        versions.stream()
            .map(Contents::of)
            .filter(earlier -> !matches.containsKey(new Comparison(file.path(), earlier)))
            .sorted(comparingLong(Contents::bytes))
            .toList();
    if (!open.isEmpty()) {
      Map<Contents, Match> found = read(file, (task, local) -> compare(local, open), Map.of());
      open.forEach(
          earlier ->
              matches.put(
                  new Comparison(file.path(), earlier), found.getOrDefault(earlier, Match.NONE)));
    }
    return versions.stream().filter(entry -> match(file, entry) != Match.NONE).toList();
  }

  /**
   * For a version that {@link #among} has found. Pieces and settings bear only on CSV, which is one
   * table's.
   */
  ResumePoint resume(SourceFile file, TakenFiles.Version version, TableSettings settings) {
    LedgerEntry earlier = version.last();
    List<Long> pieces = version.pieces().stream().map(TakenFiles.Piece::fromRow).toList();
    Contents contents = Contents.of(earlier);
    boolean unpack = match(file, earlier) == Match.UNPACKED;
    Shortcuts allowed = shortcuts;
    Comparison comparison = new Comparison(file.path(), contents);
    ResumePoint point = points.get(comparison);
    if (point == null) {
      point =
          read(
              file,
              (task, local) ->
                  resume(task, local, contents.bytes(), unpack, pieces, settings, allowed),
              ResumePoint.START);
      points.put(comparison, point);
    }
    return point;
  }

  private Match match(SourceFile file, LedgerEntry earlier) {
    return matches.getOrDefault(new Comparison(file.path(), Contents.of(earlier)), Match.NONE);
  }

  /** A file that cannot be read is left to decoding, which names the cause. */
  private <T> T read(SourceFile file, Reading<T> reading, T ifUnreadable) {
    return runner
        .map(
            "comparing",
            List.of(file),
            SourceFile::size,
            (task, one) -> {
              try (FileFetcher fetcher = new FileFetcher(task)) {
                return reading.of(task, fetcher.fetch(one));
              } catch (IOException e) {
                return ifUnreadable;
              }
            })
        .get(0);
  }

  private static Map<Contents, Match> compare(SourceFile file, List<Contents> shortestFirst)
      throws IOException {
    Map<Contents, Match> found = new HashMap<>();
    List<Contents> shorter =
        shortestFirst.stream().filter(earlier -> earlier.bytes() < file.stamp().bytes()).toList();
    try (InputStream in = Files.newInputStream(file.file())) {
      startsOf(in, shorter).forEach(earlier -> found.put(earlier, Match.STORED));
    }
    if (FileBytes.isPacked(file.file()) && found.size() < shortestFirst.size()) {
      try (InputStream in = FileBytes.open(file.file())) {
        startsOf(in, shortestFirst).forEach(earlier -> found.putIfAbsent(earlier, Match.UNPACKED));
      } catch (IOException cutShort) {
        // What the stored bytes have shown still holds.
      }
    }
    return found;
  }

  private static List<Contents> startsOf(InputStream in, List<Contents> shortestFirst)
      throws IOException {
    HashedInput hashed = new HashedInput(in);
    List<Contents> starts = new ArrayList<>();
    for (Contents earlier : shortestFirst) {
      if (hashed.checksumUpTo(earlier.bytes()).equals(earlier.checksum())) {
        starts.add(earlier);
      }
    }
    return starts;
  }

  /** Makes the shorter version again, and reads both. */
  private static ResumePoint resume(
      Session task,
      SourceFile file,
      long bytes,
      boolean unpack,
      List<Long> pieces,
      TableSettings settings,
      Shortcuts shortcuts)
      throws IOException {
    // The layout of a table's share of transactions is judged from all of that share.
    if (SharedFiles.isTransactions(file) || FileDecoder.isParquet(file)) {
      return ResumePoint.START;
    }
    Path shorter = task.scratch().next("");
    try {
      try (InputStream in =
              unpack ? FileBytes.open(file.file()) : Files.newInputStream(file.file());
          OutputStream out = Files.newOutputStream(shorter)) {
        IOUtils.copyLarge(in, out, 0, bytes);
      }
      boolean messages = FileDecoder.holdsMessages(file);
      if (messages != MessageFile.isOne(file.name(), FileRanges.of(shorter))) {
        return ResumePoint.START;
      }
      return messages
          ? GrownMessages.resume(
              shorter, file.file(), () -> new Stretches(task.cores(), shortcuts, settings.csv()))
          : GrownCsv.resume(shorter, file.file(), pieces, settings);
    } finally {
      Scratch.remove(shorter);
    }
  }
}
