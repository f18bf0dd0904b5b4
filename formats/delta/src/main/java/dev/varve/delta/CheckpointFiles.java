package dev.varve.delta;

import static dev.varve.internal.base.sql.Sql.identifier;
import static dev.varve.internal.base.sql.Sql.literal;

import dev.varve.internal.base.sql.Session;
import dev.varve.internal.base.sql.Sql;
import io.delta.kernel.data.FilteredColumnarBatch;
import io.delta.kernel.data.Row;
import io.delta.kernel.engine.FileReadResult;
import io.delta.kernel.engine.ParquetHandler;
import io.delta.kernel.expressions.Column;
import io.delta.kernel.expressions.Predicate;
import io.delta.kernel.types.StructField;
import io.delta.kernel.types.StructType;
import io.delta.kernel.utils.CloseableIterator;
import io.delta.kernel.utils.DataFileStatus;
import io.delta.kernel.utils.FileStatus;
import java.io.BufferedWriter;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;

/** Reads and writes checkpoints with DuckDB. Their actions pass as JSON, as those of commits do. */
final class CheckpointFiles implements ParquetHandler {
  /** An action holds a whole schema, or a file's statistics for every column. */
  private static final int LONGEST_ACTION = 64 << 20;

  private final LogFiles files;
  private final Supplier<Session> sessions;

  CheckpointFiles(LogFiles files, Supplier<Session> sessions) {
    this.files = files;
    this.sessions = sessions;
  }

  @Override
  public CloseableIterator<FileReadResult> readParquetFiles(
      CloseableIterator<FileStatus> checkpoints, StructType schema, Optional<Predicate> unused)
      throws IOException {
    List<FileReadResult> results = new ArrayList<>();
    for (FileStatus file : checkpoints.toInMemoryList()) {
      results.add(new FileReadResult(Kernel.batch(actions(file, schema), schema), file.getPath()));
    }
    return Kernel.closeable(results.iterator());
  }

  @Override
  public void writeParquetFileAtomically(
      String path, CloseableIterator<FilteredColumnarBatch> batches) throws IOException {
    try (Session session = sessions.get()) {
      Path lines = session.scratch().next(".json");
      Path parquet = session.scratch().next(".parquet");
      StructType schema = writeLines(batches, lines);
      session.execute(
          """
          COPY (FROM read_json(%s, format = 'newline_delimited', hive_partitioning = false, columns = {%s}, maximum_object_size = %d))
          TO %s (FORMAT parquet, COMPRESSION snappy)\
          """
              .formatted(
                  Sql.files(List.of(lines)),
                  Sql.list(
                      schema.fields(),
                      field -> literal(field.getName()) + ": " + literal(type(field))),
                  Math.min(LONGEST_ACTION, Files.size(lines) + 1),
                  literal(parquet.toString())));
      files.create(path, Files.readAllBytes(parquet));
    }
  }

  @Override
  public CloseableIterator<DataFileStatus> writeParquetFiles(
      String folder, CloseableIterator<FilteredColumnarBatch> batches, List<Column> statistics) {
    throw new UnsupportedOperationException("No row of a table passes through Kernel");
  }

  /** A cast between structs goes by name, and needs one name that both have. */
  private List<String> actions(FileStatus file, StructType schema) throws IOException {
    try (Session session = sessions.get()) {
      Path copy = Files.write(session.scratch().next(".parquet"), files.read(file.getPath()));
      return session.list(
          """
          SELECT to_json(action) FROM (
            SELECT CAST(stored AS STRUCT(shared INTEGER, %s)) AS action
            FROM (SELECT *, 0 AS shared FROM read_parquet(%s, hive_partitioning = false)) stored)
          WHERE %s\
          """
              .formatted(
                  Sql.list(
                      schema.fields(), field -> identifier(field.getName()) + " " + type(field)),
                  Sql.files(List.of(copy)),
                  Sql.any(
                      schema.fields(),
                      field -> "action." + identifier(field.getName()) + " IS NOT NULL")),
          row -> row.getString(1));
    }
  }

  private static StructType writeLines(CloseableIterator<FilteredColumnarBatch> batches, Path file)
      throws IOException {
    StructType schema = new StructType();
    try (BufferedWriter lines = Files.newBufferedWriter(file)) {
      while (batches.hasNext()) {
        FilteredColumnarBatch batch = batches.next();
        schema = batch.getData().getSchema();
        for (Row action : batch.getRows().toInMemoryList()) {
          lines.append(Kernel.json(action)).append('\n');
        }
      }
    }
    return schema;
  }

  private static String type(StructField field) {
    return DeltaTypes.read(field.getDataType(), StructField::getName).orElseThrow().sql();
  }
}
