package dev.varve.origins;

import static dev.varve.origins.Connector.NORTH;
import static dev.varve.origins.Connector.SOUTH;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.varve.RetractOptions;
import dev.varve.RunOptions;
import dev.varve.TableReport;
import dev.varve.testing.Command;
import dev.varve.testing.Story;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class OriginsTest extends Story {
  private static final RunOptions ACCEPT =
      RunOptions.defaults().withAcceptedSources(List.of("orders"));

  @BeforeEach
  void keyOnly() {
    table("key: id");
  }

  @Test
  void aSecondOriginStopsTheTableUntilItIsAccepted() {
    file("a.json", NORTH.event("c", 1, 0, 900, "false", 1, "n"));
    run();
    file("b.json", SOUTH.event("u", 1, 60, 5, "false", 1, "s"));

    assertThat(failingRun())
        .contains(
            "north:north.public.orders",
            "south:south.public.orders",
            "--accept-source public.orders")
        .contains("from: ['north.public.orders', 'south.public.orders']");
    assertThat(orders()).containsExactly("1 | n");

    assertThat(
            Command.varve("run", "--config", pipeline.settingsFile(), "--accept-source", "orders")
                .status())
        .isZero();
    assertThat(orders()).as("the new server's positions start again").containsExactly("1 | s");

    file("c.json", SOUTH.insert(2, 2, "s"), NORTH.event("c", 1, 30, 901, "false", 3, "late"));
    run();
    file("d.json", NORTH.insert(3, 2, "n"));
    assertThat(failingRun()).as("the old origin is still live").contains("two origins");
    assertThat(orders()).containsExactly("1 | s", "2 | s", "3 | late");
  }

  @Test
  void aConnectorsNextDatabaseHasPositionsOfItsOwn() {
    file("a.json", NORTH.event("c", 1, 0, 900, "false", 1, "old"));
    run();
    file(
        "b.json",
        new Connector("north", "moved", "public", "orders")
            .event("u", 1, 60, 5, "false", 1, "new"));
    sound(pipeline.run(ACCEPT));

    assertThat(orders()).containsExactly("1 | new");
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aFromThatIsPointedAtAnotherTableAsks(boolean otherIsInLake) {
    String settings = "defaults: {key: id}\ntables: {s.orders: {from: [north.public.%s]}}";
    pipeline.settings(settings.formatted("a"));
    file("a.json", NORTH.forTable("a").insert(1, 1, "a"));
    if (otherIsInLake) {
      file("b.json", NORTH.forTable("b").insert(2, 2, "b"));
    }
    run();
    pipeline.settings(settings.formatted("b"));
    file("c.json", NORTH.forTable("b").insert(3, 1, "b"));

    assertThat(failingRun()).contains("two origins, north:north.public.a and north:north.public.b");
    assertThat(pipeline.tables().lines("s.orders", "id", "v")).containsExactly("1 | a");

    assertThat(
            problems(pipeline.run(RunOptions.defaults().withAcceptedSources(List.of("s.orders")))))
        .isEmpty();
    assertThat(pipeline.tables().lines("s.orders", "id", "v")).contains("1 | b");
  }

  @Test
  void theQuestionNamesEveryOriginThatItsAnswerAccepts() {
    file(
        "a.json",
        NORTH.insert(1, 1, "n"),
        SOUTH.insert(2, 1, "s"),
        Connector.of("west").insert(3, 1, "w"));

    assertThat(failingRun())
        .contains("south:south.public.orders", "also accept west:west.public.orders");
  }

  @Test
  void aKeyspaceOfVitessIsTheNamespace() {
    file(
        "a.json",
        NORTH
            .insert(1, 1, "n")
            .replace("postgresql", "vitess")
            .replace(
                "\"db\":\"north\",\"schema\":\"public\"", "\"db\":\"\",\"keyspace\":\"commerce\""));
    run();

    assertThat(pipeline.tables().lines("commerce.orders", "id", "v")).containsExactly("1 | n");
  }

  @Test
  void aRetractedOriginIsForgotten() {
    file("a.json", NORTH.insert(1, 1, "n"));
    run();
    file("b.json", SOUTH.insert(2, 1, "s"));
    sound(pipeline.run(ACCEPT));
    sound(varve().retract("orders", RetractOptions.of("b.json")));
    file("c.json", NORTH.insert(3, 2, "n"));
    run();

    assertThat(orders()).containsExactly("1 | n", "2 | n");
  }

  @Test
  void fromGivesAnOriginATableOfItsOwn() {
    file(
        "a.json",
        NORTH.insert(1, 1, "n"),
        SOUTH.insert(1, 1, "s"),
        NORTH.forTable("items").insert(1, 7, "i"));
    assertThat(failingRun()).contains("two origins");

    pipeline.settings("defaults: {key: id}\ntables: {south.orders: {from: [south.public.orders]}}");
    run();

    assertThat(orders()).containsExactly("1 | n");
    assertThat(query("select * exclude (_changed_at, _applied_at) from south.orders"))
        .containsExactly("1 | s");
  }

  @Test
  void twoTablesCannotAskForOneOrigin() {
    pipeline.settings(
        "defaults: {key: id}\ntables: {a: {from: ['*.orders']}, b: {from: [north.public.orders]}}");
    file("a.json", NORTH.insert(1, 1, "n"));

    assertThatThrownBy(pipeline::run).hasMessageContaining("both main.a and main.b");
  }

  @Test
  void flattenedEventsTakeTheirSchemaFromTheirFolder() {
    file(
        "pg.sales.orders/a.json",
        flattened("orders", 1, "sales").replace("}", ",\"__db\":\"shop\"}"));
    file("pg.hr.orders/a.json", flattened("orders", 1, "hr").replace("}", ",\"__db\":\"shop\"}"));
    file("audit/orders/a.json", flattened("orders", 1, "audit"));
    run();

    for (String schema : List.of("sales", "hr", "audit")) {
      assertThat(pipeline.tables().lines(schema + ".orders", "id", "v"))
          .containsExactly("1 | " + schema);
    }
  }

  @Test
  void aTombstoneGoesToTheTableOfItsKey() {
    Connector items = NORTH.forTable("items");
    file(
        "all/1.json",
        key(1) + NORTH.insert(1, 1, "a"),
        key(2) + NORTH.insert(1, 2, "b"),
        key(3) + NORTH.insert(1, 3, "c"),
        key(2) + NORTH.delete(2, 2),
        key(2) + items.insert(2, 2, "stays"),
        key(2) + "null",
        key(1) + "null",
        key(3) + items.insert(2, 3, "stays"),
        key(3) + NORTH.delete(3, 3));
    file("all/2.json", key(3) + "null", key(4) + items.insert(4, 4, "stays"));
    run();

    assertThat(orders()).isEmpty();
    assertThat(pipeline.tables().lines("public.items", "id")).containsExactly("2", "3", "4");
  }

  @Test
  void filesOfOnlyTombstonesStayWithTheirStream() {
    file("dump/0.json", key(9) + "null");
    file(
        "dump/1.json",
        key(1) + NORTH.insert(1, 1, "a"),
        key(2) + NORTH.insert(1, 2, "b"),
        key(3) + NORTH.insert(1, 3, "c"));
    file("dump/2.json", key(1) + "null");
    run();
    pipeline.remove("dump");
    file("dump/3.json", key(2) + "null");

    assertThat(pipeline.run().tables())
        .extracting(TableReport::table)
        .containsExactly("public.orders");
    assertThat(orders()).containsExactly("3 | c");
  }

  @Test
  void aTombstoneThatFitsTwoTablesIsRejected() {
    file(
        "all/1.json",
        key(1) + NORTH.insert(1, 1, "a"),
        key(1) + NORTH.forTable("items").insert(1, 1, "b"),
        key(1) + "null");
    pipeline.run();

    assertThat(query("select reason from varve.rejects"))
        .singleElement()
        .asString()
        .contains("nothing shows whose");
    assertThat(orders()).containsExactly("1 | a");
    assertThat(pipeline.tables().lines("public.items", "id")).containsExactly("1");
  }

  private List<String> orders() {
    return pipeline.tables().lines("public.orders", "id", "v");
  }

  private static String key(int id) {
    return "{\"id\":" + id + "}\t";
  }

  private static String flattened(String table, int id, String value) {
    return "{\"id\":%d,\"v\":\"%s\",\"__op\":\"c\",\"__table\":\"%s\",\"__source_ts_ms\":%d}"
        .formatted(id, value, table, Connector.millis(1));
  }
}
