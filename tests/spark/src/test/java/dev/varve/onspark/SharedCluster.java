package dev.varve.onspark;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicReference;
import org.apache.spark.SparkConf;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.scheduler.SparkListener;
import org.apache.spark.scheduler.SparkListenerJobStart;
import org.apache.spark.scheduler.SparkListenerTaskEnd;
import org.apache.spark.scheduler.SparkListenerTaskStart;
import org.apache.spark.scheduler.TaskInfo;

/**
 * A context with two executors, as a program that uses Varve as a library would have it: Varve's
 * modules on its own class path, and the self-contained jar on the executors'.
 */
public final class SharedCluster extends SparkListener {
  private static SharedCluster running;

  private final JavaSparkContext context;
  private final List<String> jobs = new CopyOnWriteArrayList<>();
  private final List<TaskInfo> tasks = new CopyOnWriteArrayList<>();
  private final AtomicReference<String> fatalJob = new AtomicReference<>();

  private SharedCluster() {
    context =
        new JavaSparkContext(
            new SparkConf()
                .setMaster("local-cluster[2,1,1024]")
                .setAppName("tests")
                .set("spark.ui.enabled", "false")
                .set("spark.executor.extraClassPath", Installation.JAR.toString())
                .set("spark.executor.extraJavaOptions", Installation.QUICK_JVM));
    context.sc().addSparkListener(this);
  }

  public static synchronized SharedCluster get() {
    Installation.of("4.0");
    if (running == null) {
      running = new SharedCluster();
    }
    running.awaitBothExecutors();
    return running;
  }

  /** What Spark did meanwhile: its jobs' descriptions, and its attempts at tasks. */
  public record Work(List<String> jobs, List<TaskInfo> tasks) {}

  /** Also fails if the action gave Spark nothing to do. */
  @CanIgnoreReturnValue
  public Work during(Runnable action) {
    jobs.clear();
    tasks.clear();
    action.run();
    try {
      context.sc().listenerBus().waitUntilEmpty();
    } catch (java.util.concurrent.TimeoutException e) {
      throw new AssertionError(e);
    }
    assertThat(jobs).as("Spark's jobs").isNotEmpty().allMatch(job -> job.startsWith("Varve: "));
    assertThat(context.sc().isStopped())
        .as("Varve stopped a context that is not its own")
        .isFalse();
    return new Work(List.copyOf(jobs), List.copyOf(tasks));
  }

  /** Kills the executor that next starts a task of a job whose description matches. */
  void killAnExecutorIn(String pattern) {
    fatalJob.set(pattern);
  }

  @Override
  public void onJobStart(SparkListenerJobStart job) {
    jobs.add(String.valueOf(job.properties().getProperty("spark.job.description")));
  }

  @Override
  public void onTaskStart(SparkListenerTaskStart start) {
    String pattern = fatalJob.get();
    if (pattern != null && jobs.get(jobs.size() - 1).matches(pattern)) {
      fatalJob.set(null);
      String flag = " --executor-id " + start.taskInfo().executorId() + " ";
      ProcessHandle.current()
          .children()
          .filter(child -> child.info().commandLine().orElse("").contains(flag))
          .forEach(ProcessHandle::destroyForcibly);
    }
  }

  @Override
  public void onTaskEnd(SparkListenerTaskEnd end) {
    tasks.add(end.taskInfo());
  }

  private void awaitBothExecutors() {
    // The driver is listed too.
    org.awaitility.Awaitility.await("executors")
        .atMost(Duration.ofMinutes(2))
        .until(() -> context.sc().statusTracker().getExecutorInfos().length == 3);
  }
}
