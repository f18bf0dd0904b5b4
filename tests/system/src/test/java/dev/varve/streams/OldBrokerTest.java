package dev.varve.streams;

import static dev.varve.streams.Change.item;
import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** A broker that tells no topic ids. */
@Tag("slow")
class OldBrokerTest extends BrokerTest {
  @BeforeEach
  void useOldProtocol() {
    pipeline.source(topics.sourceAt(kafka.oldAddress(), "", ""));
  }

  @Test
  void eachTopicHasItsOwnPosition() {
    String items = topics.create("shop.items", 1);
    topics.send(items, 0, item(1, "bolt", 1));
    runCleanly();
    topics.send(topics.create("shop.users", 1), 0, user(1), user(2), user(3));
    runCleanly();
    topics.send(items, 0, item(2, "nut", 2), item(3, "pin", 3), item(4, "rod", 4));
    runCleanly();

    assertThat(logged("shop.items")).containsExactly("0 | 0", "0 | 1", "0 | 2", "0 | 3");
    assertThat(logged("shop.users")).hasSize(3);
  }

  /** Only the first partition shows it, by ending too early. */
  @Test
  void aTopicThatWasMadeAgainIsReadFromItsStart() {
    String topic = topics.create("shop.items", 2);
    topics.send(topic, 0, item(1, "bolt", 1), item(2, "nut", 2));
    topics.send(topic, 1, item(3, "pin", 3));
    runCleanly();
    kafka.deleteTopic(topic);
    kafka.createTopic(topic, 2);
    topics.send(topic, 0, item(4, "rod", 4));
    topics.send(topic, 1, item(5, "cog", 5), item(6, "cam", 6));

    assertThat(stops(pipeline.run())).singleElement().asString().contains(topic, "made again");
    acceptGap();
    runCleanly();

    assertThat(items()).hasSize(6);
    assertThat(logged("shop.items")).hasSize(6);
  }

  private static Change user(int id) {
    return Change.of("users", id, "ann", id);
  }
}
