package dev.varve.internal.pipeline.run;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.groupingBy;

import dev.varve.internal.base.sql.Session;
import dev.varve.internal.format.StaleRead;
import dev.varve.internal.format.TableName;
import dev.varve.internal.pipeline.workspace.Workspace;
import dev.varve.internal.state.ledger.Attempt;
import dev.varve.internal.state.ledger.Ledger;
import dev.varve.internal.state.ledger.LedgerEntry;
import dev.varve.internal.state.ledger.LedgerSummary;
import dev.varve.internal.state.ledger.Rejects;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.Consumer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Takes tables through their batches in waves that share one ledger commit.
 *
 * <p>A wave commits its ledger rows, then its rejects, then each table's changelog, and then what
 * is derived from that. Until a changelog's commit nothing counts; after it, all else can be made
 * again.
 */
public final class Waves implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(Waves.class);
  private static final int WAVE_TABLES = 64;
  private static final int WAITING_PER_CORE = 4;

  /** A table above this size has a wave, and so the memory and the scratch space, to itself. */
  private static final long LARGE_TABLE_BYTES = 64L << 20;

  private static final long LARGE_FOR_CLUSTER_BYTES = 16L << 30;

  private final Workspace workspace;
  private final long largeBytes;
  private final boolean dryRun;
  private final Ledger ledger;
  private final Rejects rejects;
  private final ExecutorService threads;

  /** Opening and committing mostly wait, for a disk or a network. */
  private final ExecutorService waiting;

  private final Heartbeat heartbeat = new Heartbeat();

  public Waves(Workspace workspace, boolean dryRun) {
    this.workspace = workspace;
    this.dryRun = dryRun;
    this.ledger = new Ledger(workspace.catalog());
    this.rejects = new Rejects(workspace.catalog());
    int cores = workspace.tuning().threads();
    // With a cluster, a table's thread only waits for its tasks.
    this.threads = Executors.newFixedThreadPool(workspace.usesCluster() ? WAVE_TABLES : cores);
    this.largeBytes = workspace.usesCluster() ? LARGE_FOR_CLUSTER_BYTES : LARGE_TABLE_BYTES;
    this.waiting = Executors.newFixedThreadPool(cores == 1 ? 1 : WAITING_PER_CORE * cores);
  }

  public void run(List<TableJob> jobs) {
    Instant start = Instant.now();
    Deque<TableJob> queue = new ArrayDeque<>(jobs);
    while (!queue.isEmpty()) {
      List<TableJob> wave = new ArrayList<>();
      while (!queue.isEmpty() && wave.size() < WAVE_TABLES) {
        wave.add(queue.remove());
      }
      each(unstopped(wave), "opening", waiting, job -> job.open(dryRun));
      Map<Boolean, List<TableJob>> bySize =
          running(wave).stream().collect(groupingBy(job -> job.bytes() > largeBytes));
      runWave(bySize.getOrDefault(false, List.of()));
      bySize.getOrDefault(true, List.of()).forEach(job -> runWave(List.of(job)));
      unstopped(wave).stream()
          .filter(job -> job.isOvertaken() || (job.hasMore() && !dryRun))
          .forEach(queue::add);
    }
    if (!dryRun) {
      removeLostAttempts(jobs.stream().flatMap(job -> job.lostAttempts().stream()).toList());
      running(jobs).forEach(job -> job.summary().ifPresent(summary -> sumUp(job.name(), summary)));
      List<TableName> committed =
          jobs.stream().filter(TableJob::hasCommitted).map(TableJob::name).toList();
      heartbeat.during("Upkeep", () -> workspace.upkeep().afterRun(committed, start));
    }
  }

  @Override
  public void close() {
    threads.shutdown();
    waiting.shutdown();
    heartbeat.close();
  }

  private void runWave(List<TableJob> wave) {
    if (wave.isEmpty()) {
      return;
    }
    try (Session session = workspace.session()) {
      ledger.table().requireUnchanged();
      Map<TableName, List<LedgerEntry>> rows =
          ledger.read(session, wave.stream().map(TableJob::name).toList());
      each(
          running(wave),
          "reading and merging",
          threads,
          job -> job.prepare(requireNonNull(rows.get(job.name()))));
      if (dryRun) {
        running(wave).forEach(TableJob::countAsDone);
        return;
      }
      List<Ledger.Row> newRows =
          running(wave).stream().flatMap(job -> job.ledgerRows().stream()).toList();
      if (!newRows.isEmpty()) {
        ledger.append(session, newRows);
        rejects.append(
            session, running(wave).stream().flatMap(job -> job.rejects().stream()).toList());
      }
      each(running(wave), "committing", waiting, TableJob::commit);
    } catch (RuntimeException e) {
      running(wave).forEach(job -> job.fail(e));
    } finally {
      wave.forEach(TableJob::release);
    }
  }

  /** One table's failure stops that table alone. */
  private void each(
      List<TableJob> jobs, String activity, ExecutorService pool, Consumer<TableJob> step) {
    List<CompletableFuture<Void>> steps = new ArrayList<>();
    for (TableJob job : jobs) {
      Runnable guarded =
          () -> {
            long start = System.nanoTime();
            try {
              heartbeat.during(job.name() + ": " + activity, () -> step.accept(job));
            } catch (RuntimeException e) {
              job.fail(e);
            }
            job.spent(System.nanoTime() - start);
          };
      steps.add(CompletableFuture.runAsync(guarded, pool));
    }
    CompletableFuture.allOf(steps.toArray(CompletableFuture<?>[]::new)).join();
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

  /** Those that go on with their present batch. */
  private static List<TableJob> running(List<TableJob> jobs) {
    return unstopped(jobs).stream().filter(job -> !job.isOvertaken()).toList();
  }

  private static List<TableJob> unstopped(List<TableJob> jobs) {
    return jobs.stream().filter(job -> !job.isStopped()).toList();
  }
}
