package dev.varve.internal.exec;

import static dev.varve.internal.base.sql.Sql.literal;

import dev.varve.internal.base.sql.Relation;
import dev.varve.internal.base.sql.Session;
import dev.varve.internal.base.sql.Sql;
import dev.varve.internal.base.store.FileHandle;
import dev.varve.internal.base.store.RemoteReads;
import dev.varve.internal.format.FileShape;
import dev.varve.internal.format.parquet.RowGroups;
import java.io.Serializable;
import java.nio.file.Path;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.List;
import java.util.function.UnaryOperator;

/**
 * Rows in working files.
 *
 * @param blocks at least one, so that even no rows have their columns
 */
public record StoredRows(List<String> columns, List<Block> blocks) implements Rows {
  private static final long ROW_GROUP_BYTES = 32_000_000;
  private static final int DICTIONARY_VALUES = 256;

  /**
   * A Parquet file, which may be one of several that lie end to end in {@code file}.
   *
   * @param from where it begins; {@link #WHOLE} if it is all of the file
   */
  record Block(FileHandle file, long from, Size size) implements Serializable {
    static final long WHOLE = -1;

    /** Takes a row of what COPY returns. */
    static Block written(ResultSet row) throws SQLException {
      return new Block(
          new FileHandle.Local(Path.of(row.getString(1))),
          WHOLE,
          new Size(row.getLong(2), row.getLong(3)));
    }
  }

  /** Writes a relation to files that last as long as the session. */
  public static StoredRows write(Session session, Relation rows) {
    return of(
        rows.columns(),
        session.list(
            Sql.of(
                "COPY (%s) TO %s (%s, FILE_SIZE_BYTES '32MB')",
                rows.query(),
                literal(session.scratch().next("").toString()),
                format(session, rows)),
            Block::written));
  }

  /** The options of a COPY that writes blocks. */
  static Sql format(Session session, Relation rows) {
    // Without a dictionary, a footer tells exactly how large wide rows are.
    int dictionary = session.rowSizes().areWide() ? 0 : DICTIONARY_VALUES;
    return Sql.of(
        "FORMAT parquet, COMPRESSION lz4_raw, %s, WRITE_BLOOM_FILTER false, RETURN_STATS",
        RowGroups.limits(
            session,
            rows.columns().size(),
            FileShape.USUAL_ROW_GROUP,
            ROW_GROUP_BYTES,
            dictionary));
  }

  /** Takes at least one. */
  static StoredRows together(List<StoredRows> all) {
    return of(all.get(0).columns, all.stream().flatMap(stored -> stored.blocks.stream()).toList());
  }

  static StoredRows of(List<String> columns, List<Block> blocks) {
    List<Block> filled = blocks.stream().filter(block -> block.size().rows() > 0).toList();
    return new StoredRows(columns, filled.isEmpty() ? List.of(blocks.get(0)) : filled);
  }

  @Override
  public Relation relation(Session session, UnaryOperator<Relation> narrow) {
    List<FileHandle> files =
        session.once(
            blocks,
            () ->
                blocks.stream()
                    .map(
                        block ->
                            block.from() == Block.WHOLE
                                ? block.file()
                                : block
                                    .file()
                                    .part(block.from(), block.size().bytes(), session.scratch()))
                    .toList());
    // The parts of a union were written apart, and one may have a narrower type than another.
    return narrow.apply(
        Relation.ofQuery(
            Sql.of(
                "FROM read_parquet(%s, hive_partitioning = false, union_by_name = true)",
                RemoteReads.whole(files)),
            columns));
  }

  /** Where DuckDB finds them, if this machine has written them. */
  public List<Path> paths() {
    return blocks.stream().map(block -> block.file().path()).toList();
  }

  @Override
  public Size size() {
    return Size.sum(blocks, Block::size);
  }

  @Override
  public List<Rows> cut(Cutting cutting) {
    return cutting.limit().runsOf(blocks, Block::size).stream()
        .<Rows>map(run -> new StoredRows(columns, run))
        .toList();
  }
}
