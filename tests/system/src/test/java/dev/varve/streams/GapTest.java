package dev.varve.streams;

import static dev.varve.streams.Change.item;
import static org.assertj.core.api.Assertions.assertThat;

import dev.varve.RunReport;
import dev.varve.Watch;
import dev.varve.testing.Waiting;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;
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

  @Test
  void aWatchAcceptsOnlyTheGapThatItFindsAtItsStart() {
    topics.send(topic, 0, item(2, "lost", 2), item(3, "pin", 3));
    kafka.removeBefore(topic, 0, 2);
    pipeline.settings("interval: 100ms");
    List<RunReport> rounds = new CopyOnWriteArrayList<>();

    // The watch stands still while it reports a round, so it cannot read what is sent here.
    Consumer<RunReport> loseMoreAfterFirstRound =
        round -> {
          if (rounds.isEmpty()) {
            topics.send(topic, 0, item(4, "lost", 4), item(5, "rod", 5));
            makeTopicAgain();
            topics.send(topic, 0, item(6, "cog", 6));
          }
          rounds.add(round);
        };
    try (Watch unused = varve().watch(acceptingGap(), loseMoreAfterFirstRound)) {
      Waiting.until(
          () ->
              assertThat(rounds)
                  .anyMatch(round -> !stops(round).isEmpty() || items().contains("6 | cog")));
    }

    assertThat(items()).containsExactly("1 | bolt", "3 | pin");
    assertStops("deleted and made again", "1 | bolt", "3 | pin");
  }

  private void makeTopicAgain() {
    kafka.deleteTopic(topic);
    kafka.createTopic(topic, 1);
  }

  private void assertStops(String reason) {
    assertStops(reason, "1 | bolt");
  }

  private void assertStops(String reason, String... mirror) {
    assertThat(stops(pipeline.run()))
        .singleElement()
        .asString()
        .contains(reason, topic, "--accept-gap shop.items");
    assertThat(items()).containsExactly(mirror);
  }
}
