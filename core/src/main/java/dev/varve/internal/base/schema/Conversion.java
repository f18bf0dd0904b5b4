package dev.varve.internal.base.schema;

import static dev.varve.internal.base.sql.Sql.literal;

import dev.varve.internal.base.schema.Type.ListOf;
import dev.varve.internal.base.schema.Type.MapOf;
import dev.varve.internal.base.schema.Type.Scalar;
import dev.varve.internal.base.schema.Type.Struct;
import dev.varve.internal.base.sql.Sql;
import dev.varve.internal.base.util.Names;
import java.util.List;

/** SQL that carries a value into a type at least as wide, following declared renames. */
public final class Conversion {
  private final Renames renames;

  public Conversion(Renames renames) {
    this.renames = renames;
  }

  public static String nullOf(Type type) {
    return "CAST(NULL AS " + type.sql() + ")";
  }

  /** A value as text: JSON if it is nested, hexadecimal if it is binary. */
  public static String toText(String value, Type type) {
    if (type == Scalar.STRING) {
      return value;
    }
    if (type == Scalar.BINARY) {
      return "hex(" + value + ")";
    }
    return "CAST(" + (type.isNested() ? "to_json(" + value + ")" : value) + " AS VARCHAR)";
  }

  /** The reverse of {@link #toText}; NULL for text that it cannot have made. */
  public static String fromText(String text, Type type) {
    if (type == Scalar.BINARY) {
      return "try(unhex(" + text + "))";
    }
    String source =
        type.isNested()
            ? "TRY_CAST(TRY_CAST(%s AS JSON) AS %s)".formatted(text, asJsonHoldsIt(type).sql())
            : text;
    return "TRY_CAST(" + source + " AS " + type.sql() + ")";
  }

  /**
   * The type with text for its binary parts. JSON holds bytes as escaped text, and only a cast from
   * text undoes the escapes.
   */
  public static Type asJsonHoldsIt(Type type) {
    return type.replace(Scalar.BINARY, Scalar.STRING);
  }

  /** Converts a value of the named column. */
  public String convert(String column, String value, Type from, Type to) {
    return convert(column, value, from, to, 0);
  }

  private String convert(String path, String value, Type from, Type to, int depth) {
    if (from.equals(to)) {
      return value;
    }
    if (from == Scalar.UNKNOWN) {
      return nullOf(to);
    }
    if (to == Scalar.STRING) {
      return toText(value, from);
    }
    String item = "item" + depth;
    if (from instanceof Struct a && to instanceof Struct b) {
      String members = Sql.list(b.fields(), field -> member(path, value, a, field, depth));
      return "CASE WHEN " + value + " IS NOT NULL THEN {" + members + "} END";
    }
    if (from instanceof ListOf a && to instanceof ListOf b) {
      String element = convert(path, item, a.element(), b.element(), depth + 1);
      return "list_transform(%s, lambda %s: %s)".formatted(value, item, element);
    }
    if (from instanceof MapOf a && to instanceof MapOf b) {
      return "map_from_entries(list_transform(map_entries(%s), lambda %s: {'key': %s, 'value': %s}))"
          .formatted(
              value,
              item,
              convert(path, item + "['key']", a.key(), b.key(), depth + 1),
              convert(path, item + "['value']", a.value(), b.value(), depth + 1));
    }
    return "CAST(" + value + " AS " + to.sql() + ")";
  }

  private String member(String path, String struct, Struct from, Field wanted, int depth) {
    List<String> sources =
        from.fields().stream()
            .filter(field -> Names.same(renames.member(path, field.name()), wanted.name()))
            .map(
                field ->
                    convert(
                        path + "." + wanted.name(),
                        "struct_extract(" + struct + ", " + literal(field.name()) + ")",
                        field.type(),
                        wanted.type(),
                        depth))
            .toList();
    String value =
        sources.isEmpty() ? nullOf(wanted.type()) : "coalesce(" + String.join(", ", sources) + ")";
    return literal(wanted.name()) + ": " + value;
  }
}
