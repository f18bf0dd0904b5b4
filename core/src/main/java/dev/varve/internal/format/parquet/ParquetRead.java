package dev.varve.internal.format.parquet;

import static dev.varve.internal.base.sql.Sql.literal;
import static dev.varve.internal.base.sql.Sql.number;

import dev.varve.internal.base.sql.Sql;
import dev.varve.internal.base.store.FileHandle;
import dev.varve.internal.base.store.ReadRequest;
import dev.varve.internal.base.store.RemoteReads;
import dev.varve.internal.format.Bounds;
import dev.varve.internal.format.StoredField;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Objects;

/** One read of some columns of some Parquet files, local or remote. */
final class ParquetRead {
  private final List<FileHandle> files;
  private final Collection<StoredField> columns;
  private final List<ReadRequest.Range> ranges = new ArrayList<>();
  private final RemoteReads.Read read;

  /** Bounds on a column that is not read, or that is stored as another kind, are passed over. */
  ParquetRead(List<FileHandle> files, Collection<StoredField> columns, List<Bounds> bounds) {
    this.files = files;
    this.columns = columns;
    for (Bounds range : bounds) {
      StoredField.find(List.copyOf(columns), range.column())
          .filter(field -> range.fits(field.type()))
          .ifPresent(
              field ->
                  ranges.add(new ReadRequest.Range(wanted(field), range.lower(), range.upper())));
    }
    this.read =
        RemoteReads.of(
            files, new ReadRequest(columns.stream().map(ParquetRead::wanted).toList(), ranges));
  }

  Sql alias(StoredField field) {
    return read.alias(field.id());
  }

  /** What follows FROM: the call, and the filter of the bounds. */
  Sql rows() {
    return Sql.of(
        "read_parquet(%s, hive_partitioning = false, schema = %s)%s",
        read.paths(), FieldIds.toRead(columns, this::alias), filter());
  }

  /** As {@link #rows}, for rows of which a join will keep few. */
  Sql rowsToJoin() {
    return UniformFiles.of(files, columns)
        .map(same -> Sql.of("%s%s", same.rows(read.paths(), columns, this::alias), filter()))
        .orElseGet(this::rows);
  }

  private Sql filter() {
    return ranges.isEmpty() ? Sql.EMPTY : Sql.of(" WHERE %s", Sql.all(ranges, this::condition));
  }

  private Sql condition(ReadRequest.Range range) {
    return Sql.of(
        "%s BETWEEN %s AND %s",
        read.alias(range.column().id()), value(range.lower()), value(range.upper()));
  }

  private static Sql value(Object end) {
    return end instanceof String text ? literal(text) : number((Long) end);
  }

  private static ReadRequest.Column wanted(StoredField field) {
    return new ReadRequest.Column(
        field.id(),
        Objects.requireNonNullElse(field.nameInFiles(), field.name()),
        field.nameInFiles() != null);
  }
}
