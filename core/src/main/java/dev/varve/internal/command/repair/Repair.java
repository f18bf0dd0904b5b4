package dev.varve.internal.command.repair;

import static java.util.Objects.requireNonNull;

import dev.varve.RunReport;
import dev.varve.VarveException;
import dev.varve.internal.base.sql.Session;
import dev.varve.internal.base.util.Micros;
import dev.varve.internal.config.Config;
import dev.varve.internal.config.Output;
import dev.varve.internal.config.TableSettings;
import dev.varve.internal.format.Catalog;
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
import dev.varve.internal.state.ledger.Rejects;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The {@code retry} and {@code rebuild} commands: runs whose input is the lake itself. */
public final class Repair {
  private interface Feeds {
    Feed of(Catalog catalog, TableName table, TableSettings settings);
  }

  private Repair() {}

  /** Applies the rejects of some tables, or of all for none, that today's settings allow. */
  public static RunReport retry(Config config, List<String> tables, @Nullable Path corrections) {
    if (corrections != null && !Files.isRegularFile(corrections)) {
      throw VarveException.wrongSettings("There is no file %s.", corrections);
    }
    return run(
        config,
        tables,
        false,
        (catalog, table, settings) -> new RetryFeed(catalog, table, settings, corrections));
  }

  public static RunReport rebuild(Config config, List<String> tables) {
    return run(config, tables, true, ChangelogReplayFeed::new);
  }

  private static RunReport run(Config config, List<String> patterns, boolean rebuild, Feeds feeds) {
    long start = System.nanoTime();
    return Workspace.change(
        config,
        (workspace, session) -> {
          Catalog catalog = workspace.catalog();
          List<TableProgress> tables = new ArrayList<>();
          for (TableName table : TableChoice.matching(workspace.sourceTables(), patterns)) {
            ChangelogMarker state = requireNonNull(OutputTables.load(catalog, table).state());
            TableSettings settings = config.tableOver(table, state.settings());
            TableRequest request =
                new TableRequest(
                    table,
                    feeds.of(catalog, table, settings),
                    now -> Optional.of(settings),
                    state.source(),
                    rebuild,
                    rebuild,
                    Micros.now());
            tables.add(new TableProgress(request, config.failures()));
          }
          try (Waves waves = new Waves(workspace, false)) {
            waves.run(tables);
          }
          tables.stream()
              .filter(table -> !table.isStopped())
              .forEach(table -> removeSupersededRejects(session, catalog, table.name()));
          return new RunReport(
              false,
              Rounds.secondsSince(start),
              tables.stream().map(TableProgress::report).toList(),
              List.of());
        });
  }

  private static void removeSupersededRejects(Session session, Catalog catalog, TableName table) {
    TableLog log =
        TableLog.read(
            session, catalog, table, catalog.load(Output.CHANGELOG.of(table)).orElseThrow());
    new Rejects(catalog).removeSuperseded(session, table, log.entries(), log.batch());
  }
}
