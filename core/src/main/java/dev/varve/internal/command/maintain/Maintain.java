package dev.varve.internal.command.maintain;

import static java.util.Objects.requireNonNull;

import dev.varve.MaintainOptions;
import dev.varve.MaintainReport;
import dev.varve.TableReport;
import dev.varve.VarveException;
import dev.varve.internal.base.sql.Session;
import dev.varve.internal.base.util.Micros;
import dev.varve.internal.config.Config;
import dev.varve.internal.config.FailureListener;
import dev.varve.internal.config.Output;
import dev.varve.internal.config.TableSettings;
import dev.varve.internal.format.Catalog;
import dev.varve.internal.format.TableName;
import dev.varve.internal.pipeline.retention.Expired;
import dev.varve.internal.pipeline.retention.Retention;
import dev.varve.internal.pipeline.run.TableProgress;
import dev.varve.internal.pipeline.run.TableRequest;
import dev.varve.internal.pipeline.run.Waves;
import dev.varve.internal.pipeline.source.Feed;
import dev.varve.internal.pipeline.upkeep.BoundsRepair;
import dev.varve.internal.pipeline.upkeep.Upkeep;
import dev.varve.internal.pipeline.workspace.OutputTables;
import dev.varve.internal.pipeline.workspace.TableChoice;
import dev.varve.internal.pipeline.workspace.Workspace;
import dev.varve.internal.state.changelog.ChangelogMarker;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The maintain command: runs upkeep on a lake when asked. */
public final class Maintain {
  private static final Logger LOG = LoggerFactory.getLogger(Maintain.class);

  private Maintain() {}

  public static MaintainReport execute(Config config, MaintainOptions options) {
    return Workspace.withExisting(
        config,
        options.dryRun(),
        (workspace, session) -> {
          Upkeep upkeep = workspace.upkeep();
          List<TableName> chosen =
              TableChoice.matching(upkeep.tables(), options.tables()).stream()
                  .filter(table -> !options.tables().isEmpty() || !config.excludes(table))
                  .toList();
          List<MaintainReport.Table> reports = new ArrayList<>();
          List<MaintainReport.Expiry> expiries = new ArrayList<>();
          for (TableName table : chosen) {
            try {
              repairBounds(workspace, table, options.dryRun());
              Expired expired = applyRetention(config, workspace, table);
              if (expired.note().isPresent()) {
                expiries.add(
                    new MaintainReport.Expiry(
                        table.toString(),
                        Micros.toInstant(expired.horizon()),
                        expired.versions(),
                        expired.changes(),
                        expired.rejects()));
              }
              expired.problems().forEach(problem -> reports.add(unfinished(table, problem)));
            } catch (RuntimeException e) {
              LOG.debug("Upkeep of {} stopped", table, e);
              reports.add(unfinished(table, VarveException.describe(e)));
            }
          }
          reports.addAll(upkeep.maintain(chosen, options.dryRun()).tables());
          return new MaintainReport(options.dryRun(), reports, expiries);
        });
  }

  private static MaintainReport.Table unfinished(TableName table, String problem) {
    return new MaintainReport.Table(table.toString(), 0, 0, 0, 0, 0, 0, problem);
  }

  private static Expired applyRetention(Config config, Workspace workspace, TableName table) {
    ChangelogMarker state =
        workspace
            .catalog()
            .load(Output.CHANGELOG.of(table))
            .filter(ChangelogMarker::isChangelog)
            .map(ChangelogMarker::of)
            .orElse(null);
    if (state == null) {
      return Expired.NOTHING;
    }
    OptionalLong horizon = horizon(config, table, state);
    if (horizon.isEmpty() && state.removal() == null) {
      return Expired.NOTHING;
    }
    try (Session session = workspace.session()) {
      return new Retention(session, workspace, table, true).apply(horizon);
    }
  }

  /**
   * By the settings file, if it is the table's. Another source may feed the same lake, so where
   * that is in doubt, nothing goes that the file or the lake's record would keep.
   */
  private static OptionalLong horizon(Config config, TableName table, ChangelogMarker state) {
    boolean ours =
        config.namedTables().stream().anyMatch(name -> config.naming().matches(table, name))
            || (config.hasSourceFolder()
                && config.sourceFolder().toString().equals(state.source()));
    TableSettings recorded = state.tableSettings();
    List<TableSettings> all =
        ours
            ? List.of(config.table(table))
            : List.of(recorded, config.tableOver(table, state.settings()));
    Instant now = Instant.now();
    return all.stream().anyMatch(settings -> settings.keepHistory() == null)
        ? OptionalLong.empty()
        : all.stream()
            .mapToLong(settings -> requireNonNull(settings.keepHistory()).horizonAt(now))
            .min();
  }

  private static void repairBounds(Workspace workspace, TableName table, boolean dryRun) {
    Catalog catalog = workspace.catalog();
    BoundsRepair repair = new BoundsRepair(catalog, workspace::session, dryRun, LOG::warn);
    if (Upkeep.isShared(table)) {
      repair.ofSystemTable(table);
      return;
    }
    if (catalog.load(Output.CHANGELOG.of(table)).filter(ChangelogMarker::isChangelog).isEmpty()) {
      return;
    }
    OutputTables tables = OutputTables.load(catalog, table);
    Set<Output> doubtful = repair.ofSource(requireNonNull(tables.changelog()), tables.derived());
    if (dryRun) {
      doubtful.forEach(
          output -> LOG.warn("Would write {} again from the changelog.", output.of(table)));
    } else if (!doubtful.isEmpty()) {
      runWithoutInput(workspace, table, requireNonNull(tables.state()));
    }
  }

  /** By the settings that the lake has recorded. */
  private static void runWithoutInput(Workspace workspace, TableName table, ChangelogMarker state) {
    TableProgress progress =
        new TableProgress(
            new TableRequest(
                table,
                Feed.empty(),
                now -> Optional.empty(),
                state.source(),
                before -> false,
                false,
                Micros.now()),
            FailureListener.NONE);
    try (Waves waves = new Waves(workspace, false)) {
      waves.run(List.of(progress));
    }
    TableReport report = progress.report();
    report.notes().forEach(LOG::warn);
    if (report.stopped()) {
      throw VarveException.failed("%s", String.join(" ", report.problems()));
    }
  }
}
