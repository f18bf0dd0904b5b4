package dev.varve.kafka;

import static java.util.stream.Collectors.toMap;

import dev.varve.VarveException;
import java.time.Duration;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletionException;
import java.util.function.Supplier;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.Config;
import org.apache.kafka.clients.admin.ConfigEntry;
import org.apache.kafka.clients.admin.DescribeConfigsOptions;
import org.apache.kafka.clients.admin.DescribeProducersOptions;
import org.apache.kafka.clients.admin.DescribeTopicsOptions;
import org.apache.kafka.clients.admin.ListOffsetsOptions;
import org.apache.kafka.clients.admin.ListTopicsOptions;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.clients.admin.TopicDescription;
import org.apache.kafka.clients.consumer.CloseOptions;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.consumer.OffsetOutOfRangeException;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.KafkaFuture;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.config.ConfigResource;
import org.apache.kafka.common.config.TopicConfig;
import org.apache.kafka.common.errors.ApiException;
import org.apache.kafka.common.errors.RetriableException;
import org.apache.kafka.common.errors.SaslAuthenticationException;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Kafka's clients, with their failures turned into retries or plain messages. */
final class Broker implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(Broker.class);

  /** The time limit of one request. It is short, so that a request to stop is seen soon. */
  static final Duration ONE_TRY = Duration.ofSeconds(5);

  private static final int ONE_TRY_MILLIS = (int) ONE_TRY.toMillis();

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

    return call(
        retry,
        () -> {
          List<String> names =
              await(admin.listTopics(new ListTopicsOptions().timeoutMs(ONE_TRY_MILLIS)).names())
                  .stream()
                  .filter(settings::wants)
                  .toList();
          Map<TopicPartition, String> partitions = new HashMap<>();
          for (TopicDescription topic :
              await(
                      admin
                          .describeTopics(
                              names, new DescribeTopicsOptions().timeoutMs(ONE_TRY_MILLIS))
                          .allTopicNames())
                  .values()) {
            topic
                .partitions()
                .forEach(
                    partition ->
                        partitions.put(
                            new TopicPartition(topic.name(), partition.partition()),
                            TopicIds.of(topic.name(), topic.topicId().toString())));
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

  /** The present leader epochs, where the broker tells them. */
  Map<TopicPartition, Integer> leaderEpochs(Set<TopicPartition> partitions, Retry retry) {
    Map<TopicPartition, OffsetSpec> latest =
        partitions.stream()
            .collect(toMap(partition -> partition, partition -> OffsetSpec.latest()));
    Map<TopicPartition, Integer> epochs = new HashMap<>();
    call(
            retry,
            () ->
                await(
                    admin
                        .listOffsets(latest, new ListOffsetsOptions().timeoutMs(ONE_TRY_MILLIS))
                        .all()))
        .forEach(
            (partition, end) -> end.leaderEpoch().ifPresent(epoch -> epochs.put(partition, epoch)));
    return epochs;
  }

  /**
   * How long each of the compacted topics keeps a tombstone. It is empty for a topic that the
   * broker will not describe, which may be compacted too.
   */
  Map<String, Optional<Duration>> deleteRetentions(Set<String> topics, Retry retry) {
    List<ConfigResource> resources =
        topics.stream().map(topic -> new ConfigResource(ConfigResource.Type.TOPIC, topic)).toList();
    return call(
        retry,
        () -> {
          Map<String, Optional<Duration>> retentions = new HashMap<>();
          admin
              .describeConfigs(resources, new DescribeConfigsOptions().timeoutMs(ONE_TRY_MILLIS))
              .values()
              .forEach(
                  (topic, answer) -> {
                    Optional<Config> config = unlessRefused(answer);
                    if (config
                        .map(known -> known.get(TopicConfig.CLEANUP_POLICY_CONFIG))
                        .map(ConfigEntry::value)
                        .map(policy -> policy.contains(TopicConfig.CLEANUP_POLICY_COMPACT))
                        .orElse(true)) {
                      retentions.put(
                          topic.name(),
                          config
                              .map(known -> known.get(TopicConfig.DELETE_RETENTION_MS_CONFIG))
                              .map(ConfigEntry::value)
                              .map(millis -> Duration.ofMillis(Long.parseLong(millis))));
                    }
                  });
          return retentions;
        });
  }

  /** Whether the broker remembers a transaction that has ended in the partition. */
  boolean hasTransactions(TopicPartition partition, Retry retry) {
    DescribeProducersOptions options = new DescribeProducersOptions().timeoutMs(ONE_TRY_MILLIS);
    return call(
            retry,
            () ->
                unlessRefused(
                    admin
                        .describeProducers(List.of(partition), options)
                        .partitionResult(partition)))
        .stream()
        .flatMap(state -> state.activeProducers().stream())
        .anyMatch(producer -> producer.coordinatorEpoch().isPresent());
  }

  /** What the consumer group has; nothing if it cannot be asked. */
  Map<TopicPartition, OffsetAndMetadata> committed(Set<TopicPartition> partitions) {
    try {
      return partitions.isEmpty() ? Map.of() : consumer.committed(partitions, ONE_TRY);
    } catch (KafkaException e) {
      LOG.warn("Cannot read the consumer group's offsets: {}", VarveException.describe(e));
      return Map.of();
    }
  }

  /**
   * Commits offsets to the consumer group. No reading starts from those, so a failure loses
   * nothing.
   */
  void commit(Map<TopicPartition, OffsetAndMetadata> positions) {
    try {
      consumer.commitSync(positions, ONE_TRY);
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
          } catch (OffsetOutOfRangeException e) {
            throw VarveException.external(
                "%s has lost messages of %s while they were being read. None was skipped; the next"
                    + " run says what is missing.",
                settings, e.partitions());
          } catch (KafkaException e) {
            if (e instanceof SaslAuthenticationException && settings.usesIam()) {
              throw VarveException.external(
                  "%s refuses Varve's IAM login (%s). Check the credentials and their region, and"
                      + " allow them kafka-cluster:Connect on the cluster.",
                  settings, settings.withoutSecrets(VarveException.describe(e)));
            }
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

  /** Empty if Varve's user may not ask that, or the broker does not know the request. */
  private static <T> Optional<T> unlessRefused(KafkaFuture<T> future) {
    try {
      return Optional.of(await(future));
    } catch (RetriableException e) {
      throw e;
    } catch (ApiException e) {
      return Optional.empty();
    }
  }

  private static <T> T await(KafkaFuture<T> future) {
    try {
      return future.toCompletionStage().toCompletableFuture().join();
    } catch (CompletionException e) {
      throw e.getCause() instanceof KafkaException cause ? cause : e;
    }
  }
}
