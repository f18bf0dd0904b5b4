package dev.varve.upkeep;

import static dev.varve.upkeep.Items.CHANGELOG;
import static dev.varve.upkeep.Items.HISTORY;
import static dev.varve.upkeep.Items.MIRROR;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.parallel.ExecutionMode.CONCURRENT;

import java.nio.file.Path;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.iceberg.Table;
import org.apache.iceberg.types.Conversions;
import org.apache.iceberg.types.Types;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.Execution;

/** Upkeep that runs do by themselves. */
@Execution(CONCURRENT)
class RunsTest {
  @TempDir Path folder;

  @Test
  void filesAndSnapshotsStayBoundedWhileThePastStaysReadable() {
    Items items = new Items(folder, "rewrite_below: 0, upkeep: {keep_commits: 5}").load(300);
    List<String> firstDay = items.expected();
    List<String> tables =
        List.of(MIRROR, HISTORY, CHANGELOG, "varve.ledger", "varve.rejects", "varve.runs");

    for (int day = 1; day <= 24; day++) {
      items.pipeline().write("items/bad-" + day + ".csv", "Op,ts,id,name\nU,never," + day + ",x\n");
      items.change(day, day + 1, day + 2, 100 + day, -(200 + day));
    }

    items.assertRows();
    for (String table : tables) {
      assertThat(items.total(table, "total-data-files")).as(table).isLessThanOrEqualTo(10);
      assertThat(items.snapshots(table)).as(table).isLessThanOrEqualTo(6);
      assertThat(Disk.files(items.pipeline().lakeFolder().resolve(table.replace('.', '/'))))
          .as(table)
          .hasSizeLessThan(90);
    }
    assertThat(items.lake().rows("varve.rejects")).hasSize(24);
    assertThat(items.query("--as-of", Items.FIRST_DAY.toString())).isEqualTo(firstDay);
    assertThat(items.lake().rowsAtEachCommit(MIRROR))
        .allSatisfy(rows -> assertThat(rows).isNotEmpty());
    assertThat(items.ask(CHANGELOG, RunsTest::inputBounds))
        .as("files of neighbouring inputs")
        .isSorted();

    items.alter(MIRROR, OtherEngine::rollBack);
    assertThat(items.run()).anyMatch(note -> note.contains("again from the changelog"));
    items.assertRows();
  }

  @Test
  void largeFileIsRewrittenOnlyOnceManyOfItsRowsAreDead() {
    Items items = new Items(folder, "rewrite_below: 0, file_size: 256KB").load(5000);

    items.deliver(IntStream.rangeClosed(1, 50)).run();
    items.maintain();
    assertThat(items.total(MIRROR, "total-position-deletes")).isEqualTo(50);

    items.deliver(IntStream.rangeClosed(51, 1500)).run();
    assertThat(items.total(MIRROR, "total-position-deletes")).isZero();
    items.assertRows();
  }

  /** Each file's least and greatest input, in the order of the least. */
  private static List<Long> inputBounds(Table changelog) {
    int id = changelog.schema().findField("_input").fieldId();
    return OtherEngine.tasks(changelog).stream()
        .map(
            task ->
                List.of(task.file().lowerBounds(), task.file().upperBounds()).stream()
                    .map(
                        bounds ->
                            Conversions.<Long>fromByteBuffer(Types.LongType.get(), bounds.get(id)))
                    .toList())
        .sorted((one, other) -> one.get(0).compareTo(other.get(0)))
        .flatMap(List::stream)
        .toList();
  }
}
