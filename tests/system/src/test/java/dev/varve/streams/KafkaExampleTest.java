package dev.varve.streams;

import static org.assertj.core.api.Assertions.assertThat;

import dev.varve.testing.Command;
import dev.varve.testing.Folders;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Runs the manual's example, with Kafka's client in the place of its scripts. */
@Tag("slow")
class KafkaExampleTest extends BrokerTest {
  private static final Path EXAMPLE = Path.of("../../examples/kafka");
  private static final Pattern STEPS =
      Pattern.compile(
          "--create --topic (\\S+).*?query --output csv \"(.*?)\"\n```\n\n```\n(.*?)```",
          Pattern.DOTALL);

  @Test
  void givesTheOutputThatTheManualShows() throws IOException {
    Matcher manual = STEPS.matcher(Files.readString(Path.of("../../docs/how-to/kafka.md")));
    assertThat(manual.find()).isTrue();
    String topic = manual.group(1);
    kafka.createTopic(topic, 1);
    topics.send(
        Files.readAllLines(EXAMPLE.resolve("orders.txt")).stream()
            .map(line -> line.split("\t", 2))
            .map(parts -> Topics.message(topic, 0, parts[0], parts[1]))
            .toList());
    Folders.write(
        pipeline.settingsFile(),
        Files.readString(EXAMPLE.resolve("varve.yaml")).replace("localhost:9092", kafka.address()));

    runCleanly();

    assertThat(
            Command.varve(
                "query", "-c", pipeline.settingsFile(), "--output", "csv", manual.group(2)))
        .isEqualTo(new Command(0, manual.group(3), ""));
  }
}
