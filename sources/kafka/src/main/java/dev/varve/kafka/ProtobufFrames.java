package dev.varve.kafka;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.protobuf.CodedInputStream;
import dev.varve.internal.pipeline.source.events.BadMessage;
import dev.varve.internal.pipeline.source.events.MessageLimits;
import dev.varve.internal.pipeline.source.events.message.MessagePart;
import dev.varve.kafka.protobuf.AbsentValues;
import dev.varve.kafka.protobuf.MessageType;
import dev.varve.kafka.protobuf.ProtobufAsJson;
import dev.varve.kafka.protobuf.ProtobufSchema;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.apache.kafka.common.header.Header;
import org.jspecify.annotations.Nullable;

/**
 * A Protobuf schema has several messages, and each registry's serializer names one in its own way.
 */
final class ProtobufFrames implements WriterSchema {
  private static final List<Integer> FIRST = List.of(0);

  /** The tag of a first field that is text. No tag is less than 8. */
  private static final int NAME_TAG = 10;

  private static final int LEAST_TAG = 8;

  private final ProtobufSchema schema;
  private final Optional<MessageType> first;

  ProtobufFrames(SchemaText text) {
    this.schema = new ProtobufSchema(text.text(), text.references());
    this.first = schema.byIndexes(FIRST);
  }

  @Override
  public MessagePart read(Frame frame, @Nullable Header messageName, AbsentValues absent) {
    int length = frame.bytes().length - frame.start();
    MessageLimits.requireBytes(length);
    CodedInputStream in = CodedInputStream.newInstance(frame.bytes(), frame.start(), length);
    byte[] header = frame.restOfHeader();
    Optional<MessageType> type;
    try {
      type =
          switch (frame.schema().form()) {
            case CONFLUENT_NUMBER, CONFLUENT_GUID ->
                byIndexes(header == null ? in : CodedInputStream.newInstance(header));
            case APICURIO_CONTENT, APICURIO_GLOBAL -> apicurio(frame, in, messageName);
            case GLUE_VERSION -> schema.bySortedIndex(in.readUInt32());
          };
    } catch (IOException e) {
      type = Optional.empty();
    }
    return ProtobufAsJson.read(
        schema,
        type.orElseThrow(() -> new BadMessage("it names no message of its Protobuf schema")),
        in,
        absent);
  }

  private Optional<MessageType> byIndexes(CodedInputStream in) throws IOException {
    int count = in.readSInt32();
    if (count == 0) {
      return first;
    }
    List<Integer> indexes = new ArrayList<>();
    while (indexes.size() < count) {
      indexes.add(in.readSInt32());
    }
    return schema.byIndexes(indexes);
  }

  /**
   * By its version and settings, Apicurio's serializer writes Confluent's indexes, then a small
   * message that holds the name, or a header; or none of them.
   */
  private Optional<MessageType> apicurio(
      Frame frame, CodedInputStream in, @Nullable Header messageName) throws IOException {
    byte[] bytes = frame.bytes();
    Optional<MessageType> type =
        messageName == null || messageName.value() == null
            ? first
            : schema.byName(new String(messageName.value(), UTF_8));
    if (!in.isAtEnd()
        && Byte.toUnsignedInt(bytes[frame.start()]) < LEAST_TAG
        && namedAt(bytes, frame.start()).isEmpty()) {
      type = byIndexes(in);
    }
    Optional<MessageType> named = namedAt(bytes, frame.start() + in.getTotalBytesRead());
    if (named.isEmpty()) {
      return type;
    }
    in.skipRawBytes(in.readRawByte());
    return named;
  }

  private Optional<MessageType> namedAt(byte[] bytes, int at) {
    boolean shaped =
        bytes.length > at + 2
            && bytes[at + 1] == NAME_TAG
            && bytes[at + 2] > 0
            && bytes[at] == bytes[at + 2] + 2
            && bytes.length > at + bytes[at];
    return shaped
        ? schema.byName(new String(bytes, at + 3, bytes[at + 2], UTF_8))
        : Optional.empty();
  }
}
