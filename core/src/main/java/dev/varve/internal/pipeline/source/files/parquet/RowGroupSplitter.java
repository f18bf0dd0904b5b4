package dev.varve.internal.pipeline.source.files.parquet;

import static dev.varve.internal.base.sql.RowSizes.VALUE_BYTES;
import static dev.varve.internal.base.sql.RowSizes.VECTOR_ROWS;

import dev.varve.internal.base.sql.RowSizes;
import dev.varve.internal.base.store.FileHandle;
import dev.varve.internal.base.store.ParquetFooter;
import dev.varve.internal.base.util.FullDisk;
import dev.varve.internal.base.util.Scratch;
import dev.varve.internal.pipeline.source.files.parquet.Chunk.Leaf;
import dev.varve.internal.pipeline.source.files.parquet.Chunk.Page;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.commons.io.output.CountingOutputStream;
import org.apache.parquet.format.ColumnChunk;
import org.apache.parquet.format.FileMetaData;
import org.apache.parquet.format.RowGroup;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Splits those row groups of an input file that DuckDB could not read within its memory, because
 * their {@linkplain RowSizes rows are wide} or a page is huge. Rows keep their order and values.
 */
final class RowGroupSplitter {
  private static final Logger LOG = LoggerFactory.getLogger(RowGroupSplitter.class);

  /** A column of one piece is gathered on the heap, whose size is not Varve's to choose. */
  private static final long PIECE_BYTES = 8L << 20;

  /** Each column of each piece is an entry in the footer, so many columns need larger pieces. */
  private static final long PIECE_BYTES_PER_COLUMN = 16L << 10;

  /** A thread holds a page packed and unpacked, and the one before it. */
  private static final int PAGES_PER_THREAD = 3;

  /** A row is too large for the memory, however it is grouped. */
  static final class RowTooLarge extends IOException {
    private static final long serialVersionUID = 1L;

    RowTooLarge(String reason) {
      super(reason);
    }
  }

  /** What the headers of pages tell: about how large all rows, one vector and one page are. */
  private record Estimate(long bytes, long vector, long page) {
    Estimate plus(Estimate other) {
      return new Estimate(bytes + other.bytes, vector + other.vector, Math.max(page, other.page));
    }
  }

  private final RowSizes sizes;
  private final Scratch scratch;

  RowGroupSplitter(RowSizes sizes, Scratch scratch) {
    this.sizes = sizes;
    this.scratch = scratch;
  }

  /** Returns the file itself, or a copy with smaller row groups. Notes the size of its rows. */
  Path fit(Path file) throws RowTooLarge {
    Path copy = scratch.next(".parquet");
    try (FileChannel channel = FileChannel.open(file)) {
      FileMetaData footer = ParquetFooter.read(new FileHandle.Local(file));
      List<Leaf> leaves = Leaf.of(footer.getSchema());
      sizes.addColumns(leaves.size());
      Map<Integer, List<Integer>> splits = new HashMap<>();
      long firstRow = 1;
      for (int i = 0; i < footer.getRow_groupsSize(); i++) {
        RowGroup group = footer.getRow_groups().get(i);
        List<Integer> pieces = pieces(Chunk.of(channel, leaves, group), group, firstRow);
        if (pieces.size() > 1) {
          splits.put(i, pieces);
        }
        firstRow += group.getNum_rows();
      }
      if (splits.isEmpty()) {
        return file;
      }
      // The groups that stay as they are keep their positions in the copy.
      try (CountingOutputStream out =
          new CountingOutputStream(new BufferedOutputStream(Files.newOutputStream(copy)))) {
        Files.copy(file, out);
        List<RowGroup> groups = new ArrayList<>();
        for (int i = 0; i < footer.getRow_groupsSize(); i++) {
          RowGroup group = footer.getRow_groups().get(i);
          List<Integer> pieces = splits.get(i);
          groups.addAll(
              pieces == null
                  ? List.of(group)
                  : split(Chunk.of(channel, leaves, group), pieces, out));
        }
        ParquetFooter.write(footer.setRow_groups(groups), out);
      }
      return copy;
    } catch (RowTooLarge e) {
      throw e;
    } catch (IOException | RuntimeException e) {
      if (e instanceof IOException failure && FullDisk.isCauseOf(String.valueOf(e.getMessage()))) {
        throw Scratch.cannotWrite(copy, failure);
      }
      // DuckDB has more codecs. If the file is damaged, it meets the same damage, and names it.
      LOG.debug("Left the row groups of {} as they are", file, e);
      Scratch.remove(copy);
      return file;
    }
  }

  /** The number of rows in each piece of a row group; at most one piece if it can stay. */
  private List<Integer> pieces(List<Chunk> chunks, RowGroup group, long firstRow)
      throws IOException {
    long rows = group.getNum_rows();
    List<Chunk> longChunks = chunks.stream().filter(chunk -> chunk.leaf().mayBeLong()).toList();
    Estimate estimate = new Estimate(0, 0, 0);
    for (Chunk chunk : longChunks) {
      estimate = estimate.plus(estimate(chunk, rows));
    }
    long pieceBytes = Math.max(sizes.vectorBytes(), chunks.size() * PIECE_BYTES_PER_COLUMN);
    if (estimate.vector <= pieceBytes && estimate.page <= sizes.threadBytes() / PAGES_PER_THREAD) {
      sizes.add(rows, estimate.bytes);
      return List.of();
    }
    pieceBytes =
        Math.max(Math.min(pieceBytes, PIECE_BYTES), chunks.size() * PIECE_BYTES_PER_COLUMN);
    long[] rowBytes = measure(longChunks, Math.toIntExact(rows));
    for (int row = 0; row < rows; row++) {
      if (rowBytes[row] > sizes.largestRow()) {
        throw new RowTooLarge(sizes.tooLarge("its row " + (firstRow + row), rowBytes[row]));
      }
    }
    List<Integer> pieces = new ArrayList<>();
    for (int row = 0; row < rows; ) {
      int first = row;
      long bytes = rowBytes[row++];
      while (row < rows && bytes + rowBytes[row] <= pieceBytes) {
        bytes += rowBytes[row++];
      }
      pieces.add(row - first);
      sizes.add(row - first, bytes);
    }
    return pieces;
  }

  private static Estimate estimate(Chunk chunk, long rows) throws IOException {
    long stored = chunk.facts().getTotal_uncompressed_size();
    long entries = chunk.facts().getNum_values();
    if (rows == 0 || (entries == rows && stored <= VALUE_BYTES * 16)) {
      return new Estimate(0, 0, 0);
    }
    long page = 0;
    long longest = 0;
    long bytes = Math.max(stored, entries * VALUE_BYTES);
    for (Page one : chunk.pages()) {
      long mean = one.unpackedBytes() / Math.max(1, one.values());
      page = Math.max(page, one.unpackedBytes());
      longest = Math.max(longest, mean);
      bytes = one.isDictionary() ? Math.max(bytes, entries * mean) : bytes;
    }
    long row = Math.max(VALUE_BYTES, longest) * entries / rows - VALUE_BYTES;
    bytes -= rows * VALUE_BYTES;
    return new Estimate(bytes, Math.min(bytes, row * VECTOR_ROWS), page);
  }

  /** Each row's size, as {@link RowSizes} counts it. */
  private long[] measure(List<Chunk> chunks, int rows) throws IOException {
    long[] bytes = new long[rows];
    for (Chunk chunk : chunks) {
      try (ChunkReader reader = new ChunkReader(chunk, scratch)) {
        for (int row = -1; reader.next(); ) {
          boolean first = reader.repetition() == 0;
          row += first ? 1 : 0;
          bytes[row] += Math.max(VALUE_BYTES, reader.take(null)) - (first ? VALUE_BYTES : 0);
        }
      }
    }
    return bytes;
  }

  /** Takes one column at a time, so a new row group's chunks lie apart. */
  private List<RowGroup> split(List<Chunk> chunks, List<Integer> pieces, CountingOutputStream out)
      throws IOException {
    List<RowGroup> groups =
        pieces.stream().map(rows -> new RowGroup(new ArrayList<>(), 0, rows)).toList();
    for (Chunk chunk : chunks) {
      try (ChunkReader reader = new ChunkReader(chunk, scratch)) {
        ChunkWriter writer = new ChunkWriter(chunk);
        boolean more = reader.next();
        for (RowGroup group : groups) {
          for (int row = 0; row < group.getNum_rows(); row++) {
            if (!more) {
              throw new IOException("A column has fewer rows than its row group");
            }
            do {
              writer.add(reader);
              more = reader.next();
            } while (more && reader.repetition() > 0);
          }
          ColumnChunk written = writer.flush(out);
          group.addToColumns(written);
          group.setTotal_byte_size(
              group.getTotal_byte_size() + written.getMeta_data().getTotal_uncompressed_size());
        }
        if (more) {
          throw new IOException("A column has more rows than its row group");
        }
      }
    }
    return groups;
  }
}
