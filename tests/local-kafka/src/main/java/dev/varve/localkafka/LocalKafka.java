package dev.varve.localkafka;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.toMap;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.PrintStream;
import java.io.Writer;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import kafka.server.KafkaConfig;
import kafka.server.KafkaRaftServer;
import kafka.tools.StorageTool;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewPartitions;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.clients.admin.RecordsToDelete;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.common.KafkaFuture;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.record.internal.MemoryRecords;
import org.apache.kafka.common.record.internal.RecordBatch;
import org.apache.kafka.common.serialization.ByteArraySerializer;
import org.apache.kafka.common.utils.Time;

/** A real one-node Kafka cluster in this process, with a plain, a SASL and an old listener. */
public final class LocalKafka implements AutoCloseable {
  public static final String USER = "varve";
  public static final String PASSWORD = "open-sesame-4711";

  private final String address = "127.0.0.1:" + Ports.free();
  private final String saslAddress = "127.0.0.1:" + Ports.free();
  private final Properties settings = new Properties();
  private final OldProtocolProxy oldProtocol;
  private final Path logs;
  private final Admin admin;
  private KafkaRaftServer server;

  public LocalKafka(Path folder) throws IOException {
    String controller = "127.0.0.1:" + Ports.free();
    int oldPort = Ports.free();
    oldProtocol = new OldProtocolProxy(oldPort);
    logs = folder.resolve("logs");
    String listeners = "PLAINTEXT://%s,SASL_PLAINTEXT://%s".formatted(address, saslAddress);
    settings.put("process.roles", "broker,controller");
    settings.put("node.id", "1");
    settings.put("controller.quorum.voters", "1@" + controller);
    settings.put("controller.listener.names", "CONTROLLER");
    settings.put(
        "listeners", listeners + ",OLD://127.0.0.1:" + oldPort + ",CONTROLLER://" + controller);
    settings.put("advertised.listeners", listeners + ",OLD://" + oldProtocol.address());
    settings.put(
        "listener.security.protocol.map",
        "PLAINTEXT:PLAINTEXT,SASL_PLAINTEXT:SASL_PLAINTEXT,OLD:PLAINTEXT,CONTROLLER:PLAINTEXT");
    settings.put("sasl.enabled.mechanisms", "PLAIN," + IamStandIn.MECHANISM);
    settings.put(
        "listener.name.sasl_plaintext.aws_msk_iam.sasl.jaas.config", IamStandIn.jaasConfig());
    settings.put(
        "listener.name.sasl_plaintext.plain.sasl.jaas.config",
        "org.apache.kafka.common.security.plain.PlainLoginModule required user_%s=\"%s\";"
            .formatted(USER, PASSWORD));
    settings.put("log.dirs", logs.toString());
    settings.put("auto.create.topics.enable", "false");
    List.of(
            "offsets.topic.replication.factor",
            "offsets.topic.num.partitions",
            "transaction.state.log.replication.factor",
            "transaction.state.log.min.isr",
            "transaction.state.log.num.partitions")
        .forEach(setting -> settings.put(setting, "1"));
    settings.put("log.cleaner.dedupe.buffer.size", String.valueOf(4 << 20));
    settings.put("log.cleaner.backoff.ms", "200");
    format(Files.createDirectories(folder).resolve("server.properties"));
    server = started(settings);
    admin = Admin.create(Map.of("bootstrap.servers", address));
  }

  public String address() {
    return address;
  }

  public String saslAddress() {
    return saslAddress;
  }

  /** Here the broker tells no topic ids, like one before Kafka 2.8. */
  public String oldAddress() {
    return oldProtocol.address();
  }

  public KafkaProducer<byte[], byte[]> producer(Map<String, Object> properties) {
    Map<String, Object> all = new HashMap<>(properties);
    all.put("bootstrap.servers", address);
    return new KafkaProducer<>(all, new ByteArraySerializer(), new ByteArraySerializer());
  }

  public void createTopic(String topic, int partitions) {
    createTopic(topic, partitions, Map.of());
  }

  public void createTopic(String topic, int partitions, Map<String, String> configs) {
    await(
        admin
            .createTopics(List.of(new NewTopic(topic, partitions, (short) 1).configs(configs)))
            .all());
    awaitLeaders(topic, partitions);
  }

  public void growTopic(String topic, int partitions) {
    await(admin.createPartitions(Map.of(topic, NewPartitions.increaseTo(partitions))).all());
    awaitLeaders(topic, partitions);
  }

  public void deleteTopic(String topic) {
    await(admin.deleteTopics(List.of(topic)).all());
  }

  /** Does what retention does. */
  public void removeBefore(String topic, int partition, long offset) {
    TopicPartition place = new TopicPartition(topic, partition);
    await(admin.deleteRecords(Map.of(place, RecordsToDelete.beforeOffset(offset))).all());
  }

  /** The offsets that a topic's first partition holds, markers of transactions included. */
  public List<Long> storedOffsets(String topic) throws IOException {
    List<Long> offsets = new ArrayList<>();
    for (Path file : filesOf(topic, ".*\\.log")) {
      MemoryRecords.readableRecords(ByteBuffer.wrap(Files.readAllBytes(file)))
          .records()
          .forEach(record -> offsets.add(record.offset()));
    }
    return offsets;
  }

  /**
   * While the broker is stopped, takes away the end of a topic's first partition. It then comes
   * back as a replica that was behind does in an unclean election: with less, and in a new leader
   * epoch.
   */
  public void loseFrom(String topic, long offset) throws IOException {
    for (Path file : filesOf(topic, ".*\\.log")) {
      byte[] bytes = Files.readAllBytes(file);
      int kept = 0;
      for (RecordBatch batch : MemoryRecords.readableRecords(ByteBuffer.wrap(bytes)).batches()) {
        kept += batch.lastOffset() < offset ? batch.sizeInBytes() : 0;
      }
      Files.write(file, Arrays.copyOf(bytes, kept));
    }
    for (Path file : filesOf(topic, ".*(index|snapshot)")) {
      Files.delete(file);
    }
  }

  /** What a lag tool would see, by names such as {@code orders-0}. */
  public Map<String, Long> groupOffsets(String group) {
    return await(admin.listConsumerGroupOffsets(group).partitionsToOffsetAndMetadata())
        .entrySet()
        .stream()
        .collect(toMap(entry -> entry.getKey().toString(), entry -> entry.getValue().offset()));
  }

  public void stop() {
    server.shutdown();
    server.awaitShutdown();
  }

  /** Starts again after {@link #stop}, with the same data and addresses. */
  public void start() {
    server = started(settings);
  }

  @Override
  public void close() {
    admin.close();
    oldProtocol.close();
    stop();
  }

  private List<Path> filesOf(String topic, String names) throws IOException {
    try (Stream<Path> files = Files.list(logs.resolve(topic + "-0"))) {
      return files.filter(file -> file.getFileName().toString().matches(names)).sorted().toList();
    }
  }

  private void format(Path file) throws IOException {
    try (Writer out = Files.newBufferedWriter(file)) {
      settings.store(out, null);
    }
    ByteArrayOutputStream output = new ByteArrayOutputStream();
    String[] command = {"format", "--cluster-id=" + Uuid.randomUuid(), "--config=" + file};
    if (StorageTool.execute(command, new PrintStream(output, true, UTF_8)) != 0) {
      throw new IOException("Cannot format Kafka's storage: " + output.toString(UTF_8));
    }
  }

  /** The controller answers before the broker has opened the new partitions. */
  private void awaitLeaders(String topic, int partitions) {
    Map<TopicPartition, OffsetSpec> ends =
        IntStream.range(0, partitions)
            .boxed()
            .collect(toMap(number -> new TopicPartition(topic, number), n -> OffsetSpec.latest()));
    for (int triesLeft = 1000; ; triesLeft--) {
      try {
        await(admin.listOffsets(ends).all());
        return;
      } catch (RuntimeException e) {
        if (triesLeft == 0) {
          throw e;
        }
      }
    }
  }

  private static KafkaRaftServer started(Properties settings) {
    KafkaRaftServer server = new KafkaRaftServer(KafkaConfig.fromProps(settings), Time.SYSTEM);
    server.startup();
    return server;
  }

  private static <T> T await(KafkaFuture<T> future) {
    return future.toCompletionStage().toCompletableFuture().join();
  }
}
