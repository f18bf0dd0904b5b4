package dev.varve.hudi;

import static dev.varve.internal.base.sql.Sql.identifier;
import static dev.varve.internal.base.sql.Sql.literal;
import static dev.varve.internal.base.sql.Sql.number;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import dev.varve.VarveException;
import dev.varve.internal.base.schema.Field;
import dev.varve.internal.base.schema.Type;
import dev.varve.internal.base.schema.Type.Scalar;
import dev.varve.internal.base.sql.Sql;
import dev.varve.internal.base.sql.SqlTemplate;
import dev.varve.internal.base.util.Names;
import dev.varve.internal.format.PartitionField;
import dev.varve.internal.format.PartitionField.Transform;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import org.apache.hudi.common.util.PartitionPathEncodeUtils;
import org.jspecify.annotations.Nullable;

/**
 * Maps a table's partitioning to Hudi's, which is by whole columns, in folders called {@code
 * column=value}. A transform therefore adds a column that holds its result.
 */
final class Partitions {
  private static final String NULL_FOLDER = PartitionPathEncodeUtils.DEFAULT_PARTITION_PATH;
  private static final int LONGEST_FOLDER_BYTES = 255;

  /** Readers take these values from the folder's name, so it must spell them exactly. */
  private static final Set<Type> SPELT_EXACTLY =
      Set.of(Scalar.STRING, Scalar.INT, Scalar.LONG, Scalar.BOOLEAN, Scalar.DATE);

  private Partitions() {}

  static boolean addsColumn(PartitionField part) {
    return part.transform() != Transform.IDENTITY;
  }

  /** As the files have them, in the folders' order. */
  static List<Field> columns(Shape shape) {
    return shape.partitioning().stream()
        .map(part -> new Field(name(part), type(part, shape.field(part.column()).type())))
        .toList();
  }

  /** SQL for each value. It fails on one that no folder can stand for. */
  static List<Sql> values(Shape shape) {
    return shape.partitioning().stream()
        .map(part -> value(part, identifier(part.column()), shape.field(part.column()).type()))
        .toList();
  }

  static String path(Shape shape, List<@Nullable String> values) {
    return IntStream.range(0, values.size())
        .mapToObj(
            i ->
                name(shape.partitioning().get(i))
                    + "="
                    + PartitionPathEncodeUtils.escapePartitionValue(values.get(i)))
        .collect(joining("/"));
  }

  private static String name(PartitionField part) {
    String suffix = part.transform() == Transform.TRUNCATE ? "trunc" : part.transform().name();
    return StoredColumns.name(part.column()) + (addsColumn(part) ? "_" + Names.fold(suffix) : "");
  }

  private static Type type(PartitionField part, Type source) {
    boolean isTime = source == Scalar.TIMESTAMP || source == Scalar.TIMESTAMPTZ;
    boolean fits =
        switch (part.transform()) {
          case IDENTITY -> SPELT_EXACTLY.contains(source);
          case YEAR, MONTH, DAY -> isTime || source == Scalar.DATE;
          case HOUR -> isTime;
          case BUCKET -> !source.isNested();
          case TRUNCATE -> source == Scalar.STRING || source == Scalar.INT || source == Scalar.LONG;
        };
    if (!fits) {
      throw VarveException.failed(
          "In Hudi, partition_by cannot apply %s to the column '%s', which is %s. Declare its type"
              + " in 'columns', or use something else, such as %s.",
          Names.fold(part.transform().name()),
          part.column(),
          source.spelling(),
          (isTime ? "day(" : "bucket(16, ") + part.column() + ")");
    }
    return switch (part.transform()) {
      case IDENTITY -> source;
      case BUCKET -> Scalar.INT;
      case TRUNCATE -> source == Scalar.STRING ? source : Scalar.LONG;
      case YEAR, MONTH, DAY, HOUR -> Scalar.STRING;
    };
  }

  private static Sql value(PartitionField part, Sql column, Type type) {
    Sql width = number(part.width());
    return switch (part.transform()) {
      case IDENTITY -> itself(part, column, type);
      case YEAR -> formatTime(column, "%Y");
      case MONTH -> formatTime(column, "%Y-%m");
      case DAY -> formatTime(column, "%Y-%m-%d");
      case HOUR -> formatTime(column, "%Y-%m-%d-%H");
      // DuckDB's own hash may change with its version.
      case BUCKET -> Sql.of("md5_number_lower(CAST(%s AS VARCHAR)) %% %s", column, width);
      case TRUNCATE ->
          type == Scalar.STRING
              ? checkedText(part, Sql.of("nullif(left(%s, %s), '')", column, width))
              : Sql.of(
                  "%1$s - ((%1$s %% %2$s) + %2$s) %% %2$s", column, Sql.of("%s::BIGINT", width));
    };
  }

  private static Sql formatTime(Sql column, String pattern) {
    return Sql.of("strftime(CAST(%s AS TIMESTAMP), %s)", column, literal(pattern));
  }

  private static Sql itself(PartitionField part, Sql column, Type type) {
    if (type != Scalar.DATE) {
      return type == Scalar.STRING ? checkedText(part, column) : column;
    }
    return Sql.of(
        "CASE WHEN %1$s NOT BETWEEN '0001-01-01' AND '9999-12-31' THEN error(%2$s) ELSE %1$s END",
        column,
        literal(
            "Hudi has no folder name for a year of '%1$s' outside 1 to 9999. Partition by day(%1$s) instead."
                .formatted(part.column())));
  }

  /** An escaped character takes three bytes. Empty text would be read back as NULL. */
  private static Sql checkedText(PartitionField part, Sql text) {
    return SqlTemplate.of(
            """
            CASE WHEN ${text} IN ('', ${null})
              OR strlen(regexp_replace(${text}, '[[:cntrl:]"#%''*/:=?\\\\{\\[\\]^]', '...', 'g')) > ${room}
            THEN error(${message}) ELSE ${text} END\
            """)
        .with("text", text)
        .with("null", literal(NULL_FOLDER))
        .with("room", LONGEST_FOLDER_BYTES - (name(part) + "=").getBytes(UTF_8).length)
        .with(
            "message",
            literal(
                ("Hudi has no folder name for a value of '%1$s' that is empty or very long."
                        + " Partition by truncate(40, %1$s) or bucket(16, %1$s) instead.")
                    .formatted(part.column())))
        .sql();
  }
}
