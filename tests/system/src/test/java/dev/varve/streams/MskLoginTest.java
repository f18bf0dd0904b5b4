package dev.varve.streams;

import static dev.varve.localkafka.IamStandIn.ACCESS_KEY;
import static dev.varve.localkafka.IamStandIn.SECRET_KEY;
import static dev.varve.localkafka.IamStandIn.SESSION_TOKEN;
import static dev.varve.streams.Change.item;
import static org.assertj.core.api.Assertions.assertThat;

import dev.varve.faults.ChildRun;
import java.io.IOException;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/**
 * MSK's IAM login, against a broker that checks the signature. Each run has credentials of its own.
 */
@Tag("slow")
class MskLoginTest extends BrokerTest {
  @BeforeEach
  void useIam() {
    topics.send(topics.create("shop.items", 1), 0, item(1, "bolt", 1));
    pipeline.source(
        topics.sourceAt(
            kafka.saslAddress(),
            "sasl.mechanism: AWS_MSK_IAM, security.protocol: SASL_PLAINTEXT",
            ""));
  }

  @Test
  void needsOnlyTheMechanismAndLogsNoSecret() throws Exception {
    ChildRun.Exit exit = runWith(SECRET_KEY);

    assertThat(exit.status()).as(exit.output()).isZero();
    assertThat(items()).containsExactly("1 | bolt");
  }

  @Test
  void reportsAWrongKeyWithoutShowingIt() throws Exception {
    ChildRun.Exit exit = runWith("not-the-one");

    assertThat(exit.status()).isEqualTo(1);
    assertThat(exit.output()).contains("Access denied", "kafka-cluster:Connect");
  }

  private ChildRun.Exit runWith(String secretKey) throws IOException, InterruptedException {
    try (ChildRun run =
        ChildRun.tracing(
            pipeline,
            Map.of(
                "AWS_ACCESS_KEY_ID",
                ACCESS_KEY,
                "AWS_SECRET_ACCESS_KEY",
                secretKey,
                "AWS_SESSION_TOKEN",
                SESSION_TOKEN,
                "AWS_REGION",
                "eu-west-2",
                "AWS_EC2_METADATA_DISABLED",
                "true"))) {
      ChildRun.Exit exit = run.await();
      assertThat(exit.output()).doesNotContain(secretKey, SESSION_TOKEN);
      return exit;
    }
  }
}
