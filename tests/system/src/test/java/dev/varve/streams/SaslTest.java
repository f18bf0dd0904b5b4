package dev.varve.streams;

import static dev.varve.localkafka.LocalKafka.PASSWORD;
import static dev.varve.localkafka.LocalKafka.USER;
import static dev.varve.streams.Change.item;
import static org.assertj.core.api.Assertions.assertThat;

import dev.varve.cli.Main;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** The client's properties are passed through, and their secrets go nowhere else. */
@Tag("slow")
class SaslTest extends BrokerTest {
  private final StringWriter output = new StringWriter();

  @Test
  void logsInAndKeepsThePasswordOutOfTheLake() throws IOException {
    topics.send(topics.create("shop.items", 1), 0, item(1, "bolt", 1));

    assertThat(runWith("username=\"%s\" password=\"%s\";".formatted(USER, PASSWORD))).isZero();

    assertThat(items()).containsExactly("1 | bolt");
    assertThat(output.toString()).contains("shop.items").doesNotContain(PASSWORD);
    for (String table : List.of("varve.ledger", "varve.runs", "shop.items__changes")) {
      assertThat(pipeline.lake().rows(table)).isNotEmpty().asString().doesNotContain(PASSWORD);
    }
    try (Stream<Path> files = Files.walk(pipeline.lakeFolder())) {
      for (Path file : files.filter(Files::isRegularFile).toList()) {
        assertThat(Files.readString(file, StandardCharsets.ISO_8859_1)).doesNotContain(PASSWORD);
      }
    }
  }

  @Test
  void reportsAWrongPasswordWithoutShowingIt() {
    assertThat(runWith("username=\"%s\" password=\"not-the-one\";".formatted(USER))).isEqualTo(1);
    assertThat(output.toString()).contains("Authentication failed").doesNotContain("not-the-one");
  }

  @Test
  void reportsAMalformedLoginWithoutQuotingIt() {
    assertThat(runWith("username=\"%s\" %s;".formatted(USER, PASSWORD))).isEqualTo(2);
    assertThat(output.toString()).contains("source.kafka.properties").doesNotContain(PASSWORD);
  }

  private int runWith(String login) {
    String properties =
        "security.protocol: SASL_PLAINTEXT, sasl.mechanism: PLAIN, sasl.jaas.config:"
            + " 'org.apache.kafka.common.security.plain.PlainLoginModule required %s'";
    pipeline.source(topics.sourceAt(kafka.saslAddress(), properties.formatted(login), ""));
    PrintWriter both = new PrintWriter(output);
    return Main.execute(both, both, "run", "--json", "-c", pipeline.settingsFile().toString());
  }
}
