package dev.varve.streams;

import static dev.varve.streams.Change.item;
import static org.assertj.core.api.Assertions.assertThat;

import dev.varve.RunOptions;
import dev.varve.TableReport;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Messages that are gone before they were read stop their table until someone accepts that. */
@Tag("slow")
class GapTest extends BrokerTest {
  private String topic;

  @BeforeEach
  void readOneMessage() {
    topic = topics.create("shop.items", 1);
    topics.send(topic, 0, item(1, "bolt", 1));
    runCleanly();
  }

  @Test
  void retentionStopsOnlyTheTableThatLostMessages() {
    topics.send(topic, 0, item(2, "lost", 2), item(3, "lost", 3), item(4, "pin", 4));
    topics.send(topics.create("shop.users", 1), 0, Change.of("users", 1, "ann", 5));
    kafka.removeBefore(topic, 0, 3);

    assertStops("Offsets 1 to 2");
    assertThat(logged("shop.users")).hasSize(1);

    acceptGap();
    runCleanly();
    assertThat(items()).containsExactly("1 | bolt", "4 | pin");
  }

  @Test
  void retentionOfWhatWasReadIsNoGap() {
    kafka.removeBefore(topic, 0, 1);
    topics.send(topic, 0, item(2, "nut", 2));
    runCleanly();
    assertThat(items()).containsExactly("1 | bolt", "2 | nut");
  }

  @Test
  void aNewPartitionCanLoseMessagesToo() {
    kafka.growTopic(topic, 2);
    topics.send(topic, 1, item(2, "lost", 2), item(3, "pin", 3));
    kafka.removeBefore(topic, 1, 1);
    assertStops("Offsets 0 to 0");
  }

  @Test
  void aTopicThatWasMadeAgainIsReadFromItsStart() {
    makeTopicAgain();
    topics.send(topic, 0, item(2, "nut", 2), item(3, "pin", 3));

    assertStops("deleted and made again");

    acceptGap();
    runCleanly();
    assertThat(items()).containsExactly("1 | bolt", "2 | nut", "3 | pin");
  }

  @Test
  void aGapStaysAcceptedAlthoughNoMessageFollowedItYet() {
    makeTopicAgain();
    acceptGap();

    topics.send(topic, 0, item(2, "nut", 2));
    runCleanly();
    assertThat(items()).containsExactly("1 | bolt", "2 | nut");
    assertVerifies();
  }

  private void makeTopicAgain() {
    kafka.deleteTopic(topic);
    kafka.createTopic(topic, 1);
  }

  private void assertStops(String reason) {
    assertThat(pipeline.run().tables())
        .filteredOn(TableReport::stopped)
        .flatMap(TableReport::problems)
        .singleElement()
        .asString()
        .contains(reason, topic, "--accept-gap shop.items");
    assertThat(items()).containsExactly("1 | bolt");
  }

  private void acceptGap() {
    assertDone(pipeline.run(RunOptions.defaults().withAcceptedGaps(List.of("shop.items"))));
  }
}
