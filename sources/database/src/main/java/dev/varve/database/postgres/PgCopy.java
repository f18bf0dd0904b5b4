package dev.varve.database.postgres;

import static dev.varve.internal.base.sql.Sql.identifier;
import static dev.varve.internal.base.sql.Sql.literal;
import static dev.varve.internal.base.sql.Sql.number;
import static java.util.Objects.requireNonNull;

import dev.varve.database.capture.Bookmark;
import dev.varve.database.capture.Copy;
import dev.varve.database.capture.TargetTable;
import dev.varve.internal.base.sql.Sql;
import dev.varve.internal.format.TableName;
import dev.varve.internal.pipeline.source.LiveSource;
import dev.varve.internal.pipeline.source.Slice;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Future;
import java.util.function.Function;
import java.util.function.LongFunction;
import java.util.stream.LongStream;

/** Tables as a shared snapshot has them. Each is read when its turn comes, in ranges of pages. */
record PgCopy(
    SharedSnapshot snapshot,
    Map<TableName, TargetTable> targets,
    Function<PgTable, Bookmark> bookmarks)
    implements Copy {
  private static final long CHUNK_BYTES = 16L << 20;

  /** Chunks that wait in scratch space for DuckDB, or are on their way there. */
  private static final int CHUNKS_AHEAD = 8;

  /**
   * @param pages of the largest leaf
   */
  private record Size(long bytes, long pages) {}

  @Override
  public Bookmark bookmark(TableName table) {
    return bookmarks.apply(snapshot.table(table));
  }

  @Override
  public long bytes(TableName table) {
    return size(snapshot, snapshot.table(table)).bytes();
  }

  @Override
  public LiveSource.Rows rows(TableName table) {
    return rows(
        snapshot,
        snapshot.table(table).narrowedTo(requireNonNull(targets.get(table)).columns()),
        Sql.TRUE);
  }

  @Override
  public void close() {
    snapshot.close();
  }

  /** The rows that meet a condition. */
  static LiveSource.Rows rows(SharedSnapshot snapshot, PgTable table, Sql condition) {
    return (session, input, remarks) -> {
      table.columns().stream()
          .filter(PgTable.Column::generated)
          .forEach(
              column ->
                  remarks.note(
                      "Left out the generated column '%s', which the log does not carry."
                          .formatted(column.name())));
      TextRows rows = new TextRows(session, table.captured());
      Iterator<Sql> queries = queries(table, size(snapshot, table), condition).iterator();
      Deque<Future<SharedSnapshot.Chunk>> pending = new ArrayDeque<>();
      try {
        while (queries.hasNext() || !pending.isEmpty()) {
          while (queries.hasNext() && pending.size() < CHUNKS_AHEAD) {
            pending.add(snapshot.copy(queries.next(), session.scratch().next(".csv")));
          }
          rows.add(snapshot.await(pending.remove()));
        }
      } finally {
        pending.forEach(chunk -> chunk.cancel(false));
      }
      return rows.decoded(input, Slice.Form.EVENTS)
          .leavingOut(table.leftOut().stream().map(PgTable.Column::name).toList());
    };
  }

  /** A range of pages needs no index and no sort, and applies to each partition alike. */
  private static List<Sql> queries(PgTable table, Size size, Sql condition) {
    // The right to read some columns does not extend to ctid.
    long chunks =
        table.readable() ? Math.max(1, Math.min(size.pages(), size.bytes() / CHUNK_BYTES)) : 1;
    Sql select =
        Sql.of(
            "SELECT %s, %s FROM %s WHERE %s",
            literal(TextRows.ROW),
            Sql.list(
                table.captured(), column -> column.pgType().selected(identifier(column.name()))),
            table.only(),
            condition);
    LongFunction<Sql> start =
        chunk -> Sql.of("'(%s,0)'::tid", number(chunk * size.pages() / chunks));
    return LongStream.range(0, chunks)
        .mapToObj(
            chunk ->
                Sql.of(
                    "%s%s%s",
                    select,
                    chunk == 0 ? Sql.EMPTY : Sql.of(" AND ctid >= %s", start.apply(chunk)),
                    chunk == chunks - 1
                        ? Sql.EMPTY
                        : Sql.of(" AND ctid < %s", start.apply(chunk + 1))))
        .toList();
  }

  private static Size size(SharedSnapshot snapshot, PgTable table) {
    return snapshot
        .list(
            Sql.of(
                """
                SELECT sum(pg_table_size(leaf)), max(pg_relation_size(leaf)) / current_setting('block_size')::int
                FROM unnest(ARRAY[%s]::oid[]) leaf\
                """,
                Sql.list(table.leaves(), leaf -> number(leaf.oid()))),
            row -> new Size(row.getLong(1), row.getLong(2)))
        .get(0);
  }
}
