package dev.varve.internal.exec;

import dev.varve.VarveException;
import dev.varve.internal.base.sql.Relation;
import dev.varve.internal.base.sql.Session;
import dev.varve.internal.base.store.FileHandle;
import dev.varve.internal.base.store.Location;
import dev.varve.internal.base.util.Plugins;
import dev.varve.internal.config.Config;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Sends one command's stages to a cluster, and collects their results. It starts the cluster when
 * there is a first stage to run, and owns the command's staging folder.
 */
final class Dispatcher implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(Dispatcher.class);

  private final Config config;
  private final TaskSerializer serializer;
  private final ExecutorContext.RunSettings settings;
  private final Location folder;
  private final List<Path> missingFolders;
  private final AtomicLong runners = new AtomicLong();
  private final Set<Location> used = ConcurrentHashMap.newKeySet();
  private @Nullable Cluster cluster;
  private @Nullable RuntimeException startFailure;

  Dispatcher(Config config, TaskSerializer serializer) {
    this.config = config;
    this.serializer = serializer;
    // The rest is for buffers that DuckDB does not count.
    this.settings =
        new ExecutorContext.RunSettings(
            UUID.randomUUID(), config.spark().taskMemory() / 4 * 3, config.tuning());
    this.folder = Staging.of(config).child(settings.run().toString());
    this.missingFolders =
        folder.isLocal()
            ? Stream.iterate(folder.path(), Files::notExists, Path::getParent).toList()
            : List.of();
  }

  TaskRunner runnerFor(Session session) {
    Location staging = folder.child(String.valueOf(runners.incrementAndGet()));
    session.onClose(
        () -> {
          if (used.remove(staging)) {
            serializer.forget(staging);
            staging(staging).tidy();
          }
        });
    return new ClusterTaskRunner(session, this, staging);
  }

  int slots() {
    return cluster().slots();
  }

  /** The most input of a task that streams it. */
  Size taskSize() {
    long rows = config.tuning().taskRows();
    return new Size(rows > 0 ? rows : Long.MAX_VALUE, config.spark().taskSize());
  }

  /** The most rows of a task that holds them. */
  long taskRows(long rowBytes) {
    return config.tuning().taskRows(settings.databaseMemory(), rowBytes);
  }

  @SuppressWarnings("unchecked") // Each result is what a task returned.
  <I, R> List<R> run(
      String name,
      Stage.Tasks<I, R> tasks,
      List<Size> sizes,
      Location staging,
      Function<Relation, Rows> store) {
    long start = System.nanoTime();
    Cluster machines = cluster();
    used.add(staging);
    Stage stage =
        new Stage(
            name,
            settings,
            staging,
            serializer.pack(tasks, staging, TaskSerializer.FileTransfer.COPY, store),
            sizes);
    List<R> results = new ArrayList<>();
    for (byte[] packed : machines.run(stage)) {
      Object result = serializer.unpack(packed);
      if (result instanceof ExecutorContext.Failure failure) {
        throw failure.cause();
      }
      results.add((R) result);
    }
    LOG.debug(
        "{}: {} tasks, {} rows, {} bytes, {} ms",
        name,
        stage.tasks(),
        stage.rows(),
        stage.bytes(),
        (System.nanoTime() - start) / 1_000_000);
    return results;
  }

  /** Frees the space of staged files that nothing will read again. */
  void delete(List<FileHandle> files) {
    try {
      serializer
          .store(folder)
          .delete(files.stream().map(file -> Location.parse(file.toString())).toList());
    } catch (IOException e) {
      LOG.debug("Left working files for later", e);
    }
  }

  /**
   * Stops the cluster, then clears the staging folder, where a duplicate attempt of a task may have
   * written after its stage ended.
   */
  @Override
  public synchronized void close() {
    try (serializer) {
      if (cluster != null) {
        cluster.close();
        ExecutorContext.closeAll(settings);
        staging(folder).tidy();
        if (config.hasPrivacy()) {
          staging(folder.parent()).removeOldVersions();
        }
        // A dry run must not leave an empty lake. Folders that have gained files stay.
        missingFolders.forEach(path -> path.toFile().delete());
      }
    }
  }

  /** The cluster, started on first use. A failure to start is remembered, and not tried again. */
  private synchronized Cluster cluster() {
    if (startFailure != null) {
      throw startFailure;
    }
    if (cluster == null) {
      try {
        cluster =
            Plugins.find(Cluster.Kind.class, "spark", Cluster.Kind::name)
                .orElseThrow(
                    () ->
                        VarveException.wrongSettings(
                            "The engine 'spark' needs varve-spark and Spark on the class path. Give"
                                + " varve-spark.jar to spark-submit, or in a checkout pass --engine"
                                + " spark."))
                .open(config);
      } catch (RuntimeException e) {
        startFailure = e;
        throw e;
      }
      staging(folder.parent()).sweep();
    }
    return cluster;
  }

  private Staging staging(Location part) {
    return new Staging(serializer.store(part), part);
  }
}
