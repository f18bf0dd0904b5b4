package dev.varve.streams;

import static dev.varve.streams.Change.item;
import static org.assertj.core.api.Assertions.assertThat;

import dev.varve.DropOptions;
import dev.varve.RunOptions;
import dev.varve.TableReport;
import dev.varve.testing.Hashes;
import dev.varve.testing.Traces;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A table that falls behind another in the same partition must miss nothing. */
@Tag("slow")
class SharedTopicTest extends BrokerTest {
  /** With batches of one, the table that goes on never sees a message of the one that stopped. */
  @ParameterizedTest
  @ValueSource(ints = {1, 1000})
  void aStoppedTableCatchesUpWhenItIsMended(int batch) {
    String topic = topics.create("shop.all", 1);
    String tuning = "tuning: {batch_events: %d}\n".formatted(batch);
    pipeline.source(topics.sourceAt(kafka.address(), "max.poll.records: " + batch, ""));
    topics.send(topic, 0, item(1, "bolt", 1), user(1, 2));
    runCleanly();
    Change wider = user(2, 3);
    topics.send(
        topic,
        0,
        new Change(wider.key(), wider.value().replace("\"id\":2", "\"id\":2,\"age\":30")),
        item(2, "nut", 4),
        user(3, 5),
        item(3, "pin", 6));

    pipeline.settings(tuning + "tables: {shop.users: {schema: strict}}");
    assertThat(pipeline.run().tables())
        .filteredOn(TableReport::stopped)
        .map(TableReport::table)
        .containsExactly("shop.users");
    assertThat(items()).hasSize(3);
    assertThat(topics.groupOffsets()).isEqualTo(Map.of(topic + "-0", 2L));

    pipeline.settings(tuning);
    runCleanly();
    assertThat(logged("shop.users")).containsExactly("0 | 1", "0 | 2", "0 | 4");
    assertThat(logged("shop.items")).containsExactly("0 | 0", "0 | 3", "0 | 5");
    assertThat(topics.groupOffsets()).isEqualTo(Map.of(topic + "-0", 6L));
    assertVerifies();
  }

  @Test
  void aTableThatARunLeftOutGetsItsMessagesLater() {
    topics.send(topics.create("shop.all", 1), 0, user(1, 1), item(1, "bolt", 2), item(2, "nut", 3));
    pipeline
        .source(topics.sourceAt(kafka.address(), "max.poll.records: 1", ""))
        .settings("tuning: {batch_events: 1}");

    assertDone(pipeline.run(RunOptions.defaults().withTables(List.of("shop.items"))));
    assertThat(pipeline.lake().exists("shop.users")).isFalse();
    runCleanly();

    assertThat(logged("shop.users")).containsExactly("0 | 0");
    assertThat(logged("shop.items")).containsExactly("0 | 1", "0 | 2");
  }

  @Test
  void aDroppedTableStartsAnewWithAllThatKafkaStillHas() {
    String topic = topics.create("shop.all", 1);
    topics.send(topic, 0, user(1, 1), user(2, 2));
    runCleanly();
    topics.send(topic, 0, item(1, "bolt", 3));
    runCleanly();
    topics.send(topic, 0, user(3, 4));
    runCleanly();
    kafka.removeBefore(topic, 0, 1);

    varve().drop("users", DropOptions.defaults());
    runCleanly();
    runCleanly();

    assertThat(logged("shop.users")).containsExactly("0 | 1", "0 | 3");
    assertThat(logged("shop.items")).containsExactly("0 | 2");

    // Only the dropped table had read the messages that have expired since.
    kafka.removeBefore(topic, 0, 4);
    varve().drop("users", DropOptions.defaults());
    topics.send(topic, 0, item(2, "nut", 5));
    runCleanly();

    assertThat(pipeline.lake().exists("shop.users")).isFalse();
    assertThat(items()).hasSize(2);
  }

  @Test
  void whatOneTableHidesReachesNeitherItNorItsNeighbour() {
    pipeline.hashKey(Hashes.KEY).settings("tables: {shop.items: {hash_columns: [id, name]}}");
    String topic = topics.create("shop.all", 1);
    Change cut = item(3, "secret", 3);
    topics.send(topic, 0, item(1, "secret", 1), item(2, "secret", 2));
    runCleanly();
    topics.send(
        topic,
        0,
        user(1, 3),
        new Change("secret", cut.value().replace("\"secret\"", "secret")),
        item(1, "secret2", 4),
        Change.delete(2, 5),
        Change.tombstone(2));

    assertThat(pipeline.run().toString()).doesNotContain("secret");
    assertThat(items()).containsExactly(Hashes.of("1") + " | " + Hashes.of("secret2"));
    assertThat(pipeline.lake().lines("varve.rejects", "reason", "raw"))
        .containsExactly("it is not valid JSON | NULL");
    assertThat(Traces.of("secret", pipeline.lakeFolder())).isEmpty();
    assertVerifies();
  }

  private static Change user(int id, int second) {
    return Change.of("users", id, "ann", second);
  }
}
