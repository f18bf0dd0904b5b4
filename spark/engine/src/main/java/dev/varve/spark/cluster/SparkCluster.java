package dev.varve.spark.cluster;

import dev.varve.ExitStatus;
import dev.varve.VarveException;
import dev.varve.internal.exec.Cluster;
import dev.varve.internal.exec.Stage;
import dev.varve.spark.bridge.Failure;
import dev.varve.spark.bridge.Isolation;
import dev.varve.spark.bridge.TaskCall;
import dev.varve.spark.bridge.WarmUpCall;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.Future;
import java.util.stream.IntStream;
import org.apache.commons.lang3.SerializationUtils;
import org.apache.commons.lang3.StringUtils;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.broadcast.Broadcast;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A {@link Cluster} on Spark. It runs each stage as one Spark job, without Spark's own shuffle. */
final class SparkCluster implements Cluster {
  private static final Logger LOG = LoggerFactory.getLogger(SparkCluster.class);
  private static final String DESCRIPTION = "spark.job.description";

  private final JavaSparkContext context;
  private final boolean owned;
  private final Totals totals = new Totals();

  /** A context that is not owned is left running. */
  SparkCluster(JavaSparkContext context, boolean owned) {
    this.context = context;
    this.owned = owned;
  }

  /** The first stages are small, and would start the executors one after another. */
  SparkCluster warmingUp() {
    int slots = slots();
    Future<?> unused =
        context
            .parallelize(new ArrayList<>(Collections.nCopies(slots, 0)), slots)
            .foreachAsync(new WarmUpCall());
    return this;
  }

  @Override
  public int slots() {
    // A stopped context cannot say. The next stage reports the loss.
    return context.sc().isStopped() ? 1 : Slots.of(context.getConf(), context.defaultParallelism());
  }

  @Override
  public List<byte[]> run(Stage stage) {
    if (stage.tasks() == 0) {
      return List.of();
    }
    byte[] packed = SerializationUtils.serialize(stage);

    List<byte[]> results = Isolation.callSpark(() -> runJob(stage, packed));
    totals.add(stage);
    LOG.trace("{} was described in {} bytes", stage.name(), packed.length);
    return results;
  }

  private List<byte[]> runJob(Stage stage, byte[] packed) {
    String callersDescription = context.getLocalProperty(DESCRIPTION);
    try {
      context.setJobDescription("Varve: " + stage.name());
      Broadcast<byte[]> shared = context.broadcast(packed);
      List<Integer> tasks = new ArrayList<>(IntStream.range(0, stage.tasks()).boxed().toList());
      Future<List<byte[]>> job =
          context.parallelize(tasks, tasks.size()).map(new TaskCall(shared)).collectAsync();
      try {
        return List.copyOf(job.get());
      } finally {
        job.cancel(true);
        if (!context.sc().isStopped()) {
          shared.destroy();
        }
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw VarveException.external("Interrupted while Spark ran '%s'.", stage.name());
    } catch (Exception e) { // Scala throws checked exceptions without declaring them.
      throw new VarveException(
          ExitStatus.FAILED, "Spark could not run '%s': %s".formatted(stage.name(), reason(e)), e);
    } finally {
      context.setLocalProperty(DESCRIPTION, callersDescription);
    }
  }

  private String reason(Exception failure) {
    Throwable root = ExceptionUtils.getRootCause(failure);
    if (root instanceof Failure) {
      return String.valueOf(root.getMessage());
    }
    // Spark's messages go on with a stack trace.
    String line = StringUtils.stripEnd(VarveException.describe(root), ".");
    if (context.sc().isStopped()) {
      return "%s. The cluster at %s is lost, or never answered. Check --master, and run again."
          .formatted(line, context.master());
    }
    return line.contains("ExecutorLostFailure")
        ? line + ". If executors lack memory, lower spark.task_memory or give them more."
        : line + ". The executors' logs tell more.";
  }

  @Override
  public void close() {
    if (!totals.isEmpty()) {
      LOG.info("{}", totals);
    }
    if (owned) {
      context.stop();
    }
  }
}
