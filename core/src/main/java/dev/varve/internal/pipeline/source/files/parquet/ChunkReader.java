package dev.varve.internal.pipeline.source.files.parquet;

import static java.util.Objects.requireNonNull;

import dev.varve.internal.base.util.Scratch;
import dev.varve.internal.pipeline.source.files.parquet.Chunk.Page;
import java.io.ByteArrayInputStream;
import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.Iterator;
import org.apache.commons.io.EndianUtils;
import org.apache.parquet.bytes.BytesUtils;
import org.apache.parquet.column.values.rle.RunLengthBitPackingHybridDecoder;
import org.apache.parquet.format.DataPageHeader;
import org.apache.parquet.format.DataPageHeaderV2;
import org.apache.parquet.format.Encoding;
import org.jspecify.annotations.Nullable;

/** Goes through a chunk's entries. Each has two levels and, unless it is NULL, a value. */
final class ChunkReader implements Closeable {
  private interface Levels {
    int next() throws IOException;
  }

  private final Chunk chunk;
  private final Iterator<Page> pages;
  private final PageValues decoder;
  private InputStream body = InputStream.nullInputStream();
  private Levels repetitions = () -> 0;
  private Levels definitions = () -> 0;
  private Encoding encoding = Encoding.PLAIN;

  /** Opened at a page's first value, since a page of NULLs may have no bytes for them at all. */
  private PageValues.@Nullable Values values;

  private int leftInPage;
  private int repetition;
  private int definition;

  ChunkReader(Chunk chunk, Scratch scratch) throws IOException {
    this.chunk = chunk;
    this.pages = chunk.pages().iterator();
    this.decoder = new PageValues(chunk.leaf().element(), scratch);
  }

  /** Moves to the next entry, if there is one. The last one's value must have been taken. */
  boolean next() throws IOException {
    while (leftInPage == 0) {
      if (!pages.hasNext()) {
        return false;
      }
      open(pages.next());
    }
    leftInPage--;
    repetition = repetitions.next();
    definition = definitions.next();
    return true;
  }

  /** 0 at the start of a row. */
  int repetition() {
    return repetition;
  }

  int definition() {
    return definition;
  }

  /** See {@link PageValues.Values#next}. A NULL takes no bytes. */
  long take(@Nullable OutputStream plain) throws IOException {
    if (definition < chunk.leaf().definition()) {
      return 0;
    }
    if (values == null) {
      values = decoder.of(encoding, leftInPage + 1, body);
    }
    return values.next(plain);
  }

  @Override
  public void close() throws IOException {
    try (decoder) {
      body.close();
    }
  }

  private void open(Page page) throws IOException {
    body.close();
    values = null;
    InputStream stored = chunk.stored(page);
    if (page.isDictionary()) {
      body = chunk.unpacked(stored);
      decoder.readDictionary(page.values(), page.unpackedBytes(), body);
    } else if (page.header().isSetData_page_header()) {
      DataPageHeader header = page.header().getData_page_header();
      body = chunk.unpacked(stored);
      repetitions = prefixed(chunk.leaf().repetition(), header.getRepetition_level_encoding());
      definitions = prefixed(chunk.leaf().definition(), header.getDefinition_level_encoding());
      encoding = header.getEncoding();
      leftInPage = page.values();
    } else {
      DataPageHeaderV2 header = requireNonNull(page.header().getData_page_header_v2());
      repetitions =
          levels(chunk.leaf().repetition(), stored, header.getRepetition_levels_byte_length());
      definitions =
          levels(chunk.leaf().definition(), stored, header.getDefinition_levels_byte_length());
      boolean packed = header.isIs_compressed() && header.getNum_nulls() < header.getNum_values();
      body = packed ? chunk.unpacked(stored) : stored;
      encoding = header.getEncoding();
      leftInPage = page.values();
    }
  }

  private Levels prefixed(int greatest, Encoding kind) throws IOException {
    if (greatest > 0 && kind != Encoding.RLE) {
      throw new IOException("No decoder for levels in " + kind);
    }
    return levels(greatest, body, greatest == 0 ? 0 : EndianUtils.readSwappedInteger(body));
  }

  private static Levels levels(int greatest, InputStream in, int bytes) throws IOException {
    InputStream encoded = new ByteArrayInputStream(in.readNBytes(bytes));
    return greatest == 0
        ? () -> 0
        : new RunLengthBitPackingHybridDecoder(BytesUtils.getWidthFromMaxInt(greatest), encoded)
            ::readInt;
  }
}
