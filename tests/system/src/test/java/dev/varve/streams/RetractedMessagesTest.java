package dev.varve.streams;

import static dev.varve.streams.Change.item;
import static org.assertj.core.api.Assertions.assertThat;

import dev.varve.ExitStatus;
import dev.varve.RetractOptions;
import dev.varve.StatusOptions;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag("slow")
class RetractedMessagesTest extends BrokerTest {
  private String topic;

  @BeforeEach
  void createTopic() {
    topic = topics.create("shop.items", 2);
  }

  private void retract(RetractOptions options) {
    assertDone(varve().retract("items", options));
  }

  private RetractOptions offsets(String partitionAndOffsets) {
    return RetractOptions.of().withOffsets(List.of(topic + ":" + partitionAndOffsets));
  }

  @Test
  void offsetsGoWithTheirColumnsAndRejectsAndAreNotReadAgain() {
    Change stray = item(1, "test", 2).withExtraField();
    topics.send(
        topic, 0, item(1, "bolt", 1), stray, new Change("{}", "{broken"), item(3, "pin", 3));
    topics.send(topic, 1, item(2, "nut", 4), item(2, "washer", 5));
    assertThat(pipeline.run().exitStatus()).isEqualTo(ExitStatus.DONE_WITH_REJECTS);

    retract(offsets("0:1-2"));
    runCleanly();
    assertThat(items()).containsExactly("1 | bolt", "2 | washer", "3 | pin");
    assertThat(pipeline.lake().types("shop.items")).doesNotContainKey("extra");
    assertThat(varve().status(StatusOptions.defaults()).tables().get(0).rejects()).isZero();
    assertVerifies();

    assertThat(
            varve()
                .retract("items", offsets("0:1").withUndo(true))
                .tables()
                .get(0)
                .problems()
                .toString())
        .contains("retracted together");
    retract(offsets("0:0-9").withUndo(true));
    assertThat(pipeline.lake().lines("shop.items", "name", "extra"))
        .containsExactly("pin | NULL", "test | 1", "washer | NULL");
    assertThat(varve().status(StatusOptions.defaults()).tables().get(0).rejects()).isOne();
    assertVerifies();
  }
}
