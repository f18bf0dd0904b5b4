package dev.varve.internal.exec;

import dev.varve.internal.base.sql.DuckDb;
import dev.varve.internal.base.sql.Session;
import dev.varve.internal.base.store.RemoteReads;
import dev.varve.internal.base.util.Scratch;
import dev.varve.internal.config.Config;
import dev.varve.internal.config.Tuning;
import org.jspecify.annotations.Nullable;

/**
 * Opens sessions, each with its {@link TaskRunner}. No other class may open one, as {@code
 * LayersTest} checks, so {@link TaskRunner#of} always finds a runner that keeps to a memory limit.
 */
public final class TaskRunners implements AutoCloseable {
  private final Tuning tuning;
  private final DuckDb database;
  private final Scratch scratch;
  private final @Nullable Dispatcher dispatcher;

  /** The sessions' working files lie in {@code scratch}. */
  public TaskRunners(Config config, DuckDb database, Scratch scratch, RemoteReads reads) {
    this.tuning = config.tuning();
    this.database = database;
    this.scratch = scratch;
    this.dispatcher =
        config.runsOnSpark()
            ? new Dispatcher(config, new TaskSerializer(scratch, reads, this::session))
            : null;
  }

  /** Opens a session that does its own work, in a DuckDB that has {@code memory} bytes. */
  public static Session localSession(DuckDb database, Scratch scratch, Tuning tuning, long memory) {
    Session session = database.session(scratch);
    session.once(
        TaskRunner.class,
        () -> new LocalTaskRunner(session, rowBytes -> tuning.taskRows(memory, rowBytes)));
    return session;
  }

  /** Opens a session whose work runs on the engine that the settings choose. */
  public Session session() {
    if (dispatcher == null) {
      return localSession(database, scratch, tuning, tuning.databaseMemory());
    }
    Session session = database.session(scratch);
    session.once(TaskRunner.class, () -> dispatcher.runnerFor(session));
    return session;
  }

  public boolean isCluster() {
    return dispatcher != null;
  }

  @Override
  public void close() {
    if (dispatcher != null) {
      dispatcher.close();
    }
  }
}
