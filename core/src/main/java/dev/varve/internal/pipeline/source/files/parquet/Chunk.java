package dev.varve.internal.pipeline.source.files.parquet;

import com.github.luben.zstd.ZstdInputStream;
import dev.varve.internal.base.store.ParquetFooter;
import dev.varve.internal.pipeline.source.files.packing.SnappyBlocks;
import java.io.BufferedInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.zip.GZIPInputStream;
import org.apache.commons.compress.compressors.lz4.BlockLZ4CompressorInputStream;
import org.apache.commons.io.input.BoundedInputStream;
import org.apache.parquet.format.ColumnMetaData;
import org.apache.parquet.format.FieldRepetitionType;
import org.apache.parquet.format.PageHeader;
import org.apache.parquet.format.RowGroup;
import org.apache.parquet.format.SchemaElement;
import org.apache.parquet.format.Type;
import org.apache.parquet.format.Util;

/** The values of one leaf column within one row group of an open file. */
record Chunk(FileChannel file, Leaf leaf, ColumnMetaData facts) {

  private static final int HEADER_BUFFER = 256;
  private static final int PAGE_BUFFER = 1 << 16;

  /** A column without members, and its greatest repetition and definition levels. */
  record Leaf(SchemaElement element, int repetition, int definition) {
    /** Takes a schema that is listed depth first from its root. */
    static List<Leaf> of(List<SchemaElement> schema) {
      Iterator<SchemaElement> elements = schema.iterator();
      List<Leaf> leaves = new ArrayList<>();
      new Leaf(elements.next(), 0, 0).addMembers(elements, leaves);
      return leaves;
    }

    private void addMembers(Iterator<SchemaElement> elements, List<Leaf> leaves) {
      for (int i = 0; i < element.getNum_children(); i++) {
        SchemaElement next = elements.next();
        FieldRepetitionType kind = next.getRepetition_type();
        Leaf member =
            new Leaf(
                next,
                repetition + (kind == FieldRepetitionType.REPEATED ? 1 : 0),
                definition + (kind == FieldRepetitionType.REQUIRED ? 0 : 1));
        if (next.getNum_children() == 0) {
          leaves.add(member);
        } else {
          member.addMembers(elements, leaves);
        }
      }
    }

    /** Whether a row may hold much of it. */
    boolean mayBeLong() {
      return repetition > 0
          || element.getType() == Type.BYTE_ARRAY
          || element.getType_length() > Long.BYTES * 2;
    }
  }

  /** {@code body} is the position after the header. */
  record Page(PageHeader header, long body) {
    int values() {
      return switch (header.getType()) {
        case DATA_PAGE -> header.getData_page_header().getNum_values();
        case DATA_PAGE_V2 -> header.getData_page_header_v2().getNum_values();
        case DICTIONARY_PAGE -> header.getDictionary_page_header().getNum_values();
        case INDEX_PAGE -> 0;
      };
    }

    boolean isDictionary() {
      return header.isSetDictionary_page_header();
    }

    int unpackedBytes() {
      return header.getUncompressed_page_size();
    }
  }

  static List<Chunk> of(FileChannel file, List<Leaf> leaves, RowGroup group) {
    List<Chunk> chunks = new ArrayList<>();
    for (Leaf leaf : leaves) {
      chunks.add(new Chunk(file, leaf, group.getColumns().get(chunks.size()).getMeta_data()));
    }
    return chunks;
  }

  /** Reads only their headers. */
  List<Page> pages() throws IOException {
    List<Page> pages = new ArrayList<>();
    long position = ParquetFooter.start(facts);
    for (long values = 0; values < facts.getNum_values(); ) {
      BoundedInputStream in = bytes(position, Long.MAX_VALUE, HEADER_BUFFER);
      Page page = new Page(Util.readPageHeader(in), position + in.getCount());
      if (page.header.getCompressed_page_size() < 0 || page.values() < 0) {
        throw new IOException("A page has a negative size");
      }
      pages.add(page);
      position = page.body + page.header.getCompressed_page_size();
      values += page.isDictionary() ? 0 : page.values();
    }
    return pages;
  }

  /** A page as it is stored. A file can be read for only one page at a time. */
  InputStream stored(Page page) throws IOException {
    return bytes(page.body, page.header.getCompressed_page_size(), PAGE_BUFFER);
  }

  /** Unpacks as it is read, since a single page may be larger than the heap. */
  InputStream unpacked(InputStream stored) throws IOException {
    return new BufferedInputStream(
        switch (facts.getCodec()) {
          case UNCOMPRESSED -> stored;
          case SNAPPY -> SnappyBlocks.block(stored);
          case GZIP -> new GZIPInputStream(stored);
          case ZSTD -> new ZstdInputStream(stored);
          case LZ4_RAW -> new BlockLZ4CompressorInputStream(stored);
          case BROTLI, LZO, LZ4 -> throw new IOException("No codec for " + facts.getCodec());
        });
  }

  private BoundedInputStream bytes(long from, long length, int buffer) throws IOException {
    return BoundedInputStream.builder()
        .setInputStream(
            new BufferedInputStream(Channels.newInputStream(file.position(from)), buffer))
        .setMaxCount(length)
        .setPropagateClose(false)
        .get();
  }
}
