package dev.varve.kafka;

import static dev.varve.internal.base.sql.Sql.number;

import dev.varve.VarveException;
import dev.varve.internal.pipeline.source.events.BadMessage;
import dev.varve.internal.pipeline.source.events.MessageLimits;
import dev.varve.kafka.SchemaId.Form;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.zip.InflaterInputStream;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.header.Header;
import org.jspecify.annotations.Nullable;

/**
 * A key or value as a registry's serializer writes it: the id of a schema, and data.
 *
 * @param start where the data begins in {@code bytes}
 * @param restOfHeader what follows the id, if that is in a header
 */
@SuppressWarnings("ArrayRecordComponent") // Frames are never compared, and a copy would cost time.
record Frame(SchemaId schema, byte[] bytes, int start, byte @Nullable [] restOfHeader) {
  private static final byte REST_MAGIC = 0;
  private static final byte GUID_MAGIC = 1;
  private static final byte GLUE_MAGIC = 3;
  private static final byte GLUE_ZLIB = 5;
  private static final int UUID_BYTES = 16;

  /** Which part of a record, with the headers that may name its schema. */
  enum Role {
    KEY("key", "apicurio.protobuf.type.key"),
    VALUE("value", "apicurio.protobuf.type");

    private final String confluentId;
    private final String globalId;
    private final String contentId;
    private final String messageName;

    Role(String word, String messageName) {
      this.confluentId = "__" + word + "_schema_id";
      this.globalId = "apicurio." + word + ".globalId";
      this.contentId = "apicurio." + word + ".contentId";
      this.messageName = messageName;
    }

    /** The header in which Apicurio names a Protobuf message. */
    String messageName() {
      return messageName;
    }
  }

  /** Null unless a header names the schema. */
  static @Nullable Frame byHeader(byte[] bytes, Role role, ConsumerRecord<byte[], byte[]> record) {
    for (Header header : record.headers()) {
      byte[] value = header.value();
      if (value == null || value.length == 0) {
        continue;
      }
      ByteBuffer id = ByteBuffer.wrap(value);
      SchemaId schema = null;
      if (header.key().equals(role.confluentId)) {
        byte magic = id.get();
        if (magic == GUID_MAGIC && id.remaining() >= UUID_BYTES) {
          schema = SchemaId.of(Form.CONFLUENT_GUID, id.getLong(), id.getLong());
        } else if (magic == REST_MAGIC && id.remaining() >= Integer.BYTES) {
          schema = number(id.getInt(), role, record);
        }
      } else if (header.key().equals(role.globalId) && value.length == Long.BYTES) {
        schema = SchemaId.of(Form.APICURIO_GLOBAL, 0, id.getLong());
      } else if (header.key().equals(role.contentId) && value.length == Long.BYTES) {
        schema = SchemaId.of(Form.APICURIO_CONTENT, 0, id.getLong());
      }
      if (schema != null) {
        return new Frame(schema, bytes, 0, Arrays.copyOfRange(value, id.position(), value.length));
      }
    }
    return null;
  }

  /** No JSON begins as a frame does. */
  static boolean begins(byte[] bytes) {
    return bytes.length > 0 && (bytes[0] == REST_MAGIC || bytes[0] == GLUE_MAGIC);
  }

  /** Reads the id before the data, where {@link #begins} holds. */
  static Frame byPrefix(
      byte[] bytes, Role role, ConsumerRecord<byte[], byte[]> record, Registry.Kind kind) {
    ByteBuffer in = ByteBuffer.wrap(bytes);
    boolean glue = in.get() == GLUE_MAGIC;
    if (in.remaining()
        < (glue ? 1 + UUID_BYTES : kind == Registry.Kind.APICURIO2 ? Long.BYTES : Integer.BYTES)) {
      throw new BadMessage("it is too short to name its schema");
    }
    if (glue) {
      byte compression = in.get();
      SchemaId version = SchemaId.of(Form.GLUE_VERSION, in.getLong(), in.getLong());
      return switch (compression) {
        case 0 -> new Frame(version, bytes, in.position(), null);
        case GLUE_ZLIB -> new Frame(version, inflate(bytes, in.position()), 0, null);
        default ->
            throw new BadMessage("its compression (%d) is not one of AWS Glue's", compression);
      };
    }
    SchemaId schema =
        switch (kind) {
          case CONFLUENT, GLUE -> number(in.getInt(), role, record);
          case APICURIO -> SchemaId.of(Form.APICURIO_CONTENT, 0, in.getInt());
          case APICURIO2 -> SchemaId.of(Form.APICURIO_GLOBAL, 0, in.getLong());
        };
    return new Frame(schema, bytes, in.position(), null);
  }

  private static SchemaId number(int id, Role role, ConsumerRecord<byte[], byte[]> record) {
    return new SchemaId(Form.CONFLUENT_NUMBER, 0, id, record.topic(), role == Role.KEY);
  }

  private static byte[] inflate(byte[] bytes, int start) {
    try (InputStream in =
        new InflaterInputStream(new ByteArrayInputStream(bytes, start, bytes.length - start))) {
      byte[] data = in.readNBytes(MessageLimits.BYTES + 1);
      MessageLimits.requireBytes(data.length);
      return data;
    } catch (IOException e) {
      throw new BadMessage("it cannot be unpacked: %s", VarveException.describe(e));
    }
  }
}
