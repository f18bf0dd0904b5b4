package dev.varve.internal.exec;

import dev.varve.internal.base.sql.DuckDb;
import dev.varve.internal.base.sql.Relation;
import dev.varve.internal.base.sql.Session;
import dev.varve.internal.base.store.Location;
import dev.varve.internal.base.store.RemoteReads;
import dev.varve.internal.base.store.ScratchSpace;
import dev.varve.internal.base.store.Transfers;
import dev.varve.internal.base.util.Scratch;
import dev.varve.internal.config.Tuning;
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

/**
 * What an executor needs to run one task at a time: scratch space, and a DuckDB with one thread and
 * its own memory limit.
 */
final class ExecutorContext implements AutoCloseable {
  private static final List<ExecutorContext> IDLE = new ArrayList<>();

  /** What all the tasks of a run have in common. */
  record RunSettings(UUID run, long databaseMemory, Tuning tuning) implements Serializable {}

  /** A failure that another attempt would only repeat. It is returned, so as not to be retried. */
  record Failure(RuntimeException cause) implements Serializable {}

  private final RunSettings settings;
  private final Path disk;
  private final Scratch scratch;
  private final Transfers transfers = new Transfers();
  private final RemoteReads reads;
  private final DuckDb database;
  private final TaskSerializer serializer;
  private @Nullable UUID stage;
  private Stage.@Nullable Tasks<?, ?> tasks;

  private ExecutorContext(RunSettings settings, Path disk) {
    this.settings = settings;
    this.disk = disk;
    this.scratch = Scratch.under(disk);
    ScratchSpace space = ScratchSpace.of(disk, Optional.empty());
    this.reads = new RemoteReads(scratch.newFolder(), space.limit(), transfers);
    this.database =
        new DuckDb(settings.databaseMemory(), 1, scratch.next(".spill"), space.spill(), reads);
    this.serializer = new TaskSerializer(scratch, reads, this::session);
  }

  /**
   * Does some work in an idle context or a new one, which is then kept for the run's next tasks.
   */
  static byte[] with(RunSettings settings, Path disk, Function<ExecutorContext, byte[]> work) {
    ExecutorContext executor =
        take(idle -> idle.settings.equals(settings) && idle.disk.equals(disk)).orElse(null);
    if (executor == null) {
      take(any -> true).ifPresent(ExecutorContext::close);
      executor = new ExecutorContext(settings, disk);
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

  /** Closes the contexts of a run whose tasks ran in this very process. */
  static void closeAll(RunSettings settings) {
    Stream.generate(() -> take(idle -> idle.settings.equals(settings)))
        .takeWhile(Optional::isPresent)
        .forEach(executor -> executor.orElseThrow().close());
  }

  byte[] run(UUID newStage, byte[] packedTasks, int task, Location staging) {
    if (tasks == null || !newStage.equals(stage)) {
      tasks = (Stage.Tasks<?, ?>) serializer.unpack(packedTasks);
      stage = newStage;
    }
    try (Session session = session()) {
      Function<Relation, Rows> store = relation -> StoredRows.write(session, relation);
      try {
        return serializer.pack(
            tasks.run(session, task), staging, TaskSerializer.FileTransfer.MOVE, store);
      } catch (RuntimeException e) {
        if (ExceptionUtils.indexOfType(e, IOException.class) >= 0) {
          throw e;
        }
        return serializer.pack(new Failure(e), staging, TaskSerializer.FileTransfer.MOVE, store);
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

  private Session session() {
    return TaskRunners.localSession(
        database, scratch, settings.tuning(), settings.databaseMemory());
  }

  private static Optional<ExecutorContext> take(Predicate<ExecutorContext> wanted) {
    synchronized (IDLE) {
      Optional<ExecutorContext> found = IDLE.stream().filter(wanted).findFirst();
      found.ifPresent(IDLE::remove);
      return found;
    }
  }
}
