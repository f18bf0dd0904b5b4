package dev.varve.internal.exec;

import dev.varve.internal.base.sql.DuckDb;
import dev.varve.internal.base.sql.Session;
import dev.varve.internal.base.sql.Sql;
import dev.varve.internal.base.store.Location;
import dev.varve.internal.base.store.RemoteReads;
import dev.varve.internal.base.store.ScratchSpace;
import dev.varve.internal.base.store.Transfers;
import dev.varve.internal.base.util.Scratch;
import java.io.IOException;
import java.io.Serializable;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.jspecify.annotations.Nullable;

/** Where one task at a time runs: a DuckDB with one thread and its own memory limit. */
final class ExecutorContext implements AutoCloseable {
  private static final List<ExecutorContext> IDLE = new ArrayList<>();

  /** What all the tasks of a run have in common. */
  record Terms(UUID run, long databaseMemory) implements Serializable {}

  /** A failure that another attempt would only repeat. */
  record Failure(RuntimeException cause) {}

  private final Terms terms;
  private final Path disk;
  private final Scratch scratch;
  private final Transfers transfers = new Transfers();
  private final RemoteReads reads;
  private final DuckDb database;
  private final TaskSerializer serializer;
  private @Nullable UUID stage;
  private @Nullable Job<?, ?> job;

  private ExecutorContext(Terms terms, Path disk) {
    this.terms = terms;
    this.disk = disk;
    this.scratch = Scratch.under(disk);
    ScratchSpace space = ScratchSpace.of(disk, Optional.empty());
    this.reads = new RemoteReads(scratch.newFolder(), space.limit(), transfers);
    this.database =
        new DuckDb(terms.databaseMemory(), 1, scratch.next(".spill"), space.spill(), reads);
    this.serializer = new TaskSerializer(scratch, reads, () -> database.session(scratch));
  }

  /** Sites are kept for the run's next tasks. */
  static byte[] with(Terms terms, Path disk, Function<ExecutorContext, byte[]> work) {
    ExecutorContext executor =
        take(idle -> idle.terms.equals(terms) && idle.disk.equals(disk)).orElse(null);
    if (executor == null) {
      take(any -> true).ifPresent(ExecutorContext::close);
      executor = new ExecutorContext(terms, disk);
    }
    byte[] result;
    try {
      result = work.apply(executor);
    } catch (RuntimeException | Error e) {
      executor.close();
      throw e;
    }
    synchronized (IDLE) {
      IDLE.add(executor);
    }
    return result;
  }

  /** Closes the sites of a run whose tasks ran in this very process. */
  static void closeAll(Terms terms) {
    Stream.generate(() -> take(idle -> idle.terms.equals(terms)))
        .takeWhile(Optional::isPresent)
        .forEach(executor -> executor.orElseThrow().close());
  }

  byte[] run(UUID newStage, byte[] packedJob, int task, Location staging) {
    if (job == null || !newStage.equals(stage)) {
      job = (Job<?, ?>) serializer.unpack(packedJob);
      stage = newStage;
    }
    try (Session session = database.session(scratch)) {
      Function<Sql, Rows> store =
          relation -> StoredRows.write(session, Sql.of("FROM %s", relation));
      try {
        return serializer.pack(job.run(session, task), staging, TaskSerializer.Handing.MOVE, store);
      } catch (RuntimeException e) {
        if (ExceptionUtils.indexOfType(e, IOException.class) >= 0) {
          throw e;
        }
        return serializer.pack(new Failure(e), staging, TaskSerializer.Handing.MOVE, store);
      }
    } finally {
      reads.keepOnlyRecent();
    }
  }

  @Override
  public void close() {
    try (transfers;
        scratch;
        serializer) {
      database.close();
    }
  }

  private static Optional<ExecutorContext> take(Predicate<ExecutorContext> wanted) {
    synchronized (IDLE) {
      Optional<ExecutorContext> found = IDLE.stream().filter(wanted).findFirst();
      found.ifPresent(IDLE::remove);
      return found;
    }
  }
}
