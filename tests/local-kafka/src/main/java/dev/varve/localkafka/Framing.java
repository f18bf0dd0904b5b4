package dev.varve.localkafka;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import org.apache.avro.generic.GenericDatumWriter;
import org.apache.avro.generic.GenericRecord;
import org.apache.avro.io.EncoderFactory;

/** Avro data as a registry's serializer puts it in a message. */
public final class Framing {
  private Framing() {}

  /** For a message that names its schema in a header. */
  public static byte[] bare(GenericRecord datum) {
    return after(new byte[0], datum);
  }

  /** Confluent's, and that of Apicurio 3. */
  public static byte[] withIntId(int id, GenericRecord datum) {
    return after(ByteBuffer.allocate(1 + Integer.BYTES).putInt(1, id).array(), datum);
  }

  /** That of Apicurio 2. */
  public static byte[] withLongId(long id, GenericRecord datum) {
    return after(ByteBuffer.allocate(1 + Long.BYTES).putLong(1, id).array(), datum);
  }

  private static byte[] after(byte[] prefix, GenericRecord datum) {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    bytes.writeBytes(prefix);
    try {
      new GenericDatumWriter<>(datum.getSchema())
          .write(datum, EncoderFactory.get().directBinaryEncoder(bytes, null));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return bytes.toByteArray();
  }
}
