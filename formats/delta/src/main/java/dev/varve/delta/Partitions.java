package dev.varve.delta;

import static dev.varve.internal.base.sql.Sql.identifier;
import static dev.varve.internal.base.sql.Sql.literal;
import static dev.varve.internal.base.sql.Sql.number;

import dev.varve.VarveException;
import dev.varve.internal.base.schema.Type;
import dev.varve.internal.base.schema.Type.Scalar;
import dev.varve.internal.base.sql.Sql;
import dev.varve.internal.base.util.Json;
import dev.varve.internal.base.util.Names;
import dev.varve.internal.base.util.StoredJson;
import dev.varve.internal.format.NewFile;
import dev.varve.internal.format.PartitionField;
import dev.varve.internal.format.PartitionField.Transform;
import dev.varve.internal.format.StoredField;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * How a table's rows are shared out among files. Delta partitions only by whole columns. For the
 * other transforms, each file holds one group of rows, and readers skip it by its statistics, so
 * the table needs no extra column.
 */
final class Partitions {
  static final String GROUPS = "varve.file-groups";
  static final String GROUP_TAG = "varve.group";
  static final String NO_GROUP = "[]";

  private static final Set<Type> ILL_SPELT = Set.of(Scalar.FLOAT, Scalar.DOUBLE, Scalar.BINARY);
  private static final Set<Type> TIMESTAMPS = Set.of(Scalar.TIMESTAMP, Scalar.TIMESTAMPTZ);

  private final List<StoredField> fields;
  private final List<String> columns;
  private final List<PartitionField> groups;

  Partitions(Definition definition, List<StoredField> fields) {
    this.fields = fields;
    this.columns = new Columns(definition).partitionColumns();
    this.groups =
        List.of(StoredJson.read(definition.property(GROUPS).orElse("[]"), PartitionField[].class));
  }

  /**
   * Whether it makes one of Delta's own partition columns. Engines spell some types differently.
   */
  static boolean isColumn(PartitionField part, Type type) {
    return part.transform() == Transform.IDENTITY && !ILL_SPELT.contains(type);
  }

  static void requireFits(PartitionField part, Type type) {
    boolean fits =
        switch (part.transform()) {
          case IDENTITY, BUCKET -> !type.isNested();
          case YEAR, MONTH, DAY -> type == Scalar.DATE || TIMESTAMPS.contains(type);
          case HOUR -> TIMESTAMPS.contains(type);
          case TRUNCATE ->
              type instanceof Type.Decimal
                  || Set.of(Scalar.INT, Scalar.LONG, Scalar.STRING, Scalar.BINARY).contains(type);
        };
    if (!fits) {
      throw VarveException.failed(
          "partition_by cannot apply %s to the column '%s', which is %s. Declare its type in"
              + " 'columns', or partition by something else.",
          Names.fold(part.transform().name()), part.column(), type.spelling());
    }
  }

  /** Delta's own partition columns, as files name them. */
  List<String> columns() {
    return columns;
  }

  /** The values of the {@link #columns}, and then those of the group. */
  List<Sql> sql() {
    return Stream.concat(columns.stream().map(this::value), groups.stream().map(this::group))
        .toList();
  }

  Map<String, @Nullable String> values(NewFile file) {
    Map<String, @Nullable String> values = new LinkedHashMap<>();
    columns.forEach(column -> values.put(column, file.partition().get(values.size())));
    return values;
  }

  String group(NewFile file) {
    return Json.write(file.partition().subList(columns.size(), file.partition().size()));
  }

  private Sql value(String name) {
    Sql column = identifier(name);
    Type type = type(name);
    if (type == Scalar.STRING) {
      return unless(
          Sql.of("%s = ''", column),
          column,
          "The column '%1$s' has an empty text, which Delta reads as NULL in a partition column. In partition_by, write truncate(100, %1$s) instead."
              .formatted(name));
    }
    if (type != Scalar.DATE && !TIMESTAMPS.contains(type)) {
      return column;
    }
    String pattern =
        type == Scalar.DATE
            ? "%Y-%m-%d"
            : type == Scalar.TIMESTAMP ? "%Y-%m-%d %H:%M:%S.%f" : "%Y-%m-%dT%H:%M:%S.%fZ";
    return unless(
        Sql.of("CAST(%s AS DATE) NOT BETWEEN '0001-01-01' AND '9999-12-31'", column),
        Sql.of("strftime(%s, %s)", column, literal(pattern)),
        "The column '%1$s' has a year outside 1 to 9999, which Delta cannot hold in a partition column. In partition_by, write day(%1$s) instead."
            .formatted(name));
  }

  private Sql group(PartitionField part) {
    Sql column = identifier(part.column());
    Type type = type(part.column());
    Sql text =
        type == Scalar.BINARY ? Sql.of("hex(%s)", column) : Sql.of("CAST(%s AS VARCHAR)", column);
    return switch (part.transform()) {
      case IDENTITY -> text;
      case YEAR, MONTH, DAY, HOUR ->
          Sql.of("date_trunc(%s, CAST(%s AS TIMESTAMP))", literal(part.transform().name()), column);
      case BUCKET -> Sql.of("md5_number_lower(%s) %% %s", text, number(part.width()));
      case TRUNCATE -> {
        if (type == Scalar.STRING || type == Scalar.BINARY) {
          yield Sql.of(
              "left(%s, %s)", text, number((type == Scalar.BINARY ? 2L : 1L) * part.width()));
        }
        Sql unscaled = Sql.of("CAST(replace(%s, '.', '') AS HUGEINT)", text);
        yield Sql.of("%1$s - ((%1$s %% %2$s) + %2$s) %% %2$s", unscaled, number(part.width()));
      }
    };
  }

  private Type type(String column) {
    return StoredField.find(fields, column).orElseThrow().type();
  }

  private static Sql unless(Sql condition, Sql value, String message) {
    return Sql.of("CASE WHEN %s THEN error(%s) ELSE %s END", condition, literal(message), value);
  }
}
