package dev.varve.internal.format.parquet;

import static dev.varve.internal.base.sql.Sql.identifier;
import static dev.varve.internal.base.sql.Sql.literal;
import static dev.varve.internal.base.sql.Sql.number;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.varve.internal.base.schema.Conversion;
import dev.varve.internal.base.schema.Field;
import dev.varve.internal.base.schema.Type;
import dev.varve.internal.base.sql.Relation;
import dev.varve.internal.base.sql.SelectList;
import dev.varve.internal.base.sql.Sql;
import dev.varve.internal.format.Bounds;
import dev.varve.internal.format.DataFile;
import dev.varve.internal.format.StoredField;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;

/** SQL that reads the live rows of some of a table's files. */
public final class Scan {
  private final List<StoredField> fields;
  private final List<DataFile> files;
  private final Map<Sql, Field> wanted = new LinkedHashMap<>();

  private List<Bounds> bounds = List.of();
  private boolean joined;

  public Scan(List<StoredField> fields, List<DataFile> files) {
    this.fields = fields;
    this.files = files;
  }

  /** All columns under their own names. */
  public static Sql whole(List<StoredField> fields, List<DataFile> files) {
    Scan scan = new Scan(fields, files);
    fields.forEach(field -> scan.column(alias(field), new Field(field.name(), field.type())));
    return Sql.of("SELECT %s FROM %s", underOwnNames(fields), scan.relation());
  }

  /** An alias for a stored column that cannot clash with {@code file_no} or {@code pos}. */
  static Sql alias(StoredField field) {
    return Sql.of("s%s", number(field.id()));
  }

  /** A select list that renames each column from its {@link #alias} to its name. */
  static Sql underOwnNames(List<StoredField> fields) {
    return Sql.list(fields, field -> Sql.of("%s AS %s", alias(field), identifier(field.name())));
  }

  /** Reads a column under an alias. One that the table or a file lacks is NULL. */
  @CanIgnoreReturnValue
  public Scan column(Sql alias, Field field) {
    wanted.put(alias, field);
    return this;
  }

  /** Lets rows outside the bounds be left out, which spares row groups. */
  @CanIgnoreReturnValue
  public Scan within(List<Bounds> bounds) {
    this.bounds = bounds;
    return this;
  }

  /** Says that a join will keep few of the rows, which makes a look at each footer worthwhile. */
  @CanIgnoreReturnValue
  public Scan toJoin() {
    this.joined = true;
    return this;
  }

  /** The aliases, then {@code file_no} (a position in the list of files) and {@code pos}. */
  public Relation relation() {
    return relation(UnaryOperator.identity());
  }

  /** As {@link #relation()}, but narrowed first, so that fewer rows are checked for being dead. */
  public Relation relation(UnaryOperator<Relation> narrow) {
    Relation rows =
        narrow.apply(
            Relation.ofQuery(
                allRows(), SelectList.ofAliases(wanted.keySet()).and("file_no", "pos").names()));
    if (!DeadPositions.any(files)) {
      return rows;
    }
    return Relation.ofQuery(
        Sql.of(
            "SELECT * FROM %s ANTI JOIN (%s) dead USING (file_no, pos)",
            rows, DeadPositions.of(files)),
        rows.columns());
  }

  private Sql allRows() {
    Map<Sql, StoredField> stored = new LinkedHashMap<>();
    if (!files.isEmpty()) {
      wanted.forEach(
          (alias, field) ->
              StoredField.find(fields, field.name()).ifPresent(found -> stored.put(alias, found)));
    }
    ParquetRead read =
        new ParquetRead(
            DataFile.handles(files), new LinkedHashSet<>(stored.values()), boundsOnHeldColumns());
    List<Sql> columns = new ArrayList<>();
    wanted.forEach(
        (alias, field) -> {
          StoredField found = stored.get(alias);
          Sql value =
              found == null
                  ? Conversion.nullOf(field.type())
                  : as(field.type(), withConstants(found, read.alias(found)), found.type());
          columns.add(Sql.of("%s AS %s", value, alias));
        });
    if (files.isEmpty()) {
      columns.add(Sql.of("0::BIGINT AS file_no, 0::BIGINT AS pos"));
      return Sql.of("SELECT %s WHERE false", Sql.list(columns));
    }
    columns.add(Sql.of("file_index::BIGINT AS file_no, file_row_number AS pos"));
    return Sql.of("SELECT %s FROM %s", Sql.list(columns), joined ? read.rowsToJoin() : read.rows());
  }

  private List<Bounds> boundsOnHeldColumns() {
    return bounds.stream()
        .filter(
            range -> StoredField.find(fields, range.column()).filter(this::hasConstants).isEmpty())
        .toList();
  }

  private Sql withConstants(StoredField field, Sql held) {
    if (!hasConstants(field)) {
      return held;
    }
    return Sql.of(
        "coalesce(CAST([%s][file_index::BIGINT + 1] AS %s), %s)",
        Sql.list(files, file -> literal(file.constants().get(field.nameInFiles()))),
        field.type(),
        held);
  }

  private boolean hasConstants(StoredField field) {
    return field.nameInFiles() != null
        && files.stream().anyMatch(file -> file.constants().containsKey(field.nameInFiles()));
  }

  private static Sql as(Type wanted, Sql value, Type stored) {
    return wanted.sql().equals(stored.sql()) ? value : Sql.of("CAST(%s AS %s)", value, wanted);
  }
}
