package dev.varve.origins;

import static dev.varve.origins.Connector.NORTH;
import static dev.varve.origins.Connector.SOUTH;
import static org.assertj.core.api.Assertions.assertThat;

import dev.varve.testing.Command;
import dev.varve.testing.Story;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class ShardsTest extends Story {
  @BeforeEach
  void mergeOrders() {
    merge("key: id, snapshots: whole");
  }

  @Test
  void snapshotsAndTruncatesHoldForTheirOwnShard() {
    file("a.json", NORTH.snapshot(1, "n", 1, 2, 3), SOUTH.insert(1, 9, "s"));
    run();
    file("b.json", SOUTH.snapshot(2, "s", 1, 2));
    run();
    assertThat(rows())
        .containsExactly(
            "north | 1 | n", "north | 2 | n", "north | 3 | n", "south | 1 | s", "south | 2 | s");

    file(
        "c.json",
        NORTH.snapshot(3, "n", 1, 2),
        SOUTH.truncate(4),
        SOUTH.insert(5, 2, "again"),
        NORTH.delete(5, 1));
    run();
    assertThat(rows()).containsExactly("north | 2 | n", "south | 2 | again");
    assertThat(
            query("select _shard, id, _ended_by from orders__history where _ended_by is not null"))
        .containsExactly(
            "north | 1 | delete",
            "north | 3 | imputed",
            "south | 1 | truncate",
            "south | 2 | truncate",
            "south | 9 | imputed");
    assertVerified();
  }

  @Test
  void anotherShardsSnapshotDoesNotOutrankPositions() {
    file(
        "a.json",
        NORTH.event("c", 1, 20, 1, "false", 1, "first"),
        SOUTH.event("r", 1, 15, 1, "first", 1, "s"),
        SOUTH.event("r", 1, 15, 1, "last", 2, "s"));
    run();
    file("b.json", NORTH.event("u", 1, 10, 2, "false", 1, "second"));
    run();

    assertThat(rows()).contains("north | 1 | second");
  }

  @Test
  void aShardsFirstFileToArriveMayBeginWithATombstone() {
    file("t/2.json", "{\"id\":1}\tnull", "{\"id\":2}\t" + NORTH.insert(2, 2, "b"));
    assertThat(run().rowsRejected()).isZero();
    file("t/1.json", "{\"id\":1}\t" + NORTH.insert(1, 1, "a"));
    run();

    assertThat(rows()).containsExactly("north | 2 | b");
  }

  @Test
  void theGuardCountsOnlyTheShardsRows() {
    file(
        "a.json",
        NORTH.snapshot(1, "n", IntStream.range(0, 5000).toArray()),
        SOUTH.snapshot(1, "s", IntStream.range(0, 500).toArray()));
    run();
    file("b.json", SOUTH.snapshot(2, "s", 1, 2));

    assertThat(failingRun()).contains("would delete 498 of 500 live rows");
  }

  @Test
  void aShardHasOneOriginUnlessThePatternNamesConnectors() {
    file(
        "a.json",
        NORTH.insert(1, 1, "a"),
        new Connector("other", "north", "public", "orders").insert(1, 1, "b"));
    assertThat(failingRun()).contains("Its shard north has two origins");

    pipeline.settings("tables: {shop.orders: {key: id, from: ['*:*.public.orders']}}");
    run();
    assertThat(rows()).containsExactly("north:north | 1 | a", "other:north | 1 | b");
  }

  @Test
  void schemasOfOneDatabaseAreShardsToo() {
    pipeline.settings("tables: {shop.orders: {key: id, from: ['app.t*.orders']}}");
    file(
        "a.json",
        new Connector("pg", "app", "t1", "orders").insert(1, 1, "a"),
        new Connector("pg", "app", "t2", "orders").insert(1, 1, "b"));
    run();

    assertThat(rows()).containsExactly("app.t1 | 1 | a", "app.t2 | 1 | b");
  }

  @Test
  void aTableWithoutAKeyIsReplacedShardByShard() {
    merge("mode: replace");
    file(
        "a.json",
        NORTH.snapshot(1, "n", 1, 2),
        SOUTH.snapshot(2, "s", 1, 2),
        Connector.of("west").insert(2, 5, "w"));
    run();
    file("b.json", NORTH.snapshot(3, "n", 2, 3), SOUTH.truncate(4));
    run();

    assertThat(rows()).containsExactly("north | 2 | n", "north | 3 | n", "west | 5 | w");
    assertVerified();
  }

  @Test
  void aPartialUpdateStaysInItsShard() {
    String message =
        "{'id':'1'}\t{%s,'source':{'name':'m','db':'%s','collection':'orders','ts_ms':%d,'ord':1}}";
    String insert = "'op':'c','after':'{\\'_id\\':1,\\'v\\':\\'a\\',\\'w\\':2}'";
    String update = "'op':'u','updateDescription':{'updatedFields':'{\\'v\\':\\'b\\'}'}";
    pipeline.settings("tables: {shop.orders: {from: ['*.orders']}}");
    file(
        "a.json",
        Stream.of(
                message.formatted(insert, "eu", Connector.millis(1)),
                message.formatted(insert, "us", Connector.millis(1)),
                message.formatted(update, "eu", Connector.millis(2)))
            .map(line -> line.replace('\'', '"'))
            .toArray(String[]::new));
    run();

    assertThat(pipeline.tables().lines("shop.orders", "_shard", "v", "w"))
        .containsExactly("eu | b | 2", "us | a | 2");
  }

  @Test
  void theRoutersKeyPartIsAShard() {
    pipeline.settings("tables: {shop.orders: {path: raw/orders}}");
    file(
        "orders/a.json",
        routed(NORTH, 1) + NORTH.insert(1, 1, "n"),
        routed(NORTH, 2) + NORTH.insert(1, 2, "n"),
        routed(SOUTH, 1) + SOUTH.insert(1, 1, "s"),
        routed(SOUTH, 2) + SOUTH.insert(1, 2, "s"));
    run();
    file("orders/b.json", routed(NORTH, 1) + "null", SOUTH.truncate(2));
    run();

    assertThat(rows()).containsExactly("north.public.orders | 2 | n");
  }

  @Test
  void anErasureReachesARejectThatNamesNoShard() {
    file(
        "a.json",
        NORTH.insert(1, 1, "n"),
        NORTH.insert(1, 2, "n"),
        NORTH.event("x", 2, 0, 2, "false", 1, "secret"),
        NORTH.event("x", 2, 0, 2, "false", 2, "other"));
    pipeline.run();

    assertThat(command("erase", "orders", "_shard=north", "id=1", "--yes").status()).isZero();
    assertThat(query("select raw from varve.rejects")).singleElement().asString().contains("other");
  }

  @Test
  void aValueIsErasedFromEveryShardButAKeyNeedsItsOwn() {
    file(
        "a.json",
        NORTH.insert(1, 1, "secret"),
        SOUTH.insert(1, 1, "s"),
        SOUTH.insert(1, 2, "secret"));
    pipeline.run();

    assertThat(command("erase", "orders", "id=1", "--yes").err()).contains("_shard=VALUE");
    assertThat(command("erase", "orders", "v=secret", "--yes").status()).isZero();
    assertThat(rows()).containsExactly("south | 1 | s");
    assertVerified();
  }

  @Test
  void aPatternThatMatchesNothingIsPointedOut() {
    pipeline.settings("defaults: {key: id}\ntables: {shop.orders: {from: [public.orders]}}");
    file("a.json", NORTH.insert(1, 1, "n"));

    assertThat(pipeline.run().tables().get(1).notes())
        .anyMatch(note -> note.contains("No input has matched"));
  }

  @Test
  void commandsTakeTheShardAsPartOfTheKey() {
    merge("");
    String key = "{\"id\":1}\t";
    file(
        "a.json",
        key + NORTH.insert(1, 1, "n"),
        key + SOUTH.insert(1, 1, "s"),
        key + Connector.of("west").insert(1, 1, "w"),
        key + NORTH.delete(2, 1),
        key + "null");
    run();

    assertThat(command("explain", "orders", "_shard=south", "id=1").out())
        .contains("a.json")
        .doesNotContain("delete");
    assertThat(command("erase", "orders", "_shard=west", "id=1", "--yes").status()).isZero();
    assertThat(command("rebuild", "orders").status()).isZero();
    assertThat(rows()).containsExactly("south | 1 | s");
    assertThat(command("status").out()).contains("ok");
    assertVerified();
  }

  private void merge(String settings) {
    pipeline.settings(
        "defaults: {" + settings + "}\ntables: {shop.orders: {from: ['*.public.orders']}}");
  }

  private Command command(String... words) {
    return Command.varve(
        Stream.concat(Stream.of(words), Stream.of("--config", pipeline.settingsFile())).toArray());
  }

  private List<String> rows() {
    return pipeline.tables().lines("shop.orders", "_shard", "id", "v");
  }

  private static String routed(Connector shard, int id) {
    return "{\"id\":%d,\"__dbz__physicalTableIdentifier\":\"%s.public.orders\"}\t"
        .formatted(id, shard.name());
  }
}
