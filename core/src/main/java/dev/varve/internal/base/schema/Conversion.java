package dev.varve.internal.base.schema;

import static dev.varve.internal.base.sql.Sql.literal;

import com.fasterxml.jackson.databind.node.TextNode;
import dev.varve.internal.base.schema.Type.ListOf;
import dev.varve.internal.base.schema.Type.MapOf;
import dev.varve.internal.base.schema.Type.Scalar;
import dev.varve.internal.base.schema.Type.Struct;
import dev.varve.internal.base.sql.Sql;
import dev.varve.internal.base.util.Names;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * SQL that carries a value into another type, following declared renames. A type that is not wider
 * is only for values that came from it; others may become NULL.
 */
public final class Conversion {
  private final Renames renames;

  public Conversion(Renames renames) {
    this.renames = renames;
  }

  public static Sql nullOf(Type type) {
    return Sql.of("CAST(NULL AS %s)", type);
  }

  /** A value as text: JSON if it is nested, hexadecimal if it is binary. */
  public static Sql toText(Sql value, Type type) {
    if (type == Scalar.STRING) {
      return value;
    }
    if (type == Scalar.BINARY) {
      return Sql.of("hex(%s)", value);
    }
    return Sql.of("CAST(%s AS VARCHAR)", type.isNested() ? Sql.of("to_json(%s)", value) : value);
  }

  /** The reverse of {@link #toText}; NULL for text that it cannot have made. */
  public static Sql fromText(Sql text, Type type) {
    if (type == Scalar.BINARY) {
      return Sql.of("try(unhex(%s))", text);
    }
    Sql source =
        type.isNested()
            ? Sql.of("TRY_CAST(TRY_CAST(%s AS JSON) AS %s)", text, asJsonHoldsIt(type))
            : text;
    return Sql.of("TRY_CAST(%s AS %s)", source, type);
  }

  /** As {@link #fromText}, but also for JSON that lacks some of a struct's members. */
  public static Sql fromWrittenText(Sql text, Type type) {
    if (!type.isNested()) {
      return fromText(text, type);
    }
    String structure = TextNode.valueOf(asJsonHoldsIt(type).sql().text()).toString();
    return Sql.of(
        "TRY_CAST(json_transform(TRY_CAST(%s AS JSON), %s) AS %s)", text, literal(structure), type);
  }

  /**
   * The type with text for its binary parts. JSON holds bytes as escaped text, and only a cast from
   * text undoes the escapes.
   */
  public static Type asJsonHoldsIt(Type type) {
    return type.replace(Scalar.BINARY, Scalar.STRING);
  }

  /** Converts a value of the named column. */
  public Sql convert(String column, Sql value, Type from, Type to) {
    return convert(column, value, from, to, 0, null);
  }

  /**
   * Likewise, but what becomes text is taken from the value's {@link WrittenJson}, if it has any.
   */
  public Sql convert(String column, Sql value, Type from, Type to, Sql written) {
    if (!WrittenJson.isNeeded(from, to)) {
      return convert(column, value, from, to);
    }
    return to == Scalar.STRING
        ? Sql.of("coalesce(%s, %s)", written, toText(value, from))
        : convert(column, value, from, to, 0, WrittenJson.parsed(written));
  }

  private Sql convert(
      String path, Sql value, Type from, Type to, int depth, @Nullable Sql written) {
    if (from.equals(to)) {
      return value;
    }
    if (from == Scalar.UNKNOWN) {
      return nullOf(to);
    }
    if (to == Scalar.STRING) {
      // Where the value is NULL, what was written may have gone to a sibling.
      return written == null
          ? toText(value, from)
          : Sql.of(
              "CASE WHEN %s IS NOT NULL THEN coalesce(%s, %s) END",
              value, WrittenJson.text(written), toText(value, from));
    }
    if (from == Scalar.STRING) {
      return fromWrittenText(value, to);
    }
    Sql item = Sql.of("item%s", Sql.number(depth));
    if (from instanceof Struct a && to instanceof Struct b) {
      Sql members = Sql.list(b.fields(), field -> member(path, value, a, field, depth, written));
      return Sql.of("CASE WHEN %s IS NOT NULL THEN {%s} END", value, members);
    }
    if (from instanceof ListOf a && to instanceof ListOf b) {
      if (written != null && WrittenJson.isNeeded(a, b)) {
        return Sql.of(
            "CASE WHEN %1$s IS NOT NULL THEN list_transform(list_zip(%1$s, %2$s)[:len(%1$s)],"
                + " lambda %3$s: %4$s) END",
            value,
            WrittenJson.elements(written),
            item,
            convert(
                path,
                Sql.of("%s[1]", item),
                a.element(),
                b.element(),
                depth + 1,
                Sql.of("%s[2]", item)));
      }
      Sql element = convert(path, item, a.element(), b.element(), depth + 1, null);
      return Sql.of("list_transform(%s, lambda %s: %s)", value, item, element);
    }
    if (from instanceof MapOf a && to instanceof MapOf b) {
      return Sql.of(
          "map_from_entries(list_transform(map_entries(%s), lambda %s: {'key': %s, 'value': %s}))",
          value,
          item,
          convert(path, Sql.of("%s['key']", item), a.key(), b.key(), depth + 1, null),
          convert(path, Sql.of("%s['value']", item), a.value(), b.value(), depth + 1, null));
    }
    if (Widening.orText(from, to).equals(to)) {
      return Sql.of("CAST(%s AS %s)", value, to);
    }
    return from.isNested() || to.isNested() || to == Scalar.UNKNOWN
        ? nullOf(to)
        : Sql.of("TRY_CAST(%s AS %s)", value, to);
  }

  private Sql member(
      String path, Sql struct, Struct from, Field wanted, int depth, @Nullable Sql written) {
    List<Sql> sources =
        from.fields().stream()
            .filter(field -> Names.same(renames.member(path, field.name()), wanted.name()))
            .map(
                field ->
                    convert(
                        path + "." + wanted.name(),
                        Sql.of("struct_extract(%s, %s)", struct, literal(field.name())),
                        field.type(),
                        wanted.type(),
                        depth,
                        written == null ? null : WrittenJson.member(written, field.name())))
            .toList();
    Sql value =
        sources.isEmpty() ? nullOf(wanted.type()) : Sql.of("coalesce(%s)", Sql.list(sources));
    return Sql.of("%s: %s", literal(wanted.name()), value);
  }
}
