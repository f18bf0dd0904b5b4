package dev.varve.internal.exec;

import dev.varve.internal.config.Config;
import java.util.List;

/**
 * A set of machines that runs tasks. It schedules and retries them, and knows nothing of what they
 * do.
 */
public interface Cluster extends AutoCloseable {
  /** How many tasks can run at once, as far as is known now. At least one. */
  int slots();

  /**
   * Runs each of a stage's tasks until one attempt returns, and gives the results in order. A task
   * may run any number of times, also side by side. Several threads may call this at once.
   *
   * @throws dev.varve.VarveException if a task keeps failing, or the cluster is lost
   */
  List<byte[]> run(Stage stage);

  @Override
  void close();

  /** A kind of cluster, found through {@link java.util.ServiceLoader}. */
  interface Kind {
    /** The value of {@code engine} that chooses it. */
    String name();

    /** Called once there is a first stage to run, so an idle run starts no cluster. */
    Cluster open(Config config);
  }
}
