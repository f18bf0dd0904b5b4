package dev.varve.internal.pipeline.source.files;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.groupingBy;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.varve.RunOptions;
import dev.varve.internal.base.sql.Session;
import dev.varve.internal.base.store.ScratchSpace;
import dev.varve.internal.config.Config;
import dev.varve.internal.config.Routes;
import dev.varve.internal.config.TableOrigin;
import dev.varve.internal.config.TableSettings;
import dev.varve.internal.config.Tuning;
import dev.varve.internal.exec.TaskRunner;
import dev.varve.internal.format.Catalog;
import dev.varve.internal.format.TableName;
import dev.varve.internal.pipeline.source.AcceptedLoads;
import dev.varve.internal.pipeline.source.Feed;
import dev.varve.internal.pipeline.source.RoundDeadline;
import dev.varve.internal.pipeline.source.Source;
import dev.varve.internal.state.changelog.TableState;
import dev.varve.internal.state.ledger.Ledger;
import dev.varve.internal.state.ledger.Origin;
import java.nio.file.PathMatcher;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A folder of change files, on a disk or in an object store, for one table or many. */
public final class FolderSource implements Source {
  private final Config config;
  private final Routes routes;
  private final Tuning tuning;
  private final RunOptions options;
  private final AcceptedLoads accepted;
  private final List<String> selected;
  private final SourceTree tree;
  private final FileStability stability = new FileStability();
  private final EventNames eventNames = new EventNames();

  /** Shared files that were offered in earlier rounds of one backlog. */
  private final Set<String> offered = new HashSet<>();

  /** Tables that a round has finished. A watch must ask again about what happens to them later. */
  private final Set<TableName> answered = new HashSet<>();

  private final Set<TableName> asked = new HashSet<>();

  private @Nullable Function<TableName, Feed> emptyFeeds;
  private @Nullable SharedFiles lastShared;
  private boolean due = true;
  private boolean watching;

  /** Whether a guess of a file's table has been wrong, so that no more are made. */
  private boolean misguessed;

  public FolderSource(Config config, Tuning tuning, RunOptions options) {
    this(config, tuning, options, new AcceptedLoads(List.of(), config.naming()));
  }

  public FolderSource(Config config, Tuning tuning, RunOptions options, AcceptedLoads accepted) {
    this.accepted = accepted;
    this.config = config;
    this.routes = config.routes();
    this.tuning = tuning;
    this.options = options;
    this.selected = options.tables();
    this.tree = new SourceTree(config, selected);
  }

  @Override
  public Found find(Session session, Catalog catalog, RoundDeadline deadline) {
    watching = deadline.isWatch();
    deadline.sleep(deadline.remaining());
    // The rounds of one backlog share a listing.
    boolean changed =
        (!deadline.isWatch() && !offered.isEmpty()) || tree.update(deadline.isWatch());
    if (!changed && !due && stability.unfinished().isEmpty()) {
      return new Found(Map.of(), List.of(), false);
    }
    due = true;
    List<String> problems = new ArrayList<>();
    Map<SourceFile, TableName> files = tree.list(problems);
    Ledger ledger = new Ledger(catalog);
    Tuning fitted =
        tree.bucket().map(bucket -> begin(bucket, session, ledger, files.keySet())).orElse(tuning);
    Map<TableName, List<SourceFile>> bySource = new TreeMap<>();
    Checksums checksums = new Checksums(session);
    // A wrong guess takes another round, which a dry run lacks and a watch would wait for.
    boolean guesses = !misguessed && !deadline.isWatch() && !tuning.isInOneBatch();
    SharedFiles shared = new SharedFiles(TaskRunner.of(session), config, selected, checksums);
    lastShared = shared;
    Set<String> beingWritten = new HashSet<>();

    Set<TableName> withOwnPath = config.tableFolders().keySet();
    files.forEach(
        (file, table) -> {
          if (deadline.isWatch() && stability.isBeingWritten(file)) {
            beingWritten.add(file.path());
          }
          if (isShared(file, table, withOwnPath.contains(table))) {
            shared.add(file, table);
          } else {
            bySource.computeIfAbsent(table, name -> new ArrayList<>()).add(file);
          }
        });
    boolean more =
        shared.offer(
            () -> ledger.origins(session, true),
            () -> ledger.takersOfSharedFiles(session),
            new SharedFiles.Round(beingWritten, offered, fitted.batchBytes(), guesses),
            bySource,
            problems);
    Map<TableName, Map<TableName, List<SourceFile>>> tables = new TreeMap<>();
    bySource.forEach(
        (source, own) ->
            own.forEach(
                file ->
                    tables
                        .computeIfAbsent(
                            FolderFeeds.tableOf(file, source, routes), table -> new TreeMap<>())
                        .computeIfAbsent(source, same -> new ArrayList<>())
                        .add(file)));
    if (!more) {
      offered.clear();
    }
    // A table whose troublesome files were removed must get a round in which to say that it is
    // well.
    stability.unfinished().forEach(table -> tables.putIfAbsent(table, Map.of()));
    // A table whose whole folder has gone may have been truncated.
    stability.settled().forEach(table -> tables.putIfAbsent(table, Map.of()));
    FileFeed.Round round =
        new FileFeed.Round(
            shared,
            checksums,
            new Prefixes(session, tuning.shortcuts()),
            catalog,
            new ExpiredFiles(files, config, ledger),
            this::answers);
    FolderFeeds made = new FolderFeeds(config, fitted, beingWritten, round);
    emptyFeeds = table -> made.of(table, Map.of());
    Map<TableName, Feed> feeds = new TreeMap<>();
    tables.forEach(
        (table, listed) -> {
          List<SourceFile> own = listed.values().stream().flatMap(List::stream).toList();
          if (!deadline.isWatch()
              || !stability.isIdle(
                  table, own, own.stream().anyMatch(file -> beingWritten.contains(file.path())))) {
            feeds.put(table, made.of(table, listed));
          }
        });
    due = more || !problems.isEmpty();
    return new Found(feeds, problems, more);
  }

  /** Finds the files at some paths that a table has yet to take. It reads none of their rows. */
  public List<UntakenFiles.Found> untaken(
      Session session,
      Catalog catalog,
      TableName table,
      TableSettings settings,
      TableState state,
      Predicate<String> paths) {
    tree.update(false);
    Map<SourceFile, TableName> listed = tree.list(new ArrayList<>());
    Ledger ledger = new Ledger(catalog);
    tree.bucket().ifPresent(bucket -> begin(bucket, session, ledger, listed.keySet()));
    Set<TableName> withOwnPath = config.tableFolders().keySet();
    Map<String, List<Origin>> split =
        ledger.origins(session, true).stream()
            .filter(origin -> !origin.wasSkipped())
            .collect(groupingBy(Origin::path));
    List<PathMatcher> exports = settings.loads().matchers();
    List<SourceFile> own = new ArrayList<>();
    listed.forEach(
        (file, folderTable) -> {
          boolean inFolder =
              config.naming().table(routes.tableOf(TableOrigin.named(folderTable))).equals(table);
          if (!inFolder && !paths.test(file.path())) {
            return;
          }
          if ((inFolder && file.loadName(exports).isPresent())
              || !isShared(file, folderTable, withOwnPath.contains(folderTable))) {
            if (inFolder) {
              own.add(file);
            }
            return;
          }
          // Only splitting tells a shared file's tables, so one that no table has taken may be
          // anyone's.
          Optional<TableName> spelt =
              split.getOrDefault(file.path(), List.of()).stream()
                  .filter(origin -> origin.seen().equals(file.stamp()))
                  .findFirst()
                  .map(origin -> origin.tables().stream().map(TableName::parse))
                  .orElse(Stream.of(table))
                  .filter(name -> config.naming().table(name).equals(table))
                  .findFirst();
          spelt.ifPresent(name -> own.add(file.sharedBy(List.of(name.toString()))));
        });
    FileSelection selection =
        new FileSelection(
            new TakenFiles(state),
            0,
            new Checksums(session),
            new Prefixes(session, tuning.shortcuts()));
    return new UntakenFiles(selection, own, settings).named(paths);
  }

  /** A feed without files, which still reports those that have vanished. */
  @Override
  public Feed emptyFeed(TableName table) {
    return requireNonNull(emptyFeeds).apply(table);
  }

  @Override
  public void finished(Set<TableName> unfinished) {
    stability.roundEnded(unfinished);
    asked.stream().filter(table -> !unfinished.contains(table)).forEach(answered::add);
    asked.clear();
    if (watching && offered.isEmpty()) {
      answered.stream().filter(table -> !unfinished.contains(table)).forEach(accepted::withdraw);
    }
  }

  @Override
  public boolean overlookedInput() {
    SharedFiles shared = lastShared;
    lastShared = null;
    if (shared == null || shared.guessedRight()) {
      return false;
    }
    misguessed = true;
    reset();
    return true;
  }

  @Override
  public void reset() {
    stability.forgetTables();
    offered.clear();
    due = true;
  }

  @Override
  public void close() {
    tree.close();
  }

  private Answers answers(TableName table) {
    asked.add(table);
    Predicate<String> names = pattern -> config.naming().matches(table, pattern);
    return new Answers(
        accepted, !answered.contains(table) && options.truncated().stream().anyMatch(names));
  }

  /** Returns the tuning with batches that leave room for those of other tables. */
  @CanIgnoreReturnValue
  private Tuning begin(BucketLister bucket, Session session, Ledger ledger, Set<SourceFile> files) {
    // A cluster's tasks fetch their own files.
    boolean cluster = TaskRunner.of(session).isCluster();
    long room =
        cluster
            ? -1
            : ScratchSpace.of(session.scratch().folder(), config.scratchLimit()).sourceCopies();
    bucket.downloads().beginRound(session.scratch(), room);
    eventNames.learn(files, () -> ledger.origins(session, false), bucket.transfers());
    return cluster ? tuning : tuning.withBatchesUpTo(room / 2 / tuning.threads());
  }

  /**
   * Events go to the table that they name, unless their file is a load or lies in a table's own
   * path.
   */
  private boolean isShared(SourceFile file, TableName table, boolean inOwnPath) {
    return SharedFiles.isTransactions(file)
        || (!inOwnPath && eventNames.holdsEvents(file) && !tree.loads().isLoad(file, table));
  }
}
