package dev.varve.kafka;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import dev.varve.internal.config.SettingsNode;
import dev.varve.internal.pipeline.source.events.BadMessage;
import dev.varve.internal.pipeline.source.events.MessageLocation;
import dev.varve.internal.pipeline.source.events.json.PlainJson;
import dev.varve.internal.pipeline.source.events.message.Message;
import dev.varve.internal.pipeline.source.events.message.MessagePart;
import dev.varve.kafka.Frame.Role;
import dev.varve.kafka.protobuf.AbsentValues;
import java.util.Arrays;
import java.util.Base64;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.header.Header;
import org.jspecify.annotations.Nullable;

/**
 * Parses Kafka's records: plain JSON, or data framed with a registry's id. Safe for many threads.
 */
final class Records implements AutoCloseable {
  private static final int UUID_BYTES = 16;

  private final KafkaSettings settings;
  private final @Nullable Registry registry;
  private final Optional<AbsentValues.Meaning> absentMeaning;
  private final Map<String, String> questions = new ConcurrentHashMap<>();

  Records(KafkaSettings settings) {
    SettingsNode node = settings.registry();
    this.settings = settings;
    this.registry = node.isSet() ? new Registry(node) : null;
    this.absentMeaning = node.get("absent_values").choice(AbsentValues.Meaning.class);
  }

  static MessageLocation placeOf(ConsumerRecord<byte[], byte[]> record) {
    Long published =
        record.timestamp() < 0 || record.timestamp() > Long.MAX_VALUE / 100_000
            ? null
            : record.timestamp() * 1000;
    return new MessageLocation(record.topic(), record.partition(), record.offset(), published);
  }

  /** Key, tab and value; in base64 where they are not text. */
  static String raw(ConsumerRecord<byte[], byte[]> record) {
    return Stream.of(record.key(), record.value())
        .filter(Objects::nonNull)
        .map(Records::printable)
        .collect(joining("\t"));
  }

  Message parse(ConsumerRecord<byte[], byte[]> record, PlainJson parser, Retry retry) {
    byte[] keyBytes = record.key();
    Frame framedValue = isTombstone(record) ? null : frame(record.value(), Role.VALUE, record);
    MessagePart key =
        keyBytes == null ? null : key(keyBytes, framedValue != null, record, parser, retry);
    MessagePart value =
        framedValue != null
            ? read(framedValue, Role.VALUE, record, absentValues(record.topic(), key), retry)
            : isTombstone(record) ? null : MessagePart.ofJson(record.value(), parser, false);
    if (key != null
        && value != null
        && keyBytes != null
        && keyBytes.length == Long.BYTES
        && key.schema() != null
        && PlainKeys.isIntegerByItsRow(keyBytes, key, value)) {
      // This message shows it, but a tombstone would not.
      questions.putIfAbsent(
          record.topic(),
          "The key at offset %d of the topic %s is an integer, but can also be read by a schema of the registry. If the topic's keys are integers, name it in source.kafka.integer_keys."
              .formatted(record.offset(), record.topic()));
    }
    Header oldKey = record.headers().lastHeader("__debezium.oldkey");
    return new Message(
        key,
        value,
        oldKey == null || oldKey.value() == null ? null : PlainKeys.read(oldKey.value(), parser),
        placeOf(record));
  }

  /**
   * By topic, what has to be answered in the settings before the messages since the last call can
   * count.
   */
  Map<String, String> drainQuestions() {
    Map<String, String> open = Map.copyOf(questions);
    questions.clear();
    return open;
  }

  @Override
  public void close() {
    if (registry != null) {
      registry.close();
    }
  }

  /** A row has its key's columns too, so only a tombstone needs a key that can be read. */
  private @Nullable MessagePart key(
      byte[] bytes,
      boolean valueIsFramed,
      ConsumerRecord<byte[], byte[]> record,
      PlainJson parser,
      Retry retry) {
    if (PlainKeys.hasIntegerLength(bytes) && settings.hasIntegerKeys(record.topic())) {
      return PlainKeys.integer(bytes);
    }
    try {
      Frame frame = frame(bytes, Role.KEY, record);
      if (frame != null) {
        return read(frame, Role.KEY, record, AbsentValues.NEVER_NULL, retry);
      }
    } catch (BadMessage | Registry.UnknownSchema e) {
      boolean mayBeBinary =
          PlainKeys.hasIntegerLength(bytes)
              || (!isTombstone(record) && (!valueIsFramed || bytes.length == UUID_BYTES));
      if (!mayBeBinary || Frame.byHeader(bytes, Role.KEY, record) != null) {
        throw e;
      }
    }
    MessagePart key = PlainKeys.read(bytes, parser);
    if (key == null && isTombstone(record) && !PlainKeys.isText(bytes)) {
      throw new BadMessage("it is a tombstone, and its key is neither text nor an integer");
    }
    return key;
  }

  private @Nullable Frame frame(byte[] bytes, Role role, ConsumerRecord<byte[], byte[]> record) {
    Frame byHeader = Frame.byHeader(bytes, role, record);
    return byHeader != null || !Frame.begins(bytes)
        ? byHeader
        : Frame.byPrefix(bytes, role, record, registry().kind());
  }

  private @Nullable MessagePart read(
      Frame frame,
      Role role,
      ConsumerRecord<byte[], byte[]> record,
      AbsentValues absent,
      Retry retry) {
    return registry()
        .schema(frame.schema(), retry)
        .read(frame, record.headers().lastHeader(role.messageName()), absent);
  }

  private AbsentValues absentValues(String topic, @Nullable MessagePart key) {
    return new AbsentValues(
        absentMeaning,
        column -> key != null && key.payload().has(column),
        column ->
            questions.computeIfAbsent(
                topic,
                same ->
                    ("A message of the topic %s leaves out '%s', and its Protobuf schema cannot"
                            + " tell NULL from zero, false or empty text. Set"
                            + " optional.for.nullables=true in the connector's converter. For the"
                            + " messages that are already written, set"
                            + " source.kafka.registry.absent_values to zeros or to nulls.")
                        .formatted(topic, column)));
  }

  private Registry registry() {
    if (registry == null) {
      throw new Registry.UnknownSchema(
          "it names a schema in a registry, and source.kafka.registry is not set");
    }
    return registry;
  }

  private static boolean isTombstone(ConsumerRecord<byte[], byte[]> record) {
    return record.value() == null || record.value().length == 0;
  }

  private static String printable(byte[] bytes) {
    String text = new String(bytes, UTF_8);
    return text.contains("\0") || !Arrays.equals(text.getBytes(UTF_8), bytes)
        ? "base64:" + Base64.getEncoder().encodeToString(bytes)
        : text;
  }
}
