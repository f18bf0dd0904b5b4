package dev.varve.internal.pipeline.source.files.messages;

import dev.varve.VarveException;
import dev.varve.internal.pipeline.source.events.MessageLimits;
import dev.varve.internal.pipeline.source.events.MessageLocation;
import dev.varve.internal.pipeline.source.events.message.AvroParts;
import dev.varve.internal.pipeline.source.events.message.Message;
import dev.varve.internal.pipeline.source.events.message.MessagePart;
import dev.varve.internal.pipeline.source.files.packing.Packing;
import dev.varve.internal.pipeline.source.files.packing.Unpacking;
import java.io.BufferedInputStream;
import java.io.ByteArrayInputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.io.SequenceInputStream;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.Map;
import java.util.zip.CRC32;
import java.util.zip.CheckedInputStream;
import java.util.zip.Checksum;
import org.apache.avro.AvroRuntimeException;
import org.apache.avro.Schema;
import org.apache.avro.SystemLimitException;
import org.apache.avro.file.DataFileConstants;
import org.apache.avro.io.BinaryDecoder;
import org.apache.avro.io.DecoderFactory;
import org.apache.commons.compress.compressors.deflate.DeflateCompressorInputStream;
import org.apache.commons.compress.compressors.deflate.DeflateParameters;
import org.apache.commons.io.input.BoundedInputStream;
import org.apache.commons.io.input.CloseShieldInputStream;
import org.jspecify.annotations.Nullable;

/**
 * Reads Avro's container files, also several that were joined. Avro's own reader unpacks a block
 * whole and without a limit, and takes one that is cut short for the end.
 */
final class AvroMessages {
  static final String MAGIC = "Obj\1";

  private final InputStream in;
  private final BinaryDecoder framing;
  private final Messages messages;
  private final Unpacking unpacking = new Unpacking("Avro");

  private long number;

  private record Header(Schema schema, String codec, ByteBuffer marker) {}

  private AvroMessages(InputStream in, Messages messages) {
    this.in = new BufferedInputStream(in, 1 << 16);
    this.framing = DecoderFactory.get().directBinaryDecoder(this.in, null);
    this.messages = messages;
  }

  static void read(InputStream in, Messages messages) throws IOException {
    try {
      new AvroMessages(in, messages).read();
    } catch (EOFException e) {
      throw new IOException("it is an Avro file that is cut short. Copy it again", e);
    } catch (AvroRuntimeException | IndexOutOfBoundsException | UnsupportedOperationException e) {
      throw damaged(VarveException.describe(e));
    }
  }

  private void read() throws IOException {
    while (peek() >= 0) {
      Header header = header();
      AvroParts parts = new AvroParts(header.schema());
      // As a block's count, the magic's first byte would be negative.
      while (peek() >= 0 && peek() != MAGIC.charAt(0)) {
        block(header, parts);
      }
    }
  }

  private Header header() throws IOException {
    if (!fixed(MAGIC.length()).equals(ByteBuffer.wrap(DataFileConstants.MAGIC))) {
      throw damaged("a block has a negative count");
    }
    Map<String, String> metadata = new HashMap<>();
    for (long count = framing.readMapStart(); count > 0; count = framing.mapNext()) {
      for (long i = 0; i < count; i++) {
        metadata.put(framing.readString(), framing.readString());
      }
    }
    return new Header(
        AvroParts.writersSchema(metadata.getOrDefault(DataFileConstants.SCHEMA, "")),
        metadata.getOrDefault(DataFileConstants.CODEC, DataFileConstants.NULL_CODEC),
        fixed(DataFileConstants.SYNC_SIZE));
  }

  private void block(Header header, AvroParts parts) throws IOException {
    long count = framing.readLong();
    boolean summed = header.codec().equals(DataFileConstants.SNAPPY_CODEC);
    long length = framing.readLong() - (summed ? Integer.BYTES : 0);
    if (count < 0 || length < 0) {
      throw damaged("a block has a negative size");
    }
    BoundedInputStream packed =
        BoundedInputStream.builder()
            .setInputStream(in)
            .setMaxCount(length)
            .setPropagateClose(false)
            .get();
    Checksum sum = new CRC32();
    try (InputStream data = new CheckedInputStream(unpacked(packed, header.codec()), sum)) {
      records(data, count, parts);
    }
    in.skipNBytes(length - packed.getCount());
    if ((summed && fixed(Integer.BYTES).getInt() != (int) sum.getValue())
        || !fixed(DataFileConstants.SYNC_SIZE).equals(header.marker())) {
      throw damaged("a block does not end as it should");
    }
  }

  private InputStream unpacked(InputStream block, String codec) throws IOException {
    return switch (codec) {
      case DataFileConstants.NULL_CODEC -> block;
      case DataFileConstants.DEFLATE_CODEC -> unpacking.open(block, AvroMessages::inflated);
      case DataFileConstants.SNAPPY_CODEC -> unpacking.open(block, Packing.RAW_SNAPPY::unpack);
      case DataFileConstants.BZIP2_CODEC -> unpacking.open(block, Packing.BZIP2::unpack);
      case DataFileConstants.ZSTANDARD_CODEC -> unpacking.open(block, Packing.ZSTD::unpack);
      default ->
          throw new IOException(
              "it is an Avro file with the codec '%s'. Write it with deflate, snappy, zstandard or bzip2"
                  .formatted(codec));
    };
  }

  private static InputStream inflated(InputStream block) {
    DeflateParameters bare = new DeflateParameters();
    bare.setWithZlibHeader(false);
    return new DeflateCompressorInputStream(block, bare);
  }

  private void records(InputStream data, long count, AvroParts parts) throws IOException {
    byte[] start = data.readNBytes(MessageLimits.LARGE_BYTES);
    boolean mayBeLarge = start.length == MessageLimits.LARGE_BYTES;
    BinaryDecoder decoder =
        mayBeLarge
            ? DecoderFactory.get()
                .binaryDecoder(
                    new SequenceInputStream(
                        new ByteArrayInputStream(start), CloseShieldInputStream.wrap(data)),
                    null)
            : DecoderFactory.get().binaryDecoder(start, null);
    for (long i = 0; i < count; i++) {
      number++;
      if (mayBeLarge) {
        MessageLimits.ONE_LARGE_MESSAGE.lock();
      }
      try {
        MessagePart value = datum(parts, decoder);
        messages.message(new Message(null, value, null, MessageLocation.line(number)));
      } catch (MessageLimits.Exceeded e) {
        throw e.at(number);
      } finally {
        if (mayBeLarge) {
          MessageLimits.ONE_LARGE_MESSAGE.unlock();
        }
      }
    }
    if (!decoder.isEnd()) {
      throw damaged("a block has bytes left over");
    }
  }

  private static @Nullable MessagePart datum(AvroParts parts, BinaryDecoder decoder)
      throws IOException {
    try {
      return parts.read(decoder);
    } catch (OutOfMemoryError | SystemLimitException e) {
      // Avro makes room for a whole value at once, and only then tells its size.
      throw MessageLimits.tooLong();
    }
  }

  private int peek() throws IOException {
    in.mark(1);
    int next = in.read();
    in.reset();
    return next;
  }

  private ByteBuffer fixed(int length) throws IOException {
    byte[] bytes = new byte[length];
    framing.readFixed(bytes);
    return ByteBuffer.wrap(bytes);
  }

  private static IOException damaged(String detail) {
    return new IOException("it is a damaged Avro file (" + detail + ")");
  }
}
