package dev.varve.internal.format.parquet;

import static java.util.Objects.requireNonNull;

import dev.varve.internal.base.sql.Session;
import dev.varve.internal.base.sql.Sql;
import dev.varve.internal.base.store.FileHandle;
import dev.varve.internal.base.store.ParquetFooter;
import dev.varve.internal.format.DataFile;
import dev.varve.internal.format.FileShape;
import dev.varve.internal.format.NewFile;
import dev.varve.internal.format.StoredField;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.LongFunction;
import java.util.stream.IntStream;
import org.apache.parquet.format.ColumnChunk;
import org.apache.parquet.format.ColumnMetaData;
import org.apache.parquet.format.FileMetaData;
import org.apache.parquet.format.RowGroup;
import org.apache.parquet.format.SchemaElement;

/**
 * Makes a table's file from another's without decoding it: the columns that they share are copied
 * as they lie, compressed. DuckDB writes the rest, which are the same in every row, and the schema.
 */
public final class ColumnChunkCopier {

  /** A top-level column: its part of the schema, and the position of its first chunk. */
  private record Tree(List<SchemaElement> elements, int firstChunk) {
    int chunks() {
      return ParquetFooter.leaves(elements);
    }

    boolean is(StoredField field) {
      return field.isStoredAs(elements.get(0));
    }

    /** All that decides how its pages are read. */
    List<SchemaElement> layout() {
      List<SchemaElement> layout = elements.stream().map(SchemaElement::new).toList();
      layout.forEach(SchemaElement::unsetField_id);
      layout.get(0).setName("");
      return layout;
    }
  }

  private record Parquet(Path path, FileMetaData footer) {
    static Parquet at(Path path) throws IOException {
      return new Parquet(path, ParquetFooter.read(new FileHandle.Local(path)));
    }

    List<Tree> trees() {
      List<Tree> trees = new ArrayList<>();
      int chunk = 0;
      for (List<SchemaElement> column : ParquetFooter.columns(footer.getSchema())) {
        trees.add(new Tree(column, chunk));
        chunk += ParquetFooter.leaves(column);
      }
      return trees;
    }
  }

  private final Session session;
  private final FileShape shape;
  private final Map<String, StoredField> shared;
  private final LongFunction<Sql> rest;
  private final Map<Long, Parquet> stocks = new ConcurrentHashMap<>();

  /**
   * @param shared the other table's column for some of this one's, by name
   * @param rest a query of all this table's columns, with a given number of rows
   */
  public ColumnChunkCopier(
      Session session, FileShape shape, Map<String, StoredField> shared, LongFunction<Sql> rest) {
    this.session = session;
    this.shape = shape;
    this.shared = shared;
    this.rest = rest;
  }

  /**
   * The files must have no dead rows. One that is not just as this table's own would be is left
   * out. Each copy goes to the disk while the next are made.
   */
  public List<NewFile> of(List<DataFile> files) {
    Queue<CompletableFuture<Void>> flushes = new ConcurrentLinkedQueue<>();
    List<NewFile> made =
        session
            .cores()
            .map(
                files,
                file -> {
                  Optional<NewFile> copy = of(file);
                  flushes.add(NewFile.flush(copy.stream().toList()));
                  return copy;
                })
            .stream()
            .flatMap(Optional::stream)
            .toList();
    flushes.forEach(CompletableFuture::join);
    return made;
  }

  private Optional<NewFile> of(DataFile file) {
    try {
      Parquet source = Parquet.at(file.handle().fetch(session.scratch()));
      addStocks(source);
      boolean whole =
          stocks.values().stream().allMatch(stock -> stock.footer.getRow_groupsSize() == 1);
      if (!whole || file.rows() == 0) {
        return Optional.empty();
      }
      Parquet stock = stocks.values().iterator().next();
      Optional<Map<Integer, Integer>> chunks = sharedChunks(source, stock);
      return chunks.isEmpty() ? Optional.empty() : Optional.of(write(source, stock, chunks.get()));
    } catch (IOException e) {
      throw new UncheckedIOException("Cannot copy the columns of " + file.handle(), e);
    }
  }

  /** The other columns, for each length of row group. */
  private synchronized void addStocks(Parquet source) throws IOException {
    for (RowGroup group : source.footer.getRow_groups()) {
      if (!stocks.containsKey(group.getNum_rows())) {
        Path file =
            new ParquetWriter(session, shape)
                .oneRowGroup(rest.apply(group.getNum_rows()), shape.fields());
        stocks.put(group.getNum_rows(), Parquet.at(file));
      }
    }
  }

  /** For each chunk of a row group that can be copied, its position in the source's. */
  private Optional<Map<Integer, Integer>> sharedChunks(Parquet source, Parquet stock) {
    // Readers decide by the writer's name which statistics to trust.
    if (!Objects.equals(source.footer.getCreated_by(), stock.footer.getCreated_by())
        || firstChunk(source).getCodec() != firstChunk(stock).getCodec()) {
      return Optional.empty();
    }
    Map<Integer, Integer> chunks = new HashMap<>();
    List<Tree> held = source.trees();
    List<Tree> wanted = stock.trees();
    int found = 0;
    for (int i = 0; i < wanted.size(); i++) {
      StoredField field = shared.get(shape.fields().get(i).name());
      Tree to = wanted.get(i);
      Tree from =
          held.stream().filter(tree -> field != null && tree.is(field)).findFirst().orElse(null);
      if (from != null && from.layout().equals(to.layout())) {
        found++;
        IntStream.range(0, to.chunks())
            .forEach(n -> chunks.put(to.firstChunk + n, from.firstChunk + n));
      }
    }
    return found == shared.size() ? Optional.of(chunks) : Optional.empty();
  }

  private NewFile write(Parquet source, Parquet anyStock, Map<Integer, Integer> copied)
      throws IOException {
    Path path = session.scratch().next(".parquet");
    List<RowGroup> groups = new ArrayList<>();
    try (FileChannel out =
        FileChannel.open(path, StandardOpenOption.CREATE_NEW, StandardOpenOption.WRITE)) {
      OutputStream stream = Channels.newOutputStream(out);
      ParquetFooter.writeMagic(stream);
      for (RowGroup group : source.footer.getRow_groups()) {
        Parquet stock = requireNonNull(stocks.get(group.getNum_rows()));
        long start = out.position();
        List<ColumnChunk> chunks = new ArrayList<>();
        for (ColumnChunk own : stock.footer.getRow_groups().get(0).getColumns()) {
          Integer from = copied.get(chunks.size());
          ColumnChunk chunk =
              from == null
                  ? copy(stock.path, own, out)
                  : copy(source.path, group.getColumns().get(from), out);
          chunk.getMeta_data().setPath_in_schema(own.getMeta_data().getPath_in_schema());
          chunks.add(chunk);
        }
        long bytes =
            chunks.stream()
                .mapToLong(chunk -> chunk.getMeta_data().getTotal_uncompressed_size())
                .sum();
        groups.add(
            new RowGroup(chunks, bytes, group.getNum_rows())
                .setFile_offset(start)
                .setTotal_compressed_size(out.position() - start));
      }
      ParquetFooter.write(
          new FileMetaData(anyStock.footer)
              .setRow_groups(groups)
              .setNum_rows(source.footer.getNum_rows()),
          stream);
      return new NewFile(
          new FileHandle.Local(path), source.footer.getNum_rows(), out.position(), List.of());
    }
  }

  /** Indexes and Bloom filters lie elsewhere in the file, and stay behind. */
  private static ColumnChunk copy(Path file, ColumnChunk chunk, FileChannel out)
      throws IOException {
    ColumnMetaData facts = new ColumnMetaData(chunk.getMeta_data());
    long from = ParquetFooter.start(facts);
    long shift = out.position() - from;
    try (FileChannel in = FileChannel.open(file)) {
      long end = from + facts.getTotal_compressed_size();
      if (end > in.size()) {
        throw new IOException("it is shorter than its footer says");
      }
      for (long at = from; at < end; ) {
        at += in.transferTo(at, end - at, out);
      }
    }
    facts.setData_page_offset(facts.getData_page_offset() + shift);
    if (facts.getDictionary_page_offset() > 0) {
      facts.setDictionary_page_offset(facts.getDictionary_page_offset() + shift);
    }
    facts.unsetBloom_filter_offset();
    facts.unsetBloom_filter_length();
    return new ColumnChunk(0).setMeta_data(facts);
  }

  private static ColumnMetaData firstChunk(Parquet file) {
    return file.footer.getRow_groups().get(0).getColumns().get(0).getMeta_data();
  }
}
