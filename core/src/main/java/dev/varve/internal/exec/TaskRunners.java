package dev.varve.internal.exec;

import dev.varve.internal.base.sql.Session;
import dev.varve.internal.base.store.RemoteReads;
import dev.varve.internal.base.util.Scratch;
import dev.varve.internal.config.Config;
import dev.varve.internal.config.Tuning;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Gives each session the engine that the settings choose. */
public final class TaskRunners implements AutoCloseable {
  private final Tuning tuning;
  private final @Nullable Dispatcher dispatcher;

  /** The sessions' working files lie in {@code scratch}. */
  public TaskRunners(
      Config config, Scratch scratch, RemoteReads reads, Supplier<Session> sessions) {
    this.tuning = config.tuning();
    this.dispatcher =
        config.runsOnSpark()
            ? new Dispatcher(config, new TaskSerializer(scratch, reads, sessions))
            : null;
  }

  public boolean isCluster() {
    return dispatcher != null;
  }

  /** Makes it the one that {@link TaskRunner#of} finds. */
  public Session equip(Session session) {
    session.once(
        TaskRunner.class,
        () ->
            dispatcher == null
                ? new LocalTaskRunner(
                    session, bytes -> tuning.taskRows(tuning.databaseMemory(), bytes))
                : dispatcher.engine(session));
    return session;
  }

  @Override
  public void close() {
    if (dispatcher != null) {
      dispatcher.close();
    }
  }
}
