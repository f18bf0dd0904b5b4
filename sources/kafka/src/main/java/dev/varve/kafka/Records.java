package dev.varve.kafka;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import dev.varve.internal.base.util.Json;
import dev.varve.internal.config.SettingsNode;
import dev.varve.internal.pipeline.source.events.AvroParts;
import dev.varve.internal.pipeline.source.events.BadMessage;
import dev.varve.internal.pipeline.source.events.Message;
import dev.varve.internal.pipeline.source.events.MessageLocation;
import dev.varve.internal.pipeline.source.events.MessagePart;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Base64;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.UUID;
import java.util.stream.Stream;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.header.Header;
import org.jspecify.annotations.Nullable;

/**
 * Parses Kafka's records: plain JSON, or data framed with a registry's id. Safe for many threads.
 */
final class Records {
  private static final int GUID_BYTES = 16;

  private final @Nullable Registry registry;

  Records(SettingsNode registry) {
    this.registry = registry.isSet() ? new Registry(registry) : null;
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

  Message parse(ConsumerRecord<byte[], byte[]> record, Retry retry) {
    MessagePart value = part(record.value(), "value", record, retry);
    Header oldKey = record.headers().lastHeader("__debezium.oldkey");
    return new Message(
        key(record.key(), record, retry),
        value,
        oldKey == null ? null : plainKey(oldKey.value()),
        placeOf(record));
  }

  private @Nullable MessagePart key(
      byte @Nullable [] bytes, ConsumerRecord<byte[], byte[]> record, Retry retry) {
    return bytes == null
            || bytes.length == 0
            || (bytes[0] != 0 && idInHeader("key", record).isEmpty())
        ? plainKey(bytes)
        : part(bytes, "key", record, retry);
  }

  /** A key need not be JSON. */
  private static @Nullable MessagePart plainKey(byte @Nullable [] bytes) {
    try {
      return bytes == null ? null : MessagePart.ofJson(bytes);
    } catch (BadMessage e) {
      return new MessagePart(Json.object().textNode(new String(bytes, UTF_8)), null);
    }
  }

  private @Nullable MessagePart part(
      byte @Nullable [] bytes, String role, ConsumerRecord<byte[], byte[]> record, Retry retry) {
    if (bytes == null || bytes.length == 0) {
      return null;
    }
    Optional<String> inHeader = idInHeader(role, record);
    if (inHeader.isEmpty() && bytes[0] != 0) {
      return MessagePart.ofJson(bytes);
    }
    if (registry == null) {
      throw new Registry.UnknownSchema(
          "it names a schema in a registry, and source.kafka.registry is not set");
    }
    int prefix =
        inHeader.isPresent()
            ? 0
            : registry.kind() == Registry.Kind.APICURIO2 ? 1 + Long.BYTES : 1 + Integer.BYTES;
    if (bytes.length < prefix) {
      throw new BadMessage("it is too short to name its schema");
    }
    ByteBuffer framed = ByteBuffer.wrap(bytes);
    String path =
        inHeader.orElseGet(
            () ->
                switch (requireNonNull(registry).kind()) {
                  case CONFLUENT -> "schemas/ids/" + framed.getInt(1);
                  case APICURIO -> "ids/contentIds/" + framed.getInt(1);
                  case APICURIO2 -> "ids/globalIds/" + framed.getLong(1);
                });
    Optional<AvroParts> avro = registry.schema(path, retry);
    return avro.isPresent()
        ? avro.get().binary(bytes, prefix)
        : MessagePart.ofJson(Arrays.copyOfRange(bytes, prefix, bytes.length));
  }

  private static Optional<String> idInHeader(String role, ConsumerRecord<byte[], byte[]> record) {
    for (Header header : record.headers()) {
      ByteBuffer id = ByteBuffer.wrap(requireNonNullElse(header.value(), new byte[0]));
      if (header.key().equals("__" + role + "_schema_id") && id.capacity() == 1 + GUID_BYTES) {
        return Optional.of("schemas/guids/" + new UUID(id.getLong(1), id.getLong(1 + Long.BYTES)));
      }
      for (String kind : List.of("globalId", "contentId")) {
        if (header.key().equals("apicurio." + role + "." + kind) && id.capacity() == Long.BYTES) {
          return Optional.of("ids/" + kind + "s/" + id.getLong());
        }
      }
    }
    return Optional.empty();
  }

  private static String printable(byte[] bytes) {
    String text = new String(bytes, UTF_8);
    return text.contains("\0") || !Arrays.equals(text.getBytes(UTF_8), bytes)
        ? "base64:" + Base64.getEncoder().encodeToString(bytes)
        : text;
  }
}
