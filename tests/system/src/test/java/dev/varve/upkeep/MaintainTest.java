package dev.varve.upkeep;

import static dev.varve.upkeep.Items.CHANGELOG;
import static dev.varve.upkeep.Items.HISTORY;
import static dev.varve.upkeep.Items.MIRROR;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.parallel.ExecutionMode.CONCURRENT;

import dev.varve.ExitStatus;
import dev.varve.testing.Folders;
import dev.varve.testing.Format;
import java.nio.file.Path;
import java.sql.DriverManager;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Upkeep on request. */
@Execution(CONCURRENT)
class MaintainTest {
  @TempDir Path folder;

  @Test
  void dryRunShowsThePlanAndASecondGoFindsNothing() {
    Items items = new Items(folder, "rewrite_below: 0").load(100).change(9, -8).change(3, 2);
    List<Path> before = Disk.files(items.pipeline().lakeFolder());

    assertThat(items.command("maintain", "--dry-run"))
        .contains("main.items: would compact 3 files", "4 dead rows");
    assertThat(Disk.files(items.pipeline().lakeFolder())).isEqualTo(before);
    assertThat(items.command("maintain", "--json"))
        .contains("\"table\":\"main.items\",\"files_compacted\":3");

    items.assertRows();
    assertThat(items.total(MIRROR, "total-data-files")).isOne();
    assertThat(items.total(MIRROR, "total-delete-files")).isZero();
    assertThat(items.lake().rows(MIRROR).stream().map(row -> (Long) row.get("id")).toList())
        .isSorted();
    assertThat(items.command("maintain")).isEqualToIgnoringNewLines("Nothing to do for 6 tables.");
  }

  @Test
  void partitionsAreCompactedApartAndTheirManifestsMerged() {
    Items items =
        new Items(folder, "partition_by: ['truncate(10, id)']")
            .load(15)
            .change(16)
            .change(25)
            .change(35);

    assertThat(items.command("maintain", "items"))
        .contains("main.items: compacted 2 files", "tidied");

    items.assertRows();
    assertThat(items.total(MIRROR, "total-data-files")).isEqualTo(4);
    assertThat(
            items.<List<?>>ask(MIRROR, table -> table.currentSnapshot().allManifests(table.io())))
        .hasSize(1);
  }

  @Test
  void changelogKeepsTheValuesOfEveryTypeThatAColumnHasHad() {
    Items items = new Items(folder, "");
    items.pipeline().write("items/1.csv", "Op,ts,id,code\nI,2024-03-01 00:00:00,1,1.50\n");
    items.run();
    items.pipeline().write("items/2.csv", "Op,ts,id,code\nI,2024-03-02 00:00:00,2,abc\n");
    items.run();
    String[] columns = items.lake().types(CHANGELOG).keySet().toArray(String[]::new);
    List<String> before = items.lake().lines(CHANGELOG, columns);

    items.maintain();

    assertThat(items.total(CHANGELOG, "total-data-files")).isOne();
    assertThat(items.lake().lines(CHANGELOG, columns)).isEqualTo(before);
  }

  @Test
  void removesOnlyOldUnusedTableFilesInItsOwnTables() {
    Items items = new Items(folder, "rewrite_below: 0").load(20).change(1);
    Path lake = items.pipeline().lakeFolder();
    items.maintain();
    Path stray = Format.ICEBERG.strayFile(lake.resolve("main/items"));
    List<Path> strangers =
        List.of(
            lake.resolve("main/other/data/a.parquet"),
            lake.resolve("main/items/data/notes.txt"),
            lake.resolve("main/items/metadata/torn.metadata.json"),
            lake.resolve("main/items/data/mine.avro"),
            lake.resolve("main/items/metadata/snap-1-mine.avro"),
            Path.of(stray.toString().replace(".parquet", "-copy.parquet")),
            lake.resolve("main/items/export.parquet"));
    strangers.forEach(file -> Folders.write(file, "not Varve's"));
    Disk.age(lake);
    List<Path> expected = new ArrayList<>(Disk.files(lake));
    Folders.write(stray, "lost");
    Folders.write(lake.resolve("main/items/metadata/" + UUID.randomUUID() + "-m0.avro"), "lost");
    Disk.age(lake);
    expected.add(lake.resolve("main/items/data/in-flight.parquet"));
    Folders.write(expected.get(expected.size() - 1), "new");

    assertThat(items.command("maintain")).contains("main.items: removed 2 orphan files");

    assertThat(Disk.files(lake)).containsExactlyInAnyOrderElementsOf(expected);
  }

  @Test
  void sparesARenamedTableThatSharesTheFolder() throws Exception {
    Items items = new Items(folder, "").load(5);
    List<String> before = items.expected();
    try (var catalog =
            DriverManager.getConnection(
                "jdbc:sqlite:" + items.pipeline().lakeFolder().resolve("catalog.db"));
        var statement = catalog.createStatement()) {
      statement.execute("UPDATE iceberg_tables SET table_name = 'kept' WHERE table_name = 'items'");
    }
    items.change(1);
    Disk.age(items.pipeline().lakeFolder());

    assertThat(items.maintain().exitStatus()).isEqualTo(ExitStatus.DONE);

    assertThat(items.lake().lines("main.kept", "id", "name")).isEqualTo(before);
    items.assertRows();
  }

  @Test
  void keepsWhatTagsAndTablePropertiesAskFor() {
    Items items =
        new Items(
                folder,
                "upkeep: {keep_commits: 1}, history: {properties:"
                    + " {history.expire.max-snapshot-age-ms: 3600000}}, changelog: {properties:"
                    + " {gc.enabled: false}}")
            .load(5);
    items.alter(
        MIRROR,
        table ->
            table
                .manageSnapshots()
                .createTag("audit", table.currentSnapshot().snapshotId())
                .commit());

    items.change(-1).change(-2).change(-3);

    assertThat(items.lake().rowsAtEachCommit(MIRROR)).map(List::size).containsExactly(5, 2);
    assertThat(items.snapshots(HISTORY)).isEqualTo(4);
    assertThat(items.snapshots(CHANGELOG)).isEqualTo(4);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "upkeep: {orphan_grace: 1h} | at least 1d",
        "upkeep: {kep: 1d} | Did you mean 'keep'",
        "write_mode: merge | copy_on_write",
        "file_size: 1KB | at least 64KB"
      })
  void refusesUnsafeOrUnknownSettings(String setting, String message) {
    assertThatThrownBy(new Items(folder, setting)::maintain).hasMessageContaining(message);
  }

  @Test
  void makesNoLakeWhereThereIsNone() {
    Items items = new Items(folder, "");

    assertThatThrownBy(items::maintain).hasMessageContaining("There are no tables");
    assertThat(items.pipeline().lakeFolder()).doesNotExist();
  }
}
