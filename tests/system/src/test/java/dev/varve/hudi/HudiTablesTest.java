package dev.varve.hudi;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.parallel.ExecutionMode.CONCURRENT;

import dev.varve.internal.format.Edit;
import dev.varve.internal.format.Storage;
import dev.varve.internal.format.Table;
import dev.varve.internal.format.TableName;
import dev.varve.testing.Folders;
import dev.varve.testing.Format;
import dev.varve.testing.HudiLake;
import dev.varve.testing.Story;
import dev.varve.upkeep.Items;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

@Execution(CONCURRENT)
class HudiTablesTest extends Story {
  private static final String MIRROR = "main.items";

  @Override
  protected Format format() {
    return Format.HUDI;
  }

  @ParameterizedTest
  @ValueSource(ints = {6, 9})
  void filesOutliveTheInstantsThatWroteThem(int version) {
    table(
        "key: id, time: ts, outputs: [mirror], partition_by: [id], upkeep: {keep_commits: 2},"
            + " mirror: {properties: {hoodie.table.version: %d}}".formatted(version));
    file("items/a.csv", "ts,id,name", "2024-03-01,1,first", "2024-03-01,2,old");
    run();
    String first = lake().commits(MIRROR).lastInstant().get().requestedTime();
    // Empty commits fill the timeline far sooner than runs do.
    Items.inLake(
        pipeline,
        (catalog, session) -> {
          for (int commit = 0; commit < 25; commit++) {
            Table table = catalog.load(TableName.parse(MIRROR)).orElseThrow();
            catalog
                .begin(table, Storage.DEFAULT)
                .commit(Edit.adding(List.of()), table.marker().orElseThrow());
          }
        });
    file("items/b.csv", "ts,id,name", "2024-03-02,2,new");
    run();

    assertThat(lake().commits(MIRROR).countInstants()).isEqualTo(20);
    assertThat(lake().commits(MIRROR).containsInstant(first)).isFalse();
    assertThat(mirror("id", "name")).containsExactly("1 | first", "2 | new");
    assertThat(lake().rowsAtEachCommit(MIRROR)).hasSize(2);
    assertThat(lake().folder(MIRROR).resolve(".hoodie/varve/commits").toFile().list()).hasSize(20);
    assertVerified();
  }

  @Test
  void newPartitioningMovesEveryRow() {
    file("items/a.csv", "ts,id,kind", "2024-03-01,1,a", "2024-03-01,2,b");
    run();
    int id = 2;
    for (String partitioning : List.of("kind", "kind, 'truncate(2, id)'", "")) {
      table("key: id, time: ts, outputs: [mirror], partition_by: [" + partitioning + "]");
      file("items/b" + ++id + ".csv", "ts,id,kind", "2024-03-02," + id + ",a");
      run();

      assertThat(mirror("id")).as(partitioning).hasSize(id).doesNotHaveDuplicates();
      assertThat(lake().rowsAtEachCommit(MIRROR)).as(partitioning).hasSize(1);
    }
    assertVerified();
  }

  @Test
  void erasureLeavesNoFolderOrInstantThatNamesTheKey() throws IOException {
    table("key: id, time: ts, partition_by: [id], changelog: {partition_by: [id]}");
    file("items/a.csv", "ts,id", "2024-03-01,zz-secret", "2024-03-01,other");
    run();
    assertThat(traces()).anyMatch(path -> path.toString().endsWith(".commit"));

    varve().erase("items", List.of(Map.of("id", "zz-secret")));

    assertThat(traces()).isEmpty();
    assertThat(mirror("id")).containsExactly("other");
  }

  @Test
  void mirrorThatWasRolledBackIsWrittenAgain() throws IOException {
    file("items/a.csv", "ts,id", "2024-03-01,1");
    run();
    file("items/b.csv", "ts,id", "2024-03-02,2");
    run();
    String last = lake().commits(MIRROR).lastInstant().get().requestedTime();
    try (Stream<Path> files = Files.walk(lake().folder(MIRROR))) {
      files.filter(file -> file.toString().contains(last)).toList().forEach(Folders::delete);
    }
    assertThat(mirror("id")).containsExactly("1");

    assertThat(run().notes()).anyMatch(note -> note.contains("rolled back from commit " + last));
    assertThat(mirror("id")).containsExactly("1", "2");
  }

  @Test
  void anotherWritersCommitToTheChangelogStopsTheTable() {
    file("items/a.csv", "ts,id", "2024-03-01,1");
    run();
    Folders.write(
        lake().folder("main.items__changes").resolve(".hoodie/20240301000000000.commit"), "{}");

    assertThat(failingRun()).contains("another writer has made commit 20240301000000000");
  }

  @Test
  void hudiTableThatVarveDidNotMakeIsLeftAlone() {
    Folders.write(lake().folder(MIRROR).resolve(".hoodie/hoodie.properties"), "theirs");
    file("items/a.csv", "ts,id", "2024-03-01,1");

    assertThat(failingRun()).contains("holds a Hudi table that Varve did not make");
    assertThat(Folders.countFiles(lake().folder(MIRROR))).isOne();
  }

  @Test
  void queriesKeepTheNamesAndTypesThatAvroLacks() {
    table("key: id, time: ts, columns: {opens at: time}");
    parquet(
        "items/LOAD00000001.parquet",
        "SELECT '2024-03-01' AS ts, 1 AS id, TIME '23:59:59.5' AS \"opens at\", {'a-b': MAP {7:"
            + " ['x']}} AS deep");
    run();

    assertThat(
            query(
                "SELECT \"opens at\", typeof(\"opens at\"), map_keys(deep.\"a-b\")[1] + 1 FROM"
                    + " items"))
        .containsExactly("23:59:59.5 | TIME | 8");
    assertThat(mirror("opens_at", "deep")).containsExactly("23:59:59.5 | {a_b={7=[x]}}");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          write_mode: position_deletes                    | kind           | copy-on-write
          properties: {hoodie.table.version: 8}           | kind           | must be 6 or 9
          properties: {hoodie.table.type: MERGE_ON_READ}  | kind           | Remove hoodie.table.type
          partition_by: [kind]                            | kind           | truncate(40, kind)
          partition_by: [_changed_at]                     | kind           | day(_changed_at)
          partition_by: ['bucket(2, id)']                 | id_bucket      | needs a column 'id_bucket'
          outputs: [mirror]                               | unit_price     | would both be 'unit_price'
          outputs: [mirror]                               | _hoodie_x      | Hudi keeps names
          """)
  void whatHudiCannotDoIsRefusedBeforeAnythingIsWritten(
      String setting, String column, String message) {
    table("key: id, time: ts, " + setting);
    file("items/a.csv", "ts,id,unit price," + column, "2024-03-01,1,2,\"\"");

    assertThat(failingRun()).contains(message);
    assertThat(pipeline.lakeFolder().resolve("main")).doesNotExist();
  }

  @Test
  void dateThatNoFolderCanSpellIsRefused() {
    table("key: id, time: ts, partition_by: [due]");
    parquet(
        "items/LOAD00000001.parquet",
        "SELECT '2024-03-01' AS ts, 1 AS id, DATE '12000-01-01' AS due");

    assertThat(failingRun()).contains("Partition by day(due)");
  }

  private HudiLake lake() {
    return new HudiLake(pipeline.lakeFolder());
  }

  private List<Path> traces() throws IOException {
    List<Path> traces = new ArrayList<>();
    try (Stream<Path> paths = Files.walk(pipeline.lakeFolder())) {
      for (Path path : paths.toList()) {
        String text = Files.isRegularFile(path) ? new String(Files.readAllBytes(path), UTF_8) : "";
        if ((path + text).contains("zz-secret")) {
          traces.add(path);
        }
      }
    }
    return traces;
  }
}
