package dev.varve.internal.command.status;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toMap;

import dev.varve.Report;
import dev.varve.RetainedLog;
import dev.varve.Status;
import dev.varve.StatusOptions;
import dev.varve.TableRun;
import dev.varve.TableStatus;
import dev.varve.internal.base.sql.Session;
import dev.varve.internal.config.Config;
import dev.varve.internal.format.TableName;
import dev.varve.internal.pipeline.erase.Purge;
import dev.varve.internal.pipeline.source.LiveSource;
import dev.varve.internal.pipeline.workspace.TableChoice;
import dev.varve.internal.pipeline.workspace.Workspace;
import dev.varve.internal.state.ledger.Ledger;
import dev.varve.internal.state.ledger.LedgerEntry;
import dev.varve.internal.state.ledger.Rejects;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import org.jspecify.annotations.Nullable;

/** Reads a lake's status from every table's metadata and from the system tables. */
public final class StatusReader {
  /** Tables whose ledger rows are in memory at once. */
  private static final int GROUP = 64;

  private final Workspace workspace;
  private final Session session;
  private final StatusOptions options;
  private final Instant now = Instant.now();
  private final RunTotals runs;

  private StatusReader(Workspace workspace, Session session, StatusOptions options) {
    this.workspace = workspace;
    this.session = session;
    this.options = options;
    this.runs = new RunTotals(session, workspace.catalog(), since());
  }

  public static Status status(Config config, StatusOptions options) {
    return Workspace.read(
        config,
        (workspace, session) -> new StatusReader(workspace, session, options).status(config));
  }

  public static Report report(Config config, StatusOptions options) {
    return Workspace.read(
        config,
        (workspace, session) -> {
          StatusReader reader = new StatusReader(workspace, session, options);
          return reader.runs.report(reader.status(config));
        });
  }

  private Status status(Config config) {
    Map<String, TableRun> lastRuns = runs.latest();
    List<TableName> names =
        TableChoice.matching(TableChoice.known(workspace, lastRuns.keySet()), options.tables());
    List<TableStatusReader> facts = names.stream().map(TableStatusReader::new).toList();
    ExecutorService threads = Executors.newFixedThreadPool(workspace.tuning().threads());
    try {
      for (int from = 0; from < facts.size(); from += GROUP) {
        gather(facts.subList(from, Math.min(facts.size(), from + GROUP)), threads, lastRuns);
      }
    } finally {
      threads.shutdown();
    }
    Map<String, List<Rejects.Count>> rejects =
        new Rejects(workspace.catalog())
            .counts(
                session,
                facts.stream()
                    .collect(toMap(TableStatusReader::name, TableStatusReader::retractions)));
    Set<TableName> purging = Purge.unfinished(session, workspace.catalog());
    facts.stream()
        .filter(table -> purging.contains(table.name()))
        .forEach(TableStatusReader::noteUnfinishedPurge);
    Map<String, Double> costs = runs.costs(options.prices());
    Map<String, List<TableStatus.SchemaChange>> schemaChanges = runs.schemaChanges();
    List<TableStatus> tables = new ArrayList<>();
    for (TableStatusReader table : facts) {
      String name = table.name().toString();
      TableStatusReader.RunHistory past =
          new TableStatusReader.RunHistory(
              lastRuns.get(name),
              schemaChanges.getOrDefault(name, List.of()),
              costs.getOrDefault(name, 0.0));
      TableStatus status = table.status(now, options, past, rejects.getOrDefault(name, List.of()));
      if (!options.tables().isEmpty() || !table.isKnownOnlyByName() || needsAttention(status)) {
        tables.add(status);
      }
    }
    return new Status(now, since(), options.prices(), tables, retainedLog(config));
  }

  /** Apart from its lag, which tells nothing of a table without rows. */
  private static boolean needsAttention(TableStatus table) {
    return table.rejects() > 0
        || (table.state() != TableStatus.State.OK && table.state() != TableStatus.State.LATE);
  }

  private @Nullable RetainedLog retainedLog(Config config) {
    try (LiveSource database = LiveSource.of(config).orElse(null)) {
      return database == null
          ? null
          : database.retainedLog(session, workspace.catalog()).orElse(null);
    }
  }

  private Instant since() {
    return now.minus(options.window());
  }

  /** The ledger is read after the changelogs, so that it has all the rows that they rely on. */
  private void gather(
      List<TableStatusReader> group, ExecutorService threads, Map<String, TableRun> lastRuns) {
    CompletableFuture.allOf(
            group.stream()
                .map(
                    table -> CompletableFuture.runAsync(() -> table.readTables(workspace), threads))
                .toArray(CompletableFuture<?>[]::new))
        .join();
    Map<TableName, List<LedgerEntry>> rows =
        new Ledger(workspace.catalog())
            .read(session, group.stream().map(TableStatusReader::name).toList());
    for (TableStatusReader table : group) {
      List<LedgerEntry> own = requireNonNull(rows.get(table.name()));
      table.readLedger(session, workspace.catalog(), own);
      table.readOrder(workspace, session, own, lastRuns.get(table.name().toString()));
    }
  }
}
