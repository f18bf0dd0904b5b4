package dev.varve.internal.pipeline.source;

import static org.apache.parquet.format.Type.BYTE_ARRAY;
import static org.apache.parquet.format.Type.DOUBLE;
import static org.apache.parquet.format.Type.FLOAT;
import static org.apache.parquet.format.Type.INT32;
import static org.apache.parquet.format.Type.INT64;

import dev.varve.internal.base.schema.Type;
import dev.varve.internal.base.store.ParquetFooter;
import java.io.BufferedOutputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import org.apache.commons.io.output.CountingOutputStream;
import org.apache.parquet.bytes.BytesUtils;
import org.apache.parquet.format.ColumnChunk;
import org.apache.parquet.format.ColumnMetaData;
import org.apache.parquet.format.CompressionCodec;
import org.apache.parquet.format.ConvertedType;
import org.apache.parquet.format.DataPageHeader;
import org.apache.parquet.format.DictionaryPageHeader;
import org.apache.parquet.format.Encoding;
import org.apache.parquet.format.FieldRepetitionType;
import org.apache.parquet.format.FileMetaData;
import org.apache.parquet.format.PageHeader;
import org.apache.parquet.format.PageType;
import org.apache.parquet.format.RowGroup;
import org.apache.parquet.format.SchemaElement;
import org.apache.parquet.format.Util;

/**
 * One column of a Parquet file in scratch space, as a single page that is neither encoded nor
 * compressed, and has no statistics. So a value is only copied, here and in DuckDB. A short value
 * that all rows share is written once. A row that is given no value is NULL.
 */
public final class PlainPage {
  private static final VarHandle INT =
      MethodHandles.byteArrayViewVarHandle(int[].class, ByteOrder.LITTLE_ENDIAN);
  private static final VarHandle LONG =
      MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);

  /** A longer value is written for each row, since a file's size tells how large its rows are. */
  private static final int MOST_REPEATED_BYTES = 32;

  private static final int LONGEST_FIRST_LENGTH = 1 << 18;

  private final SchemaElement column;
  private final int numberBytes;
  private byte[] values = new byte[0];
  private int size;

  /** The room that was last given back. Taking as much at once saves copying the values often. */
  private int lastLength;

  /** A bit for each row, set where it has a value. */
  private byte[] present = new byte[0];

  /** A boolean is stored as an int, and a decimal has at most 18 digits. */
  public PlainPage(String name, Type type) {
    column = describe(type).setName(name).setRepetition_type(FieldRepetitionType.OPTIONAL);
    numberBytes =
        switch (column.getType()) {
          case INT32, FLOAT -> Integer.BYTES;
          default -> Long.BYTES;
        };
  }

  /** Writes a file of one row group, and empties the pages. */
  public static void write(List<PlainPage> pages, int rows, Path file) throws IOException {
    List<SchemaElement> schema = new ArrayList<>();
    schema.add(new SchemaElement("schema").setNum_children(pages.size()));
    List<ColumnChunk> chunks = new ArrayList<>();
    try (CountingOutputStream out =
        new CountingOutputStream(new BufferedOutputStream(Files.newOutputStream(file)))) {
      ParquetFooter.writeMagic(out);
      for (PlainPage page : pages) {
        schema.add(page.column);
        chunks.add(page.writeTo(out, rows));
      }
      RowGroup group = new RowGroup(chunks, out.getByteCount(), rows);
      ParquetFooter.write(new FileMetaData(1, schema, rows, List.of(group)), out);
    }
  }

  public String name() {
    return column.getName();
  }

  /** Takes the bits that Parquet stores for a value of any type but text. */
  public void add(int row, long bits) {
    makeRoom(row, Long.BYTES);
    LONG.set(values, size, bits);
    size += numberBytes;
  }

  /** Adds some of an array's values, each to the row that lies as far after a first. */
  public void addAll(int firstRow, long[] bits, int from, int to) {
    makeRoom(firstRow + to - 1, Long.BYTES * (to - from));
    byte[] page = values;
    int at = size;
    if (numberBytes == Long.BYTES) {
      for (int i = 0; i < to - from; i++) {
        LONG.set(page, at + i * Long.BYTES, bits[from + i]);
      }
    } else {
      for (int i = 0; i < to - from; i++) {
        INT.set(page, at + i * Integer.BYTES, (int) bits[from + i]);
      }
    }
    size += numberBytes * (to - from);
    for (int row = firstRow + from, end = firstRow + to; row < end; row = (row | 7) + 1) {
      present[row >>> 3] |= (byte) (((1 << Math.min(Byte.SIZE, end - row)) - 1) << (row & 7));
    }
  }

  public void add(int row, byte[] text, int start, int length) {
    makeRoom(row, Integer.BYTES + length);
    INT.set(values, size, length);
    System.arraycopy(text, start, values, size + Integer.BYTES, length);
    size += Integer.BYTES + length;
  }

  /** Gives back the memory of an empty page. */
  public void free() {
    lastLength = Math.min(values.length, LONGEST_FIRST_LENGTH);
    values = new byte[0];
    present = new byte[0];
  }

  private void makeRoom(int row, int length) {
    if (values.length - size < length || row >>> 3 >= present.length) {
      grow(row, length);
    }
    present[row >>> 3] |= (byte) (1 << (row & 7));
  }

  private void grow(int row, int length) {
    if (values.length - size < length) {
      values = Arrays.copyOf(values, Math.max(lastLength, size + size / 2 + length + 64));
    }
    if (row >>> 3 >= present.length) {
      present = Arrays.copyOf(present, row / 4 + 64);
    }
  }

  private ColumnChunk writeTo(CountingOutputStream out, int rows) throws IOException {
    long start = out.getByteCount();
    ColumnMetaData chunk =
        new ColumnMetaData(
            column.getType(),
            List.of(Encoding.PLAIN, Encoding.RLE),
            List.of(column.getName()),
            CompressionCodec.UNCOMPRESSED,
            rows,
            0,
            0,
            start);
    int repeated = repeatedBytes();
    if (repeated == 0) {
      writeData(out, rows, Encoding.PLAIN, values, size);
    } else {
      Util.writePageHeader(
          new PageHeader(PageType.DICTIONARY_PAGE, repeated, repeated)
              .setDictionary_page_header(new DictionaryPageHeader(1, Encoding.PLAIN)),
          out);
      out.write(values, 0, repeated);
      chunk
          .setEncodings(List.of(Encoding.PLAIN, Encoding.RLE, Encoding.RLE_DICTIONARY))
          .setDictionary_page_offset(start)
          .setData_page_offset(out.getByteCount());
      ByteArrayOutputStream indexes = new ByteArrayOutputStream();
      // The bits of an index.
      indexes.write(1);
      writeRun(indexes, size / repeated, 0);
      writeData(out, rows, Encoding.RLE_DICTIONARY, indexes.toByteArray(), indexes.size());
    }
    // Or every column that has ever had a large value would keep the room for it.
    values = size < values.length / 4 ? new byte[0] : values;
    size = 0;
    Arrays.fill(present, (byte) 0);
    long bytes = out.getByteCount() - start;
    return new ColumnChunk(0)
        .setMeta_data(chunk.setTotal_compressed_size(bytes).setTotal_uncompressed_size(bytes));
  }

  /** The bytes of a short value that all are equal to, or 0. */
  private int repeatedBytes() {
    if (size == 0) {
      return 0;
    }
    int bytes =
        column.getType() == BYTE_ARRAY ? Integer.BYTES + (int) INT.get(values, 0) : numberBytes;
    return bytes <= MOST_REPEATED_BYTES
            && size % bytes == 0
            && Arrays.equals(values, 0, size - bytes, values, bytes, size)
        ? bytes
        : 0;
  }

  private void writeData(OutputStream out, int rows, Encoding encoding, byte[] data, int length)
      throws IOException {
    ByteArrayOutputStream levels = definitionLevels(rows);
    int pageBytes = Integer.BYTES + levels.size() + length;
    Util.writePageHeader(
        new PageHeader(PageType.DATA_PAGE, pageBytes, pageBytes)
            .setData_page_header(new DataPageHeader(rows, encoding, Encoding.RLE, Encoding.RLE)),
        out);
    BytesUtils.writeIntLittleEndian(out, levels.size());
    levels.writeTo(out);
    out.write(data, 0, length);
  }

  /** One run. If that says that no row is NULL, DuckDB copies the values without a look at each. */
  private ByteArrayOutputStream definitionLevels(int rows) throws IOException {
    ByteArrayOutputStream levels = new ByteArrayOutputStream();
    int count = size == 0 ? 0 : BitSet.valueOf(present).cardinality();
    if (count == 0 || count == rows) {
      writeRun(levels, rows, count == 0 ? 0 : 1);
    } else {
      int groups = BytesUtils.paddedByteCountFromBits(rows);
      BytesUtils.writeUnsignedVarInt((groups << 1) | 1, levels);
      levels.write(Arrays.copyOf(present, groups));
    }
    return levels;
  }

  private static void writeRun(OutputStream out, int length, int bit) throws IOException {
    BytesUtils.writeUnsignedVarInt(length << 1, out);
    out.write(bit);
  }

  private static SchemaElement describe(Type type) {
    SchemaElement column = new SchemaElement();
    if (type instanceof Type.Decimal decimal) {
      return column
          .setType(INT64)
          .setConverted_type(ConvertedType.DECIMAL)
          .setPrecision(decimal.precision())
          .setScale(decimal.scale());
    }
    return switch ((Type.Scalar) type) {
      case INT, BOOLEAN -> column.setType(INT32);
      case LONG -> column.setType(INT64);
      case FLOAT -> column.setType(FLOAT);
      case DOUBLE -> column.setType(DOUBLE);
      case DATE -> column.setType(INT32).setConverted_type(ConvertedType.DATE);
      case TIMESTAMP -> column.setType(INT64).setConverted_type(ConvertedType.TIMESTAMP_MICROS);
      case BINARY -> column.setType(BYTE_ARRAY);
      case STRING -> column.setType(BYTE_ARRAY).setConverted_type(ConvertedType.UTF8);
      default -> throw new IllegalArgumentException("No page holds " + type);
    };
  }
}
