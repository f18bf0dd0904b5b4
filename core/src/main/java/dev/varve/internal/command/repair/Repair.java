package dev.varve.internal.command.repair;

import static java.util.Objects.requireNonNull;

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
import dev.varve.internal.pipeline.run.Rounds;
import dev.varve.internal.pipeline.run.TableProgress;
import dev.varve.internal.pipeline.run.TableRequest;
import dev.varve.internal.pipeline.run.Waves;
import dev.varve.internal.pipeline.source.Feed;
import dev.varve.internal.pipeline.workspace.OutputTables;
import dev.varve.internal.pipeline.workspace.TableChoice;
import dev.varve.internal.pipeline.workspace.Workspace;
import dev.varve.internal.state.changelog.ChangelogMarker;
import dev.varve.internal.state.changelog.TableLog;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** The {@code retry}, {@code rebuild} and {@code retract} commands: runs without the source. */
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
        known -> TableChoice.matching(known, tables),
        false,
        false,
        (session, catalog, table, settings) ->
            new RetryFeed(catalog, table, settings, corrections));
  }

  public static RunReport rebuild(Config config, List<String> tables) {
    return run(
        config,
        known -> TableChoice.matching(known, tables),
        true,
        false,
        (session, catalog, table, settings) -> Feed.empty());
  }

  public static RunReport retract(Config config, String name, RetractOptions options) {
    return run(
        config,
        known -> List.of(TableChoice.one(known, name)),
        false,
        options.dryRun(),
        (session, catalog, table, settings) ->
            StaleRead.retrying(
                () -> {
                  TableLog log =
                      OutputTables.load(catalog, table).soundLog(session, catalog, table);
                  return new RetractionFeed(
                      catalog, log, InputChoice.of(session, log, options), options);
                }));
  }

  private static RunReport run(
      Config config,
      UnaryOperator<List<TableName>> choice,
      boolean rebuild,
      boolean dryRun,
      Feeds feeds) {
    long start = System.nanoTime();
    return Workspace.withExisting(
        config,
        dryRun,
        (workspace, session) -> {
          Catalog catalog = workspace.catalog();
          List<TableProgress> tables = new ArrayList<>();
          for (TableName table : choice.apply(workspace.sourceTables())) {
            ChangelogMarker state = requireNonNull(OutputTables.load(catalog, table).state());
            TableSettings settings = config.tableOver(table, state.settings());
            TableRequest request =
                new TableRequest(
                    table,
                    feeds.of(session, catalog, table, settings),
                    now -> Optional.of(settings),
                    state.source(),
                    rebuild,
                    rebuild,
                    Micros.now());
            TableProgress progress = new TableProgress(request, config.failures());
            progress.sweepRejects();
            tables.add(progress);
          }
          try (Waves waves = new Waves(workspace, dryRun)) {
            waves.run(tables);
          }
          return new RunReport(
              dryRun,
              Rounds.secondsSince(start),
              tables.stream().map(TableProgress::report).toList(),
              List.of());
        });
  }
}
