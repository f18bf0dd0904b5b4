package dev.varve.internal.base.schema;

import static dev.varve.internal.base.sql.Sql.literal;

import dev.varve.internal.base.schema.Type.ListOf;
import dev.varve.internal.base.schema.Type.Scalar;
import dev.varve.internal.base.schema.Type.Struct;
import dev.varve.internal.base.sql.Sql;
import java.util.List;
import java.util.Map;
import java.util.function.Function;

/**
 * SQL over an event's value in JSON, as the source wrote it. A struct forgets how its numbers were
 * spelt and which members it lacked, and a part of it that becomes text must show both.
 */
public final class WrittenJson {
  private static final String STRING = "\"(?:[^\"\\\\]|\\\\.)*\"";

  /** All up to a number that is outside a string, and that number. */
  private static final String NUMBER = "((?:" + STRING + "|[^\"\\d-])*)(-?\\d[\\d.eE+-]*)";

  private WrittenJson() {}

  /** The name under which {@code _as_written} keeps a column's JSON. */
  public static String key(String column) {
    return column + "{}";
  }

  /**
   * What is kept of it. Mostly the stored value tells it, and then an empty text says so. Nothing
   * would not do for a struct, which gains the members that later rows bring.
   */
  public static Sql toKeep(Sql written, Sql stored, Type type) {
    Sql json = Conversion.toText(stored, type);
    return hasStruct(type)
        ? Sql.of("CASE WHEN %1$s = %2$s THEN '' ELSE %1$s END", written, withoutNullMembers(json))
        : Sql.of("nullif(%s, %s)", written, json);
  }

  /**
   * The reverse of {@link #toKeep}.
   *
   * @param slots gives the row's value in each of the column's slots
   */
  public static Sql of(Column column, Sql asWritten, Function<Field, Sql> slots) {
    Sql kept = entry(asWritten, column.allNames());
    List<Field> structs = column.slots().stream().filter(slot -> hasStruct(slot.type())).toList();
    return structs.isEmpty()
        ? kept
        : Sql.of(
            "coalesce(nullif(%1$s, ''), CASE WHEN %1$s = '' THEN %2$s END)",
            kept,
            withoutNullMembers(
                Sql.of(
                    "coalesce(%s)",
                    Sql.list(structs, slot -> Conversion.toText(slots.apply(slot), slot.type())))));
  }

  /** What a map has under the key of any of a column's names. */
  public static Sql entry(Sql map, List<String> names) {
    return Sql.of(
        "coalesce(%s)", Sql.list(names, name -> Sql.of("%s[%s]", map, literal(key(name)))));
  }

  /** Gives a map with the JSON of some columns. */
  public static Sql map(Map<String, Sql> byColumn) {
    return byColumn.isEmpty()
        ? Conversion.nullOf(Type.MapOf.OF_TEXT)
        : Sql.of(
            "CAST({%s} AS %s)",
            Sql.list(
                byColumn.entrySet(),
                json -> Sql.of("%s: %s", literal(key(json.getKey())), json.getValue())),
            Type.MapOf.OF_TEXT);
  }

  private static boolean hasStruct(Type type) {
    return type instanceof Struct || (type instanceof ListOf list && hasStruct(list.element()));
  }

  static Sql withoutNullMembers(Sql json) {
    return Sql.of(
        "regexp_replace(regexp_replace(%s, %s, '', 'g'), %s, '{', 'g')",
        json, literal("," + STRING + ":null"), literal("\\{" + STRING + ":null,?"));
  }

  /** A double is among them, as it does not show that it came as an integer. */
  public static boolean isKeptFor(Type type) {
    return type.isNested() || type == Scalar.DOUBLE;
  }

  /** Whether a conversion makes text of such a value, or of a part of one. */
  public static boolean isNeeded(Type from, Type to) {
    return isKeptFor(from) && makesText(from, to);
  }

  private static boolean makesText(Type from, Type to) {
    if (from instanceof Struct a && to instanceof Struct b) {
      return a.fields().stream()
          .anyMatch(
              old ->
                  b.field(old.name()).filter(now -> makesText(old.type(), now.type())).isPresent());
    }
    if (from instanceof ListOf a && to instanceof ListOf b) {
      return makesText(a.element(), b.element());
    }
    return to == Scalar.STRING && from != Scalar.STRING && from != Scalar.UNKNOWN;
  }

  /**
   * The JSON with each number's digits wrapped as text, for the methods below: DuckDB would read
   * 2.50 as 2.5. The zero at the end lets the last match begin outside a string too.
   */
  static Sql parsed(Sql json) {
    return Sql.of(
        "json_extract(regexp_replace('[' || %s || ',0]', %s, %s, 'g'), 0)",
        json, literal(NUMBER), literal("\\1{\"$digits\":\"\\2\"}"));
  }

  static Sql member(Sql parsed, String name) {
    return Sql.of(
        "json_extract(%s, %s)", parsed, literal("/" + name.replace("~", "~0").replace("/", "~1")));
  }

  static Sql elements(Sql parsed) {
    return Sql.of("json_extract(%s, %s)", parsed, literal("$[*]"));
  }

  /** The text of a string, and the JSON of anything else. */
  static Sql text(Sql parsed) {
    return Sql.of(
        "CASE WHEN json_type(%1$s) IN ('VARCHAR', 'NULL') THEN json_extract_string(%1$s, %2$s) ELSE"
            + " regexp_replace(%1$s::VARCHAR, %3$s, %4$s, 'g') END",
        parsed, literal("$"), literal("\\{\"\\$digits\":\"([^\"]*)\"\\}"), literal("\\1"));
  }
}
