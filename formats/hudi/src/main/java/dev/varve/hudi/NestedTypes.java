package dev.varve.hudi;

import dev.varve.internal.base.schema.Field;
import dev.varve.internal.base.schema.Type;
import dev.varve.internal.format.StoredField;
import java.util.List;

/** Takes a nested type apart, and puts it together again. */
final class NestedTypes {
  private NestedTypes() {}

  /** Under the names that Parquet gives them. A flat type has none. */
  static List<Field> members(Type type) {
    if (type instanceof Type.Struct struct) {
      return struct.fields();
    }
    if (type instanceof Type.ListOf list) {
      return List.of(new Field("element", list.element()));
    }
    return type instanceof Type.MapOf map
        ? List.of(new Field("key", map.key()), new Field("value", map.value()))
        : List.of();
  }

  /** A type of the same kind with other members. A flat type stays as it is. */
  static Type around(Type type, List<StoredField> members) {
    if (type instanceof Type.Struct) {
      return new Type.Struct(
          members.stream().map(member -> new Field(member.name(), member.type())).toList());
    }
    if (type instanceof Type.ListOf) {
      return new Type.ListOf(members.get(0).type());
    }
    return type instanceof Type.MapOf
        ? new Type.MapOf(members.get(0).type(), members.get(1).type())
        : type;
  }
}
