package dev.varve.internal.pipeline.source.files.packing;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import org.apache.commons.compress.compressors.snappy.SnappyCompressorInputStream;
import org.jspecify.annotations.Nullable;

/**
 * Snappy's blocks one after another: bare, each after its length as snappy-java writes them, or in
 * Hadoop's groups, which also state their unpacked length.
 */
public final class SnappyBlocks extends JoinedStreams {
  /** How far back a block may refer. */
  static final int WINDOW = 1 << 16;

  /** The first bytes of snappy-java's header, which comes again where files were joined. */
  private static final int JAVA_HEADER = 0x82534e41;

  private static final int JAVA_HEADER_BYTES = 16;
  private static final int LARGEST_HADOOP_GROUP = 1 << 28;

  private final DataInputStream in;
  private final Packing packing;
  private long leftInGroup;

  /** The stream must support marks. */
  SnappyBlocks(InputStream in, Packing packing) {
    this.in = new DataInputStream(in);
    this.packing = packing;
  }

  /** Reads no byte beyond the block's end. */
  public static SnappyCompressorInputStream block(InputStream in) throws IOException {
    return new SnappyCompressorInputStream(in, WINDOW);
  }

  /** It has no magic, but three lengths that must agree. */
  static boolean isHadoop(byte[] start) {
    int header = 2 * Integer.BYTES;
    if (start.length <= header) {
      return false;
    }
    int group = ByteBuffer.wrap(start).getInt(0);
    int packed = ByteBuffer.wrap(start).getInt(Integer.BYTES);
    if (group <= 0 || group > LARGEST_HADOOP_GROUP || packed <= 0) {
      return false;
    }
    try {
      int block = block(new ByteArrayInputStream(start, header, start.length - header)).getSize();
      // The last is the most that Snappy makes of so many bytes.
      return block > 0 && block <= group && packed <= 32 + block + block / 6;
    } catch (IOException e) {
      return false;
    }
  }

  /** It has no header at all. So it is what is not text itself, but unpacks to text. */
  static boolean isRaw(byte[] start) {
    // UTF-16's zeros would each pass for the tag of a literal.
    boolean utf16 = start.length > 1 && (start[0] & 0xfe) == 0xfe && (start[0] ^ start[1]) == 1;
    if (utf16 || !beginsWithLiteral(start) || isText(start)) {
      return false;
    }
    ByteArrayInputStream packed = new ByteArrayInputStream(start);
    ByteArrayOutputStream unpacked = new ByteArrayOutputStream();
    int stated = 0;
    try (SnappyCompressorInputStream block = block(packed)) {
      stated = block.getSize();
      block.transferTo(unpacked);
    } catch (IOException | IllegalArgumentException e) {
      if (start.length < Packing.TOLD_BY_BYTES || unpacked.size() > stated) {
        return false;
      }
    }
    return packed.available() == 0 && unpacked.size() > 0 && isText(unpacked.toByteArray());
  }

  @Override
  protected @Nullable InputStream nextPart() throws IOException {
    while (leftInGroup > 0 || hasMore()) {
      if (packing == Packing.RAW_SNAPPY) {
        return block(in);
      }
      int length = in.readInt();
      if (packing == Packing.JAVA_SNAPPY && length == JAVA_HEADER) {
        in.skipNBytes(JAVA_HEADER_BYTES - Integer.BYTES);
      } else if (packing == Packing.HADOOP_SNAPPY && leftInGroup <= 0) {
        leftInGroup = length;
      } else {
        SnappyCompressorInputStream block = block(in);
        leftInGroup -= block.getSize();
        return block;
      }
    }
    return null;
  }

  @Override
  public void close() throws IOException {
    in.close();
  }

  private boolean hasMore() throws IOException {
    in.mark(1);
    boolean more = in.read() >= 0;
    in.reset();
    return more;
  }

  /**
   * After its length, a block has nothing yet to copy from. This spares Parquet and Avro a trial.
   */
  private static boolean beginsWithLiteral(byte[] block) {
    int lengthEnd = 0;
    while (lengthEnd < block.length && block[lengthEnd] < 0) {
      lengthEnd++;
    }
    return lengthEnd + 1 < block.length && (block[lengthEnd + 1] & 3) == 0;
  }

  /** The last character may be cut. */
  private static boolean isText(byte[] bytes) {
    for (byte next : bytes) {
      if (next >= 0 && next < ' ' && "\t\n\r".indexOf(next) < 0) {
        return false;
      }
    }
    return !UTF_8
        .newDecoder()
        .decode(ByteBuffer.wrap(bytes), CharBuffer.allocate(bytes.length), false)
        .isError();
  }
}
