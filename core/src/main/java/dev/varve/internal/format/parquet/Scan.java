package dev.varve.internal.format.parquet;

import static dev.varve.internal.base.sql.Sql.identifier;
import static dev.varve.internal.base.sql.Sql.literal;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.varve.internal.base.schema.Conversion;
import dev.varve.internal.base.schema.Field;
import dev.varve.internal.base.schema.Type;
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
  private final Map<String, Field> wanted = new LinkedHashMap<>();

  private List<Bounds> bounds = List.of();
  private boolean joined;

  public Scan(List<StoredField> fields, List<DataFile> files) {
    this.fields = fields;
    this.files = files;
  }

  /** All columns under their own names. */
  public static String whole(List<StoredField> fields, List<DataFile> files) {
    Scan scan = new Scan(fields, files);
    List<String> columns = new ArrayList<>();
    for (StoredField field : fields) {
      String alias = "s" + field.id();
      scan.column(alias, new Field(field.name(), field.type()));
      columns.add(alias + " AS " + identifier(field.name()));
    }
    return "SELECT " + String.join(", ", columns) + " FROM " + scan.relation();
  }

  /** Reads a column under an alias. One that the table or a file lacks is NULL. */
  @CanIgnoreReturnValue
  public Scan column(String alias, Field field) {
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
  public String relation() {
    return relation(UnaryOperator.identity());
  }

  /** As {@link #relation()}, but narrowed first, so that fewer rows are checked for being dead. */
  public String relation(UnaryOperator<String> narrow) {
    String rows = narrow.apply("(" + allRows() + ")");
    if (!DeadPositions.any(files)) {
      return rows;
    }
    return "(SELECT * FROM %s ANTI JOIN (%s) dead USING (file_no, pos))"
        .formatted(rows, DeadPositions.of(files));
  }

  private String allRows() {
    Map<String, StoredField> stored = new LinkedHashMap<>();
    if (!files.isEmpty()) {
      wanted.forEach(
          (alias, field) ->
              StoredField.find(fields, field.name()).ifPresent(found -> stored.put(alias, found)));
    }
    ParquetRead read =
        new ParquetRead(
            DataFile.handles(files), new LinkedHashSet<>(stored.values()), boundsOnHeldColumns());
    List<String> columns = new ArrayList<>();
    wanted.forEach(
        (alias, field) -> {
          StoredField found = stored.get(alias);
          String value =
              found == null
                  ? Conversion.nullOf(field.type())
                  : as(field.type(), withConstants(found, read.alias(found)), found.type());
          columns.add(value + " AS " + alias);
        });
    if (files.isEmpty()) {
      columns.add("0::BIGINT AS file_no, 0::BIGINT AS pos");
      return "SELECT " + String.join(", ", columns) + " WHERE false";
    }
    columns.add("file_index::BIGINT AS file_no, file_row_number AS pos");
    return "SELECT %s FROM %s"
        .formatted(String.join(", ", columns), joined ? read.rowsToJoin() : read.rows());
  }

  private List<Bounds> boundsOnHeldColumns() {
    return bounds.stream()
        .filter(
            range -> StoredField.find(fields, range.column()).filter(this::hasConstants).isEmpty())
        .toList();
  }

  private String withConstants(StoredField field, String held) {
    if (!hasConstants(field)) {
      return held;
    }
    return "coalesce(CAST([%s][file_index::BIGINT + 1] AS %s), %s)"
        .formatted(
            Sql.list(files, file -> literal(file.constants().get(field.nameInFiles()))),
            field.type().sql(),
            held);
  }

  private boolean hasConstants(StoredField field) {
    return field.nameInFiles() != null
        && files.stream().anyMatch(file -> file.constants().containsKey(field.nameInFiles()));
  }

  private static String as(Type wanted, String value, Type stored) {
    return wanted.sql().equals(stored.sql())
        ? value
        : "CAST(" + value + " AS " + wanted.sql() + ")";
  }
}
