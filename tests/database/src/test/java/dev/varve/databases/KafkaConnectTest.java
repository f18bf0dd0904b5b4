package dev.varve.databases;

import static org.assertj.core.api.Assertions.assertThat;

import dev.varve.localkafka.LocalKafka;
import java.io.IOException;
import java.io.StringReader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.LongStream;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.junit.jupiter.api.Test;

/** Debezium in Kafka Connect, set up as the manual says, with its envelope and flattened. */
class KafkaConnectTest extends PostgresTest {
  private static final String WHOLE = "whole";
  private static final String FLAT = "flat";
  private static final List<String> CONNECTORS = List.of(WHOLE, FLAT);
  private static final String[] COLUMNS = {"id", "name", "state", "total", "due", "note"};
  private static final String ITEMS = "SELECT " + String.join(", ", COLUMNS) + " FROM items";

  /** One entry for each time that a row of items took new values. */
  private final List<String> versions = new ArrayList<>();

  private final Map<String, Job> jobs = new HashMap<>();
  private List<String> items = List.of();
  private int marks;

  @Test
  void lakesEqualTheServer() throws Exception {
    createTables();
    try (LocalKafka kafka = new LocalKafka(folder.resolve("kafka"))) {
      CONNECTORS.forEach(connector -> prepare(connector, kafka));
      try (KafkaConsumer<String, String> consumer = consumerOfMarks(kafka);
          ConnectWorker worker =
              new ConnectWorker(
                  folder.resolve("connect"),
                  kafka.address(),
                  List.of(
                      settings(WHOLE, "Every connector", "PostgreSQL"),
                      settings(FLAT, "Every connector", "PostgreSQL", "Flattened events")))) {
        awaitDelivery(consumer, worker);
        change("UPDATE items SET name = 'screw' WHERE id = 1");
        for (String connector : CONNECTORS) {
          worker.restart(connector);
        }
        changeItems();
        database.execute("TRUNCATE drafts", "INSERT INTO drafts VALUES (3)");
        awaitDelivery(consumer, worker);
        worker.crashAndStartAgain();
        assertLakesHoldItems();

        change("UPDATE items SET name = 'rivet' WHERE id = 31");
        awaitDelivery(consumer, worker);
        assertLakesHoldItems();
      }
    }
    for (Job lake : jobs.values()) {
      assertThat(lake.lines("public.items__changes", "name"))
          .as("The crash made the connector send changes again")
          .filteredOn("pin"::equals)
          .hasSize(2);
      assertCountsWithoutGap(lake);
    }
    assertThat(jobs.get(WHOLE).lines("public.drafts", "id")).containsExactly("3");
    assertThat(jobs.get(FLAT).lines("public.drafts", "id"))
        .as("The transform drops truncates, as the manual warns")
        .containsExactly("1", "2", "3");
  }

  private void createTables() {
    database.execute(
        """
        CREATE TABLE items (id int PRIMARY KEY, name text NOT NULL, state text DEFAULT 'new',
                            total numeric(8, 2), due date, note text)\
        """,
        "ALTER TABLE items ALTER note SET STORAGE EXTERNAL",
        "CREATE TABLE drafts (id int PRIMARY KEY)",
        "CREATE TABLE counter (id int PRIMARY KEY, n bigint)",
        "CREATE TABLE marks (name text PRIMARY KEY)",
        "INSERT INTO drafts VALUES (1), (2)",
        "INSERT INTO counter VALUES (1, 0)");
    change(
        """
        INSERT INTO items
        SELECT i, 'bolt', nullif('open', CASE i WHEN 2 THEN 'open' END), i * 1.25,
               date '2024-03-01' + i, repeat(i::text, 2500)
        FROM generate_series(1, 8) i\
        """);
  }

  /** No update touches the note, so PostgreSQL logs it with none of them. */
  private void changeItems() {
    change("INSERT INTO items (id, name) VALUES (9, 'pin')");
    change("UPDATE items SET state = NULL WHERE id = 1");
    change("UPDATE items SET state = 'paid' WHERE id = 1");
    change("UPDATE items SET state = NULL, name = 'peg' WHERE id = 9");
    change("UPDATE items SET id = 30 WHERE id = 3");
    change("UPDATE items SET id = 31, total = 0.10 WHERE id = 30");
    change("DELETE FROM items WHERE id = 4");
    change("INSERT INTO items (id, name) VALUES (4, 'nut')");
    change("UPDATE items SET id = id + 100 WHERE id IN (5, 6)");
    change(
        """
        UPDATE items SET id = 0 WHERE id = 7;
        UPDATE items SET id = 7 WHERE id = 8;
        UPDATE items SET id = 8 WHERE id = 0\
        """);
    change("DELETE FROM items WHERE id = 2");
  }

  private void change(String transaction) {
    database.execute("BEGIN; " + transaction + "; COMMIT");
    List<String> before = items;
    items = database.lines(ITEMS);
    items.stream().filter(row -> !before.contains(row)).forEach(versions::add);
  }

  private void assertLakesHoldItems() {
    jobs.forEach(
        (connector, lake) -> {
          lake.run();
          assertThat(brief(lake.lines("public.items", COLUMNS)))
              .as("The mirror of " + connector)
              .isEqualTo(brief(items));
          assertThat(brief(lake.lines("public.items__history", COLUMNS)))
              .as("The history of " + connector)
              .containsExactlyInAnyOrderElementsOf(brief(versions));
        });
  }

  /**
   * The counter rose during the snapshot, so its history shows a change that is lost or doubled.
   */
  private void assertCountsWithoutGap(Job lake) {
    long last = Long.parseLong(database.value("SELECT n FROM counter"));
    List<Long> counts =
        lake.lines("public.counter__history", "n").stream().map(Long::valueOf).sorted().toList();
    assertThat(counts.get(0)).isPositive();
    assertThat(counts).isEqualTo(LongStream.rangeClosed(counts.get(0), last).boxed().toList());
    assertThat(lake.lines("public.counter", "n")).containsExactly(String.valueOf(last));
  }

  private static List<String> brief(List<String> rows) {
    return rows.stream().map(row -> row.replaceAll("(\\d)\\1{2499}", "$1 (long)")).toList();
  }

  /** Raises the counter until each connector has sent all that was committed before the call. */
  private void awaitDelivery(KafkaConsumer<String, String> consumer, ConnectWorker worker)
      throws IOException {
    awaitMark(consumer, worker, "UPDATE counter SET n = n + 1");
    awaitMark(consumer, worker, "SELECT");
  }

  private void awaitMark(
      KafkaConsumer<String, String> consumer, ConnectWorker worker, String meanwhile)
      throws IOException {
    String mark = "mark " + ++marks + ".";
    database.execute("INSERT INTO marks VALUES ('" + mark + "')");
    Set<String> topics = new HashSet<>();
    Instant giveUp = Instant.now().plusSeconds(180);
    while (topics.size() < CONNECTORS.size()) {
      if (!worker.isAlive() || Instant.now().isAfter(giveUp)) {
        throw new AssertionError("Kafka Connect has not delivered:\n" + worker.output());
      }
      database.execute(meanwhile);
      for (ConsumerRecord<String, String> message : consumer.poll(Duration.ofMillis(100))) {
        if (message.key().contains(mark)) {
          topics.add(message.topic());
        }
      }
    }
  }

  private void prepare(String connector, LocalKafka kafka) {
    kafka.createTopic(connector + ".public.marks", 1);
    jobs.put(
        connector,
        new Job(
            folder.resolve(connector),
            "{kafka: {topics: ['%s\\..*'], properties: {bootstrap.servers: '%s'}}}"
                .formatted(connector, kafka.address())));
  }

  private static KafkaConsumer<String, String> consumerOfMarks(LocalKafka kafka) {
    KafkaConsumer<String, String> consumer =
        new KafkaConsumer<>(
            Map.of("bootstrap.servers", kafka.address(), "auto.offset.reset", "earliest"),
            new StringDeserializer(),
            new StringDeserializer());
    consumer.assign(
        CONNECTORS.stream().map(name -> new TopicPartition(name + ".public.marks", 0)).toList());
    return consumer;
  }

  /** What the manual has under some headings, and how to reach the server. */
  private Map<String, String> settings(String name, String... headings) throws IOException {
    String manual = Files.readString(Path.of("../../docs/how-to/debezium.md"));
    Properties documented = new Properties();
    for (String heading : headings) {
      Matcher block =
          Pattern.compile("## " + heading + "\n.*?```properties\n(.*?)```", Pattern.DOTALL)
              .matcher(manual);
      assertThat(block.find()).as(heading).isTrue();
      documented.load(new StringReader(block.group(1)));
    }
    Map<String, String> settings = new HashMap<>();
    documented.forEach((key, value) -> settings.put(key.toString(), value.toString()));
    List.of("name", "topic.prefix", "slot.name", "publication.name")
        .forEach(setting -> settings.put(setting, name));
    settings.put("database.hostname", "127.0.0.1");
    settings.put("database.port", String.valueOf(server.port()));
    settings.put("database.user", database.user());
    settings.put("database.password", database.password());
    settings.put("database.dbname", database.value("SELECT current_database()"));
    settings.put("poll.interval.ms", "50");
    settings.put("topic.creation.default.partitions", "3");
    settings.put("topic.creation.default.replication.factor", "1");
    return settings;
  }
}
