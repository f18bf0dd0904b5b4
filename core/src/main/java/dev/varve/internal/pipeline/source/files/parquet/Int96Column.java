package dev.varve.internal.pipeline.source.files.parquet;

import static dev.varve.internal.base.sql.Sql.literal;
import static java.util.stream.Collectors.joining;

import dev.varve.internal.base.schema.Field;
import dev.varve.internal.base.schema.Type;
import dev.varve.internal.base.sql.Sql;
import java.util.List;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;

/**
 * SQL that reads the INT96 timestamps in a column from their {@linkplain Retyped#int96 bytes}: a
 * Julian day and nanoseconds. DuckDB takes the day as unsigned, and lets the sum wrap around.
 *
 * @param value SQL for the column
 * @param type as DuckDB reads the file
 * @param asBytes as DuckDB reads the copy
 */
record Int96Column(String name, String value, Type type, Type asBytes) {
  private static final long JULIAN_1970 = 2_440_588;
  private static final long DAY_MICROS = 86_400_000_000L;

  /** DuckDB's timestamps run from 290309 BC to 294247. */
  private static final String RANGE = "BETWEEN -9223372022400000000 AND 9223372036854775806";

  /** Whether DuckDB may misread a value: its day is negative, or beyond about the year 270000. */
  String isExtreme() {
    return first(bytes -> "CASE WHEN right(hex(%s), 2) >= '06' THEN 'yes' END".formatted(bytes))
        + " IS NOT NULL";
  }

  /** NULL in place of a time that no timestamp holds. */
  String timestamps() {
    return replace(Int96Column::timestamp, value, type, asBytes, 0);
  }

  /** The column with its times as text, which loses none. */
  String texts() {
    return replace(
        bytes -> "coalesce(CAST(%s AS VARCHAR), %s)".formatted(timestamp(bytes), parts(bytes)),
        value,
        type,
        asBytes,
        0);
  }

  /** Why the row is a reject, or NULL. */
  String problem() {
    return "%s || %s || ' lies beyond the range of a timestamp'"
        .formatted(
            literal(name + ": the INT96 of "),
            first(
                bytes ->
                    "CASE WHEN %s IS NULL THEN %s END".formatted(timestamp(bytes), parts(bytes))));
  }

  /**
   * Spark counts microseconds from Julian day 0 in 64 bits, which overflow in the year 287564. It
   * then writes a negative day and time, and reads them back by the same overflow.
   */
  private static String timestamp(String bytes) {
    String sum =
        "(%s - %d) * %d + %s // 1000".formatted(day(bytes), JULIAN_1970, DAY_MICROS, nanos(bytes));
    String unwrapped =
        "CASE WHEN micros < -(1::HUGEINT << 63) AND micros + %d >= -(1::HUGEINT << 63) AND %s <= 0 THEN micros + (1::HUGEINT << 64) ELSE micros END"
            .formatted(JULIAN_1970 * DAY_MICROS, nanos(bytes));
    return "[[%s].apply(lambda micros: %s)[1]].apply(lambda micros: make_timestamp(CAST(CASE WHEN micros %s THEN micros END AS BIGINT)))[1]"
        .formatted(sum, unwrapped, RANGE);
  }

  private static String parts(String bytes) {
    return "'Julian day ' || %s || ' and ' || %s || ' ns'".formatted(day(bytes), nanos(bytes));
  }

  private static String day(String bytes) {
    return signed(bytes, Long.BYTES, Integer.BYTES);
  }

  private static String nanos(String bytes) {
    return signed(bytes, 0, Long.BYTES);
  }

  /** A little-endian number within the bytes. */
  private static String signed(String bytes, int from, int length) {
    String digits =
        IntStream.range(0, length)
            .mapToObj(i -> "hex(%s[%d:%2$d])".formatted(bytes, from + length - i))
            .collect(joining(" || "));
    return "(xor(CAST('0x' || %s AS UBIGINT)::HUGEINT, %s) - %2$s)"
        .formatted(digits, "(1::HUGEINT << " + (length * Byte.SIZE - 1) + ")");
  }

  /** The first text that a function gives for any of the column's times. */
  private String first(UnaryOperator<String> text) {
    return "(" + first(text, value, type, asBytes, 0) + ")";
  }

  private static String first(
      UnaryOperator<String> text, String value, Type type, Type asBytes, int depth) {
    if (type.equals(asBytes)) {
      return "NULL";
    }
    if (type instanceof Type.Struct a && asBytes instanceof Type.Struct b) {
      return "coalesce(%s)"
          .formatted(
              Sql.list(
                  positions(a),
                  i ->
                      first(
                          text,
                          member(value, a, i),
                          a.fields().get(i).type(),
                          b.fields().get(i).type(),
                          depth)));
    }
    if (!type.isNested()) {
      return text.apply(value);
    }
    String item = "item" + depth;
    return "list_any_value(list_transform(%s, lambda %s: %s))"
        .formatted(
            items(value, type),
            item,
            first(text, item, itemType(type), itemType(asBytes), depth + 1));
  }

  private static String replace(
      UnaryOperator<String> time, String value, Type type, Type asBytes, int depth) {
    if (type.equals(asBytes)) {
      return value;
    }
    if (type instanceof Type.Struct a && asBytes instanceof Type.Struct b) {
      return "CASE WHEN %s IS NOT NULL THEN {%s} END"
          .formatted(
              value,
              Sql.list(
                  positions(a),
                  i ->
                      literal(a.fields().get(i).name())
                          + ": "
                          + replace(
                              time,
                              member(value, a, i),
                              a.fields().get(i).type(),
                              b.fields().get(i).type(),
                              depth)));
    }
    if (!type.isNested()) {
      return time.apply(value);
    }
    String item = "item" + depth;
    String list =
        "list_transform(%s, lambda %s: %s)"
            .formatted(
                items(value, type),
                item,
                replace(time, item, itemType(type), itemType(asBytes), depth + 1));
    return type instanceof Type.MapOf
        ? "map_from_entries(list_filter(%s, lambda pair: pair['key'] IS NOT NULL))".formatted(list)
        : list;
  }

  private static List<Integer> positions(Type.Struct struct) {
    return IntStream.range(0, struct.fields().size()).boxed().toList();
  }

  private static String member(String value, Type.Struct struct, int position) {
    return "struct_extract(%s, %s)".formatted(value, literal(struct.fields().get(position).name()));
  }

  private static String items(String value, Type collection) {
    return collection instanceof Type.MapOf ? "map_entries(" + value + ")" : value;
  }

  private static Type itemType(Type collection) {
    return collection instanceof Type.MapOf map
        ? new Type.Struct(List.of(new Field("key", map.key()), new Field("value", map.value())))
        : ((Type.ListOf) collection).element();
  }
}
