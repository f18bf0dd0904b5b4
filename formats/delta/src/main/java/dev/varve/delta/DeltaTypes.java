package dev.varve.delta;

import dev.varve.internal.base.schema.Field;
import dev.varve.internal.base.schema.Type;
import dev.varve.internal.base.schema.Type.Scalar;
import io.delta.kernel.types.ArrayType;
import io.delta.kernel.types.BinaryType;
import io.delta.kernel.types.BooleanType;
import io.delta.kernel.types.DataType;
import io.delta.kernel.types.DateType;
import io.delta.kernel.types.DecimalType;
import io.delta.kernel.types.DoubleType;
import io.delta.kernel.types.FloatType;
import io.delta.kernel.types.IntegerType;
import io.delta.kernel.types.LongType;
import io.delta.kernel.types.MapType;
import io.delta.kernel.types.StringType;
import io.delta.kernel.types.StructField;
import io.delta.kernel.types.StructType;
import io.delta.kernel.types.TimestampNTZType;
import io.delta.kernel.types.TimestampType;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.UnaryOperator;

/** Converts between Varve's types and Delta's. */
final class DeltaTypes {
  private static final Map<Type, DataType> SCALARS =
      Map.of(
          Scalar.BOOLEAN, BooleanType.BOOLEAN,
          Scalar.INT, IntegerType.INTEGER,
          Scalar.LONG, LongType.LONG,
          Scalar.FLOAT, FloatType.FLOAT,
          Scalar.DOUBLE, DoubleType.DOUBLE,
          Scalar.DATE, DateType.DATE,
          Scalar.TIMESTAMP, TimestampNTZType.TIMESTAMP_NTZ,
          Scalar.TIMESTAMPTZ, TimestampType.TIMESTAMP,
          Scalar.STRING, StringType.STRING,
          Scalar.BINARY, BinaryType.BINARY);

  private DeltaTypes() {}

  /** Delta has no time of day, so that is text. */
  static Type stored(Type type) {
    return type.replace(Scalar.TIME, Scalar.STRING);
  }

  /** Takes a {@link #stored} type. */
  static StructField field(String name, Type type) {
    return new StructField(name, of(type), true);
  }

  /** Empty for a type that Varve does not have. */
  static Optional<Type> read(DataType type, Function<StructField, String> name) {
    if (type instanceof StructType struct) {
      List<Field> members = new ArrayList<>();
      struct
          .fields()
          .forEach(
              member ->
                  read(member.getDataType(), name)
                      .ifPresent(known -> members.add(new Field(name.apply(member), known))));
      return members.size() == struct.length()
          ? Optional.of(new Type.Struct(members))
          : Optional.empty();
    }
    if (type instanceof ArrayType list) {
      return read(list.getElementType(), name).map(Type.ListOf::new);
    }
    if (type instanceof MapType map) {
      return read(map.getKeyType(), name)
          .flatMap(key -> read(map.getValueType(), name).map(value -> new Type.MapOf(key, value)));
    }
    if (type instanceof DecimalType decimal) {
      return Optional.of(new Type.Decimal(decimal.getPrecision(), decimal.getScale()));
    }
    return SCALARS.keySet().stream().filter(scalar -> type.equals(SCALARS.get(scalar))).findFirst();
  }

  /** The type with each field of its structs, at any depth, replaced. Inner ones come first. */
  static DataType withFields(DataType type, UnaryOperator<StructField> replace) {
    if (type instanceof StructType struct) {
      return new StructType(
          struct.fields().stream()
              .map(field -> replace.apply(retyped(field, withFields(field.getDataType(), replace))))
              .toList());
    }
    if (type instanceof ArrayType list) {
      return new ArrayType(withFields(list.getElementType(), replace), list.containsNull());
    }
    if (type instanceof MapType map) {
      return new MapType(
          withFields(map.getKeyType(), replace),
          withFields(map.getValueType(), replace),
          map.isValueContainsNull());
    }
    return type;
  }

  static StructField retyped(StructField field, DataType type) {
    return type.equals(field.getDataType())
        ? field
        : new StructField(field.getName(), type, field.isNullable(), field.getMetadata());
  }

  private static DataType of(Type type) {
    if (type instanceof Type.Struct struct) {
      return new StructType(
          struct.fields().stream().map(member -> field(member.name(), member.type())).toList());
    }
    if (type instanceof Type.ListOf list) {
      return new ArrayType(of(list.element()), true);
    }
    if (type instanceof Type.MapOf map) {
      return new MapType(of(map.key()), of(map.value()), true);
    }
    if (type instanceof Type.Decimal decimal) {
      return new DecimalType(decimal.precision(), decimal.scale());
    }
    return Objects.requireNonNull(SCALARS.get(type));
  }
}
