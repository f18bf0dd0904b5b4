package dev.varve.delta;

import static dev.varve.internal.base.sql.Sql.identifier;
import static dev.varve.internal.base.sql.Sql.literal;

import dev.varve.internal.base.sql.Session;
import dev.varve.internal.base.sql.Sql;
import dev.varve.internal.base.sql.SqlTemplate;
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
          SqlTemplate.of(
                  """
                  COPY (FROM read_json(${lines}, format = 'newline_delimited', hive_partitioning = false,
                                       columns = {${columns}}, maximum_object_size = ${longest}))
                  TO ${parquet} (FORMAT parquet, COMPRESSION snappy)\
                  """)
              .with("lines", Sql.files(List.of(lines)))
              .with(
                  "columns",
                  Sql.list(
                      schema.fields(),
                      field ->
                          Sql.of("%s: %s", literal(field.getName()), literal(type(field).text()))))
              .with("longest", Math.min(LONGEST_ACTION, Files.size(lines) + 1))
              .with("parquet", literal(parquet.toString())));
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
          SqlTemplate.of(
                  """
                  SELECT to_json(action) FROM (
                    SELECT CAST(stored AS STRUCT(shared INTEGER, ${fields})) AS action
                    FROM (SELECT *, 0 AS shared FROM read_parquet(${file}, hive_partitioning = false)) stored)
                  WHERE ${anyPresent}\
                  """)
              .with(
                  "fields",
                  Sql.list(
                      schema.fields(),
                      field -> Sql.of("%s %s", identifier(field.getName()), type(field))))
              .with("file", Sql.files(List.of(copy)))
              .with(
                  "anyPresent",
                  Sql.any(
                      schema.fields(),
                      field -> Sql.of("action.%s IS NOT NULL", identifier(field.getName())))),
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

  private static Sql type(StructField field) {
    return DeltaTypes.read(field.getDataType(), StructField::getName).orElseThrow().sql();
  }
}
