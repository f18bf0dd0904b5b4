package dev.varve.internal.exec;

import dev.varve.VarveException;
import dev.varve.internal.base.sql.Session;
import dev.varve.internal.base.sql.Sql;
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

/** One command's use of a cluster, which it starts when there is a first stage to run. */
final class Dispatcher implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(Dispatcher.class);

  private final Config config;
  private final TaskSerializer serializer;
  private final ExecutorContext.Terms terms;
  private final Location folder;
  private final List<Path> missingFolders;
  private final AtomicLong engines = new AtomicLong();
  private final Set<Location> used = ConcurrentHashMap.newKeySet();
  private @Nullable Cluster cluster;
  private @Nullable RuntimeException refusal;

  Dispatcher(Config config, TaskSerializer serializer) {
    this.config = config;
    this.serializer = serializer;
    // The rest is for buffers that DuckDB does not count.
    this.terms = new ExecutorContext.Terms(UUID.randomUUID(), config.spark().taskMemory() / 4 * 3);
    this.folder = Staging.of(config).child(terms.run().toString());
    this.missingFolders =
        folder.isLocal()
            ? Stream.iterate(folder.path(), Files::notExists, Path::getParent).toList()
            : List.of();
  }

  TaskRunner engine(Session session) {
    Location staging = folder.child(String.valueOf(engines.incrementAndGet()));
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
    return config.tuning().taskRows(terms.databaseMemory(), rowBytes);
  }

  @SuppressWarnings("unchecked") // Each result is what the job's work returned.
  <I, R> List<R> run(
      String name, Job<I, R> job, List<Size> sizes, Location staging, Function<Sql, Rows> store) {
    long start = System.nanoTime();
    Cluster machines = cluster();
    used.add(staging);
    Stage stage =
        new Stage(
            name,
            terms,
            staging,
            serializer.pack(job, staging, TaskSerializer.Handing.COPY, store),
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

  /** An attempt that lost may have written after its stage ended. */
  @Override
  public synchronized void close() {
    try (serializer) {
      if (cluster != null) {
        cluster.close();
        ExecutorContext.closeAll(terms);
        staging(folder).tidy();
        // A dry run must not leave an empty lake. Folders that have gained files stay.
        missingFolders.forEach(path -> path.toFile().delete());
      }
    }
  }

  /** A cluster that would not start is not tried again for every table. */
  private synchronized Cluster cluster() {
    if (refusal != null) {
      throw refusal;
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
        refusal = e;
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
