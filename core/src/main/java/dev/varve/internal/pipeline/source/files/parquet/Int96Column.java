package dev.varve.internal.pipeline.source.files.parquet;

import static dev.varve.internal.base.sql.Sql.literal;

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
record Int96Column(String name, Sql value, Type type, Type asBytes) {
  private static final long JULIAN_1970 = 2_440_588;
  private static final long DAY_MICROS = 86_400_000_000L;

  /** DuckDB's timestamps run from 290309 BC to 294247. */
  private static final Sql RANGE = Sql.of("BETWEEN -9223372022400000000 AND 9223372036854775806");

  /** Whether DuckDB may misread a value: its day is negative, or beyond about the year 270000. */
  Sql isExtreme() {
    return Sql.of(
        "%s IS NOT NULL",
        first(bytes -> Sql.of("CASE WHEN right(hex(%s), 2) >= '06' THEN 'yes' END", bytes)));
  }

  /** NULL in place of a time that no timestamp holds. */
  Sql timestamps() {
    return replace(Int96Column::timestamp, value, type, asBytes, 0);
  }

  /** The column with its times as text, which loses none. */
  Sql texts() {
    return replace(
        bytes -> Sql.of("coalesce(CAST(%s AS VARCHAR), %s)", timestamp(bytes), parts(bytes)),
        value,
        type,
        asBytes,
        0);
  }

  /** Why the row is a reject, or NULL. */
  Sql problem() {
    return Sql.of(
        "%s || %s || ' lies beyond the range of a timestamp'",
        literal(name + ": the INT96 of "),
        first(bytes -> Sql.of("CASE WHEN %s IS NULL THEN %s END", timestamp(bytes), parts(bytes))));
  }

  /**
   * Spark counts microseconds from Julian day 0 in 64 bits, which overflow in the year 287564. It
   * then writes a negative day and time, and reads them back by the same overflow.
   */
  private static Sql timestamp(Sql bytes) {
    Sql sum =
        Sql.of(
            "(%s - %s) * %s + %s // 1000",
            day(bytes), Sql.number(JULIAN_1970), Sql.number(DAY_MICROS), nanos(bytes));
    Sql unwrapped =
        Sql.of(
            """
            CASE WHEN micros < -(1::HUGEINT << 63) AND micros + %s >= -(1::HUGEINT << 63) AND %s <= 0
              THEN micros + (1::HUGEINT << 64) ELSE micros END\
            """,
            Sql.number(JULIAN_1970 * DAY_MICROS), nanos(bytes));
    return Sql.of(
        """
        [[%s].apply(lambda micros: %s)[1]].apply(lambda micros: make_timestamp(CAST(CASE WHEN micros %s
          THEN micros END AS BIGINT)))[1]\
        """,
        sum, unwrapped, RANGE);
  }

  private static Sql parts(Sql bytes) {
    return Sql.of("'Julian day ' || %s || ' and ' || %s || ' ns'", day(bytes), nanos(bytes));
  }

  private static Sql day(Sql bytes) {
    return signed(bytes, Long.BYTES, Integer.BYTES);
  }

  private static Sql nanos(Sql bytes) {
    return signed(bytes, 0, Long.BYTES);
  }

  /** A little-endian number within the bytes. */
  private static Sql signed(Sql bytes, int from, int length) {
    Sql digits =
        Sql.join(
            " || ",
            IntStream.range(0, length)
                .mapToObj(i -> Sql.of("hex(%1$s[%2$s:%2$s])", bytes, Sql.number(from + length - i)))
                .toList());
    Sql signBit = Sql.of("(1::HUGEINT << %s)", Sql.number((long) length * Byte.SIZE - 1));
    return Sql.of("(xor(CAST('0x' || %1$s AS UBIGINT)::HUGEINT, %2$s) - %2$s)", digits, signBit);
  }

  /** The first text that a function gives for any of the column's times. */
  private Sql first(UnaryOperator<Sql> text) {
    return Sql.of("(%s)", first(text, value, type, asBytes, 0));
  }

  private static Sql first(UnaryOperator<Sql> text, Sql value, Type type, Type asBytes, int depth) {
    if (type.equals(asBytes)) {
      return Sql.NULL;
    }
    if (type instanceof Type.Struct a && asBytes instanceof Type.Struct b) {
      return Sql.of(
          "coalesce(%s)",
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
    Sql item = Sql.of("item%s", Sql.number(depth));
    return Sql.of(
        "list_any_value(list_transform(%s, lambda %s: %s))",
        items(value, type), item, first(text, item, itemType(type), itemType(asBytes), depth + 1));
  }

  private static Sql replace(
      UnaryOperator<Sql> time, Sql value, Type type, Type asBytes, int depth) {
    if (type.equals(asBytes)) {
      return value;
    }
    if (type instanceof Type.Struct a && asBytes instanceof Type.Struct b) {
      return Sql.of(
          "CASE WHEN %s IS NOT NULL THEN {%s} END",
          value,
          Sql.list(
              positions(a),
              i ->
                  Sql.of(
                      "%s: %s",
                      literal(a.fields().get(i).name()),
                      replace(
                          time,
                          member(value, a, i),
                          a.fields().get(i).type(),
                          b.fields().get(i).type(),
                          depth))));
    }
    if (!type.isNested()) {
      return time.apply(value);
    }
    Sql item = Sql.of("item%s", Sql.number(depth));
    Sql list =
        Sql.of(
            "list_transform(%s, lambda %s: %s)",
            items(value, type),
            item,
            replace(time, item, itemType(type), itemType(asBytes), depth + 1));
    return type instanceof Type.MapOf
        ? Sql.of("map_from_entries(list_filter(%s, lambda pair: pair['key'] IS NOT NULL))", list)
        : list;
  }

  private static List<Integer> positions(Type.Struct struct) {
    return IntStream.range(0, struct.fields().size()).boxed().toList();
  }

  private static Sql member(Sql value, Type.Struct struct, int position) {
    return Sql.of("struct_extract(%s, %s)", value, literal(struct.fields().get(position).name()));
  }

  private static Sql items(Sql value, Type collection) {
    return collection instanceof Type.MapOf ? Sql.of("map_entries(%s)", value) : value;
  }

  private static Type itemType(Type collection) {
    return collection instanceof Type.MapOf map
        ? new Type.Struct(List.of(new Field("key", map.key()), new Field("value", map.value())))
        : ((Type.ListOf) collection).element();
  }
}
