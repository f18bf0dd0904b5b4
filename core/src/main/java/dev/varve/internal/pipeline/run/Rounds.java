package dev.varve.internal.pipeline.run;

import static java.util.stream.Collectors.toMap;
import static java.util.stream.Collectors.toSet;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.varve.RunOptions;
import dev.varve.RunReport;
import dev.varve.TableReport;
import dev.varve.VarveException;
import dev.varve.internal.base.sql.Session;
import dev.varve.internal.base.util.Micros;
import dev.varve.internal.config.Config;
import dev.varve.internal.config.TableSettings;
import dev.varve.internal.config.Tuning;
import dev.varve.internal.format.Naming;
import dev.varve.internal.format.StaleRead;
import dev.varve.internal.format.TableName;
import dev.varve.internal.pipeline.drop.Dropper;
import dev.varve.internal.pipeline.erase.Eraser;
import dev.varve.internal.pipeline.erase.Purge;
import dev.varve.internal.pipeline.source.AcceptedLoads;
import dev.varve.internal.pipeline.source.Feed;
import dev.varve.internal.pipeline.source.RoundDeadline;
import dev.varve.internal.pipeline.source.Source;
import dev.varve.internal.pipeline.source.files.FolderSource;
import dev.varve.internal.pipeline.upkeep.BoundsRepair;
import dev.varve.internal.pipeline.workspace.TableNames;
import dev.varve.internal.pipeline.workspace.Workspace;
import dev.varve.internal.state.changelog.ChangelogMarker;
import dev.varve.internal.state.drops.Drops;
import dev.varve.internal.state.ledger.Ledger;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Runs rounds. A round asks the source for new input, and takes it to the tables in {@link Waves}.
 * A plain run has rounds until the source has no more; a {@link Watcher} has one every interval.
 */
public final class Rounds {
  private static final Logger LOG = LoggerFactory.getLogger(Rounds.class);

  /** For this long, a watch takes it that a drop which began beside it is still at work. */
  private static final Duration LONGEST_DROP = Duration.ofMinutes(15);

  private final Config config;
  private final RunOptions options;
  private final Workspace workspace;
  private final Source source;
  private final Waves waves;
  private final AcceptedLoads accepted;
  private final AcceptedLoads acceptedSources;
  private final Set<TableName> seen = new TreeSet<>();

  /**
   * The names to check for clashes. With plain naming, a name from the lake is left out: it is only
   * another spelling of its source table's.
   */
  private final Set<TableName> spellings = new TreeSet<>();

  private List<Drops.Request> drops = List.of();
  private boolean first = true;
  private boolean more;

  /** When a watch next looks at the tables without input, whose versions may have expired. */
  private Instant nextLookAtAll = Instant.MIN;

  /** Whether a takeover has failed, or waits for events that show an old table's origin. */
  private boolean awaitsOrigins;

  private Rounds(
      Config config,
      RunOptions options,
      Workspace workspace,
      Source source,
      Waves waves,
      AcceptedLoads accepted) {
    this.config = config;
    this.options = options;
    this.workspace = workspace;
    this.source = source;
    this.waves = waves;
    this.accepted = accepted;
    this.acceptedSources = new AcceptedLoads(options.acceptedSources(), config.naming());
  }

  /** Applies what is new in the source to every table, and ends. */
  public static RunReport runToEnd(Config config, RunOptions options) {
    long start = System.nanoTime();
    return with(config, options, rounds -> rounds.untilCaughtUp(start));
  }

  /** Opens the source and then the lake, so that wrong settings for the source make no lake. */
  @CanIgnoreReturnValue
  static <T> T with(Config config, RunOptions options, Function<Rounds, T> work) {
    AcceptedLoads accepted = new AcceptedLoads(options.acceptedLoads(), config.naming());
    try (Source source = open(config, options, accepted)) {
      return Workspace.with(
          config,
          options.dryRun(),
          workspace -> {
            try (Waves waves = new Waves(workspace, options.dryRun())) {
              return work.apply(new Rounds(config, options, workspace, source, waves, accepted));
            }
          });
    }
  }

  public static double secondsSince(long nanoTime) {
    return Math.round((System.nanoTime() - nanoTime) / 1e6) / 1e3;
  }

  private RunReport untilCaughtUp(long start) {
    Map<String, TableReport> tables = new TreeMap<>();
    Set<String> problems = new LinkedHashSet<>();
    RoundDeadline deadline = RoundDeadline.once();
    do {
      RunReport round = next(deadline);
      round.tables().forEach(table -> tables.merge(table.table(), table, TableReport::plus));
      problems.addAll(round.problems());
    } while (more && !options.dryRun());
    requireKnownNames();
    return new RunReport(
        options.dryRun(), secondsSince(start), List.copyOf(tables.values()), List.copyOf(problems));
  }

  /** Runs one round. */
  RunReport next(RoundDeadline deadline) {
    long start = System.nanoTime();
    try (Session session = workspace.session()) {
      if (first) {
        new BoundsRepair(workspace.catalog(), workspace::session, options.dryRun(), LOG::warn)
            .ofSystemTables();
      }
      List<String> problems = new ArrayList<>(followDrops(session));
      if (first && !options.dryRun()) {
        problems.addAll(StaleRead.retrying(() -> Eraser.resumeAll(session, workspace)));
      }
      Takeovers takeovers =
          first || awaitsOrigins ? new Takeovers(config, workspace, session) : null;
      List<TableProgress> heirs = takeovers == null ? List.of() : takeOver(takeovers);
      Source.Found found = StaleRead.retrying(() -> find(session, deadline));
      deadline.advance();
      problems.addAll(found.problems());
      start = deadline.isWatch() ? System.nanoTime() : start;
      List<TableProgress> tables = tablesOf(found);
      if (!first && !tables.isEmpty()) {
        // The catalog can be replaced under a watch, and an older copy lacks the ledger's commits.
        workspace.requireCurrentCatalog(Ledger.NAME::equals);
      }
      // A table that has not got the old rows must not move on in the source without them.
      tables.removeIf(
          table ->
              heirs.stream()
                  .anyMatch(
                      heir ->
                          heir.name().equals(table.name())
                              && (heir.isStopped() || options.dryRun())));
      waves.run(tables);
      PrivacyStep.noteUnmatchedNames(tables);
      if (takeovers != null) {
        takeovers.remark(tables, found.more());
      }

      if (!options.dryRun() && !tables.isEmpty()) {
        RunRecorder.write(workspace, tables, secondsSince(start));
      }
      if (!options.dryRun() && !tables.isEmpty()) {
        problems.addAll(StaleRead.retrying(() -> Eraser.sweepAll(session, workspace)));
      }
      if (first && !options.dryRun()) {
        // A purge waits for mirror and history, which have only now caught up.
        problems.addAll(StaleRead.retrying(() -> Purge.resumeAll(session, workspace)));
      }
      tables.addAll(0, heirs);
      Set<TableName> unfinished =
          tables.stream()
              .filter(TableProgress::isUnfinished)
              .map(TableProgress::name)
              .collect(toSet());
      source.finished(
          seen.stream()
              .filter(table -> unfinished.contains(config.naming().table(table)))
              .collect(toSet()));
      if (!found.more()) {
        // A watch must ask again about an origin that comes later.
        tables.stream()
            .filter(table -> !table.isUnfinished() && table.report().rowsRead() > 0)
            .map(TableProgress::name)
            .forEach(acceptedSources::withdraw);
      }
      first = false;
      boolean mayHaveLearnt =
          awaitsOrigins && tables.stream().anyMatch(table -> table.report().rowsRead() > 0);
      more = source.overlookedInput() || found.more() || mayHaveLearnt;
      return new RunReport(
          options.dryRun(),
          secondsSince(start),
          List.copyOf(
              tables.stream()
                  .map(TableProgress::report)
                  .collect(
                      toMap(TableReport::table, report -> report, TableReport::plus, TreeMap::new))
                  .values()),
          problems);
    } catch (RuntimeException e) {
      source.reset();
      throw e;
    }
  }

  private List<TableProgress> takeOver(Takeovers takeovers) {
    long start = System.nanoTime();
    List<TableProgress> heirs = takeovers.run(waves, options);
    if (!options.dryRun() && !heirs.isEmpty()) {
      RunRecorder.write(workspace, heirs, secondsSince(start));
    }
    awaitsOrigins = takeovers.waits() || heirs.stream().anyMatch(TableProgress::isStopped);
    if (!first && !heirs.isEmpty()) {
      source.reset();
    }
    return heirs;
  }

  /**
   * Finishes the drops that were interrupted, and has the source forget what it knew of dropped
   * tables. Returns what went wrong.
   */
  private List<String> followDrops(Session session) {
    List<Drops.Request> requests = workspace.drops();
    if (!first && !requests.equals(drops)) {
      source.reset();
    }
    drops = requests;
    Instant begunBy = first ? Instant.MAX : Instant.now().minus(LONGEST_DROP);
    return options.dryRun() ? List.of() : Dropper.resumeAll(session, workspace, requests, begunBy);
  }

  private Source.Found find(Session session, RoundDeadline deadline) {
    try {
      return source.find(session, workspace.catalog(), deadline);
    } catch (RuntimeException e) {
      source.reset();
      throw e;
    }
  }

  /** Fails if an option names no table: a typo must not look like a run with nothing to do. */
  private void requireKnownNames() {
    for (String pattern :
        Stream.of(
                options.tables(),
                options.acceptedLoads(),
                options.acceptedGaps(),
                options.acceptedSources(),
                options.truncated())
            .flatMap(List::stream)
            .toList()) {
      if (seen.stream().noneMatch(table -> config.naming().matches(table, pattern))) {
        throw TableName.unknown(pattern, seen);
      }
    }
  }

  /**
   * The round's tables. In the first round that includes those without input, which may be behind.
   */
  private List<TableProgress> tablesOf(Source.Found found) {
    Set<TableName> tables = new TreeSet<>(found.feeds().keySet());
    Naming naming = config.naming();
    if (first || Instant.now().isAfter(nextLookAtAll)) {
      nextLookAtAll = Instant.now().plus(Duration.ofDays(1));
      Set<TableName> fed =
          tables.stream().map(naming::table).collect(Collectors.toCollection(HashSet::new));
      Stream.concat(config.routes().tables().stream(), workspace.sourceTables().stream())
          .filter(table -> first || config.table(table).keepHistory() != null)
          .filter(table -> fed.add(naming.table(table)))
          .forEach(tables::add);
    }
    seen.addAll(tables);
    spellings.addAll(naming.plain() ? found.feeds().keySet() : tables);
    TableNames names = new TableNames(spellings, naming);
    long runTime = Micros.now();
    RemovedOrigins removed = new RemovedOrigins(config, workspace.catalog());
    List<TableProgress> chosen = new ArrayList<>();
    for (TableName table : tables) {
      if (!config.takes(table, options.tables())) {
        continue;
      }
      Feed feed = found.feeds().get(table);
      String folder = config.sourceKind().equals("path") ? config.sourceFolder().toString() : null;
      // Another source may feed the same lake, and this one's settings are not that table's.
      Predicate<@Nullable ChangelogMarker> ours =
          state ->
              feed != null
                  || config.namedTables().stream().anyMatch(name -> naming.matches(table, name))
                  || (state != null && folder != null && folder.equals(state.source()));
      TableRequest request =
          new TableRequest(
              naming.table(table),
              feed == null ? source.emptyFeed(table) : feed,
              state ->
                  ours.test(state)
                      ? Optional.of(checkedSettings(table, state, feed != null, folder, removed))
                      : Optional.empty(),
              folder,
              state -> accepted.answer(table, state),
              state -> acceptedSources.answer(table, state),
              false,
              runTime);
      TableProgress progress = new TableProgress(request, config.failures());
      names
          .problem(table)
          .ifPresent(problem -> progress.stop(VarveException.failed("%s", problem)));
      chosen.add(progress);
    }
    return chosen;
  }

  private TableSettings checkedSettings(
      TableName table,
      @Nullable ChangelogMarker state,
      boolean hasInput,
      @Nullable String folder,
      RemovedOrigins removed) {
    TableSettings settings = config.table(table);
    TableName name = config.naming().table(table);
    if (options.acceptedSources().stream()
        .noneMatch(pattern -> config.naming().matches(table, pattern))) {
      if (state != null) {
        RemovedOrigins.requireFromKept(config, name, settings, state);
      } else if (hasInput) {
        removed.requireNoEarlierRows(name, folder);
      }
    }
    return settings;
  }

  private static Source open(Config config, RunOptions options, AcceptedLoads accepted) {
    Tuning tuning = options.dryRun() ? config.tuning().inOneBatch() : config.tuning();
    if (config.sourceKind().equals("path")) {
      return new FolderSource(config, tuning, options, accepted);
    }
    return Source.open(config, tuning, options);
  }
}
