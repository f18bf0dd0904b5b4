package dev.varve.onspark;

import static org.assertj.core.api.Assertions.assertThat;

import dev.varve.testing.Command;
import dev.varve.testing.Pipeline;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** {@code ./varve} with the Spark of SPARK_HOME. */
class LauncherTest {
  private final Installation spark = Installation.of("4.0");
  @TempDir Path folder;

  @Test
  void speculationOnAStandaloneClusterDoublesNoRow() throws Exception {
    Path events = Files.createDirectory(folder.resolve("events"));
    try (Standalone cluster = new Standalone(spark, folder.resolve("cluster"))) {
      cluster.start();
      Pipeline pipeline =
          Pipeline.in(folder)
              .engine("spark")
              .settings(
                  Orders.SETTINGS
                      + """
                      tuning: {task_rows: 1000}
                      spark:
                        master: %s
                        properties:
                          spark.cores.max: 2
                          spark.scheduler.minRegisteredResourcesRatio: 1
                          spark.speculation: true
                          spark.speculation.interval: 5ms
                          spark.speculation.quantile: 0.1
                          spark.speculation.multiplier: 0
                          spark.speculation.minTaskRuntime: 0
                          spark.speculation.task.duration.threshold: 1ms
                          spark.speculation.efficiency.enabled: false
                          spark.eventLog.enabled: true
                          spark.eventLog.compress: false
                          spark.eventLog.rolling.enabled: false
                          spark.eventLog.dir: %s
                          spark.hadoop.fs.s3a.secret.key: swordfish
                      """
                          .formatted(cluster.url(), events));
      Orders orders = new Orders("orders", 5000, pipeline::write).load();
      assertThat(
              Command.varve("run", "-c", pipeline.settingsFile(), "--engine", "embedded").status())
          .isZero();
      orders.change();

      assertThat(varve("run").expecting(0).output())
          .contains("Spark ran ")
          .doesNotContain("swordfish", "\tat ");

      orders.assertHeldBy(pipeline.tables());
      try (Stream<Path> logs = Files.list(events)) {
        Path log = logs.filter(file -> !file.toString().endsWith(".crc")).findFirst().orElseThrow();
        assertThat(
                Files.readAllLines(log).stream()
                    .filter(event -> event.contains("\"Speculative\":true"))
                    .count())
            .as("speculative attempts")
            .isPositive();
      }
    }
  }

  @Test
  void rejectsKeepTheirExitStatus() throws Exception {
    Pipeline pipeline = Pipeline.in(folder).engine("embedded").settings(Orders.SETTINGS);
    pipeline.write("items/a.csv", "Op,ts,id\nI,2024-03-01 00:00:00,1\nI,never,2\n");

    Finished run = varve("run", "--engine", "spark", "--master", "local[2]");

    assertThat(run.expecting(3).output()).contains("Spark ran ");
    assertThat(pipeline.tables().lines("main.items", "id")).containsExactly("1");
  }

  @Test
  void wrongMasterIsExplained() throws Exception {
    new Orders(
            "orders", 10, Pipeline.in(folder).engine("embedded").settings(Orders.SETTINGS)::write)
        .load();

    Finished run = varve("run", "--engine=spark", "--master", "sprak");

    assertThat(run.expecting(1).output())
        .contains("Cannot start Spark at sprak")
        .doesNotContain("\tat ");
  }

  private Finished varve(String... arguments) throws Exception {
    ProcessBuilder command =
        spark.within(new ProcessBuilder(Installation.CHECKOUT.resolve("varve").toString()));
    command.command().addAll(List.of(arguments));
    command.environment().put("VARVE_SPARK_JAR", Installation.JAR.toString());
    return Finished.run(command, folder);
  }
}
