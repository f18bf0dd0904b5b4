package dev.varve.iceberg;

import static java.util.Objects.requireNonNull;

import dev.varve.internal.base.store.FileHandle;
import dev.varve.internal.base.store.LocalStore;
import dev.varve.internal.base.store.Location;
import dev.varve.internal.base.store.Transfers;
import dev.varve.internal.format.FileIds;
import dev.varve.internal.format.NewFile;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.iceberg.DataFiles;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.FileMetadata;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.MetricsConfig;
import org.apache.iceberg.parquet.ParquetUtil;
import org.apache.parquet.hadoop.metadata.ParquetMetadata;

/** Moves DuckDB's files from scratch space into a table, and describes them to Iceberg. */
final class NewFiles {

  private record Placed(String location, long bytes, ParquetMetadata footer) {}

  private final org.apache.iceberg.Table table;
  private final Transfers transfers;
  private final Set<Path> folders = ConcurrentHashMap.newKeySet();

  NewFiles(org.apache.iceberg.Table table, Transfers transfers) {
    this.table = table;
    this.transfers = transfers;
  }

  List<org.apache.iceberg.DataFile> data(List<NewFile> files) {
    return transfers.map(files, this::data);
  }

  private org.apache.iceberg.DataFile data(NewFile file) {
    Placed moved = place(file.handle(), "");
    return DataFiles.builder(table.spec())
        .withPath(moved.location())
        .withFormat(FileFormat.PARQUET)
        .withFileSizeInBytes(moved.bytes())
        .withPartition(Partitions.tuple(table.spec(), file.partition()))
        .withMetrics(new ColumnBounds(moved.footer()).metrics(MetricsConfig.forTable(table)))
        .withSplitOffsets(ParquetUtil.getSplitOffsets(moved.footer()))
        .build();
  }

  /**
   * A delete file has the partition of its target, even if the table's partitioning has changed.
   */
  DeleteFile deletes(FileHandle file, FileScanTask target) {
    Placed moved = place(file, "-deletes");
    return FileMetadata.deleteFileBuilder(requireNonNull(table.specs().get(target.file().specId())))
        .ofPositionDeletes()
        .withPath(moved.location())
        .withFormat(FileFormat.PARQUET)
        .withFileSizeInBytes(moved.bytes())
        .withPartition(target.file().partition())
        .withReferencedDataFile(target.file().location())
        .withMetrics(new ColumnBounds(moved.footer()).metrics(MetricsConfig.forPositionDelete()))
        .withSplitOffsets(ParquetUtil.getSplitOffsets(moved.footer()))
        .build();
  }

  /** Call before the commit. */
  void sync() {
    try {
      for (Path folder : folders) {
        LocalStore.sync(folder);
      }
    } catch (IOException e) {
      throw new UncheckedIOException("Cannot sync " + folders, e);
    }
  }

  private Placed place(FileHandle handle, String suffix) {
    String location =
        table
            .locationProvider()
            .newDataLocation(new FileIds(table.uuid()).next() + suffix + ".parquet");
    Location target = Location.parse(location);
    try {
      Placed result = new Placed(location, handle.bytes(), ColumnBounds.footer(handle));
      Path file = handle.path();
      if (handle instanceof FileHandle.Remote staged) {
        staged.access().copyTo(target);
      } else if (target.isLocal()) {
        LocalStore.createFolder(target.parent().path());
        LocalStore.sync(Files.move(file, target.path()));
        folders.add(target.parent().path());
      } else {
        try (OutputStream upload = table.io().newOutputFile(location).createOrOverwrite()) {
          Files.copy(file, upload);
        }
        Files.delete(file);
      }
      return result;
    } catch (IOException e) {
      throw new UncheckedIOException("Cannot write " + target, e);
    }
  }
}
