package dev.varve.internal.pipeline.source.files.parquet;

import com.github.luben.zstd.ZstdOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import org.apache.commons.io.EndianUtils;
import org.apache.commons.io.output.CountingOutputStream;
import org.apache.commons.io.output.UnsynchronizedByteArrayOutputStream;
import org.apache.parquet.bytes.BytesInput;
import org.apache.parquet.bytes.BytesUtils;
import org.apache.parquet.bytes.HeapByteBufferAllocator;
import org.apache.parquet.column.values.rle.RunLengthBitPackingHybridEncoder;
import org.apache.parquet.format.ColumnChunk;
import org.apache.parquet.format.ColumnMetaData;
import org.apache.parquet.format.CompressionCodec;
import org.apache.parquet.format.DataPageHeader;
import org.apache.parquet.format.Encoding;
import org.apache.parquet.format.PageHeader;
import org.apache.parquet.format.PageType;
import org.apache.parquet.format.Type;
import org.apache.parquet.format.Util;

/** Gathers some of a chunk's entries, and writes them as a new chunk of one plain page. */
final class ChunkWriter {
  private static final int FIRST_SLAB = 64;
  private static final int LARGEST_SLAB = 1 << 20;

  private final Chunk source;
  private final RunLengthBitPackingHybridEncoder repetitions;
  private final RunLengthBitPackingHybridEncoder definitions;
  private final UnsynchronizedByteArrayOutputStream values =
      UnsynchronizedByteArrayOutputStream.builder().get();
  private final UnsynchronizedByteArrayOutputStream packed =
      UnsynchronizedByteArrayOutputStream.builder().get();
  private int entries;

  ChunkWriter(Chunk source) {
    this.source = source;
    this.repetitions = levels(source.leaf().repetition());
    this.definitions = levels(source.leaf().definition());
  }

  /** Takes the entry that the reader is at. */
  void add(ChunkReader reader) throws IOException {
    repetitions.writeInt(reader.repetition());
    definitions.writeInt(reader.definition());
    reader.take(values);
    entries++;
  }

  /**
   * Appends the entries since the last call to a file, all of which has gone through the stream.
   */
  ColumnChunk flush(CountingOutputStream file) throws IOException {
    CountingOutputStream page = new CountingOutputStream(new ZstdOutputStream(packed, 1));
    try (page) {
      write(repetitions, source.leaf().repetition(), page);
      write(definitions, source.leaf().definition(), page);
      if (source.facts().getType() == Type.BOOLEAN) {
        page.write(asBits(values.toByteArray()));
      } else {
        values.writeTo(page);
      }
    }
    long start = file.getByteCount();
    Util.writePageHeader(
        new PageHeader(PageType.DATA_PAGE, page.getCount(), packed.size())
            .setData_page_header(
                new DataPageHeader(entries, Encoding.PLAIN, Encoding.RLE, Encoding.RLE)),
        file);
    long header = file.getByteCount() - start;
    packed.writeTo(file);
    ColumnMetaData facts =
        new ColumnMetaData(
            source.facts().getType(),
            List.of(Encoding.PLAIN, Encoding.RLE),
            source.facts().getPath_in_schema(),
            CompressionCodec.ZSTD,
            entries,
            header + page.getCount(),
            header + packed.size(),
            start);
    values.reset();
    packed.reset();
    entries = 0;
    return new ColumnChunk(0).setMeta_data(facts);
  }

  private static RunLengthBitPackingHybridEncoder levels(int greatest) {
    return new RunLengthBitPackingHybridEncoder(
        BytesUtils.getWidthFromMaxInt(greatest),
        FIRST_SLAB,
        LARGEST_SLAB,
        HeapByteBufferAllocator.getInstance());
  }

  private static void write(
      RunLengthBitPackingHybridEncoder levels, int greatest, OutputStream page) throws IOException {
    if (greatest > 0) {
      BytesInput bytes = levels.toBytes();
      EndianUtils.writeSwappedInteger(page, (int) bytes.size());
      bytes.writeAllTo(page);
    }
    levels.reset();
  }

  private static byte[] asBits(byte[] booleans) {
    BitSet bits = new BitSet();
    for (int i = 0; i < booleans.length; i++) {
      bits.set(i, booleans[i] != 0);
    }
    return Arrays.copyOf(bits.toByteArray(), (booleans.length + Byte.SIZE - 1) / Byte.SIZE);
  }
}
