package dev.varve.kafka;

import static java.util.stream.Collectors.toMap;

import dev.varve.VarveException;
import java.time.Duration;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletionException;
import java.util.function.Supplier;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.DescribeTopicsOptions;
import org.apache.kafka.clients.admin.ListTopicsOptions;
import org.apache.kafka.clients.admin.TopicDescription;
import org.apache.kafka.clients.consumer.CloseOptions;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.KafkaFuture;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.RetriableException;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Kafka's clients, with their failures turned into retries or plain messages. */
final class Broker implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(Broker.class);

  /** The time limit of one request. It is short, so that a request to stop is seen soon. */
  static final Duration ONE_TRY = Duration.ofSeconds(5);

  private final KafkaSettings settings;
  private final KafkaConsumer<byte[], byte[]> consumer;
  private final Admin admin;

  Broker(KafkaSettings settings) {
    this.settings = settings;
    try {
      this.consumer =
          new KafkaConsumer<>(
              settings.properties(), new ByteArrayDeserializer(), new ByteArrayDeserializer());
      this.admin = Admin.create(settings.properties());
    } catch (KafkaException e) {
      String reason = settings.withoutSecrets(VarveException.describe(e));
      throw reason.contains("No resolvable bootstrap")
          ? VarveException.external("Cannot reach %s: %s.", settings, reason)
          : VarveException.wrongSettings(
              "The Kafka client refuses source.kafka.properties: %s.", reason);
    }
  }

  KafkaConsumer<byte[], byte[]> consumer() {
    return consumer;
  }

  /** The partitions of the wanted topics, each with its topic's id. */
  Map<TopicPartition, String> partitions(Retry retry) {
    int timeout = (int) ONE_TRY.toMillis();
    return call(
        retry,
        () -> {
          List<String> names =
              await(admin.listTopics(new ListTopicsOptions().timeoutMs(timeout)).names()).stream()
                  .filter(settings::wants)
                  .toList();
          Map<TopicPartition, String> partitions = new HashMap<>();
          for (TopicDescription topic :
              await(
                      admin
                          .describeTopics(names, new DescribeTopicsOptions().timeoutMs(timeout))
                          .allTopicNames())
                  .values()) {
            topic
                .partitions()
                .forEach(
                    partition ->
                        partitions.put(
                            new TopicPartition(topic.name(), partition.partition()),
                            topic.topicId().toString()));
          }
          return partitions;
        });
  }

  Map<TopicPartition, Long> beginnings(Collection<TopicPartition> partitions, Retry retry) {
    return call(retry, () -> consumer.beginningOffsets(partitions, ONE_TRY));
  }

  /** Where the committed messages end. */
  Map<TopicPartition, Long> ends(Collection<TopicPartition> partitions, Retry retry) {
    return call(retry, () -> consumer.endOffsets(partitions, ONE_TRY));
  }

  /**
   * Commits offsets to the consumer group. Only lag tools read those, so a failure costs nothing
   * else.
   */
  void commit(Map<TopicPartition, Long> positions) {
    try {
      consumer.commitSync(
          positions.entrySet().stream()
              .collect(
                  toMap(Map.Entry::getKey, position -> new OffsetAndMetadata(position.getValue()))),
          ONE_TRY);
    } catch (KafkaException e) {
      LOG.warn(
          "The lake is up to date, but the consumer group's offsets are not: {}",
          VarveException.describe(e));
    }
  }

  <T> T call(Retry retry, Supplier<T> request) {
    return retry.until(
        () -> {
          try {
            return request.get();
          } catch (RetriableException e) {
            throw new Retry.Outage(settings + " does not answer");
          } catch (KafkaException e) {
            throw VarveException.causedBy(
                e, "%s: %s", settings, settings.withoutSecrets(VarveException.describe(e)));
          }
        });
  }

  @Override
  public void close() {
    admin.close(Duration.ZERO);
    consumer.close(CloseOptions.timeout(Duration.ofSeconds(1)));
  }

  private static <T> T await(KafkaFuture<T> future) {
    try {
      return future.toCompletionStage().toCompletableFuture().join();
    } catch (CompletionException e) {
      throw e.getCause() instanceof KafkaException cause ? cause : e;
    }
  }
}
