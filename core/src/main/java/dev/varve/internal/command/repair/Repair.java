package dev.varve.internal.command.repair;

import dev.varve.RebuildOptions;
import dev.varve.RetractOptions;
import dev.varve.RunReport;
import dev.varve.VarveException;
import dev.varve.internal.base.sql.Session;
import dev.varve.internal.base.util.Micros;
import dev.varve.internal.config.Config;
import dev.varve.internal.config.TableSettings;
import dev.varve.internal.format.Catalog;
import dev.varve.internal.format.StaleRead;
import dev.varve.internal.format.TableName;
import dev.varve.internal.pipeline.erase.Purge;
import dev.varve.internal.pipeline.replay.PrivacyChange;
import dev.varve.internal.pipeline.run.RemovedOrigins;
import dev.varve.internal.pipeline.run.Rounds;
import dev.varve.internal.pipeline.run.TableProgress;
import dev.varve.internal.pipeline.run.TableRequest;
import dev.varve.internal.pipeline.run.Waves;
import dev.varve.internal.pipeline.source.Feed;
import dev.varve.internal.pipeline.source.Remarks;
import dev.varve.internal.pipeline.source.files.UntakenFiles;
import dev.varve.internal.pipeline.workspace.OutputTables;
import dev.varve.internal.pipeline.workspace.TableChoice;
import dev.varve.internal.pipeline.workspace.Workspace;
import dev.varve.internal.state.changelog.ChangelogMarker;
import dev.varve.internal.state.changelog.TableLog;
import dev.varve.internal.state.changelog.TableState;
import dev.varve.internal.state.ledger.InputPart;
import dev.varve.internal.state.runs.Runs;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.BiFunction;
import org.jspecify.annotations.Nullable;

/** The {@code retry}, {@code rebuild} and {@code retract} commands: runs that take no new input. */
public final class Repair {
  private interface Feeds {
    Feed of(Session session, Catalog catalog, TableName table, TableSettings settings);
  }

  private Repair() {}

  /** Applies the rejects of some tables, or of all for none, that today's settings allow. */
  public static RunReport retry(Config config, List<String> tables, @Nullable Path corrections) {
    if (corrections != null && !Files.isRegularFile(corrections)) {
      throw VarveException.wrongSettings("There is no file %s.", corrections);
    }
    return run(
        config,
        (workspace, session) -> TableChoice.matching(workspace.sourceTables(), tables),
        null,
        false,
        (session, catalog, table, settings) ->
            new RetryFeed(catalog, table, settings, corrections));
  }

  public static RunReport rebuild(Config config, List<String> tables, RebuildOptions options) {
    return run(
        config,
        (workspace, session) -> TableChoice.matching(workspace.sourceTables(), tables),
        options,
        options.dryRun(),
        (session, catalog, table, settings) -> Feed.empty());
  }

  /** By table, what a rebuild would remove for good. */
  public static Map<String, String> purgedByRebuild(Config config, List<String> names) {
    return Workspace.read(
        config,
        (workspace, session) -> {
          Map<String, String> losses = new TreeMap<>();
          for (TableName table : TableChoice.matching(workspace.sourceTables(), names)) {
            try (Session own = workspace.session()) {
              privacyChange(config, own, workspace.catalog(), table)
                  .filter(PrivacyChange::purges)
                  .ifPresent(change -> losses.put(table.toString(), change.whatGoes()));
            } catch (RuntimeException refused) {
              // The rebuild stops this table for the same reason, and goes on with the others.
            }
          }
          return losses;
        });
  }

  private static Optional<PrivacyChange> privacyChange(
      Config config, Session session, Catalog catalog, TableName table) {
    OutputTables tables = OutputTables.load(catalog, table);
    ChangelogMarker state = tables.state();
    TableSettings settings = settingsOf(config, table, state);
    if (state == null || !PrivacyChange.isPossible(state, settings)) {
      return Optional.empty();
    }
    TableLog log = tables.soundLog(session, catalog, table);
    TableSettings keyed = settings.orKey(state.known(log.taken(), log.retractions()).messageKey());
    return Optional.of(PrivacyChange.of(session, catalog, log, keyed, new Remarks()));
  }

  public static RunReport retract(Config config, String name, RetractOptions options) {
    return run(
        config,
        (workspace, session) -> List.of(TableChoice.one(withStopped(workspace, session), name)),
        null,
        options.dryRun(),
        (session, catalog, table, settings) ->
            StaleRead.retrying(
                () -> retraction(config, session, catalog, table, settings, options)));
  }

  /** A table whose first input stopped it has no changelog, but that input can be skipped. */
  private static List<TableName> withStopped(Workspace workspace, Session session) {
    return TableChoice.known(
        workspace, Runs.latest(session, new Runs(workspace.catalog()).table().relation()).keySet());
  }

  private static Feed retraction(
      Config config,
      Session session,
      Catalog catalog,
      TableName table,
      TableSettings settings,
      RetractOptions options) {
    OutputTables tables = OutputTables.load(catalog, table);
    if (tables.changelog() == null) {
      List<UntakenFiles.Found> files =
          SkippingFeed.find(config, session, catalog, table, settings, TableState.NOTHING, options);
      if (files.isEmpty()) {
        throw VarveException.wrongSettings(
            "%s has taken no input, and the arguments name no file of it in source.path.", table);
      }
      return new SkippingFeed(Feed.empty(), files, options.dryRun());
    }
    TableLog log = tables.soundLog(session, catalog, table);
    RetractOptions choice = InputChoice.literally(options, log);
    List<UntakenFiles.Found> files =
        SkippingFeed.find(
            config.orSource(log.state().source()),
            session,
            catalog,
            table,
            settings,
            log.state().known(log.taken(), log.retractions()),
            choice);
    List<InputPart> parts = InputChoice.of(session, log, choice, files);
    Feed ofTaken =
        parts.isEmpty() ? Feed.empty() : new RetractionFeed(catalog, log, parts, options);
    return files.isEmpty() ? ofTaken : new SkippingFeed(ofTaken, files, options.dryRun());
  }

  private static RunReport run(
      Config config,
      BiFunction<Workspace, Session, List<TableName>> choice,
      @Nullable RebuildOptions rebuild,
      boolean dryRun,
      Feeds feeds) {
    long start = System.nanoTime();
    return Workspace.withExisting(
        config,
        dryRun,
        (workspace, session) -> {
          Catalog catalog = workspace.catalog();
          List<TableProgress> tables = new ArrayList<>();
          for (TableName table : choice.apply(workspace, session)) {
            ChangelogMarker state = OutputTables.load(catalog, table).state();
            TableSettings settings = settingsOf(config, table, state);
            if (state != null) {
              RemovedOrigins.requireFromKept(config, table, settings, state);
            }
            TableRequest request =
                new TableRequest(
                    table,
                    feeds.of(session, catalog, table, settings),
                    now -> Optional.of(settings),
                    state == null ? null : state.source(),
                    before -> false,
                    before -> false,
                    rebuild != null,
                    Micros.now(),
                    rebuild != null && rebuild.purge());
            TableProgress progress = new TableProgress(request, config.failures());
            progress.sweepRejects();
            tables.add(progress);
          }
          try (Waves waves = new Waves(workspace, dryRun)) {
            waves.run(tables);
          }
          if (rebuild != null && !dryRun) {
            Set<TableName> purging = Purge.unfinished(session, catalog);
            tables.stream()
                .filter(table -> purging.contains(table.name()))
                .forEach(table -> table.finishPurge(new Purge(session, workspace, table.name())));
          }
          return new RunReport(
              dryRun,
              Rounds.secondsSince(start),
              tables.stream().map(TableProgress::report).toList(),
              List.of());
        });
  }

  private static TableSettings settingsOf(
      Config config, TableName table, @Nullable ChangelogMarker state) {
    return state == null
        ? config.table(table)
        : PrivacyChange.settingsFor(state, config.tableOver(table, state.settings()));
  }
}
