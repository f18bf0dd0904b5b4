package dev.varve.streams;

import static dev.varve.streams.Change.item;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.varve.ExitStatus;
import dev.varve.RunReport;
import dev.varve.faults.ChildRun;
import dev.varve.localkafka.LocalKafka;
import dev.varve.testing.Pipeline;
import dev.varve.testing.Waiting;
import java.nio.file.Path;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;

/** Has a broker of its own, to stop and start. */
@Execution(ExecutionMode.CONCURRENT)
@Tag("slow")
class BrokerOutageTest {
  @Test
  void watchesAndRunsOutlastARestart(@TempDir Path folder) throws Exception {
    try (LocalKafka kafka = new LocalKafka(folder.resolve("kafka"))) {
      Topics topics = new Topics(kafka);
      String topic = topics.create("shop.items", 1);
      topics.send(topic, 0, item(1, "bolt", 1));
      Pipeline watched = Pipeline.in(folder.resolve("watched")).source(topics.source());
      Pipeline patient = Pipeline.in(folder.resolve("patient")).source(topics.source());
      Pipeline hasty = Pipeline.in(folder.resolve("hasty")).source(topics.source("retry_for: 1s"));
      Endpoint endpoint = new Endpoint();

      try (ChildRun watch =
          ChildRun.start(watched, "--watch", "--interval=1s", endpoint.option())) {
        Waiting.until(() -> assertThat(topics.groupOffsets()).containsValue(1L));
        kafka.stop();
        CompletableFuture<RunReport> waiting =
            CompletableFuture.supplyAsync(patient::run, work -> new Thread(work).start());
        assertThatThrownBy(hasty::run).hasMessageContaining("does not answer");
        Waiting.until(() -> assertThat(endpoint.get("/health")).startsWith("503"));

        kafka.start();
        assertThat(waiting.join().exitStatus()).isEqualTo(ExitStatus.DONE);
        topics.send(topic, 0, item(2, "nut", 2));
        Waiting.until(() -> assertThat(watched.lake().rows("shop.items")).hasSize(2));
        Waiting.until(() -> assertThat(endpoint.get("/health")).isEqualTo("200 ok"));
        assertThat(watch.terminate().status()).isZero();
      }

      assertThat(watched.lake().lines("shop.items__changes", "_offset")).containsExactly("0", "1");
      assertThat(watched.lake().rows("varve.rejects")).isEmpty();
      assertThat(patient.lake().lines("shop.items", "name")).containsExactly("bolt");
    }
  }
}
