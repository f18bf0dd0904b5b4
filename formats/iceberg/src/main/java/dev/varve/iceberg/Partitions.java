package dev.varve.iceberg;

import static dev.varve.internal.base.sql.Sql.identifier;
import static dev.varve.internal.base.sql.Sql.literal;
import static dev.varve.internal.base.sql.Sql.number;

import com.google.errorprone.annotations.CompileTimeConstant;
import dev.varve.VarveException;
import dev.varve.internal.base.schema.Type;
import dev.varve.internal.base.schema.Type.Scalar;
import dev.varve.internal.base.sql.Session;
import dev.varve.internal.base.sql.Sql;
import dev.varve.internal.base.util.Names;
import dev.varve.internal.format.FileShape;
import dev.varve.internal.format.PartitionField;
import dev.varve.internal.format.StoredField;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.util.HexFormat;
import java.util.List;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.iceberg.PartitionData;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.transforms.Transform;
import org.apache.iceberg.transforms.Transforms;
import org.apache.iceberg.util.BucketUtil;
import org.duckdb.DuckDBFunctions;
import org.jspecify.annotations.Nullable;

/** Iceberg's partition transforms as DuckDB SQL. Iceberg trusts the values that it is given. */
final class Partitions {
  private static final Pattern WITH_WIDTH = Pattern.compile("(\\w+)(?:\\[(\\d+)])?");
  private static final long MICROS_PER_HOUR = 3_600_000_000L;

  private Partitions() {}

  static Transform<?, ?> transform(PartitionField part) {
    String name = Names.fold(part.transform().name());
    return Transforms.fromString(part.width() > 0 ? name + "[" + part.width() + "]" : name);
  }

  static void requireFits(PartitionField part, Type type) {
    if (type.isNested() || !transform(part).canTransform(IcebergTypes.of(type))) {
      throw VarveException.failed(
          "partition_by cannot apply %s to the column '%s', which is %s. Declare its type in"
              + " 'columns', or partition by something else.",
          transform(part), part.column(), type.spelling());
    }
  }

  /** Gives SQL whose text {@link #tuple} reads. */
  static FileShape.Partitioning of(PartitionSpec spec, List<StoredField> fields) {
    List<org.apache.iceberg.PartitionField> parts = List.copyOf(spec.fields());
    return session ->
        parts.stream()
            .map(
                part -> {
                  StoredField source =
                      fields.stream()
                          .filter(field -> field.id() == part.sourceId())
                          .findFirst()
                          .orElseThrow();
                  return sql(session, part.transform(), identifier(source.name()), source.type());
                })
            .toList();
  }

  private static Sql sql(Session session, Transform<?, ?> transform, Sql column, Type type) {
    Matcher parts = WITH_WIDTH.matcher(transform.toString());
    if (!parts.matches()) {
      throw new IllegalArgumentException("Unknown partition transform: " + transform);
    }
    Sql year = Sql.of("(year(CAST(%s AS TIMESTAMP)) - 1970)", column);
    return switch (parts.group(1)) {
      case "identity" -> internal(column, type);
      case "year" -> year;
      case "month" -> Sql.of("%s * 12 + month(CAST(%s AS TIMESTAMP)) - 1", year, column);
      case "day" -> floorDivide(Sql.of("epoch_us(%s)", column), 24 * MICROS_PER_HOUR);
      case "hour" -> floorDivide(Sql.of("epoch_us(%s)", column), MICROS_PER_HOUR);
      case "bucket" ->
          Sql.of(
              "(%s & %s) %% %s",
              hash(session, column, type),
              number(Integer.MAX_VALUE),
              number(Integer.parseInt(parts.group(2))));
      case "truncate" -> truncate(column, type, Integer.parseInt(parts.group(2)));
      default -> Sql.NULL;
    };
  }

  static PartitionData tuple(PartitionSpec spec, List<@Nullable String> values) {
    PartitionData tuple = new PartitionData(spec.partitionType());
    for (int i = 0; i < values.size(); i++) {
      String text = values.get(i);
      tuple.set(i, text == null ? null : value(text, spec.partitionType().fields().get(i).type()));
    }
    return tuple;
  }

  private static Object value(String text, org.apache.iceberg.types.Type type) {
    return switch (type.typeId()) {
      case BOOLEAN -> Boolean.valueOf(text);
      case INTEGER, DATE -> Integer.valueOf(text);
      case LONG, TIME, TIMESTAMP -> Long.valueOf(text);
      case FLOAT -> Float.valueOf(javaNumber(text));
      case DOUBLE -> Double.valueOf(javaNumber(text));
      case DECIMAL -> new BigDecimal(text);
      case BINARY -> ByteBuffer.wrap(HexFormat.of().parseHex(text));
      default -> text;
    };
  }

  private static String javaNumber(String text) {
    return text.replace("nan", "NaN").replace("inf", "Infinity");
  }

  /** Days and microseconds, as Iceberg holds them. */
  private static Sql internal(Sql column, Type type) {
    if (type == Scalar.DATE) {
      return Sql.of("(%s - DATE '1970-01-01')", column);
    }
    if (type == Scalar.TIME || type == Scalar.TIMESTAMP || type == Scalar.TIMESTAMPTZ) {
      return Sql.of("epoch_us(%s)", column);
    }
    return type == Scalar.BINARY ? Sql.of("hex(%s)", column) : column;
  }

  private static Sql truncate(Sql column, Type type, int width) {
    if (type == Scalar.STRING) {
      return Sql.of("left(%s, %s)", column, number(width));
    }
    if (type == Scalar.BINARY) {
      return Sql.of("left(hex(%s), %s)", column, number(2L * width));
    }
    if (type instanceof Type.Decimal decimal) {
      Sql step =
          Sql.of(
              "CAST(%s AS DECIMAL(38, %s))",
              literal(BigDecimal.valueOf(width, decimal.scale()).toPlainString()),
              number(decimal.scale()));
      return Sql.of("%s - %s", column, floorModulo(column, step));
    }
    return Sql.of("%s - %s", column, floorModulo(column, Sql.of("%s::BIGINT", number(width))));
  }

  /** DuckDB's own division rounds toward zero. */
  private static Sql floorDivide(Sql value, long divisor) {
    return Sql.of("(%s - %s) // %s", value, floorModulo(value, number(divisor)), number(divisor));
  }

  private static Sql floorModulo(Sql value, Sql divisor) {
    return Sql.of("((%1$s %% %2$s) + %2$s) %% %2$s", value, divisor);
  }

  /** DuckDB has no Murmur3, so it calls Iceberg's. */
  private static Sql hash(Session session, Sql column, Type type) {
    Sql text = Sql.of("CAST(%s AS VARCHAR)", internal(column, type));
    if (type == Scalar.STRING) {
      return call(session, "varve_hash_text", text, BucketUtil::hash);
    }
    if (type == Scalar.BINARY) {
      return call(
          session,
          "varve_hash_bytes",
          text,
          hex -> BucketUtil.hash(ByteBuffer.wrap(HexFormat.of().parseHex(hex))));
    }
    if (type instanceof Type.Decimal) {
      return call(
          session, "varve_hash_decimal", text, number -> BucketUtil.hash(new BigDecimal(number)));
    }
    session.register(
        "varve_hash_long",
        connection ->
            DuckDBFunctions.scalarFunction()
                .withName("varve_hash_long")
                .withParameter(Long.class)
                .withReturnType(Long.class)
                .withLongFunction((long value) -> BucketUtil.hash(value))
                .register(connection));
    return Sql.of("varve_hash_long(CAST(%s AS BIGINT))", internal(column, type));
  }

  private static Sql call(
      Session session,
      @CompileTimeConstant String name,
      Sql text,
      java.util.function.ToIntFunction<String> hash) {
    Function<@Nullable String, @Nullable Integer> nullSafe =
        value -> value == null ? null : hash.applyAsInt(value);
    session.register(
        name,
        connection ->
            DuckDBFunctions.scalarFunction()
                .withName(name)
                .withParameter(String.class)
                .withReturnType(Integer.class)
                .withFunction(nullSafe)
                .register(connection));
    return Sql.of("%s(%s)", Sql.of(name), text);
  }
}
