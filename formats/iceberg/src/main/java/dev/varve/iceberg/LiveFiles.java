package dev.varve.iceberg;

import static java.util.Objects.requireNonNull;

import dev.varve.internal.base.store.FileHandle;
import dev.varve.internal.format.DataFile;
import dev.varve.internal.format.DeadRows;
import dev.varve.internal.format.StoredField;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.FileContent;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.Schema;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.types.TypeUtil;
import org.apache.iceberg.util.ContentFileUtil;

/** Describes Iceberg's data files, with delete files of every kind, in Varve's terms. */
record LiveFiles(TableMetadata metadata, FileIO io, TableFiles files) {
  DataFile describe(FileScanTask task) {
    org.apache.iceberg.DataFile file = task.file();
    long dead = task.deletes().stream().mapToLong(DeleteFile::recordCount).sum();
    return new DataFile(
        file.location(),
        files.handle(io, file.location(), file.fileSizeInBytes()),
        file.recordCount(),
        file.fileSizeInBytes(),
        task.deletes().stream().map(this::describe).toList(),
        Math.min(dead, file.recordCount()),
        file.specId()
            + "/"
            + requireNonNull(metadata.spec(file.specId())).partitionToPath(file.partition()),
        file.dataSequenceNumber(),
        RowLineage.constants(file));
  }

  private DeadRows describe(DeleteFile deletes) {
    FileHandle file = files.handle(io, deletes.location(), deletes.fileSizeInBytes());
    if (ContentFileUtil.isDV(deletes)) {
      return files.vectors().read(deletes, file);
    }
    return deletes.content() == FileContent.EQUALITY_DELETES
        ? new DeadRows.Values(file, columns(deletes.equalityFieldIds()))
        : new DeadRows.Positions(file);
  }

  /** The table may have dropped the columns since. */
  private List<StoredField> columns(Collection<Integer> ids) {
    Schema schema =
        metadata.schemas().stream()
            .filter(candidate -> ids.stream().allMatch(id -> candidate.findField(id) != null))
            .max(Comparator.comparing(Schema::schemaId))
            .orElseThrow();
    return IcebergTypes.shown(TypeUtil.select(schema, Set.copyOf(ids)).columns());
  }
}
