package dev.varve;

import dev.varve.internal.base.util.Causes;
import dev.varve.internal.command.dbt.SourcesFile;
import dev.varve.internal.command.detach.Detach;
import dev.varve.internal.command.drop.DropTable;
import dev.varve.internal.command.erase.Erase;
import dev.varve.internal.command.erase.GivenValues;
import dev.varve.internal.command.explain.Explain;
import dev.varve.internal.command.imports.ImportHistory;
import dev.varve.internal.command.init.Init;
import dev.varve.internal.command.maintain.Maintain;
import dev.varve.internal.command.query.Query;
import dev.varve.internal.command.repair.Repair;
import dev.varve.internal.command.status.StatusReader;
import dev.varve.internal.command.verify.Verify;
import dev.varve.internal.config.Config;
import dev.varve.internal.config.FailureListener;
import dev.varve.internal.pipeline.run.Rounds;
import dev.varve.internal.pipeline.run.Watcher;
import dev.varve.internal.pipeline.workspace.Workspace;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * A job: one source and one lake.
 *
 * <pre>{@code
 * Settings settings = Settings.empty()
 *     .from(Path.of("raw")).lake(Path.of("lake"))
 *     .withTableSetting("key", List.of("id"));
 * RunReport report = Varve.open(settings).run();
 * }</pre>
 *
 * <p>Each call opens and closes what it needs. Failures are {@link VarveException}s, except that
 * one table's failure in a run is reported and the other tables go on; {@link #onFailure} hears of
 * those.
 */
public final class Varve {
  private final Config config;

  private Varve(Config config) {
    this.config = config;
  }

  /** Checks the settings; touches neither source nor lake. */
  public static Varve open(Settings settings) {
    return new Varve(call(settings::check));
  }

  /**
   * This job with a listener for the failures that are reported instead of thrown: each table that
   * stops, and each round of a watch that fails. A report has only their messages. The listener is
   * called on Varve's threads, one call at a time.
   */
  public Varve onFailure(Consumer<ReportedFailure> listener) {
    return new Varve(config.with(new FailureListener(listener)));
  }

  /** Drafts settings for the source, from a sample of its files. It writes nothing. */
  public Draft init(InitOptions options) {
    return call(() -> Init.execute(config, options));
  }

  /** Describes the lake's tables as dbt sources. */
  public DbtSources dbt(DbtOptions options) {
    return call(() -> SourcesFile.of(config, options));
  }

  /** Applies what is new in the source. */
  public RunReport run() {
    return run(RunOptions.defaults());
  }

  public RunReport run(RunOptions options) {
    return call(() -> Rounds.runToEnd(config, options));
  }

  /** Compacts tables and removes their old files now, rather than when a run finds it due. */
  public MaintainReport maintain(MaintainOptions options) {
    return call(() -> Maintain.execute(config, options));
  }

  /**
   * Makes the catalog again from the tables' folders, after it was lost, damaged or put back from
   * an older copy, and rewrites the paths of a lake that was moved or copied. Until then every
   * other call on such a lake fails. It deletes no rows.
   */
  public Recovery recover() {
    return call(() -> Workspace.recover(config));
  }

  /**
   * Goes on applying what is new, on a thread of its own, until the watch is closed.
   *
   * @param listener is given a report after each round, also one in which nothing was new
   */
  public Watch watch(RunOptions options, Consumer<RunReport> listener) {
    return call(
        () -> Watcher.start(config, options, report -> callBack(() -> listener.accept(report))));
  }

  /** Where the settings ask for a watch's metrics to be served: a host and port, or "off". */
  public Optional<String> metricsAddress() {
    return config.metrics().text();
  }

  /** Runs one read-only DuckDB statement over the lake's tables. */
  public void query(String sql, QueryOptions options, RowHandler handler) {
    Query.execute(
        config,
        sql,
        options,
        new RowHandler() {
          @Override
          public void begin(List<Heading> headings) {
            callBack(() -> handler.begin(headings));
          }

          @Override
          public void row(List<@Nullable String> values) {
            callBack(() -> handler.row(values));
          }
        });
  }

  /**
   * The state of each table. Reads metadata, and of the source only the log that a database keeps.
   */
  public Status status(StatusOptions options) {
    return call(() -> StatusReader.status(config, options));
  }

  /** The status with the runs over time, which {@link Report#html} shows as a page. */
  public Report report(StatusOptions options) {
    return call(() -> StatusReader.report(config, options));
  }

  /**
   * Tells one key's life.
   *
   * @param key a value for each of the key's columns, as text; null for NULL
   */
  public Explanation explain(String table, Map<String, @Nullable String> key) {
    return call(() -> Explain.execute(config, table, key));
  }

  /** Recomputes tables from their changelogs, and compares. Damage is reported, not thrown. */
  public Verification verify(VerifyOptions options) {
    return call(() -> Verify.execute(config, options));
  }

  /**
   * Applies rejects again, at their place in history. Those that still fail stay.
   *
   * @param tables names or patterns; empty for all
   * @param mended JSON lines of table_name, input, row and raw, which replace rejects' raw text
   */
  public RunReport retry(List<String> tables, @Nullable Path mended) {
    return call(() -> Repair.retry(config, tables, mended));
  }

  /**
   * Makes mirror and history again from the changelog, by today's settings. If those read old input
   * otherwise, the changelog is written again too. It purges nothing.
   */
  public RunReport rebuild(List<String> tables) {
    return rebuild(tables, RebuildOptions.defaults());
  }

  /** As {@link #rebuild(List)}, and may also apply stricter privacy settings to the old rows. */
  public RunReport rebuild(List<String> tables, RebuildOptions options) {
    return call(() -> Repair.rebuild(config, tables, options));
  }

  /** By table, in words, what a rebuild would remove for good. It changes nothing. */
  public Map<String, String> previewPurge(List<String> tables) {
    return call(() -> Repair.purgedByRebuild(config, tables));
  }

  /**
   * What {@link #rebuild(List)} would do, such as the rows that it would reject. It changes
   * nothing.
   */
  public RunReport previewRebuild(List<String> tables) {
    return rebuild(tables, RebuildOptions.defaults().withDryRun(true));
  }

  /**
   * Takes input back, so that the table becomes what it would be had that input never come. The
   * input is not taken again, and the retraction can be undone.
   */
  public RunReport retract(String table, RetractOptions options) {
    return call(() -> Repair.retract(config, table, options));
  }

  /**
   * Takes another pipeline's history of a table as old changes, before or after the table's first
   * run. A file that has been imported is not taken again, and {@link #retract} takes an import
   * back.
   */
  public RunReport importHistory(String table, ImportOptions options) {
    return call(() -> ImportHistory.execute(config, table, options));
  }

  /**
   * Removes keys from every table, old snapshot and file of the lake, and drops later input for
   * them.
   *
   * @param keys each as {@link #explain} takes it; none to finish an interrupted erasure
   * @throws ErasurePending if old files are left that only a service can delete
   */
  public Erasure erase(String table, List<Map<String, @Nullable String>> keys) {
    return call(() -> Erase.inTable(config, table, keys, false));
  }

  /**
   * Removes keys, or the rows that have some values in a column, from one table or from all. It
   * refuses a value that the lake has never seen, unless the options allow that.
   */
  public Receipt erase(EraseOptions options) {
    return call(() -> Erase.execute(config, options));
  }

  /**
   * Writes the record of erasures to a new file, for {@link EraseOptions#importing}. Returns how
   * many hashes it has.
   */
  public long exportErasures(Path file) {
    return call(() -> Erase.export(config, file));
  }

  /** What {@link #erase(String, List)} would remove of some keys. It changes nothing. */
  public Erasure previewErasure(String table, List<Map<String, @Nullable String>> keys) {
    return call(() -> Erase.inTable(config, table, keys, true));
  }

  /**
   * Removes a table's mirror, history and changelog with their files, and its ledger rows and
   * rejects. Its erasures stay. If the source still has the table, the next run starts it anew.
   */
  public Drop drop(String table, DropOptions options) {
    return call(() -> DropTable.execute(config, table, options));
  }

  /** Reads a table's keys from a CSV or Parquet file that names their columns. */
  public List<Map<String, @Nullable String>> keysIn(String table, Path file) {
    return call(() -> GivenValues.in(config, table, file));
  }

  /** Reads values to erase everywhere from a CSV or Parquet file that has one column. */
  public List<Map<String, @Nullable String>> valuesIn(Path file) {
    return call(() -> GivenValues.in(config, null, file));
  }

  /**
   * Removes the replication slot and the publications from the source database, and names what it
   * removed. A later run copies every table again.
   */
  public List<String> detach() {
    return call(() -> Detach.execute(config));
  }

  private static <T> T call(Supplier<T> work) {
    try {
      return work.get();
    } catch (RuntimeException e) {
      throw Causes.wrap(e);
    }
  }

  /** Runs a program's own code. What would be a fault of Varve's is there the program's. */
  private static void callBack(Runnable programsCode) {
    try {
      programsCode.run();
    } catch (VarveException e) {
      throw e;
    } catch (RuntimeException e) {
      ErrorCategory category = Causes.category(e);
      throw new VarveException(
          ExitStatus.FAILED,
          category == ErrorCategory.INTERNAL ? ErrorCategory.USER : category,
          VarveException.describe(e),
          e);
    }
  }
}
