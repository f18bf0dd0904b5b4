package dev.varve.iceberg;

import static java.util.Objects.requireNonNull;

import dev.varve.internal.base.sql.Session;
import dev.varve.internal.base.store.FileHandle;
import dev.varve.internal.format.DeadRows;
import dev.varve.internal.format.FileIds;
import dev.varve.internal.format.parquet.DeadPositions;
import dev.varve.internal.format.parquet.VectorFunction;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.function.Supplier;
import java.util.stream.LongStream;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.FileMetadata;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Table;
import org.apache.iceberg.deletes.BaseDVFileWriter;
import org.apache.iceberg.deletes.DVFileWriter;
import org.apache.iceberg.deletes.PositionDeleteIndex;
import org.apache.iceberg.io.OutputFileFactory;

/**
 * Converts between row positions in DuckDB, which has no bitmaps, and deletion vectors in Iceberg's
 * Puffin files.
 */
final class Vectors {
  private final Supplier<Session> sessions;
  private final VectorFunction function;

  Vectors(Supplier<Session> sessions) {
    this.sessions = sessions;
    this.function = new VectorFunction("varve_deletion_vector", sessions, Vectors::positions);
  }

  DeadRows read(DeleteFile vector, FileHandle file) {
    return function.rows(
        file, vector.contentOffset(), vector.contentSizeInBytes(), vector.recordCount());
  }

  /** Each vector has a file to itself, so that the file can go as soon as the vector does. */
  DeleteFile write(Table table, FileHandle positions, FileScanTask target) {
    OutputFileFactory files =
        OutputFileFactory.builderFor(table, 0, 0)
            .format(FileFormat.PUFFIN)
            .operationId(new FileIds(table.uuid()).next().toString())
            .suffix("deletes")
            .build();
    DVFileWriter writer = new BaseDVFileWriter(files, location -> PositionDeleteIndex.empty());
    String location = target.file().location();
    PartitionSpec spec = requireNonNull(table.specs().get(target.file().specId()));
    try (writer;
        Session session = sessions.get()) {
      session.forEach(
          DeadPositions.in(positions),
          row -> writer.delete(location, row.getLong(1), spec, target.file().partition()));
    } catch (IOException e) {
      throw new UncheckedIOException("Cannot write a deletion vector for " + location, e);
    }
    return writer.result().deleteFiles().get(0);
  }

  /** Iceberg checks a vector's checksum, size and count against its description. */
  private static LongStream positions(byte[] bytes, long rows) {
    DeleteFile vector =
        FileMetadata.deleteFileBuilder(PartitionSpec.unpartitioned())
            .ofPositionDeletes()
            .withFormat(FileFormat.PUFFIN)
            .withPath("a deletion vector")
            .withReferencedDataFile("")
            .withContentOffset(0)
            .withContentSizeInBytes(bytes.length)
            .withFileSizeInBytes(bytes.length)
            .withRecordCount(rows)
            .build();
    LongStream.Builder positions = LongStream.builder();
    PositionDeleteIndex.deserialize(bytes, vector).forEach(positions);
    return positions.build();
  }
}
