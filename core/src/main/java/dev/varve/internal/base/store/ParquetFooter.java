package dev.varve.internal.base.store;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElseGet;

import java.io.ByteArrayInputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import org.apache.commons.io.EndianUtils;
import org.apache.commons.io.input.ProxyInputStream;
import org.apache.commons.io.output.CountingOutputStream;
import org.apache.parquet.format.ColumnChunk;
import org.apache.parquet.format.ColumnMetaData;
import org.apache.parquet.format.FileMetaData;
import org.apache.parquet.format.RowGroup;
import org.apache.parquet.format.SchemaElement;
import org.apache.parquet.format.Statistics;
import org.apache.parquet.format.Type;
import org.apache.parquet.format.Util;

/** A Parquet file's footer: where its column chunks lie, and the statistics of each. */
public final class ParquetFooter {
  /** A file ends with its footer's length and four fixed bytes. */
  static final int TRAILER = 8;

  /** DuckDB may compare only so much of a text with a row group's statistics. */
  private static final int TEXT_PREFIX = 8;

  /** Some bytes of a file. */
  record Span(long from, long length) {
    long end() {
      return from + length;
    }
  }

  private record Chunk(SchemaElement column, List<Span> spans, Statistics values) {}

  private final List<List<Chunk>> rowGroups = new ArrayList<>();

  /** Takes the footer, and its position in the file. */
  ParquetFooter(InputStream bytes, long position) throws IOException {
    FileMetaData file = Util.readFileMetaData(bytes);
    List<SchemaElement> tops = topOfEachLeaf(file.getSchema());
    for (RowGroup group : file.getRow_groups()) {
      List<Chunk> chunks = new ArrayList<>();
      for (ColumnChunk chunk : group.getColumns()) {
        ColumnMetaData facts = chunk.getMeta_data();
        Statistics values = requireNonNullElseGet(facts.getStatistics(), Statistics::new);
        chunks.add(new Chunk(tops.get(chunks.size()), spans(facts, position), values));
      }
      rowGroups.add(chunks);
    }
  }

  public static FileMetaData read(FileHandle file) throws IOException {
    return read(file.bytes(), file::read);
  }

  public static FileMetaData read(long size, RangeReader file) throws IOException {
    return Util.readFileMetaData(bytesOf(size, file));
  }

  /** Ends a file. */
  public static void write(FileMetaData footer, OutputStream file) throws IOException {
    CountingOutputStream counted = new CountingOutputStream(file);
    Util.writeFileMetaData(footer, counted);
    EndianUtils.writeSwappedInteger(file, counted.getCount());
    writeMagic(file);
  }

  /** Listed depth first from its root. */
  public static List<SchemaElement> schema(FileHandle file) throws IOException {

    FileMetaData start = new FileMetaData();
    // The schema comes first, and even skipping the row groups takes ten times as long.
    InputStream untilSchema =
        new ProxyInputStream(bytesOf(file.bytes(), file::read)) {
          @Override
          protected void beforeRead(int length) throws IOException {
            if (start.isSetSchema()) {
              throw new EOFException();
            }
          }
        };
    try {
      Util.readFileMetaData(untilSchema, new Util.DefaultFileMetaDataConsumer(start));
    } catch (IOException e) {
      if (!start.isSetSchema()) {
        throw e;
      }
    }
    return start.getSchema();
  }

  private static InputStream bytesOf(long size, RangeReader file) throws IOException {
    long end = size - TRAILER;
    int length =
        end < 0
            ? -1
            : ByteBuffer.wrap(read(file, end, Integer.BYTES))
                .order(ByteOrder.LITTLE_ENDIAN)
                .getInt();
    if (length < 0 || length > end) {
      throw new IOException("it does not end as a Parquet file does");
    }
    return new ByteArrayInputStream(read(file, end - length, length));
  }

  /** Begins a file. */
  public static void writeMagic(OutputStream out) throws IOException {
    out.write("PAR1".getBytes(UTF_8));
  }

  /** Where a chunk's first page lies. */
  public static long start(ColumnMetaData chunk) {
    long dictionary = chunk.getDictionary_page_offset();
    return dictionary > 0
        ? Math.min(dictionary, chunk.getData_page_offset())
        : chunk.getData_page_offset();
  }

  private static byte[] read(RangeReader file, long from, int length) throws IOException {
    try (InputStream in = file.read(from, length)) {
      return in.readNBytes(length);
    }
  }

  /** It may name more than DuckDB will read, but never less. */
  List<Span> spans(List<ReadRequest.Column> columns, List<ReadRequest.Range> ranges) {
    return rowGroups.stream()
        .filter(
            chunks ->
                chunks.stream()
                    .noneMatch(chunk -> ranges.stream().anyMatch(range -> misses(chunk, range))))
        .flatMap(List::stream)
        .filter(chunk -> columns.stream().anyMatch(column -> column.is(chunk.column())))
        .flatMap(chunk -> chunk.spans().stream())
        .toList();
  }

  private static List<Span> spans(ColumnMetaData chunk, long footer) {
    Span pages = new Span(start(chunk), chunk.getTotal_compressed_size());
    if (!chunk.isSetBloom_filter_offset()) {
      return List.of(pages);
    }
    long bloom = chunk.getBloom_filter_offset();
    return List.of(
        pages,
        new Span(
            bloom,
            chunk.isSetBloom_filter_length() ? chunk.getBloom_filter_length() : footer - bloom));
  }

  private static boolean misses(Chunk chunk, ReadRequest.Range range) {
    byte[] low = chunk.values().getMin_value();
    byte[] high = chunk.values().getMax_value();
    if (low == null || high == null || !range.column().is(chunk.column())) {
      return false;
    }
    Type type = chunk.column().getType();
    if (range.lower() instanceof Long lower && range.upper() instanceof Long upper) {
      return (type == Type.INT64 || type == Type.INT32)
          && (number(high) < lower || number(low) > upper);
    }
    return type == Type.BYTE_ARRAY
        && (compare(high, range.lower()) < 0 || compare(low, range.upper()) > 0);
  }

  private static long number(byte[] bytes) {
    ByteBuffer value = ByteBuffer.wrap(bytes).order(ByteOrder.LITTLE_ENDIAN);
    return bytes.length == Integer.BYTES ? value.getInt() : value.getLong();
  }

  private static int compare(byte[] stored, Object text) {
    byte[] other = text.toString().getBytes(UTF_8);
    int length = Math.min(TEXT_PREFIX, Math.min(stored.length, other.length));
    return Arrays.compareUnsigned(stored, 0, length, other, 0, length);
  }

  /**
   * A schema's top-level columns, each with its members. It is listed depth first from its root.
   */
  public static List<List<SchemaElement>> columns(List<SchemaElement> schema) {
    List<List<SchemaElement>> columns = new ArrayList<>();
    for (int next = 1; next < schema.size(); ) {
      int start = next;
      for (int open = 1; open > 0; next++) {
        open += schema.get(next).getNum_children() - 1;
      }
      columns.add(schema.subList(start, next));
    }
    return columns;
  }

  /** A row group has a chunk for each leaf. */
  public static int leaves(List<SchemaElement> column) {
    return (int) column.stream().filter(element -> element.getNum_children() == 0).count();
  }

  private static List<SchemaElement> topOfEachLeaf(List<SchemaElement> schema) {
    return columns(schema).stream()
        .flatMap(column -> Collections.nCopies(leaves(column), column.get(0)).stream())
        .toList();
  }
}
