package dev.varve.exec;

import static org.assertj.core.api.Assertions.assertThat;

import dev.varve.MaintainOptions;
import dev.varve.Settings;
import dev.varve.Varve;
import dev.varve.internal.exec.Stage;
import dev.varve.testing.Pipeline;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.function.IntFunction;
import java.util.function.ToLongFunction;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Tasks stay small as a table grows, and all of them together read no more than its share. */
@Tag("slow")
class BoundedTasksTest {
  private static final int TASK_ROWS = 1000;

  /** A share may be half as large again before it is dealt anew. */
  private static final long MOST_ROWS = TASK_ROWS * 3 / 2;

  @TempDir Path folder;

  @Test
  void workGrowsWithTheTableAndTasksDoNot() {
    List<Stage> small = loadAndChangeHalf(orders("small", Orders.RANDOM), 3000);
    List<Stage> large = loadAndChangeHalf(orders("large", Orders.RANDOM), 12_000);

    assertThat(large).allSatisfy(BoundedTasksTest::assertBounded);
    assertThat(sum(large, Stage::rows) / sum(small, Stage::rows)).isBetween(3.5, 4.6);
    assertThat(sum(large, Stage::tasks) / sum(small, Stage::tasks)).isBetween(2.0, 4.6);
  }

  @Test
  void changesCrowdedIntoOneRangeOfKeysAreSpreadOut() {
    Orders orders = orders("crowded", n -> "tenant-%d-%06d".formatted(n < 4000 ? 1 : n, n));
    orders.load(5000);
    orders.run();
    orders.change(2, IntStream.range(0, 4000).map(n -> n % 2000));

    assertThat(orders.run()).allSatisfy(BoundedTasksTest::assertBounded);
    assertThat(orders.days(Orders.TABLE)).isEqualTo(Map.of("0", 3000L, "2", 2000L));
    assertThat(orders.days(Orders.TABLE + "__history")).isEqualTo(Map.of("0", 5000L, "2", 4000L));
  }

  @Test
  void oneBusyKeyTakesHardlyAnyOthersIntoItsTask() {
    Orders orders = orders("busy", Orders.RANDOM);
    orders.load(2000);
    orders.run();
    orders.change(
        2,
        IntStream.concat(
            IntStream.generate(() -> 7).limit(3000), IntStream.range(0, 4000).map(n -> n / 2)));

    assertThat(orders.run())
        .filteredOn(stage -> stage.name().endsWith("merging"))
        .singleElement()
        .satisfies(
            stage -> assertThat(stage.largestTaskRows()).isBetween(3000L, 3000L + TASK_ROWS));
    assertThat(orders.days(Orders.TABLE + "__history")).isEqualTo(Map.of("0", 2000L, "2", 7000L));
  }

  @Test
  void fewChangesDoNotMoveTheTable() {
    Orders orders = orders("few", Orders.RANDOM);
    orders.load(10_000);
    orders.run();
    // More keys than every task gets a copy of.
    orders.change(2, IntStream.range(0, 1100).map(n -> n * 9));

    assertThat(orders.run())
        .filteredOn(stage -> stage.name().endsWith("matching"))
        .isNotEmpty()
        .allSatisfy(stage -> assertThat(stage.rows()).isLessThan(3000));
    assertThat(orders.days(Orders.TABLE)).isEqualTo(Map.of("0", 8900L, "2", 1100L));
  }

  @Test
  void filesThatAreNearlyAllDeadAreNotCompactedByOneTask() {
    Orders orders = orders("worn", Orders.RANDOM);
    orders.pipeline().settings(settings("file_size: 64KB, outputs: mirror"));
    orders.load(10_000);
    orders.run();
    orders.change(2, IntStream.range(0, 10_000).filter(n -> n % 100 > 0));
    orders.run();

    Collection<Stage> stages = StandInCluster.watch(orders.pipeline().lakeFolder());
    Varve.open(Settings.load(orders.pipeline().settingsFile()))
        .maintain(MaintainOptions.defaults());

    assertThat(stages)
        .isNotEmpty()
        .allSatisfy(stage -> assertThat(stage.largestTaskBytes()).isLessThanOrEqualTo(128 << 10));
    assertThat(orders.pipeline().tables().deadRows(Orders.TABLE)).isZero();
    assertThat(orders.days(Orders.TABLE)).isEqualTo(Map.of("0", 100L, "2", 9900L));
  }

  @Test
  void aPartitionIsNotSpreadOverEveryTask() {
    Orders orders = orders("parts", Orders.RANDOM);
    orders.pipeline().settings(settings("mirror: {partition_by: ['bucket(8, id)']}"));
    orders.load(4000);
    orders.run();

    assertThat(orders.days(Orders.TABLE)).isEqualTo(Map.of("0", 4000L));
    assertThat(orders.pipeline().tables().dataFiles(Orders.TABLE)).isBetween(8L, 16L);
  }

  private static List<Stage> loadAndChangeHalf(Orders orders, int rows) {
    orders.load(rows);
    List<Stage> stages = new ArrayList<>(orders.run());
    orders.change(2, IntStream.range(0, rows / 2).map(n -> n * 2));
    stages.addAll(orders.run());
    assertThat(orders.days(Orders.TABLE)).isEqualTo(Map.of("0", rows / 2L, "2", rows / 2L));
    return stages;
  }

  private static void assertBounded(Stage stage) {
    assertThat(stage.largestTaskRows()).as(stage.name()).isLessThanOrEqualTo(MOST_ROWS);
  }

  private static double sum(List<Stage> stages, ToLongFunction<Stage> figure) {
    return (double) stages.stream().mapToLong(figure).sum();
  }

  private Orders orders(String name, IntFunction<String> key) {
    return new Orders(
        Pipeline.in(folder.resolve(name)).inTasksOf("80KB").settings(settings("")), key);
  }

  private static String settings(String more) {
    return "tuning: {task_rows: %d}\ndefaults: {key: id, time: at, rewrite_below: 0, upkeep: {when: manual}, %s}"
        .formatted(TASK_ROWS, more);
  }
}
