package dev.varve.upkeep;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.RewriteFiles;
import org.apache.iceberg.RowDelta;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.data.GenericRecord;
import org.apache.iceberg.data.IcebergGenerics;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.data.parquet.GenericParquetWriter;
import org.apache.iceberg.deletes.BaseDVFileWriter;
import org.apache.iceberg.deletes.EqualityDeleteWriter;
import org.apache.iceberg.deletes.PositionDeleteIndex;
import org.apache.iceberg.io.CloseableIterable;
import org.apache.iceberg.io.DataWriter;
import org.apache.iceberg.io.OutputFile;
import org.apache.iceberg.io.OutputFileFactory;
import org.apache.iceberg.parquet.Parquet;

/** What other engines do to an unpartitioned table, done with Iceberg's own writers. */
public final class OtherEngine {
  private OtherEngine() {}

  public static List<FileScanTask> tasks(Table table) {
    List<FileScanTask> tasks = new ArrayList<>();
    try (CloseableIterable<FileScanTask> planned =
        table.newScan().includeColumnStats().planFiles()) {
      planned.forEach(tasks::add);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return tasks;
  }

  /** Leaves the delete files behind, as Spark does. */
  static void compact(Table table) {
    try (CloseableIterable<Record> rows = IcebergGenerics.read(table).build()) {
      DataWriter<Record> writer =
          Parquet.writeData(newFile(table))
              .forTable(table)
              .createWriterFunc(GenericParquetWriter::create)
              .build();
      try (writer) {
        rows.forEach(writer::write);
      }
      RewriteFiles rewrite =
          table
              .newRewrite()
              .validateFromSnapshot(table.currentSnapshot().snapshotId())
              .dataSequenceNumber(table.currentSnapshot().sequenceNumber());
      tasks(table).forEach(task -> rewrite.deleteFile(task.file()));
      rewrite.addFile(writer.toDataFile()).commit();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  static void expireAll(Table table) {
    table.expireSnapshots().expireOlderThan(Long.MAX_VALUE).retainLast(1).commit();
  }

  static void rollBack(Table table) {
    table.manageSnapshots().rollbackTo(table.currentSnapshot().parentId()).commit();
  }

  static void deleteWhere(Table table, String column, Object value) {
    Schema key = table.schema().select(column);
    try {
      EqualityDeleteWriter<Record> writer =
          Parquet.writeDeletes(newFile(table))
              .forTable(table)
              .rowSchema(key)
              .equalityFieldIds(key.findField(column).fieldId())
              .createWriterFunc(GenericParquetWriter::create)
              .buildEqualityWriter();
      try (writer) {
        writer.write(GenericRecord.create(key).copy(column, value));
      }
      table.newRowDelta().addDeletes(writer.toDeleteFile()).commit();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Kills the first row of each data file, with all the vectors in one Puffin file. */
  static void deleteFirstRows(Table table) {
    BaseDVFileWriter writer =
        new BaseDVFileWriter(
            OutputFileFactory.builderFor(table, 1, 1).format(FileFormat.PUFFIN).build(),
            location -> PositionDeleteIndex.empty());
    try (writer) {
      for (FileScanTask task : tasks(table)) {
        DataFile file = task.file();
        writer.delete(file.location(), 0, table.spec(), file.partition());
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    RowDelta delta = table.newRowDelta();
    writer.result().deleteFiles().forEach(delta::addDeletes);
    delta.commit();
  }

  private static OutputFile newFile(Table table) {
    return table
        .io()
        .newOutputFile(table.locationProvider().newDataLocation(UUID.randomUUID() + ".parquet"));
  }
}
