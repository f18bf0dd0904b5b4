package dev.varve.origins;

import static dev.varve.origins.Connector.NORTH;
import static dev.varve.origins.Connector.SOUTH;
import static org.assertj.core.api.Assertions.assertThat;

import dev.varve.ExitStatus;
import dev.varve.RetractOptions;
import dev.varve.RunOptions;
import dev.varve.RunReport;
import dev.varve.testing.Command;
import dev.varve.testing.Story;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@Tag("slow")
class TakeoverTest extends Story {
  private static final String MERGED =
      "defaults: {key: id}\ntables: {shop.orders: {from: ['*.public.orders']}}";

  @BeforeEach
  void keyOnly() {
    table("key: id");
  }

  @Test
  void aMergedTableKeepsWhatTheSourceNoLongerHas() {
    file("a.json", NORTH.snapshot(1, "n", 1, 2, 3), NORTH.insert(2, 1, "changed"), "{bad");
    file("b.json", NORTH.insert(3, 4, "n"));
    file("wrong.json", NORTH.insert(3, 5, "wrong"));
    pipeline.run();
    pipeline.run();
    varve().retract("orders", RetractOptions.of("wrong.json"));
    assertThat(command("erase", "orders", "id=2", "--yes").status()).isZero();
    pipeline.remove("a.json").settings(MERGED);
    file("c.json", SOUTH.snapshot(4, "s", 1, 2), NORTH.insert(5, 2, "erased"));

    RunReport dry = pipeline.run(RunOptions.defaults().withDryRun(true));
    assertThat(dry.tables().stream().flatMap(table -> table.notes().stream()))
        .anyMatch(note -> note.contains("takes over the rows of public.orders"));
    assertThat(problems(pipeline.run())).isEmpty();

    assertThat(
            query(
                "select _shard, id, v, day(_valid_from), day(_valid_to) from shop.orders__history"))
        .containsExactly(
            "north | 1 | changed | 2 | NULL",
            "north | 1 | n | 1 | 2",
            "north | 3 | n | 1 | NULL",
            "north | 4 | n | 3 | NULL",
            "south | 1 | s | 4 | NULL",
            "south | 2 | s | 4 | NULL");
    assertThat(query("select count(*) from shop.orders__changes"))
        .as("no file is taken twice")
        .containsExactly("6");
    assertThat(query("select count(*) from varve.rejects where table_name = 'shop.orders'"))
        .containsExactly("1");
    assertVerified();

    assertThat(command("drop", "public.orders", "--yes").status()).isZero();
    assertThat(run().rowsRead()).isZero();
    assertThat(pipeline.tables().exists("public.orders")).isFalse();
  }

  @Test
  void aFileThatOnlyOneShardHadTakenIsReadAgain() {
    pipeline.settings("defaults: {key: id}\nexclude: [t2.orders]");
    file(
        "a.json",
        new Connector("pg", "app", "t1", "orders").insert(1, 1, "a"),
        new Connector("pg", "app", "t2", "orders").insert(1, 1, "b"));
    run();
    pipeline.settings(
"""
defaults: {key: id}
exclude: [t2.orders]
tables: {shop.orders: {from: ['app.t?.orders']}}
""");
    run();

    assertThat(rows()).containsExactly("app.t1 | 1 | a", "app.t2 | 1 | b");
    assertThat(run().rowsRead()).isZero();
  }

  @ParameterizedTest
  @ValueSource(strings = {"t1", "t2"})
  void aFileThatWasTakenCutIsReadOnByTheHeir(String secondSchema) {
    Connector first = new Connector("pg", "app", "t1", "orders");
    String whole =
        String.join(
            "\n",
            first.insert(1, 1, "a"),
            new Connector("pg", "app", secondSchema, "orders").insert(1, 2, "b"),
            first.insert(2, 3, "c"),
            "");
    pipeline.write("a.json", whole.substring(0, whole.length() - 30)).run();
    pipeline
        .write("a.json", whole)
        .settings("defaults: {key: id}\ntables: {shop.orders: {from: ['app.t?.orders']}}");
    assertThat(pipeline.run().exitStatus())
        .as("an old reject is not a new one")
        .isEqualTo(ExitStatus.DONE);

    assertThat(pipeline.tables().lines("shop.orders", "id", "v"))
        .containsExactly("1 | a", "2 | b", "3 | c");
    assertThat(query("select reason from varve.rejects where table_name = 'shop.orders'"))
        .isEmpty();
  }

  @Test
  void aTableKeepsItsNameThroughARebuild() {
    file("a.json", NORTH.snapshot(1, "n", 1, 2, 3));
    run();
    command("erase", "orders", "id=3", "--yes");
    file("b.json", SOUTH.snapshot(2, "s", 1, 3));
    pipeline.settings(MERGED.replace("shop.", "public."));
    assertThat(failingRun()).contains("varve rebuild public.orders");

    assertThat(command("rebuild", "orders").status()).isZero();
    run();
    assertThat(pipeline.tables().lines("public.orders", "_shard", "id"))
        .containsExactly("north | 1", "north | 2", "south | 1", "south | 3");
    assertVerified();
  }

  @Test
  void theOldTableTakesNoMoreInput() {
    file("a.json", NORTH.insert(1, 1, "n"));
    run();
    pipeline.settings(MERGED);
    run();
    table("key: id");
    file("b.json", NORTH.insert(2, 2, "n"));

    assertThat(failingRun()).contains("shop.orders has taken over its rows");
  }

  @Test
  void aRenameIsUndoneAsItsMessageSays() {
    String renamed = "defaults: {key: id}\ntables: {%s.orders: {from: [north.public.orders]}}";
    file("a.json", NORTH.insert(1, 1, "n"));
    run();
    pipeline.settings(renamed.formatted("shop"));
    file("b.json", NORTH.insert(2, 2, "n"));
    run();
    table("key: id");
    pipeline.remove("a.json").remove("b.json");
    file("c.json", NORTH.insert(3, 3, "n"));
    assertThat(failingRun()).contains("To undo a rename, run 'varve drop public.orders'");

    command("drop", "public.orders", "--yes");
    pipeline.settings(renamed.formatted("public"));
    run();

    assertThat(pipeline.tables().lines("public.orders", "id")).containsExactly("1", "2", "3");
  }

  @Test
  void anErasureReachesTheOtherTableOfATakeover() {
    file("a.json", NORTH.snapshot(1, "n", 1, 2));
    run();
    pipeline.settings(MERGED);
    file("b.json", SOUTH.insert(2, 1, "s"));
    run();

    assertThat(command("erase", "shop.orders", "_shard=south", "id=1", "--yes").status()).isZero();
    assertThat(pipeline.tables().lines("public.orders", "id")).containsExactly("1", "2");
    assertThat(command("erase", "shop.orders", "_shard=north", "id=1", "--yes").err())
        .contains("public.orders: erased 1 mirror row");
    assertThat(pipeline.tables().lines("public.orders__changes", "id")).containsExactly("2");

    file("c.json", SOUTH.insert(3, 2, "n"));
    run();
    assertThat(command("erase", "public.orders", "v=n", "--yes").status()).isZero();
    assertThat(pipeline.tables().lines("shop.orders", "_shard", "id")).containsExactly("south | 2");
    assertThat(pipeline.tables().lines("public.orders", "id")).isEmpty();
    assertVerified();
  }

  @Test
  void aShardThatFromLeavesOutBeginsNoTableUnasked() {
    pipeline.settings(MERGED);
    file("a.json", NORTH.insert(1, 1, "n"), SOUTH.insert(1, 1, "s"));
    run();
    pipeline.settings(MERGED.replace("*", "north"));
    file("b.json", SOUTH.insert(2, 2, "s"));

    assertThat(failingRun())
        .contains("earlier rows from south:south.public.orders are in shop.orders");

    sound(pipeline.run(RunOptions.defaults().withAcceptedSources(List.of("public.orders"))));
    assertThat(pipeline.tables().lines("public.orders", "id")).containsExactly("2");
  }

  @Test
  void removingFromNeitherMixesTablesNorSplitsOne() {
    Connector second = NORTH.forTable("orders_v2");
    String renamed = "defaults: {key: id}\ntables: {public.%s: {from: [north.public.orders_v2]}}";
    pipeline.settings(renamed.formatted("orders"));
    file("a.json", second.insert(1, 1, "second"));
    run();
    table("key: id");
    file("b.json", NORTH.insert(2, 1, "first"), second.insert(2, 2, "second"));

    assertThat(failingRun()).contains("Its 'from' has been removed", "are in public.orders");
    assertThat(command("rebuild", "public.orders").err()).contains("Its 'from' has been removed");
    assertThat(pipeline.tables().lines("public.orders", "v")).containsExactly("second");

    pipeline.settings(renamed.formatted("orders_v2"));
    pipeline.run();
    assertThat(pipeline.tables().lines("public.orders_v2", "id")).containsExactly("1", "2");
  }

  @Test
  void aFolderIsRenamed() {
    table("key: id, time: ts");
    file("old/orders/LOAD00000001.csv", "id,v", "1,a", "2,a");
    file("old/orders/20240302-100000000.csv", "Op,ts,id,v", "U,2024-03-02,1,b");
    run();
    pipeline.settings("defaults: {key: id, time: ts}\ntables: {shop.orders: {from: [old.orders]}}");
    file("old/orders/20240303-100000000.csv", "Op,ts,id,v", "D,2024-03-03,2,a");
    run();
    run();

    assertThat(query("select id, v, year(_valid_from), day(_valid_to) from shop.orders__history"))
        .containsExactly("1 | a | 1970 | 2", "1 | b | 2024 | NULL", "2 | a | 1970 | 3");
    assertThat(query("select count(*) from shop.orders__changes")).containsExactly("4");
  }

  @Test
  void foldersAreShardsWithLoadsOfTheirOwn() {
    table("key: id, time: ts");
    file("s1/orders/LOAD00000001.csv", "ts,id,v", "2024-03-01,1,a", "2024-03-01,2,a");
    run();
    pipeline.settings(
        "defaults: {key: id, time: ts}\ntables: {shop.orders: {from: ['s?.orders']}}");
    file("s2/orders/LOAD00000001.csv", "ts,id,v", "2024-03-02,1,b", "2024-03-02,3,b");
    file("s3/orders/20240302-100000000.csv", "Op,ts,id,v", "I,2024-03-02,1,c", "I,never,2,c");
    assertThat(problems(pipeline.run())).isEmpty();
    assertThat(rows())
        .containsExactly("s1 | 1 | a", "s1 | 2 | a", "s2 | 1 | b", "s2 | 3 | b", "s3 | 1 | c");

    file("s1/orders/LOAD00000001.csv", "ts,id,v", "2024-03-05,1,again");
    pipeline.run();
    List<String> expected = List.of("s1 | 1 | again", "s2 | 1 | b", "s2 | 3 | b", "s3 | 1 | c");
    assertThat(rows()).isEqualTo(expected);
    command("rebuild", "shop.orders");
    assertThat(rows()).isEqualTo(expected);
    assertVerified();

    pipeline.remove("s2");
    assertThat(failingRun()).contains("--truncated shop.orders");
    pipeline.run(RunOptions.defaults().withTruncated(List.of("shop.orders")));
    assertThat(rows()).containsExactly("s1 | 1 | again", "s3 | 1 | c");
  }

  private Command command(String... words) {
    return Command.varve(
        Stream.concat(Stream.of(words), Stream.of("--config", pipeline.settingsFile())).toArray());
  }

  private List<String> rows() {
    return pipeline.tables().lines("shop.orders", "_shard", "id", "v");
  }
}
