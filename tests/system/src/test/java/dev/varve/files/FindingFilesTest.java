package dev.varve.files;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.varve.ExitStatus;
import dev.varve.Settings;
import dev.varve.TableReport;
import dev.varve.Varve;
import dev.varve.testing.Folders;
import dev.varve.testing.Story;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.util.List;
import java.util.zip.GZIPOutputStream;
import org.junit.jupiter.api.Test;

class FindingFilesTest extends Story {
  private static final String HEADER = "Op,ts,id,name";

  @Test
  void tablesComeFromFoldersWithDateFoldersAndControlTablesPassedOver() {
    file("shop/orders/2024/03/01/a.csv", HEADER, "I,2024-03-01,1,a");
    file("items/2024-03-01/a.csv", HEADER, "I,2024-03-01,2,b");
    file("shop/awsdms_status/a.csv", "anything");
    file("items/_SUCCESS", "");
    file("items/b.csv.part", "half");

    assertThat(pipeline.run().tables())
        .extracting(TableReport::table)
        .containsExactly("main.items", "shop.orders");
    assertThat(mirror("id")).containsExactly("2");
  }

  @Test
  void runWithNothingNewCommitsNothing() {
    file("items/a.csv", HEADER, "I,2024-03-01,1,a");
    run();
    List<String> tables =
        List.of(
            "main.items",
            "main.items__history",
            "main.items__changes",
            "varve.ledger",
            "varve.rejects",
            "varve.runs");
    List<Integer> before = tables.stream().map(this::commits).toList();

    assertThat(run().rowsRead()).isZero();
    assertThat(tables.stream().map(this::commits)).containsExactlyElementsOf(before);
  }

  @Test
  void touchedOrMovedFileIsNotTakenAgain() throws IOException {
    file("items/a.csv", HEADER, "I,2024-03-01,1,a");
    run();
    Path original = pipeline.sourceFolder().resolve("items/a.csv");
    Files.setLastModifiedTime(original, FileTime.fromMillis(0));
    assertThat(run().rowsRead()).isZero();

    Files.move(original, Files.createDirectory(original.resolveSibling("2024")).resolve("a.csv"));
    assertThat(run().notes()).isEmpty();
    assertThat(pipeline.lake().rows("main.items__changes")).hasSize(1);
  }

  @Test
  void overwrittenFileIsNoticedEvenWithItsSizeAndClockUnchanged() throws IOException {
    file("items/a.csv", HEADER, "I,2024-03-01,1,a");
    Path file = pipeline.sourceFolder().resolve("items/a.csv");
    FileTime clock = Files.getLastModifiedTime(file);
    run();
    file("items/a.csv", HEADER, "U,2024-03-02,1,b");
    Files.setLastModifiedTime(file, clock);
    run();

    assertThat(mirror("name")).containsExactly("b");
  }

  @Test
  void fileThatGrowsGivesOnlyItsNewRows() {
    table("mode: append");
    file("items/a.csv", "name", "a");
    run();
    file("items/a.csv", "name", "a", "b");

    assertThat(run().rowsRead()).isEqualTo(1);
    assertThat(mirror("name")).containsExactly("a", "b");
  }

  @Test
  void inputWithoutAnyOrderGoesByRunThenByName() {
    table("key: id");
    file("items/m.csv", "id,name", "1,first");
    run();
    file("items/b.csv", "id,name", "1,third");
    file("items/a.csv", "id,name", "1,second");
    run();

    assertThat(mirror("name")).containsExactly("third");
  }

  @Test
  void transactionFileFeedsEachOfItsTables() {
    pipeline.settings(
        "tables: {main.items: {key: id, columns: [id, name]}, shop.tags: {key: tag, columns:"
            + " [tag]}}");
    file(
        "cdc/CDC_TXN-20240301101500000.csv",
        "I,items,main,1,\"a,b\"",
        "I,tags,shop,red",
        "U,items,main,1,c",
        "I,items,main,2,d",
        "I,awsdms_status,,x");
    run();

    assertThat(pipeline.lake().lines("main.items__changes", "name", "_row"))
        .containsExactly("a,b | 1", "c | 3", "d | 4");
    assertThat(mirror("id", "name")).containsExactly("1 | c", "2 | d");
    assertThat(pipeline.lake().lines("shop.tags", "tag")).containsExactly("red");
    assertThat(pipeline.run().tables()).allMatch(table -> table.rowsRead() == 0);
  }

  @Test
  void gzipIsSeenFromTheBytes() throws IOException {
    parquet(
        "items/plain.parquet",
        "SELECT 'I' AS Op, TIMESTAMP '2024-03-01' AS ts, 2 AS id, 'b' AS name");
    Path plain = pipeline.sourceFolder().resolve("items/plain.parquet");
    gzip(
        plain.resolveSibling("a.tsv.gz"),
        "Op\tts\tid\tname\nI\t2024-03-01\t1\ta\n".getBytes(UTF_8));
    gzip(plain, Files.readAllBytes(plain));
    run();

    assertThat(mirror("id", "name")).containsExactly("1 | a", "2 | b");
  }

  @Test
  void namesAndValuesStayText() {
    file(
        "it's [1]*/a?'.csv",
        "Op,ts,id,\"x\"\"); DROP TABLE y; --\",${key},c0,file_row_number",
        "I,2024-03-01,1,'); --,%s,$1,7");
    run();

    assertThat(
            pipeline
                .lake()
                .lines(
                    "main.it's [1]*", "x\"); DROP TABLE y; --", "${key}", "c0", "file_row_number"))
        .containsExactly("'); -- | %s | $1 | 7");
  }

  @Test
  void backlogIsTakenInBatches() {
    pipeline.settings("defaults: {key: id, time: ts}\ntuning: {batch_files: 2}");
    for (int day = 1; day <= 5; day++) {
      file("items/" + (9 - day) + ".csv", HEADER, "U,2024-03-0" + day + ",1,v" + day);
    }

    assertThat(run().files()).isEqualTo(5);
    assertThat(commits("main.items__changes")).isEqualTo(3);
    assertThat(mirror("name")).containsExactly("v5");
  }

  @Test
  void tableOfAnotherSourceKeepsItsOwnSettings() {
    file("items/a.csv", HEADER, "I,2024-03-01,1,a");
    run();
    Folders.write(folder.resolve("other/tags/a.csv"), "tag\nred\n");
    Settings other =
        Settings.empty()
            .from(folder.resolve("other"))
            .lake(pipeline.lakeFolder())
            .withTableSetting("key", List.of("tag"));

    assertThat(Varve.open(other).run().exitStatus()).isEqualTo(ExitStatus.DONE);
    assertThat(mirror("id")).containsExactly("1");
  }

  private static void gzip(Path file, byte[] bytes) throws IOException {
    try (OutputStream out = new GZIPOutputStream(Files.newOutputStream(file))) {
      out.write(bytes);
    }
  }
}
