package dev.varve.internal.pipeline.run;

import static java.util.Objects.requireNonNull;

import dev.varve.VarveException;
import dev.varve.internal.base.sql.Session;
import dev.varve.internal.base.util.Causes;
import dev.varve.internal.base.util.OutOfMemory;
import dev.varve.internal.config.Output;
import dev.varve.internal.format.Catalog;
import dev.varve.internal.format.StaleRead;
import dev.varve.internal.format.TableName;
import dev.varve.internal.pipeline.erase.Purge;
import dev.varve.internal.pipeline.retention.Expired;
import dev.varve.internal.pipeline.retention.Retention;
import dev.varve.internal.pipeline.source.Quotations;
import dev.varve.internal.pipeline.workspace.Workspace;
import dev.varve.internal.state.changelog.TableLog;
import dev.varve.internal.state.ledger.Attempt;
import dev.varve.internal.state.ledger.CommittedEntries;
import dev.varve.internal.state.ledger.Ledger;
import dev.varve.internal.state.ledger.LedgerEntry;
import dev.varve.internal.state.ledger.LedgerSummary;
import dev.varve.internal.state.ledger.Rejects;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Takes tables through their batches. A wave is one batch each of several tables, which share one
 * commit to the ledger. A table's batch is first an {@link OpenTable}, then a {@link
 * PreparedBatch}, then a {@link CommittedBatch}; a table that fails drops out of its wave.
 *
 * <p>A wave commits its ledger rows, then its rejects, then each table's changelog, and then its
 * mirror and history. Until a changelog's commit nothing counts; after it, all else can be made
 * again.
 */
public final class Waves implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(Waves.class);
  private static final int WAVE_TABLES = 64;
  private static final int IO_THREADS_PER_CORE = 4;

  /** A table above this size has a wave, and so the memory and the scratch space, to itself. */
  private static final long LARGE_TABLE_BYTES = 64L << 20;

  private static final long LARGE_FOR_CLUSTER_BYTES = 16L << 30;

  /**
   * Takes a table's batch from one state to the next. Null means that it has no batch after all.
   */
  private interface Step<A, B> {
    @Nullable B apply(TableProgress table, A batch);
  }

  private final Workspace workspace;
  private final long largeBytes;
  private final boolean dryRun;
  private final Ledger ledger;
  private final Rejects rejects;
  private final ConcurrentDrops drops;
  private final ExecutorService computeThreads;

  /** Threads for opening and committing, which mostly wait for a disk or a network. */
  private final ExecutorService ioThreads;

  /** Small files may unpack to wide rows, of which there is memory for one table at a time. */
  private final Semaphore turnOfWideRows = new Semaphore(1);

  private final Heartbeat heartbeat = new Heartbeat();

  public Waves(Workspace workspace, boolean dryRun) {
    this.workspace = workspace;
    this.dryRun = dryRun;
    this.ledger = new Ledger(workspace.catalog());
    this.rejects = new Rejects(workspace.catalog());
    this.drops = new ConcurrentDrops(workspace);
    int cores = workspace.tuning().threads();
    // With a cluster, a table's thread only waits for its tasks.
    this.computeThreads =
        Executors.newFixedThreadPool(workspace.usesCluster() ? WAVE_TABLES : cores);
    this.largeBytes = workspace.usesCluster() ? LARGE_FOR_CLUSTER_BYTES : LARGE_TABLE_BYTES;
    this.ioThreads = Executors.newFixedThreadPool(cores == 1 ? 1 : IO_THREADS_PER_CORE * cores);
  }

  /** Runs waves until no table is due, and then tidies the lake. */
  public void run(List<TableProgress> tables) {
    Instant start = Instant.now();
    drops.beginRound(tables);
    Deque<TableProgress> due =
        new ArrayDeque<>(tables.stream().filter(TableProgress::isDue).toList());
    while (!due.isEmpty()) {
      List<TableProgress> next = new ArrayList<>();
      while (!due.isEmpty() && next.size() < WAVE_TABLES) {
        next.add(due.remove());
      }
      // Each wave leaves the queue as it runs, so that its tables' metadata can be freed.
      Deque<Map<TableProgress, OpenTable>> waves = intoWaves(open(next));
      while (!waves.isEmpty()) {
        runWave(waves.remove());
      }
      next.stream().filter(TableProgress::isDue).forEach(due::add);
    }
    if (!dryRun) {
      tidy(drops.beforeWriting(tables), start);
    }
  }

  @Override
  public void close() {
    computeThreads.shutdown();
    ioThreads.shutdown();
    heartbeat.close();
  }

  private Map<TableProgress, OpenTable> open(List<TableProgress> tables) {
    Map<TableProgress, TableRequest> requests = new LinkedHashMap<>();
    tables.forEach(table -> requests.put(table, table.request()));
    return inParallel(
        requests,
        "opening",
        ioThreads,
        (table, request) -> OpenTable.open(workspace, request, dryRun, table.remarks()));
  }

  /** One wave of all the small tables, and then one for each large table. */
  private Deque<Map<TableProgress, OpenTable>> intoWaves(Map<TableProgress, OpenTable> opened) {
    Deque<Map<TableProgress, OpenTable>> waves = new ArrayDeque<>();
    Map<TableProgress, OpenTable> small = new LinkedHashMap<>();
    opened.forEach(
        (table, open) -> {
          if (open.bytes() > largeBytes || table.needsAllMemory()) {
            waves.add(Map.of(table, open));
          } else {
            small.put(table, open);
          }
        });
    if (!small.isEmpty()) {
      waves.addFirst(small);
    }
    return waves;
  }

  private void runWave(Map<TableProgress, OpenTable> opened) {
    Set<TableProgress> inWave = opened.keySet();
    Queue<Session> tableSessions = new ConcurrentLinkedQueue<>();
    try (Session session = workspace.session()) {
      Map<TableName, List<LedgerEntry>> ledgerRows = readLedger(session, inWave);
      Map<TableProgress, PreparedBatch> prepared =
          inParallel(
              opened,
              "reading and merging",
              computeThreads,
              (table, open) ->
                  prepare(
                      table,
                      open,
                      requireNonNull(ledgerRows.get(table.name())),
                      tableSessions,
                      opened.size() == 1));
      inWave = prepared.keySet();
      if (dryRun) {
        prepared.forEach(TableProgress::previewed);
      } else {
        prepared.keySet().retainAll(drops.beforeWriting(prepared.keySet()));
        appendLedgerAndRejects(session, prepared.values());
        inWave = inParallel(prepared, "committing", ioThreads, this::commit).keySet();
        drops.afterWriting(prepared.keySet());
      }
    } catch (RuntimeException | OutOfMemoryError e) {
      // A step that the tables share has failed, and so it has for all that are left.
      inWave.forEach(table -> failed(table, e, opened.size() == 1));
    } finally {
      tableSessions.forEach(Session::close);
    }
  }

  private Map<TableName, List<LedgerEntry>> readLedger(Session session, Set<TableProgress> tables) {
    ledger.table().requireUnchanged();
    return ledger.read(session, tables.stream().map(TableProgress::name).toList());
  }

  /** Adds the session that holds the batch to {@code sessions}, for the wave to close. */
  private @Nullable PreparedBatch prepare(
      TableProgress table,
      OpenTable open,
      List<LedgerEntry> ledgerRows,
      Queue<Session> sessions,
      boolean alone) {
    table.preparing(open);
    CommittedEntries committed = open.committedAmong(ledgerRows);
    table.attempts().ledgerRead(ledgerRows, committed, open.lastBatch());
    Session session = workspace.session();
    sessions.add(session);
    AtomicBoolean hasTurn = new AtomicBoolean();
    if (!workspace.usesCluster()) {
      session
          .rowSizes()
          .onWide(
              () -> {
                turnOfWideRows.acquireUninterruptibly();
                hasTurn.set(true);
              });
    }
    try {
      Optional<PreparedBatch> batch =
          new BatchPreparer(workspace, session, open, committed).prepare(table.remarks(), alone);
      if (batch.isEmpty()) {
        table.hadNothingToDo();
      }
      return batch.orElse(null);
    } catch (RuntimeException e) {
      throw open.settings().privacy().isEmpty() || StaleRead.mayExplain(e)
          ? e
          : Quotations.removedFrom(e);
    } finally {
      session.rowSizes().onWide(() -> {});
      if (hasTurn.get()) {
        turnOfWideRows.release();
      }
    }
  }

  private void appendLedgerAndRejects(Session session, Collection<PreparedBatch> batches) {
    List<Ledger.Row> rows = batches.stream().flatMap(batch -> batch.ledgerRows().stream()).toList();
    if (!rows.isEmpty()) {
      ledger.append(session, rows);
      rejects.append(
          session, batches.stream().flatMap(batch -> batch.staged().rejects().stream()).toList());
    }
  }

  private CommittedBatch commit(TableProgress table, PreparedBatch prepared) {
    table.attempts().appended(prepared);
    if (prepared.purges()) {
      try (Session session = workspace.session()) {
        new Purge(session, workspace, table.name()).request(prepared.staged().log().batch());
      }
    }
    CommittedBatch batch = prepared.commitChangelog();
    table.changelogCommitted(batch);
    batch.commitOutputs(table::outputCommitted);
    table.finished(batch);
    return batch;
  }

  /** Takes a step for each table. The result leaves out those that failed, or have no batch. */
  private <A, B> Map<TableProgress, B> inParallel(
      Map<TableProgress, A> batches, String activity, ExecutorService pool, Step<A, B> step) {
    Map<TableProgress, CompletableFuture<Optional<B>>> steps = new LinkedHashMap<>();
    batches.forEach(
        (table, batch) ->
            steps.put(
                table,
                CompletableFuture.supplyAsync(
                    () -> guarded(table, batch, activity, step, batches.size() == 1), pool)));
    CompletableFuture.allOf(steps.values().toArray(CompletableFuture<?>[]::new)).join();
    Map<TableProgress, B> results = new LinkedHashMap<>();
    steps.forEach((table, done) -> done.join().ifPresent(result -> results.put(table, result)));
    return results;
  }

  /** Times a table's step, and keeps its failure from the other tables. */
  private <A, B> Optional<B> guarded(
      TableProgress table, A batch, String activity, Step<A, B> step, boolean alone) {
    long start = System.nanoTime();
    Heartbeat.Activity announced = heartbeat.begin(table.name() + ": " + activity);
    try (announced) {
      return Optional.ofNullable(step.apply(table, batch));
    } catch (RuntimeException | OutOfMemoryError e) {
      failed(table, e, alone);
      return Optional.empty();
    } finally {
      table.spent(System.nanoTime() - start);
    }
  }

  private void failed(TableProgress table, Throwable cause, boolean alone) {
    if (drops.explainsFailureOf(table)) {
      table.dropped();
    } else if (!alone && !table.needsAllMemory() && OutOfMemory.isCauseOf(cause)) {
      table.lackedMemoryBesideOthers();
    } else {
      table.failed(
          cause instanceof RuntimeException known ? known : Causes.wrap(cause),
          workspace.catalog());
    }
  }

  private void tidy(List<TableProgress> tables, Instant start) {
    removeLostAttempts(tables.stream().flatMap(table -> table.attempts().all().stream()).toList());
    tables.stream()
        .filter(TableProgress::hasSupersededRejects)
        .forEach(table -> removeSupersededRejects(table.name()));
    tables.forEach(table -> table.summary().ifPresent(summary -> sumUp(table.name(), summary)));
    List<TableName> committed =
        tables.stream().filter(TableProgress::hasCommitted).map(TableProgress::name).toList();
    Heartbeat.Activity announced = heartbeat.begin("Upkeep");
    try (announced) {
      tables.stream().filter(TableProgress::needsRetention).forEach(this::applyRetention);
      workspace.upkeep().afterRun(committed, start);
    }
    drops.afterWriting(tables.stream().filter(TableProgress::hasCommitted).toList());
  }

  /** The run's work is safe by now, so a failure here is only a warning. */
  private void applyRetention(TableProgress table) {
    try (Session session = workspace.session()) {
      Expired expired = new Retention(session, workspace, table.name(), false).afterRun();
      expired.note().ifPresent(table.remarks()::note);
      expired.problems().forEach(problem -> LOG.warn("Upkeep of {}: {}", table.name(), problem));
    } catch (RuntimeException | OutOfMemoryError e) {
      LOG.debug("Retention of {} stopped", table.name(), e);
      LOG.warn("Upkeep of {}: keep_history: {}", table.name(), VarveException.describe(e));
    }
  }

  /** Rejects go first: only the ledger knows that their attempts were made. */
  private void removeLostAttempts(List<Attempt> lost) {
    if (lost.isEmpty()) {
      return;
    }
    try (Session session = workspace.session()) {
      rejects.table().removeAttempts(session, lost);
      ledger.table().removeAttempts(session, lost);
    } catch (RuntimeException e) {
      leaveToNextRun("the rows of lost attempts", e);
    }
  }

  private void removeSupersededRejects(TableName table) {
    try (Session session = workspace.session()) {
      Catalog catalog = workspace.catalog();
      catalog
          .load(Output.CHANGELOG.of(table))
          .map(changelog -> TableLog.read(session, catalog, table, changelog))
          .ifPresent(
              log ->
                  rejects.removeSuperseded(
                      session, table, log.taken(), log.retractions(), log.batch()));
    } catch (RuntimeException e) {
      leaveToNextRun("the rejects that no longer stand", e);
    }
  }

  private void sumUp(TableName table, LedgerSummary summary) {
    try (Session session = workspace.session()) {
      ledger.replace(session, table, summary);
    } catch (RuntimeException e) {
      leaveToNextRun("the ledger's old entries", e);
    }
  }

  private static void leaveToNextRun(String what, RuntimeException failure) {
    if (!StaleRead.mayExplain(failure)) {
      throw failure;
    }
    LOG.debug("Left {} to the next run", what, failure);
  }
}
