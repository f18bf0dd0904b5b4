package dev.varve.internal.pipeline.source.files.parquet;

import dev.varve.internal.base.util.Scratch;
import java.io.BufferedOutputStream;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.Closeable;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.SequenceInputStream;
import java.nio.ByteBuffer;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.stream.LongStream;
import org.apache.commons.io.EndianUtils;
import org.apache.parquet.bytes.ByteBufferInputStream;
import org.apache.parquet.column.ColumnDescriptor;
import org.apache.parquet.column.ValuesType;
import org.apache.parquet.column.values.ValuesReader;
import org.apache.parquet.column.values.delta.DeltaBinaryPackingValuesReader;
import org.apache.parquet.column.values.rle.RunLengthBitPackingHybridDecoder;
import org.apache.parquet.format.Encoding;
import org.apache.parquet.format.SchemaElement;
import org.apache.parquet.format.Type;
import org.apache.parquet.io.api.Binary;
import org.apache.parquet.schema.PrimitiveType;
import org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName;
import org.apache.parquet.schema.Type.Repetition;
import org.jspecify.annotations.Nullable;

/**
 * Decodes the values in a chunk's pages. Parquet's library needs a whole page on the heap, so the
 * encodings in which long texts nearly always come are streamed here instead.
 */
final class PageValues implements Closeable {
  private static final int HEAP_DICTIONARY_BYTES = 4 << 20;
  private static final int INT96_BYTES = 12;

  /** The values of one page. */
  interface Values {
    /**
     * Returns the size of the next value in the plain encoding, and writes that if asked to. A
     * boolean is a whole byte.
     */
    long next(@Nullable OutputStream plain) throws IOException;
  }

  private final SchemaElement column;
  private final Scratch scratch;
  private final byte[] buffer = new byte[1 << 16];

  /** Where each of the dictionary's values begins, and then its end. */
  private long[] starts = {0};

  private byte[] smallDictionary = {};
  private @Nullable FileChannel largeDictionary;

  PageValues(SchemaElement column, Scratch scratch) {
    this.column = column;
    this.scratch = scratch;
  }

  void readDictionary(int count, int bytes, InputStream page) throws IOException {
    if (bytes <= HEAP_DICTIONARY_BYTES) {
      ByteArrayOutputStream held = new ByteArrayOutputStream();
      index(count, page, held);
      smallDictionary = held.toByteArray();
    } else {
      Path file = scratch.next("");
      try (OutputStream out = new BufferedOutputStream(Files.newOutputStream(file))) {
        index(count, page, out);
      }
      largeDictionary = FileChannel.open(file, StandardOpenOption.DELETE_ON_CLOSE);
    }
  }

  /** Takes a page from after its levels, and a bound on its number of values. */
  Values of(Encoding encoding, int count, InputStream page) throws IOException {
    if (encoding == Encoding.RLE_DICTIONARY || encoding == Encoding.PLAIN_DICTIONARY) {
      RunLengthBitPackingHybridDecoder ids =
          new RunLengthBitPackingHybridDecoder(
              page.read(), new ByteArrayInputStream(page.readAllBytes()));
      return plain -> lookUp(ids.readInt(), plain);
    }
    if (encoding == Encoding.PLAIN && column.getType() != Type.BOOLEAN) {
      return plain -> copyPlain(page, plain);
    }
    if (encoding == Encoding.DELTA_LENGTH_BYTE_ARRAY) {
      return afterLengths(count, page);
    }
    ValuesReader reader =
        org.apache.parquet.column.Encoding.valueOf(encoding.name())
            .getValuesReader(descriptor(), ValuesType.VALUES);
    reader.initFromPage(count, ByteBufferInputStream.wrap(ByteBuffer.wrap(page.readAllBytes())));
    return plain -> encode(reader, plain == null ? OutputStream.nullOutputStream() : plain);
  }

  @Override
  public void close() throws IOException {
    if (largeDictionary != null) {
      largeDictionary.close();
    }
  }

  /** The lengths come first, and only decoding them shows where they end. */
  private Values afterLengths(int count, InputStream page) throws IOException {
    byte[] start = page.readNBytes(Math.toIntExact((long) count * Long.BYTES + buffer.length));
    ByteBufferInputStream rest = ByteBufferInputStream.wrap(ByteBuffer.wrap(start));
    ValuesReader lengths = new DeltaBinaryPackingValuesReader();
    lengths.initFromPage(count, rest);
    InputStream texts = new SequenceInputStream(rest, page);
    return plain -> copyText(texts, lengths.readInteger(), plain);
  }

  private void index(int count, InputStream page, OutputStream out) throws IOException {
    LongStream.Builder positions = LongStream.builder().add(0);
    long end = 0;
    for (int i = 0; i < count; i++) {
      end += copyPlain(page, out);
      positions.add(end);
    }
    starts = positions.build().toArray();
  }

  private long lookUp(int id, @Nullable OutputStream plain) throws IOException {
    long bytes = starts[id + 1] - starts[id];
    if (plain != null && largeDictionary != null) {
      copy(Channels.newInputStream(largeDictionary.position(starts[id])), bytes, plain);
    } else if (plain != null) {
      plain.write(smallDictionary, (int) starts[id], (int) bytes);
    }
    return bytes;
  }

  private long copyPlain(InputStream page, @Nullable OutputStream plain) throws IOException {
    if (column.getType() != Type.BYTE_ARRAY) {
      copy(page, fixedBytes(), plain);
      return fixedBytes();
    }
    return copyText(page, EndianUtils.readSwappedUnsignedInteger(page), plain);
  }

  private long copyText(InputStream page, long length, @Nullable OutputStream plain)
      throws IOException {
    if (plain != null) {
      EndianUtils.writeSwappedInteger(plain, (int) length);
    }
    copy(page, length, plain);
    return Integer.BYTES + length;
  }

  private void copy(InputStream in, long bytes, @Nullable OutputStream out) throws IOException {
    for (long left = bytes; left > 0; ) {
      int read = in.read(buffer, 0, (int) Math.min(left, buffer.length));
      if (read < 0) {
        throw new EOFException();
      }
      if (out != null) {
        out.write(buffer, 0, read);
      }
      left -= read;
    }
  }

  private long encode(ValuesReader reader, OutputStream plain) throws IOException {
    switch (column.getType()) {
      case BOOLEAN -> plain.write(reader.readBoolean() ? 1 : 0);
      case INT32 -> EndianUtils.writeSwappedInteger(plain, reader.readInteger());
      case INT64 -> EndianUtils.writeSwappedLong(plain, reader.readLong());
      case FLOAT -> EndianUtils.writeSwappedFloat(plain, reader.readFloat());
      case DOUBLE -> EndianUtils.writeSwappedDouble(plain, reader.readDouble());
      case INT96, FIXED_LEN_BYTE_ARRAY -> reader.readBytes().writeTo(plain);
      case BYTE_ARRAY -> {
        Binary value = reader.readBytes();
        EndianUtils.writeSwappedInteger(plain, value.length());
        value.writeTo(plain);
        return (long) Integer.BYTES + value.length();
      }
    }
    return fixedBytes();
  }

  private int fixedBytes() {
    return switch (column.getType()) {
      case BOOLEAN -> 1;
      case INT32, FLOAT -> Integer.BYTES;
      case INT64, DOUBLE -> Long.BYTES;
      case INT96 -> INT96_BYTES;
      case FIXED_LEN_BYTE_ARRAY, BYTE_ARRAY -> column.getType_length();
    };
  }

  private ColumnDescriptor descriptor() {
    PrimitiveTypeName type =
        column.getType() == Type.BYTE_ARRAY
            ? PrimitiveTypeName.BINARY
            : PrimitiveTypeName.valueOf(column.getType().name());
    return new ColumnDescriptor(
        new String[] {column.getName()},
        new PrimitiveType(Repetition.REQUIRED, type, column.getType_length(), column.getName()),
        0,
        0);
  }
}
