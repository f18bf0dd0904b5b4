package dev.varve.internal.pipeline.run;

import static java.util.stream.Collectors.toSet;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.varve.RunOptions;
import dev.varve.RunReport;
import dev.varve.VarveException;
import dev.varve.internal.base.sql.Session;
import dev.varve.internal.base.util.Micros;
import dev.varve.internal.config.Config;
import dev.varve.internal.config.Tuning;
import dev.varve.internal.format.Naming;
import dev.varve.internal.format.StaleRead;
import dev.varve.internal.format.TableName;
import dev.varve.internal.pipeline.erase.Eraser;
import dev.varve.internal.pipeline.source.Feed;
import dev.varve.internal.pipeline.source.RoundDeadline;
import dev.varve.internal.pipeline.source.Source;
import dev.varve.internal.pipeline.source.files.FolderSource;
import dev.varve.internal.pipeline.upkeep.BoundsRepair;
import dev.varve.internal.pipeline.upkeep.Upkeep;
import dev.varve.internal.pipeline.workspace.Workspace;
import dev.varve.internal.state.changelog.ChangelogMarker;
import dev.varve.internal.state.ledger.Ledger;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Takes what a source finds to the tables, one round at a time. */
public final class Rounds {
  private static final Logger LOG = LoggerFactory.getLogger(Rounds.class);

  private final Config config;
  private final RunOptions options;
  private final Workspace workspace;
  private final Source source;
  private final Waves waves;
  private final Set<TableName> seen = new TreeSet<>();

  /**
   * The names that may clash. A plain one from the lake is only another spelling of its source's.
   */
  private final Set<TableName> spelt = new TreeSet<>();

  private boolean first = true;
  private boolean more;

  private Rounds(
      Config config, RunOptions options, Workspace workspace, Source source, Waves waves) {
    this.config = config;
    this.options = options;
    this.workspace = workspace;
    this.source = source;
    this.waves = waves;
  }

  /** The source's settings are checked before the lake is made. */
  @CanIgnoreReturnValue
  static <T> T with(Config config, RunOptions options, Function<Rounds, T> work) {
    try (Source source = open(config, options)) {
      return Workspace.with(
          config,
          options.dryRun(),
          workspace -> {
            try (Waves waves = new Waves(workspace, options.dryRun())) {
              return work.apply(new Rounds(config, options, workspace, source, waves));
            }
          });
    }
  }

  public static double secondsSince(long nanoTime) {
    return Math.round((System.nanoTime() - nanoTime) / 1e6) / 1e3;
  }

  RunReport next(RoundDeadline deadline) {
    long start = System.nanoTime();
    try (Session session = workspace.session()) {
      if (first) {
        BoundsRepair repair =
            new BoundsRepair(workspace.catalog(), workspace::session, options.dryRun(), LOG::warn);
        workspace.catalog().tables().stream().filter(Upkeep::isShared).forEach(repair::ofShared);
      }
      List<String> problems =
          new ArrayList<>(
              first && !options.dryRun()
                  ? StaleRead.retrying(() -> Eraser.resumeAll(session, workspace))
                  : List.of());
      Source.Found found = StaleRead.retrying(() -> find(session, deadline));
      deadline.advance();
      problems.addAll(found.problems());
      start = deadline.isWatch() ? System.nanoTime() : start;
      List<TableJob> jobs = jobs(found);
      if (!first && !jobs.isEmpty()) {
        // The catalog can be replaced under a watch, and an older copy lacks the ledger's commits.
        workspace.requireCurrentCatalog(Ledger.NAME::equals);
      }
      waves.run(jobs);
      if (!options.dryRun() && !jobs.isEmpty()) {
        RunRecorder.write(workspace, jobs, secondsSince(start));
      }
      Set<TableName> unfinished =
          jobs.stream().filter(TableJob::isUnfinished).map(TableJob::name).collect(toSet());
      source.finished(
          seen.stream()
              .filter(table -> unfinished.contains(config.naming().table(table)))
              .collect(toSet()));
      first = false;
      more = found.more();
      return new RunReport(
          options.dryRun(),
          secondsSince(start),
          jobs.stream().map(TableJob::report).toList(),
          problems);
    } catch (RuntimeException e) {
      source.reset();
      throw e;
    }
  }

  private Source.Found find(Session session, RoundDeadline deadline) {
    try {
      return source.find(session, workspace.catalog(), deadline);
    } catch (RuntimeException e) {
      source.reset();
      throw e;
    }
  }

  boolean hasMore() {
    return more;
  }

  /** A name that fits no table is a mistake, which must not look like a run with nothing to do. */
  void requireKnownNames() {
    for (String pattern :
        Stream.of(options.tables(), options.acceptedLoads(), options.acceptedGaps())
            .flatMap(List::stream)
            .toList()) {
      if (seen.stream().noneMatch(table -> config.naming().matches(table, pattern))) {
        throw TableName.unknown(pattern, seen);
      }
    }
  }

  /** In the first round, tables without input take part too: they may have to catch up. */
  private List<TableJob> jobs(Source.Found found) {
    Set<TableName> tables = new TreeSet<>(found.feeds().keySet());
    Naming naming = config.naming();
    if (first) {
      Set<TableName> fed = tables.stream().map(naming::table).collect(toSet());
      workspace.sourceTables().stream().filter(table -> !fed.contains(table)).forEach(tables::add);
    }
    seen.addAll(tables);
    spelt.addAll(naming.plain() ? found.feeds().keySet() : tables);
    TableNames names = new TableNames(spelt, naming);
    long runTime = Micros.now();
    List<TableJob> jobs = new ArrayList<>();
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
      TableRequest task =
          new TableRequest(
              naming.table(table),
              feed == null ? source.emptyFeed(table) : feed,
              state -> ours.test(state) ? Optional.of(config.table(table)) : Optional.empty(),
              folder,
              options.acceptedLoads().stream().anyMatch(name -> naming.matches(table, name)),
              false,
              runTime);
      TableJob job = new TableJob(workspace, task);
      names.problem(table).ifPresent(problem -> job.stop(VarveException.failed("%s", problem)));
      jobs.add(job);
    }
    return jobs;
  }

  private static Source open(Config config, RunOptions options) {
    Tuning tuning = options.dryRun() ? config.tuning().inOneBatch() : config.tuning();
    if (config.sourceKind().equals("path")) {
      return new FolderSource(config, tuning, options.tables());
    }
    return Source.open(config, tuning, options);
  }
}
