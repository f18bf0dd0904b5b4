package dev.varve.internal.pipeline.source.files.parquet;

import dev.varve.internal.pipeline.source.files.parquet.Chunk.Page;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.Iterator;
import java.util.List;
import org.apache.commons.io.IOUtils;
import org.apache.parquet.bytes.BytesInput;
import org.apache.parquet.column.ColumnDescriptor;
import org.apache.parquet.column.Encoding;
import org.apache.parquet.column.page.DataPage;
import org.apache.parquet.column.page.DataPageV1;
import org.apache.parquet.column.page.DataPageV2;
import org.apache.parquet.column.page.DictionaryPage;
import org.apache.parquet.column.page.PageReadStore;
import org.apache.parquet.column.page.PageReader;
import org.apache.parquet.format.DataPageHeader;
import org.apache.parquet.format.DataPageHeaderV2;
import org.apache.parquet.format.PageType;
import org.jspecify.annotations.Nullable;

/** Gives a row group to Parquet's assembly of records, one page of each column at a time. */
record RowGroupPages(List<ColumnDescriptor> columns, List<Chunk> chunks, long rows)
    implements PageReadStore {
  @Override
  public long getRowCount() {
    return rows;
  }

  @Override
  public PageReader getPageReader(ColumnDescriptor column) {
    try {
      return new ColumnPages(chunks.get(columns.indexOf(column)));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static final class ColumnPages implements PageReader {
    private final Chunk chunk;
    private final Iterator<Page> dataPages;
    private final @Nullable DictionaryPage dictionary;

    ColumnPages(Chunk chunk) throws IOException {
      List<Page> pages = chunk.pages();
      this.chunk = chunk;
      this.dataPages =
          pages.stream()
              .filter(
                  page -> !page.isDictionary() && page.header().getType() != PageType.INDEX_PAGE)
              .iterator();
      Page first = pages.isEmpty() ? null : pages.get(0);
      this.dictionary =
          first == null || !first.isDictionary()
              ? null
              : new DictionaryPage(
                  unpacked(chunk.stored(first), first.unpackedBytes()),
                  first.values(),
                  encoding(first.header().getDictionary_page_header().getEncoding()));
    }

    @Override
    public @Nullable DictionaryPage readDictionaryPage() {
      return dictionary;
    }

    @Override
    public long getTotalValueCount() {
      return chunk.facts().getNum_values();
    }

    @Override
    public @Nullable DataPage readPage() {
      if (!dataPages.hasNext()) {
        return null;
      }
      Page page = dataPages.next();
      try {
        return page.header().isSetData_page_header() ? firstVersion(page) : secondVersion(page);
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }

    private DataPage firstVersion(Page page) throws IOException {
      DataPageHeader header = page.header().getData_page_header();
      return new DataPageV1(
          unpacked(chunk.stored(page), page.unpackedBytes()),
          page.values(),
          page.unpackedBytes(),
          null,
          encoding(header.getRepetition_level_encoding()),
          encoding(header.getDefinition_level_encoding()),
          encoding(header.getEncoding()));
    }

    private DataPage secondVersion(Page page) throws IOException {
      DataPageHeaderV2 header = page.header().getData_page_header_v2();
      InputStream stored = chunk.stored(page);
      BytesInput repetitions = bytes(stored, header.getRepetition_levels_byte_length());
      BytesInput definitions = bytes(stored, header.getDefinition_levels_byte_length());
      int length = (int) (page.unpackedBytes() - repetitions.size() - definitions.size());
      return DataPageV2.uncompressed(
          header.getNum_rows(),
          header.getNum_nulls(),
          page.values(),
          repetitions,
          definitions,
          encoding(header.getEncoding()),
          header.isIs_compressed() && length > 0 ? unpacked(stored, length) : bytes(stored, length),
          null);
    }

    private BytesInput unpacked(InputStream stored, int length) throws IOException {
      try (InputStream in = chunk.unpacked(stored)) {
        return bytes(in, length);
      }
    }

    private static BytesInput bytes(InputStream in, int length) throws IOException {
      return BytesInput.from(IOUtils.readFully(in, length));
    }

    private static Encoding encoding(org.apache.parquet.format.Encoding stated) {
      return Encoding.valueOf(stated.name());
    }
  }
}
