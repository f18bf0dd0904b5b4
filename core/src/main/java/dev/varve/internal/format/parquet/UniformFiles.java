package dev.varve.internal.format.parquet;

import static dev.varve.internal.base.sql.Sql.number;

import dev.varve.internal.base.sql.Sql;
import dev.varve.internal.base.store.FileHandle;
import dev.varve.internal.base.store.ParquetFooter;
import dev.varve.internal.format.StoredField;
import java.io.IOException;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.apache.parquet.format.SchemaElement;

/**
 * Local files that all have the same flat columns, and so can be read by position. DuckDB then
 * knows how many rows they hold, and filters them by a join's keys while it scans. Read by field
 * id, they count as one row, and it does not.
 */
record UniformFiles(List<SchemaElement> columns) {

  /** Empty unless each of the files has all the wanted columns. */
  static Optional<UniformFiles> of(List<FileHandle> files, Collection<StoredField> wanted) {
    if (files.isEmpty() || !files.stream().allMatch(FileHandle.Local.class::isInstance)) {
      return Optional.empty();
    }
    try {
      List<SchemaElement> schema = ParquetFooter.schema(files.get(0));
      UniformFiles first = new UniformFiles(schema.subList(1, schema.size()));
      if (first.columns.stream().anyMatch(column -> column.getNum_children() > 0)
          || wanted.stream()
              .anyMatch(field -> field.type().isNested() || first.indexOf(field) < 0)) {
        return Optional.empty();
      }
      for (FileHandle file : files.subList(1, files.size())) {
        if (!ParquetFooter.schema(file).equals(schema)) {
          return Optional.empty();
        }
      }
      return Optional.of(first);
    } catch (IOException e) {
      // The read by field id meets the same damage, and names it.
      return Optional.empty();
    }
  }

  /** Takes a list of the files. The relation has the columns that a read by field id would have. */
  Sql rows(Sql files, Collection<StoredField> wanted, Function<StoredField, Sql> alias) {
    List<Sql> values =
        wanted.stream()
            .map(
                field ->
                    Sql.of(
                        "CAST(%s AS %s) AS %s, ",
                        byPosition(indexOf(field)), field.type(), alias.apply(field)))
            .toList();
    return Sql.of(
        "(SELECT %s file_index, file_row_number FROM read_parquet(%s, hive_partitioning = false)"
            + " t(%s))",
        Sql.join("", values),
        files,
        Sql.list(IntStream.range(0, columns.size()).mapToObj(UniformFiles::byPosition).toList()));
  }

  private static Sql byPosition(int index) {
    return Sql.of("p%s", number(index));
  }

  private int indexOf(StoredField field) {
    return IntStream.range(0, columns.size())
        .filter(i -> field.isStoredAs(columns.get(i)))
        .findFirst()
        .orElse(-1);
  }
}
