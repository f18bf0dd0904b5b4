package dev.varve.streams;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.varve.localkafka.LocalKafka;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.clients.producer.RecordMetadata;
import org.jspecify.annotations.Nullable;

/** One test's topics and consumer group. Their names start with a prefix that no other test has. */
public final class Topics {
  private final LocalKafka kafka;
  private final String prefix = "t" + UUID.randomUUID().toString().substring(0, 8);

  public Topics(LocalKafka kafka) {
    this.kafka = kafka;
  }

  /** Makes a topic, and returns its full name. */
  public String create(String name, int partitions) {
    return create(name, partitions, Map.of());
  }

  String create(String name, int partitions, Map<String, String> configs) {
    String topic = prefix + "." + name;
    kafka.createTopic(topic, partitions, configs);
    return topic;
  }

  /** The {@code source} setting for all of these topics, with more settings for Kafka if given. */
  public String source(String... more) {
    return sourceAt(kafka.address(), "", String.join(", ", more));
  }

  String sourceAt(String address, String properties, String more) {
    return "{kafka: {topics: ['%1$s\\.shop\\..*'], properties: {bootstrap.servers: '%2$s', group.id: %1$s, %3$s}, %4$s}}"
        .formatted(prefix, address, properties, more);
  }

  Map<String, Long> groupOffsets() {
    return kafka.groupOffsets(prefix);
  }

  void send(String topic, int partition, Change... changes) {
    send(List.of(changes).stream().map(change -> change.in(topic, partition)).toList());
  }

  /** Returns when the broker has them all. */
  public void send(List<ProducerRecord<byte[], byte[]>> records) {
    try (KafkaProducer<byte[], byte[]> producer = kafka.producer(Map.of())) {
      List<Future<RecordMetadata>> sent = records.stream().map(producer::send).toList();
      producer.flush();
      for (Future<RecordMetadata> receipt : sent) {
        receipt.get();
      }
    } catch (InterruptedException | ExecutionException e) {
      throw new AssertionError("Cannot send", e);
    }
  }

  public static ProducerRecord<byte[], byte[]> message(
      String topic, int partition, @Nullable String key, @Nullable String value) {
    return new ProducerRecord<>(topic, partition, bytes(key), bytes(value));
  }

  private static byte @Nullable [] bytes(@Nullable String text) {
    return text == null ? null : text.getBytes(UTF_8);
  }
}
