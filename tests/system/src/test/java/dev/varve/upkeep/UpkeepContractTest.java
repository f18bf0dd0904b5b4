package dev.varve.upkeep;

import static dev.varve.upkeep.Items.CHANGELOG;
import static dev.varve.upkeep.Items.HISTORY;
import static dev.varve.upkeep.Items.MIRROR;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.parallel.ExecutionMode.CONCURRENT;

import dev.varve.RunOptions;
import dev.varve.Settings;
import dev.varve.Varve;
import dev.varve.internal.format.CommitConflict;
import dev.varve.internal.format.Edit;
import dev.varve.internal.format.Storage;
import dev.varve.internal.format.Table;
import dev.varve.internal.format.TableName;
import dev.varve.internal.format.Write;
import dev.varve.testing.EveryFormat;
import dev.varve.testing.Folders;
import dev.varve.testing.Format;
import dev.varve.testing.Pipeline;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.UUID;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.params.Parameter;

/** What upkeep and the write modes do in every format. */
@EveryFormat
@Execution(CONCURRENT)
@Tag("slow")
class UpkeepContractTest {
  @Parameter Format format;
  @TempDir Path folder;

  @Test
  void runsKeepFilesAndCommitsBoundedAndEachKeptCommitReadable() {
    Items items = items("rewrite_below: 0, upkeep: {keep_commits: 3}").load(20);
    List<String> firstDay = items.expected();

    IntStream.rangeClosed(1, 11).forEach(day -> items.change(day, 100 + day));

    items.assertRows();
    for (String table : List.of(MIRROR, HISTORY, CHANGELOG, "varve.ledger")) {
      assertThat(items.tables().dataFiles(table)).as(table).isLessThanOrEqualTo(10);
      assertThat(items.tables().rowsAtEachCommit(table))
          .as(table)
          .hasSizeBetween(3, 4)
          .noneMatch(List::isEmpty);
    }
    assertThat(items.query("--as-of", Items.FIRST_DAY.toString())).isEqualTo(firstDay);
  }

  @Test
  void rowsAreMarkedDeadInEachModeThatCanUntilCompactionTakesThemOut() {
    for (String mode : format.markingModes()) {
      Items items =
          new Items(folder.resolve(mode), format, "rewrite_below: 0, write_mode: " + mode)
              .load(100)
              .change(1, -2)
              .change(3, -4);

      items.assertRows();
      assertThat(items.query()).isEqualTo(items.expected());
      assertThat(items.tables().deadRows(MIRROR)).as(mode).isEqualTo(4);

      items.maintain();

      items.assertRows();
      assertThat(items.tables().deadRows(MIRROR)).as(mode).isZero();
    }
  }

  @Test
  void dryRunShowsThePlanAndASecondGoFindsNothing() {
    Items items = items("rewrite_below: 0, write_mode: copy_on_write").load(100).change(9, -8);
    List<Path> before = Disk.files(items.pipeline().lakeFolder());
    assertThat(items.tables().deadRows(MIRROR)).isZero();

    assertThat(items.command("maintain", "--dry-run"))
        .contains("main.items: would compact 2 files");
    assertThat(Disk.files(items.pipeline().lakeFolder())).isEqualTo(before);

    items.maintain();

    items.assertRows();
    assertThat(items.tables().dataFiles(MIRROR)).isOne();
    assertThat(items.command("maintain")).isEqualToIgnoringNewLines("Nothing to do for 6 tables.");
  }

  @Test
  void onlyOldUnusedTableFilesAreOrphans() {
    Items items = items("rewrite_below: 0").load(20).change(1);
    items.maintain();
    Path home = items.pipeline().lakeFolder().resolve("main/items");
    Path stray = format.strayFile(home);
    Folders.write(home.resolve("notes.txt"), "not Varve's");
    Folders.write(home.resolve("export.parquet"), "not Varve's");
    Folders.write(home.resolve("data/export.parquet"), "not Varve's");
    Folders.write(home.resolve("data/" + UUID.randomUUID() + ".parquet"), "an earlier table's");
    Disk.age(home);
    List<Path> kept = Disk.files(home);
    Folders.write(stray, "in flight");

    assertThat(items.command("maintain")).doesNotContain("orphan");
    Disk.age(home);
    assertThat(items.command("maintain")).contains("main.items: removed 1 orphan file");

    assertThat(Disk.files(home)).isEqualTo(kept);
  }

  @Test
  void idleRunCommitsNothingEvenIfUpkeepIsDue() {
    Items items = items("upkeep: {when: manual, keep_commits: 1}").load(5).change(1).change(2);
    assertThat(items.tables().rowsAtEachCommit(MIRROR)).hasSize(3);
    List<Path> before = Disk.files(items.pipeline().lakeFolder());

    items.run();

    assertThat(Disk.files(items.pipeline().lakeFolder())).isEqualTo(before);
  }

  @Test
  void atCommitReachesAsFarAsKeepSays() {
    Items items = items("").load(5);
    List<String> first = items.expected();
    String then = Instant.now().toString();
    items.change(1).maintain();

    assertThat(items.query("--at-commit", then)).isEqualTo(first);

    items.configure("upkeep: {keep: 0s}");
    items.change(2);

    assertThat(items.tables().rowsAtEachCommit(MIRROR)).hasSize(1);
    assertThatThrownBy(() -> items.query("--at-commit", then))
        .hasMessageContaining("keeps no commit");
  }

  @Test
  void purgeFencesCommitsThatWerePlannedBefore() {
    Items items = items("").load(5);

    items.inLake(
        (catalog, session) -> {
          for (TableName name : List.of(TableName.parse(MIRROR), TableName.parse("varve.ledger"))) {
            Table table = catalog.load(name).orElseThrow();
            Write planned = catalog.begin(table, Storage.DEFAULT);
            catalog.purge(name);

            assertThatThrownBy(
                    () -> planned.commit(Edit.adding(List.of()), table.marker().orElse(null)))
                .isInstanceOf(CommitConflict.class);
          }
        });

    items.change(1).assertRows();
  }

  @Test
  void commitWhosePlaceHasBeenTakenAndCleanedUpConflicts() {
    Items items = items("upkeep: {keep_commits: 1}").load(5);

    items.inLake(
        (catalog, session) -> {
          Table table = catalog.load(TableName.parse(MIRROR)).orElseThrow();
          Write slow = catalog.begin(table, Storage.DEFAULT);
          items.change(1).change(2);

          assertThatThrownBy(
                  () -> slow.commit(Edit.adding(List.of()), table.marker().orElseThrow()))
              .isInstanceOf(CommitConflict.class);
        });

    assertThat(items.tables().rowsAtEachCommit(MIRROR)).hasSize(1);
    items.change(3).assertRows();
  }

  @Test
  void lakeKnowsItsFormatAndRefusesAnother() {
    Items items = items("").load(5).deliver(IntStream.of(6));
    Pipeline pipeline = items.pipeline();
    List<Path> before = Disk.files(pipeline.lakeFolder());
    String other = format == Format.ICEBERG ? "delta" : "iceberg";

    assertThatThrownBy(
            () ->
                Varve.open(Settings.load(pipeline.settingsFile()).with("lake.format", other))
                    .run(RunOptions.defaults()))
        .hasMessageContaining("holds %s tables, but the format asked for is %s", format, other);
    assertThat(Disk.files(pipeline.lakeFolder())).isEqualTo(before);

    items.command(
        "run", "--from", pipeline.sourceFolder().toString(), "--key", "id", "--time", "ts");
    items.assertRows();
  }

  private Items items(String settings) {
    return new Items(folder, format, settings);
  }
}
