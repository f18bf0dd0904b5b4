package dev.varve.iceberg;

import dev.varve.VarveException;
import dev.varve.internal.base.schema.Field;
import dev.varve.internal.base.schema.Type;
import dev.varve.internal.base.schema.Type.Scalar;
import dev.varve.internal.format.StoredField;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashSet;
import java.util.HexFormat;
import java.util.List;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BiPredicate;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.iceberg.Schema;
import org.apache.iceberg.transforms.Transforms;
import org.apache.iceberg.types.TypeUtil;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.types.Types.NestedField;
import org.apache.iceberg.util.ByteBuffers;
import org.jspecify.annotations.Nullable;

/** Varve's types as Iceberg's, and back. */
final class IcebergTypes {
  private IcebergTypes() {}

  /** Iceberg knows each field by its dotted path, which a name with a dot may have too. */
  static void requireDistinctPaths(List<Field> fields) {
    Set<String> seen = new HashSet<>();
    Deque<Field> open = new ArrayDeque<>(fields);
    while (!open.isEmpty()) {
      Field field = open.remove();
      if (!seen.add(field.name())) {
        throw VarveException.failed(
            "'%s' is both the name of a field and the path of a nested one, which Iceberg cannot"
                + " tell apart. Give it another name in 'renames'.",
            field.name());
      }
      if (field.type() instanceof Type.Struct struct) {
        struct
            .fields()
            .forEach(own -> open.add(new Field(field.name() + "." + own.name(), own.type())));
      }
    }
  }

  /** The ids are only distinct: a table assigns its own. */
  static Schema schema(List<Field> fields) {
    return new Schema(struct(fields, new AtomicInteger()).fields());
  }

  static org.apache.iceberg.types.Type of(Type type) {
    return of(type, new AtomicInteger());
  }

  static boolean promotes(Type from, Type to) {
    return !from.isNested()
        && !to.isNested()
        && TypeUtil.isPromotionAllowed(of(from), of(to).asPrimitiveType());
  }

  /** Whether Varve would write the type as the table has it, rather than only show it. */
  static boolean isExact(org.apache.iceberg.types.Type type) {
    return type.isNestedType()
        ? type.asNestedType().fields().stream().allMatch(child -> isExact(child.type()))
        : of(shown(List.of(NestedField.optional(0, "", type))).get(0).type()).equals(type);
  }

  /** Fields as the table names them. Types that Varve lacks are shown as text or bytes. */
  static List<StoredField> shown(List<NestedField> fields) {
    return stored(fields, NestedField::name, (field, siblings) -> true);
  }

  /** The fields and members that are chosen from among their siblings, under other names. */
  static List<StoredField> stored(
      List<NestedField> fields,
      Function<NestedField, String> names,
      BiPredicate<NestedField, List<NestedField>> chosen) {
    return fields.stream()
        .filter(field -> chosen.test(field, fields))
        .map(field -> storedField(field, names, chosen))
        .toList();
  }

  private static StoredField storedField(
      NestedField field,
      Function<NestedField, String> names,
      BiPredicate<NestedField, List<NestedField>> chosen) {
    org.apache.iceberg.types.Type type = field.type();
    List<NestedField> members = type.isNestedType() ? type.asNestedType().fields() : List.of();
    List<StoredField> children =
        type.isStructType()
            ? stored(members, names, chosen)
            : members.stream().map(member -> storedField(member, names, chosen)).toList();
    Type varve =
        switch (type.typeId()) {
          case STRUCT ->
              new Type.Struct(
                  children.stream().map(child -> new Field(child.name(), child.type())).toList());
          case LIST -> new Type.ListOf(children.get(0).type());
          case MAP -> new Type.MapOf(children.get(0).type(), children.get(1).type());
          case DECIMAL ->
              new Type.Decimal(
                  ((Types.DecimalType) type).precision(), ((Types.DecimalType) type).scale());
          case FIXED -> Scalar.BINARY;
          default ->
              Stream.of(Scalar.values())
                  .filter(scalar -> scalar != Scalar.UNKNOWN && of(scalar).equals(type))
                  .findFirst()
                  .orElse(Scalar.STRING);
        };
    return new StoredField(
        field.fieldId(), names.apply(field), varve, children, null, initialDefault(field));
  }

  /** As text that DuckDB casts to the field's type. */
  private static @Nullable String initialDefault(NestedField field) {
    Object value = field.initialDefault();
    if (value instanceof ByteBuffer bytes) {
      return HexFormat.of().withPrefix("\\x").formatHex(ByteBuffers.toByteArray(bytes));
    }
    return value == null ? null : Transforms.identity().toHumanString(field.type(), value);
  }

  private static org.apache.iceberg.types.Type of(Type type, AtomicInteger ids) {
    if (type instanceof Type.Struct struct) {
      return struct(struct.fields(), ids);
    }
    if (type instanceof Type.ListOf list) {
      return Types.ListType.ofOptional(ids.incrementAndGet(), of(list.element(), ids));
    }
    if (type instanceof Type.MapOf map) {
      return Types.MapType.ofOptional(
          ids.incrementAndGet(), ids.incrementAndGet(), of(map.key(), ids), of(map.value(), ids));
    }
    // Both spell their flat types alike.
    return type == Scalar.UNKNOWN
        ? Types.StringType.get()
        : Types.fromPrimitiveString(type.spelling());
  }

  private static Types.StructType struct(List<Field> fields, AtomicInteger ids) {
    return Types.StructType.of(
        fields.stream()
            .map(
                field ->
                    NestedField.optional(
                        ids.incrementAndGet(), field.name(), of(field.type(), ids)))
            .toList());
  }
}
