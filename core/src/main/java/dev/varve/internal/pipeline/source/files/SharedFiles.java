package dev.varve.internal.pipeline.source.files;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.groupingBy;

import dev.varve.internal.config.Config;
import dev.varve.internal.config.Routes;
import dev.varve.internal.config.Shortcuts;
import dev.varve.internal.config.TableOrigin;
import dev.varve.internal.config.TableSettings;
import dev.varve.internal.exec.Size;
import dev.varve.internal.exec.TaskRunner;
import dev.varve.internal.format.TableName;
import dev.varve.internal.pipeline.source.files.UnsplitFile.SplitFile;
import dev.varve.internal.pipeline.source.files.messages.FolderRoutes;
import dev.varve.internal.state.ledger.Origin;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Files whose rows say which table they are for: events, and DMS's {@code CDC_TXN} files. Each is
 * split by table at most once a round, into one share for each table.
 *
 * <p>A large new file may be guessed to be all for one table, which checks that as it decodes. So a
 * wrong guess never reaches the ledger, and {@link #guessedRight} finds it by the round's end.
 */
final class SharedFiles {
  private static final Logger LOG = LoggerFactory.getLogger(SharedFiles.class);

  /** So many files to each side may be read to find the table of a file's first tombstones. */
  private static final int NEIGHBOURS = 4;

  /** One table's share of each such file. */
  interface Table {
    Share shareOf(SourceFile file) throws IOException;

    /** Notes files that were decoded to their ends, which bears out any guess about them. */
    void decoded(Collection<String> paths);

    /**
     * Notes files that could not be decoded. Returns whether any was the table's only by a guess.
     */
    boolean refutesGuess(Collection<String> paths);
  }

  private final TaskRunner runner;
  private final Config config;
  private final Routes routes;
  private final boolean anyPrivate;
  private final List<String> selected;
  private final Checksums checksums;

  private final List<SourceFile> files = new ArrayList<>();
  private final Map<String, TableName> folderTables = new HashMap<>();
  private final Map<TableName, NavigableMap<String, SourceFile>> streams = new HashMap<>();
  private final Map<String, Optional<TableName>> soleTables = new HashMap<>();
  private final Map<String, SplitFile> splitFiles = new HashMap<>();
  private final Set<String> uncheckedGuesses = ConcurrentHashMap.newKeySet();
  private volatile boolean misguessed;

  /**
   * By path, the tables that have taken a file. It is looked up only if some table has {@code
   * from}.
   */
  private Map<String, Set<String>> takers = Map.of();

  /**
   * What one round may take.
   *
   * @param deferred files that must wait; those that do not fit the round are added
   * @param offered files that earlier rounds of this backlog have split; this round's are added
   * @param guesses whether a file's table may be guessed
   */
  record Round(Set<String> deferred, Set<String> offered, long bytes, boolean guesses) {}

  /**
   * @param selected patterns for the tables to run; empty for all
   */
  SharedFiles(TaskRunner runner, Config config, List<String> selected, Checksums checksums) {
    this.selected = selected;
    this.checksums = checksums;
    this.runner = runner;
    this.config = config;
    this.routes = config.routes();
    this.anyPrivate = config.hasPrivacy();
  }

  static boolean isTransactions(SourceFile file) {
    return Origin.namesTransactions(file.name());
  }

  void add(SourceFile file, TableName folderTable) {
    files.add(file);
    folderTables.put(file.path(), folderTable);
    streams.computeIfAbsent(folderTable, table -> new TreeMap<>()).put(file.path(), file);
  }

  /**
   * Offers each file to its tables. The ledger remembers those, so old files are not read. Returns
   * whether new files were left for another round.
   */
  boolean offer(
      Supplier<List<Origin>> ledger,
      Supplier<Map<String, Set<String>>> takers,
      Round round,
      Map<TableName, List<SourceFile>> tables,
      List<String> problems) {
    Map<String, List<Origin>> known =
        files.isEmpty() ? Map.of() : ledger.get().stream().collect(groupingBy(Origin::path));
    if (!routes.tables().isEmpty() && !known.isEmpty()) {
      this.takers = takers.get();
    }
    List<SourceFile> fresh = files.stream().filter(file -> taken(file, known).isEmpty()).toList();
    if (!fresh.isEmpty()) {
      known.forEach(
          (path, versions) ->
              versions
                  .get(0)
                  .tables()
                  .forEach(
                      name ->
                          soleTables.merge(
                              folderOf(path),
                              Optional.of(TableName.parse(name)),
                              (one, other) -> one.equals(other) ? one : Optional.empty())));
    }
    boolean more = limitToRound(fresh, round);
    splitAll(
        fresh.stream().filter(file -> !round.deferred().contains(file.path())).toList(),
        file -> round.guesses() && !known.containsKey(file.path()));
    Map<SourceFile, IOException> unreadable = new LinkedHashMap<>();
    Set<TableName> foldersOfTakenTables = new HashSet<>();
    for (SourceFile file : files) {
      try {
        Optional<Origin> same = taken(file, known);
        List<String> names;
        if (round.deferred().contains(file.path())) {
          names = earlierTables(file, known);
        } else if (same.isPresent()) {
          names = same.get().tables();
        } else {
          names = tablesIn(file, known);
        }
        SourceFile shared = file.sharedBy(names);
        // A table that had rows in an earlier version may have to take them back.
        Stream.concat(names.stream(), earlierTables(file, known).stream())
            .distinct()
            .forEach(
                name ->
                    tables
                        .computeIfAbsent(TableName.parse(name), table -> new ArrayList<>())
                        .add(shared));
        if (!foldersOfTakenTables.contains(folderTable(file)) && takesAny(names)) {
          foldersOfTakenTables.add(folderTable(file));
        }
      } catch (IOException e) {
        unreadable.put(file, e);
      }
    }
    unreadable.forEach(
        (file, e) -> {
          String what =
              file.isUnchanged() ? FileProblems.describe(e) : "it changed while it was being read";
          String problem = "Cannot read " + file.path() + ": " + what + ". It stays pending.";
          if (foldersOfTakenTables.contains(folderTable(file))
              || takesAny(earlierTables(file, known))
              || mayBeForATakenTable(file)) {
            problems.add(problem);
          } else {
            LOG.warn("{} It seems to be for a table that this run leaves out.", problem);
          }
        });
    return more;
  }

  /** A file that cannot be split is left to the tables that have retracted it, if any has. */
  private List<String> tablesIn(SourceFile file, Map<String, List<Origin>> known)
      throws IOException {
    try {
      return sharesOf(file).keySet().stream().map(TableName::toString).toList();
    } catch (IOException e) {
      List<String> skipping =
          known.getOrDefault(file.path(), List.of()).stream()
              .filter(
                  origin -> origin.wasSkipped() && origin.seen().bytes() == file.stamp().bytes())
              .flatMap(origin -> origin.tables().stream())
              .distinct()
              .toList();
      if (skipping.isEmpty()) {
        throw e;
      }
      return skipping;
    }
  }

  /** Goes by the folder of a file that cannot be split, and by what could be read of it. */
  private synchronized boolean mayBeForATakenTable(SourceFile file) {
    TableName soFar =
        requireNonNull(requireNonNull(splitFiles.get(file.path())).failure()).tableSoFar();
    return soFar == null
        || config.takes(soFar, selected)
        || config.takes(
            new FolderRoutes(folderTable(file), routes, anyPrivate).defaultTable(), selected);
  }

  private boolean takesAny(List<String> tables) {
    return tables.stream()
        .map(TableName::parse)
        .anyMatch(table -> config.takes(routes.tableOf(TableOrigin.named(table)), selected));
  }

  private List<SourceFile> neighbours(SourceFile file) {
    NavigableMap<String, SourceFile> stream = requireNonNull(streams.get(folderTable(file)));
    return Stream.of(
            stream.headMap(file.path(), false).descendingMap(), stream.tailMap(file.path(), false))
        .flatMap(
            side ->
                Stream.iterate(
                        side.firstEntry(),
                        Objects::nonNull,
                        entry -> side.higherEntry(entry.getKey()))
                    .limit(NEIGHBOURS)
                    .map(Map.Entry::getValue))
        .toList();
  }

  private static String folderOf(String path) {
    return path.substring(0, path.lastIndexOf('/') + 1);
  }

  private TableName folderTable(SourceFile file) {
    return requireNonNull(folderTables.get(file.path()));
  }

  private static List<String> earlierTables(SourceFile file, Map<String, List<Origin>> known) {
    return Stream.concat(Stream.of(file.path()), file.unpackedPath().stream())
        .flatMap(path -> known.getOrDefault(path, List.of()).stream())
        .flatMap(origin -> origin.tables().stream())
        .distinct()
        .toList();
  }

  private Optional<Origin> taken(SourceFile file, Map<String, List<Origin>> known) {
    return known.getOrDefault(file.path(), List.of()).stream()
        .filter(origin -> origin.seen().equals(file.stamp()) && !origin.wasSkipped())
        .filter(
            origin -> routes.tables().isEmpty() || isTransactions(file) || stillTellsTables(origin))
        .findFirst();
  }

  /** Messages that a table has yet to take may go to another, now that {@code from} has changed. */
  private boolean stillTellsTables(Origin origin) {
    Set<String> done = takers.getOrDefault(origin.path(), Set.of());
    return origin.tables().stream()
        .map(TableName::parse)
        .filter(table -> !done.contains(config.naming().table(table).toString()))
        .allMatch(table -> !config.takes(table, selected) && routes.mayTakeFrom(table).isEmpty());
  }

  /**
   * Defers new files beyond the round's size, as the shares of a whole backlog would fill the disk.
   * A file that no table took is not tried twice. Returns whether any were deferred for size.
   */
  private static boolean limitToRound(List<SourceFile> fresh, Round round) {
    long bytes = 0;
    boolean more = false;
    for (SourceFile file : fresh) {
      if (round.offered().contains(file.path())) {
        round.deferred().add(file.path());
      } else if (bytes >= round.bytes()) {
        more |= round.deferred().add(file.path());
      } else if (!round.deferred().contains(file.path())) {
        round.offered().add(file.path());
        bytes += file.stamp().bytes();
        file.handle().prefetch();
      }
    }
    return more;
  }

  Table of(TableName table) {
    return new Table() {
      @Override
      public Share shareOf(SourceFile file) throws IOException {
        return sharesOf(file).entrySet().stream()
            .filter(share -> share.getKey().toString().equals(table.toString()))
            .map(Map.Entry::getValue)
            .findFirst()
            .orElseThrow(SharedFiles::changed);
      }

      @Override
      public void decoded(Collection<String> paths) {
        paths.forEach(uncheckedGuesses::remove);
      }

      @Override
      public boolean refutesGuess(Collection<String> paths) {
        if (Collections.disjoint(uncheckedGuesses, paths)) {
          return false;
        }
        misguessed = true;
        return true;
      }
    };
  }

  /** Reads the files that their supposed tables have not, as when such a table has stopped. */
  synchronized boolean guessedRight() {
    if (misguessed) {
      return false;
    }
    Map<String, SplitFile> guesses = new HashMap<>(splitFiles);
    splitAll(
        files.stream().filter(file -> uncheckedGuesses.contains(file.path())).toList(),
        any -> false);
    return uncheckedGuesses.stream()
        .allMatch(
            path ->
                requireNonNull(splitFiles.get(path))
                    .shares()
                    .keySet()
                    .equals(requireNonNull(guesses.get(path)).shares().keySet()));
  }

  static IOException changed() {
    return new IOException("it has changed while it was being read");
  }

  private synchronized Map<TableName, Share> sharesOf(SourceFile file) throws IOException {
    if (!splitFiles.containsKey(file.path())) {
      splitAll(List.of(file), any -> false);
    }
    SplitFile result = requireNonNull(splitFiles.get(file.path()));
    if (result.failure() != null) {
      throw result.failure().cause();
    }
    return result.shares();
  }

  private synchronized void splitAll(List<SourceFile> some, Predicate<SourceFile> mayGuess) {
    Map<TableName, TableSettings> settings = new HashMap<>();
    List<UnsplitFile> unsplit = new ArrayList<>();
    for (SourceFile file : some) {
      TableName table = folderTable(file);
      unsplit.add(
          new UnsplitFile(
              file,
              neighbours(file),
              soleTables.getOrDefault(folderOf(file.path()), Optional.empty()).orElse(null),
              new FolderRoutes(table, routes, anyPrivate),
              settings.computeIfAbsent(table, config::table),
              mayGuess.test(file)));
    }
    Shortcuts shortcuts = config.tuning().shortcuts();
    List<List<SplitFile>> done =
        runner.map(
            "sharing out",
            runner.runs(unsplit, one -> one.file().size()),
            run -> Size.sum(run, one -> one.file().size()),
            (task, run) -> {
              try (FileFetcher fetcher = new FileFetcher(task)) {
                List<SourceFile> fetched =
                    run.stream().map(one -> fetcher.fetch(one.file())).toList();
                return IntStream.range(0, run.size())
                    .mapToObj(i -> run.get(i).split(task, shortcuts, fetched.get(i), fetcher))
                    .toList();
              }
            });
    for (SplitFile result : done.stream().flatMap(List::stream).toList()) {
      splitFiles.put(result.path(), result);
      // Each of its tables will ask for the checksum, which must not fetch it again.
      checksums.remember(result.path(), result.checksum());
      if (result.guessed()) {
        uncheckedGuesses.add(result.path());
        checksums.leaveToDecoding(result.path());
      }
    }
  }
}
