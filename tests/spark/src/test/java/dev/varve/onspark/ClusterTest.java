package dev.varve.onspark;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.varve.ExitStatus;
import dev.varve.MaintainOptions;
import dev.varve.RunReport;
import dev.varve.Settings;
import dev.varve.Varve;
import dev.varve.VerifyOptions;
import dev.varve.testing.Format;
import dev.varve.testing.Pipeline;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.spark.scheduler.TaskInfo;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Each command's work runs on the executors, and gives the tables that one machine would. */
class ClusterTest {
  private final SharedCluster cluster = SharedCluster.get();
  @TempDir Path folder;
  private Pipeline pipeline;

  @ParameterizedTest
  @EnumSource
  void loadsMergesReloadsCompactsVerifiesAndRebuilds(Format format) {
    prepare(format, 500);
    Orders orders = new Orders("orders", 2000, pipeline::write).load();
    runOnSpark(orders);
    runOnSpark(orders.change());
    orders.reload();
    runOnSpark(orders);

    if (format != Format.HUDI) {
      long dead = pipeline.tables().deadRows("main.orders");
      cluster.during(
          () ->
              assertThat(on("spark").maintain(MaintainOptions.defaults()).exitStatus())
                  .isEqualTo(ExitStatus.DONE));
      assertThat(pipeline.tables().deadRows("main.orders")).isLessThan(dead);
      orders.assertHeldBy(pipeline.tables());
    }

    cluster.during(
        () -> assertThat(on("spark").verify(VerifyOptions.defaults()).findings()).isEmpty());
    cluster.during(() -> assertDone(on("spark").rebuild(List.of("orders"))));
    orders.assertHeldBy(pipeline.tables());
  }

  @Test
  void smallTablesAreSpreadOverTheExecutors() {
    prepare(Format.ICEBERG, 1000);
    List<Orders> tables =
        IntStream.range(0, 5)
            .mapToObj(i -> new Orders("t" + i, 20 + i, pipeline::write).load())
            .toList();

    SharedCluster.Work work = cluster.during(() -> assertDone(on("spark").run()));

    assertThat(work.tasks().stream().map(TaskInfo::executorId).distinct()).hasSize(2);
    tables.forEach(table -> table.assertHeldBy(pipeline.tables()));
  }

  @ParameterizedTest
  @EnumSource(names = {"ICEBERG", "DELTA"})
  void lakeMovesBetweenTheEngines(Format format) {
    prepare(format, 500);
    Orders orders = new Orders("orders", 1000, pipeline::write).load();
    runOnSpark(orders);

    orders.change();
    assertDone(on("embedded").run());
    orders.assertHeldBy(pipeline.tables());
    runOnSpark(orders.change());

    assertThat(on("embedded").verify(VerifyOptions.defaults()).findings()).isEmpty();
  }

  @Test
  void killedExecutorDoublesNoRow() {
    prepare(Format.ICEBERG, 5000);
    Orders orders = new Orders("orders", 20_000, pipeline::write).load();
    assertDone(on("embedded").run());

    cluster.killAnExecutorIn(".*");
    SharedCluster.Work work = runOnSpark(orders.change());

    assertThat(work.tasks()).as("attempts that were lost").anyMatch(TaskInfo::failed);
    assertThat(on("embedded").verify(VerifyOptions.defaults()).findings()).isEmpty();
  }

  private void prepare(Format format, int taskRows) {
    pipeline =
        Pipeline.in(folder, format)
            .settings(
                """
                defaults: {key: id, time: ts, write_mode: %s, rewrite_below: 0, upkeep: {when: manual}}
                tuning: {task_rows: %d}
                """
                    .formatted(
                        format.markingModes().stream().findFirst().orElse("copy_on_write"),
                        taskRows));
  }

  @CanIgnoreReturnValue
  private SharedCluster.Work runOnSpark(Orders orders) {
    SharedCluster.Work work = cluster.during(() -> assertDone(on("spark").run()));
    orders.assertHeldBy(pipeline.tables());
    return work;
  }

  private Varve on(String engine) {
    return Varve.open(Settings.load(pipeline.settingsFile()).with("engine", engine));
  }

  private static void assertDone(RunReport report) {
    assertThat(report.exitStatus()).as("%s", report).isEqualTo(ExitStatus.DONE);
  }
}
