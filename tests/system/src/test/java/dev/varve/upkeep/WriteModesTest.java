package dev.varve.upkeep;

import static dev.varve.upkeep.Items.HISTORY;
import static dev.varve.upkeep.Items.MIRROR;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.parallel.ExecutionMode.CONCURRENT;

import dev.varve.testing.PlainDuckDb;
import java.nio.file.Path;
import java.util.List;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableUtil;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

@Execution(CONCURRENT)
@Tag("slow")
class WriteModesTest {
  @TempDir Path folder;

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "rewrite_below: 0 | 2 | [PARQUET]",
        "rewrite_below: 0, write_mode: copy_on_write | 2 | []",
        "rewrite_below: 0, write_mode: deletion_vectors | 3 | [PUFFIN]",
        "rewrite_below: 0, properties: {format-version: 3} | 3 | [PUFFIN]",
        "rewrite_below: 0, properties: {format-version: 2, write.merge.mode: copy-on-write} | 2 |"
            + " []"
      })
  void takesRowsOutInTheWayAskedFor(String settings, int version, String deleteFiles) {
    Items items = new Items(folder, settings).load(100).change(1, -2).change(1, 3, -4);
    int snapshots = items.snapshots(MIRROR);

    items.run();

    items.assertRows();
    assertThat(items.query()).isEqualTo(items.expected());
    assertThat(items.<Integer>ask(MIRROR, TableUtil::formatVersion)).isEqualTo(version);
    assertThat(deleteFormats(items)).hasToString(deleteFiles);
    assertThat(items.snapshots(MIRROR)).as("snapshots after an idle run").isEqualTo(snapshots);
  }

  @Test
  void smallTableStaysInOneFile() {
    Items items = new Items(folder, "").load(100).change(1, -2).change(3, 101);

    items.assertRows();
    assertThat(items.total(MIRROR, "total-data-files")).isOne();
    assertThat(items.total(HISTORY, "total-delete-files")).isZero();
  }

  @Test
  void modeCanChangeAtAnyTime() {
    Items items = new Items(folder, "rewrite_below: 0").load(100).change(-1);

    items.configure("rewrite_below: 0, write_mode: deletion_vectors");
    items.change(-2).assertRows();
    assertThat(deleteFormats(items)).containsExactly("PUFFIN");

    items.configure("write_mode: copy_on_write");
    items.run();
    items.assertRows();
    assertThat(items.total(MIRROR, "total-delete-files")).isZero();
  }

  @Test
  void propertiesReachTheTableAndItsFiles() {
    Items items =
        new Items(folder, "properties: {owner: sales, write.parquet.compression-codec: gzip}")
            .load(5);

    assertThat(items.ask(MIRROR, Table::properties)).containsEntry("owner", "sales");
    assertThat(
            PlainDuckDb.values(
                "SELECT DISTINCT compression FROM parquet_metadata('%s/main/items/data/*')"
                    .formatted(items.pipeline().lakeFolder())))
        .containsExactly("GZIP");
  }

  private static List<String> deleteFormats(Items items) {
    return items.ask(MIRROR, OtherEngine::tasks).stream()
        .flatMap(task -> task.deletes().stream())
        .map(file -> file.format().name())
        .toList();
  }
}
