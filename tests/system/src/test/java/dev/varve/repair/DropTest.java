package dev.varve.repair;

import static org.assertj.core.api.Assertions.assertThat;

import dev.varve.Drop;
import dev.varve.DropOptions;
import dev.varve.RunOptions;
import dev.varve.StatusOptions;
import dev.varve.TableStatus;
import dev.varve.Watch;
import dev.varve.testing.Command;
import dev.varve.testing.EveryFormat;
import dev.varve.testing.Folders;
import dev.varve.testing.Format;
import dev.varve.testing.Story;
import dev.varve.testing.Waiting;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.hadoop.conf.Configuration;
import org.apache.iceberg.Schema;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.jdbc.JdbcCatalog;
import org.apache.iceberg.types.Types;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.Parameter;

/** Dropping a table, and starting it anew. */
@EveryFormat
@Tag("slow")
class DropTest extends Story {
  private static final String HEADER = "Op,ts,id,v";
  private static final List<String> TABLES =
      List.of("main.items", "main.items__history", "main.items__changes");

  @Parameter Format format;

  @Override
  protected Format format() {
    return format;
  }

  @Test
  void nothingIsLeftOfTheTableButItsErasures() {
    file("items/a.csv", HEADER, "I,2024-03-01,1,a", "I,2024-03-01,2,b");
    file("items/b.csv", HEADER, "I,2024-03-02,3,secret", "I,never,4,secret");
    file("items_old/a.csv", HEADER, "I,2024-03-01,1,kept", "I,never,2,kept");
    pipeline.run();
    varve().erase("items", List.of(Map.of("id", "2")));
    List<Path> before = files();

    for (String wrong : List.of("item", "items*", "items__history", "varve.ledger", "..")) {
      assertThat(drop(wrong, "--yes").status()).as(wrong).isEqualTo(2);
    }
    assertThat(drop("items", "--dry-run").err())
        .contains("Would remove " + String.join(", ", TABLES), "2 ledger rows and 1 reject.");
    assertThat(files()).isEqualTo(before);

    assertThat(drop("items", "--yes").status()).isZero();

    assertThat(TABLES).noneMatch(pipeline.tables()::exists);
    assertThat(pipeline.lakeFolder().resolve("main").toFile().list())
        .containsExactlyInAnyOrder("items_old", "items_old__history", "items_old__changes");
    assertThat(files()).noneMatch(file -> Disk.contents(file).contains("secret"));
    for (String shared : List.of("varve.ledger", "varve.rejects", "varve.runs")) {
      assertThat(pipeline.tables().lines(shared, "table_name")).containsExactly("main.items_old");
    }
    assertThat(varve().status(StatusOptions.defaults()).tables())
        .map(TableStatus::table)
        .containsExactly("main.items_old");

    pipeline.remove("items/b.csv");
    run();

    assertThat(pipeline.tables().lines("main.items__changes", "id")).containsExactly("1");
    assertThat(mirror("id", "v")).containsExactly("1 | a");
    assertVerified();
  }

  @Test
  void aWatchStartsItAnewFromAFileThatOtherTablesShare() {
    pipeline.settings("interval: 100ms\ndefaults: {key: id}");
    file("events/1.json", event("items", 1), event("users", 1), event("items", 2));
    run();

    try (Watch unused = varve().watch(RunOptions.defaults(), round -> {})) {
      file("events/2.json", event("items", 3));
      Waiting.until(() -> assertThat(pipeline.tables().rows("shop.items")).hasSize(3));
      pipeline.remove("events/2.json");
      varve().drop("items", DropOptions.defaults());
      Waiting.until(() -> assertThat(pipeline.tables().rows("shop.items")).hasSize(2));
    }

    assertThat(pipeline.tables().lines("shop.items__changes", "id")).containsExactly("1", "2");
    assertThat(pipeline.tables().lines("shop.users__changes", "id")).containsExactly("1");
    assertVerified();
  }

  @Test
  void whatIsNotItsOwnStays() {
    table("key: id, time: ts, outputs: [mirror]");
    file("items/a.csv", HEADER, "I,2024-03-01,1,a");
    file("items__changes/a.csv", HEADER, "I,2024-03-01,1,refused");
    pipeline.run();
    Path main = pipeline.lakeFolder().resolve("main");
    List<Path> others =
        List.of(
            main.resolve("items/archive/_delta_log/00000000000000000000.json"),
            main.resolve("items/archive/part-0.parquet"),
            main.resolve("items/data/old/metadata/v1.metadata.json"),
            main.resolve("items/data/old/data/part-0.parquet"),
            main.resolve("items__history/data/part-0.parquet"));
    others.forEach(file -> Folders.write(file, "{}"));

    // A run has refused this source table, so the table of that name is another's.
    assertThat(varve().drop("items__changes", DropOptions.defaults()).tables()).isEmpty();
    assertThat(pipeline.tables().lines("main.items__changes", "v")).containsExactly("a");

    Drop drop = varve().drop("items", DropOptions.defaults());

    assertThat(drop.tables()).containsExactly("main.items", "main.items__changes");
    assertThat(dev.varve.upkeep.Disk.files(main)).containsExactlyInAnyOrderElementsOf(others);
  }

  @Test
  void aTableThatVarveDidNotMakeIsLeftAlone() {
    file("parts/a.csv", HEADER, "I,2024-03-01,1,a");
    run();
    makeForeignTable();
    List<Path> foreign = dev.varve.upkeep.Disk.files(pipeline.lakeFolder().resolve("main/items"));

    assertThat(drop("items", "--yes").status()).isEqualTo(2);
    file("items/a.csv", HEADER, "I,2024-03-01,1,a");
    assertThat(failingRun()).contains("did not make");

    assertThat(drop("items", "--yes").err()).contains("Varve did not make main.items");
    assertThat(foreign).isNotEmpty().allMatch(file -> file.toFile().exists());
  }

  @Test
  void aDamagedTableCanBeDropped() {
    file("items/a.csv", HEADER, "I,2024-03-01,1,a");
    run();
    Folders.delete(pipeline.lakeFolder().resolve("main/items__changes"));
    pipeline.run();

    assertThat(drop("items", "--yes").status()).isZero();

    run();
    assertThat(history("id")).containsExactly("1 | 1..");
  }

  private void makeForeignTable() {
    Path table = pipeline.lakeFolder().resolve("main/items");
    switch (format) {
      case ICEBERG -> {
        try (JdbcCatalog catalog = new JdbcCatalog()) {
          catalog.setConf(new Configuration());
          catalog.initialize(
              "varve",
              Map.of(
                  "uri",
                  "jdbc:sqlite:" + pipeline.lakeFolder().resolve("catalog.db"),
                  "warehouse",
                  pipeline.lakeFolder().toString()));
          catalog.createTable(
              TableIdentifier.of("main", "items"),
              new Schema(Types.NestedField.optional(1, "id", Types.LongType.get())));
        }
      }
      case DELTA ->
          Folders.write(
              table.resolve("_delta_log/00000000000000000000.json"),
              """
              {"protocol":{"minReaderVersion":1,"minWriterVersion":2}}
              {"metaData":{"id":"00000000-0000-4000-8000-000000000000","format":{"provider":"parquet","options":{}},\
              "schemaString":"{\\"type\\":\\"struct\\",\\"fields\\":[{\\"name\\":\\"id\\",\\"type\\":\\"long\\",\\"nullable\\":true,\\"metadata\\":{}}]}",\
              "partitionColumns":[],"configuration":{}}}
              """);
      case HUDI ->
          Folders.write(table.resolve(".hoodie/hoodie.properties"), "hoodie.table.name=items\n");
    }
  }

  private static String event(String table, int id) {
    return "{'op':'c','after':{'id':%d},'source':{'schema':'shop','table':'%s','ts_ms':1709251200000,'lsn':%1$d}}"
        .formatted(id, table)
        .replace('\'', '"');
  }

  private List<Path> files() {
    return dev.varve.upkeep.Disk.files(pipeline.lakeFolder());
  }

  private Command drop(String... arguments) {
    return Command.varve(
        Stream.concat(Stream.of("drop", "-c", pipeline.settingsFile()), Stream.of(arguments))
            .toArray());
  }
}
