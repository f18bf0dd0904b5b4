package dev.varve.streams;

import static org.assertj.core.api.Assertions.assertThat;

import dev.varve.DropOptions;
import dev.varve.RunOptions;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag("slow")
class ShardedTopicsTest extends BrokerTest {
  @Test
  void aMergedTableGoesOnFromTheOldOnesOffsets() {
    String topic = topics.create("shop.all", 1);
    topics.send(
        topic, 0, in("north", Change.item(1, "old", 1)), in("north", Change.item(2, "old", 2)));
    runCleanly();
    kafka.removeBefore(topic, 0, 2);
    topics.send(
        topic,
        0,
        in("south", Change.item(1, "s", 3)),
        Change.of("users", 1, "ann", 4),
        in("north", Change.delete(2, 5)),
        Change.of("users", 2, "bob", 6),
        Change.tombstone(2));
    assertThat(stops(pipeline.run())).singleElement().asString().contains("two origins");

    pipeline.settings("tables: {all.items: {from: ['*.shop.items']}}");
    runCleanly();
    assertThat(merged()).containsExactly("north | 1 | old", "south | 1 | s");
    assertThat(pipeline.lake().lines("shop.users", "id")).containsExactly("1", "2");

    // What the old table never took is no gap.
    kafka.removeBefore(topic, 0, 7);
    varve().drop("shop.items", DropOptions.defaults());
    topics.send(topic, 0, in("south", Change.item(3, "s", 7)));
    runCleanly();
    assertThat(merged()).containsExactly("north | 1 | old", "south | 1 | s", "south | 3 | s");
    assertVerifies();
  }

  @Test
  void aShardThatWasBehindIsReadFromWhereItStopped() {
    String topic = topics.create("shop.all", 1);
    topics.send(topic, 0, Change.of("items_2", 1, "b", 1), Change.of("items_1", 1, "a", 2));
    assertDone(pipeline.run(RunOptions.defaults().withTables(List.of("items_1"))));

    pipeline.settings("tables: {all.items: {from: ['shop.items_*']}}");
    runCleanly();

    assertThat(merged()).containsExactly("shop.items_1 | 1 | a", "shop.items_2 | 1 | b");
  }

  @Test
  void flattenedEventsTakeTheirSchemaFromTheirTopic() {
    String row = "{\"id\":1,\"name\":\"a\",\"__op\":\"c\",\"__table\":\"items\"}";
    topics.send(topics.create("shop.items", 1), 0, new Change("{\"id\":1}", row));
    topics.send(
        topics.create("shop.hr.items", 1),
        0,
        new Change("{\"id\":1}", row.replace("\"a\"", "\"b\"")));
    runCleanly();

    assertThat(items()).containsExactly("1 | a");
    assertThat(pipeline.lake().lines("hr.items", "id", "name")).containsExactly("1 | b");
  }

  private List<String> merged() {
    return pipeline.lake().lines("all.items", "_shard", "id", "name");
  }

  private static Change in(String database, Change change) {
    return new Change(
        change.key(),
        change
            .value()
            .replace("\"name\":\"db\"", "\"name\":\"%1$s\",\"db\":\"%1$s\"".formatted(database)));
  }
}
