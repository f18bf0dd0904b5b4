package dev.varve.streams;

import static dev.varve.streams.Change.item;
import static org.assertj.core.api.Assertions.assertThat;

import dev.varve.EraseOptions;
import dev.varve.Receipt;
import dev.varve.testing.Traces;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag("slow")
class ErasedMessagesTest extends BrokerTest {
  @Test
  void theReceiptNamesTheOffsetsThatStillHoldTheValue() {
    String topic = topics.create("shop.items", 2);
    topics.send(
        topic,
        1,
        item(1, "bolt", 1),
        item(1, "secret", 2),
        new Change("{}", "{\"name\":\"secret\""),
        Change.tombstone(1));
    topics.send(topic, 0, item(2, "nut", 3));
    pipeline.run();

    Receipt receipt = varve().erase(EraseOptions.everywhere(List.of(Map.of("name", "secret"))));

    assertThat(receipt.tables().get(0).messages())
        .containsExactly(new Receipt.Messages(topic, 1, List.of(1L, 2L)));
    assertThat(items()).containsExactly("2 | nut");
    assertThat(Traces.of("secret", pipeline.lakeFolder())).isEmpty();
    assertVerifies();
  }
}
