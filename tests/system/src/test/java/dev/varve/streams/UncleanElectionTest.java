package dev.varve.streams;

import static dev.varve.streams.BrokerTest.assertDone;
import static dev.varve.streams.Change.item;
import static org.assertj.core.api.Assertions.assertThat;

import dev.varve.localkafka.LocalKafka;
import dev.varve.testing.Pipeline;
import java.io.IOException;
import java.nio.file.Path;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;

/** Has a broker of its own, which comes back without the end of a partition. */
@Execution(ExecutionMode.CONCURRENT)
@Tag("slow")
class UncleanElectionTest {
  @Test
  void offsetsThatAreUsedAgainAreAGapAndAreThenRead(@TempDir Path folder) throws IOException {
    try (LocalKafka kafka = new LocalKafka(folder.resolve("kafka"))) {
      Topics topics = new Topics(kafka);
      String items = topics.create("shop.items", 1);
      String users = topics.create("shop.users", 1);
      topics.send(items, 0, item(1, "bolt", 1));
      topics.send(items, 0, item(2, "nut", 2), item(3, "pin", 3));
      topics.send(users, 0, Change.of("users", 1, "ann", 1));
      Pipeline pipeline = Pipeline.in(folder.resolve("lake")).source(topics.source());
      assertDone(pipeline.run());

      kafka.stop();
      kafka.loseFrom(items, 1);
      kafka.start();
      topics.send(items, 0, item(4, "rod", 4), item(5, "cog", 5), item(6, "cam", 6));
      topics.send(users, 0, Change.of("users", 2, "bob", 2));

      assertThat(BrokerTest.stops(pipeline.run()))
          .singleElement()
          .asString()
          .contains(items, "from offset 1", "--accept-gap shop.items");
      assertThat(pipeline.lake().rows("shop.users")).hasSize(2);

      assertDone(pipeline.run(BrokerTest.acceptingGap()));
      assertDone(pipeline.run());
      assertThat(pipeline.lake().lines("shop.items__changes", "id", "_offset"))
          .containsExactly("1 | 0", "2 | 1", "3 | 2", "4 | 1", "5 | 2", "6 | 3");
    }
  }
}
