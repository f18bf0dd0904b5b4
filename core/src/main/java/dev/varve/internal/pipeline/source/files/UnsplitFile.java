package dev.varve.internal.pipeline.source.files;

import dev.varve.internal.base.sql.Session;
import dev.varve.internal.base.store.FileHandle;
import dev.varve.internal.base.util.Cores;
import dev.varve.internal.base.util.Scratch;
import dev.varve.internal.config.Shortcuts;
import dev.varve.internal.config.TableSettings;
import dev.varve.internal.format.TableName;
import dev.varve.internal.pipeline.source.files.csv.TransactionSplitter;
import dev.varve.internal.pipeline.source.files.messages.EventFileSplitter;
import dev.varve.internal.pipeline.source.files.messages.FolderRoutes;
import dev.varve.internal.pipeline.source.files.messages.SoleTable;
import dev.varve.internal.pipeline.source.files.messages.Stretches;
import java.io.IOException;
import java.io.Serializable;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One of the {@link SharedFiles}, with all that a task needs to split it by table.
 *
 * @param neighbours the nearest files of its stream, the earlier ones first
 * @param earlierTable the only table for which its folder has had files, if there is one
 */
record UnsplitFile(
    SourceFile file,
    List<SourceFile> neighbours,
    @Nullable TableName earlierTable,
    FolderRoutes folder,
    TableSettings settings,
    boolean mayGuess)
    implements Serializable {
  private static final Logger LOG = LoggerFactory.getLogger(UnsplitFile.class);

  /** What splitting a file gave: its shares, or else a failure. */
  record SplitFile(
      String path,
      String checksum,
      Map<TableName, Share> shares,
      boolean guessed,
      @Nullable Failure failure)
      implements Serializable {}

  /**
   * @param tableSoFar the only table in what could be read; null if that is not known
   */
  record Failure(IOException cause, @Nullable TableName tableSoFar) implements Serializable {}

  /** {@code fetched} is its file as this task can open it. */
  SplitFile split(Session task, Shortcuts shortcuts, SourceFile fetched, FileFetcher fetcher) {
    Supplier<Stretches> stretches = () -> new Stretches(task.cores(), shortcuts, settings.csv());
    Path local = null;
    try {
      local = fetched.file();
      Optional<TableName> guess =
          mayGuess && mayBeReadInPlace(fetched)
              ? SoleTable.guess(local, folder, stretches.get())
              : Optional.empty();
      if (guess.isPresent()) {
        return new SplitFile(fetched.path(), "", wholeFile(guess.get()), true, null);
      }
      CompletableFuture<String> checksum = task.cores().start(() -> Checksums.compute(fetched));
      Optional<TableName> sole =
          mayBeReadInPlace(fetched)
              ? SoleTable.of(local, folder, stretches.get())
              : Optional.empty();
      Map<TableName, Share> shares =
          sole.isPresent()
              ? wholeFile(sole.get())
              : copies(
                  SharedFiles.isTransactions(fetched)
                      ? TransactionSplitter.split(local, settings.csv(), task.scratch())
                      : EventFileSplitter.split(
                          local,
                          folder,
                          new EventFileSplitter.Surroundings(
                              () ->
                                  neighbours.stream()
                                      .flatMap(
                                          other -> copyOf(other, fetcher, task.scratch()).stream())
                                      .iterator(),
                              earlierTable),
                          task.scratch(),
                          stretches));
      SplitFile result = new SplitFile(fetched.path(), Cores.await(checksum), shares, false, null);
      fetched.handle().release();
      return result;
    } catch (IOException e) {
      TableName soFar =
          local == null || SharedFiles.isTransactions(fetched)
              ? null
              : SoleTable.untilFailure(local, folder, stretches.get()).orElse(null);
      return new SplitFile(fetched.path(), "", Map.of(), false, new Failure(e, soFar));
    }
  }

  /** Another thread may give up the file's download, but only once. */
  private static Optional<Path> copyOf(SourceFile file, FileFetcher fetcher, Scratch scratch) {
    for (int tries = 0; tries < 2; tries++) {
      try {
        Path local = fetcher.fetch(file).file();
        return Optional.of(file.handle().isAtomic() ? Files.copy(local, scratch.next("")) : local);
      } catch (IOException e) {
        LOG.debug("Cannot read {} again", file.path(), e);
      }
    }
    return Optional.empty();
  }

  /** A download is given up once it is split, so only a file on a disk can be read again. */
  private static boolean mayBeReadInPlace(SourceFile file) {
    return !SharedFiles.isTransactions(file) && !file.handle().isAtomic();
  }

  private Map<TableName, Share> wholeFile(TableName table) {
    return Map.of(table, new Share.WholeFile(table, folder));
  }

  private Map<TableName, Share> copies(Map<TableName, Path> files) {
    Map<TableName, Share> shares = new LinkedHashMap<>();
    files.forEach(
        (table, path) -> shares.put(table, new Share.Copied(new FileHandle.Local(path), folder)));
    return shares;
  }
}
