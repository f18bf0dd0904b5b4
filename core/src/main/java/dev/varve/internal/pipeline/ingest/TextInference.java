package dev.varve.internal.pipeline.ingest;

import dev.varve.internal.base.schema.Column;
import dev.varve.internal.base.schema.Schema;
import dev.varve.internal.base.schema.Siblings;
import dev.varve.internal.base.schema.Type;
import dev.varve.internal.base.schema.Type.Scalar;
import dev.varve.internal.base.schema.Widening;
import dev.varve.internal.base.sql.Relation;
import dev.varve.internal.base.sql.SelectList;
import dev.varve.internal.base.sql.Session;
import dev.varve.internal.base.sql.Sql;
import dev.varve.internal.base.sql.SqlTemplate;
import dev.varve.internal.config.ColumnSettings.OnConflict;
import dev.varve.internal.config.TableSettings;
import dev.varve.internal.exec.Rows;
import dev.varve.internal.exec.TaskRunner;
import dev.varve.internal.pipeline.source.text.TextForms;
import java.util.ArrayList;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/**
 * Infers the types of text columns that have no declared type. The type of many values is the
 * widening of the types of each, so it does not depend on how they were split into batches.
 */
final class TextInference {
  private static final long FIRST_ROWS = 1000;

  private final Session session;
  private final List<CheckedSlice> slices;

  /**
   * For each slice, the columns that say which values are split off. As conditions they would be
   * repeated in every place where SQL names such a value, which is hundreds.
   */
  private final List<SelectList> oddValues;

  private final TableSettings settings;
  private final Schema schema;

  /** Each column's values, in each of the slices. */
  private record ColumnSlices(List<IncomingColumn> values) {
    IncomingColumn first() {
      return values.get(0);
    }
  }

  /** The types that some rows give, and their number if they were counted. */
  private record Inferred(Map<ColumnSlices, Type> types, long rows) {}

  private TextInference(
      Session session, List<CheckedSlice> slices, TableSettings settings, Schema schema) {
    this.session = session;
    this.slices = slices;
    this.oddValues = slices.stream().map(slice -> SelectList.of()).toList();
    this.settings = settings;
    this.schema = schema;
  }

  /**
   * The slices, with the types of their values. Takes slices that are {@linkplain
   * CheckedSlice#shape alike}.
   */
  static List<CheckedSlice> decide(
      Session session, List<CheckedSlice> slices, TableSettings settings, Schema schema) {
    TextInference inference = new TextInference(session, slices, settings, schema);
    List<ColumnSlices> columns =
        IntStream.range(0, slices.get(0).values().size())
            .mapToObj(
                i -> new ColumnSlices(slices.stream().map(slice -> slice.values().get(i)).toList()))
            .flatMap(inference::splitOddValues)
            .toList();
    List<ColumnSlices> open =
        columns.stream().filter(column -> inference.isOpen(column.first())).toList();
    Map<ColumnSlices, Type> types = inference.infer(open);
    return IntStream.range(0, slices.size())
        .mapToObj(
            i ->
                inference
                    .slice(i)
                    .with(
                        columns.stream()
                            .map(
                                column ->
                                    column.first().undecided()
                                        ? column
                                            .values
                                            .get(i)
                                            .as(
                                                types.getOrDefault(column, Scalar.STRING),
                                                slices.get(i).times())
                                        : column.values.get(i))
                            .toList()))
        .toList();
  }

  private CheckedSlice slice(int index) {
    return slices.get(index).with(oddValues.get(index));
  }

  private boolean isOpen(IncomingColumn value) {
    return value.undecided()
        && knownType(value) != Scalar.STRING
        && (!value.old() || settings.isKey(value.name()));
  }

  private Type knownType(IncomingColumn value) {
    return schema.column(value.name()).map(Column::type).orElse(Scalar.UNKNOWN);
  }

  /** A delete needs only its key, so what else it holds must not decide a type. */
  private static Sql kind(Sql text, boolean key) {
    Sql kind = TextKind.classify(text, key);
    return key ? kind : Sql.of("CASE WHEN op = 'delete' THEN 0 ELSE %s END", kind);
  }

  /**
   * Values only ever widen a type. So where the first rows give the widest that a column can have,
   * or are all the rows, no others need be read.
   */
  private Map<ColumnSlices, Type> infer(List<ColumnSlices> columns) {
    Inferred first = infer(columns, (task, rows) -> rows.limit(FIRST_ROWS), true);
    Map<ColumnSlices, Type> types = first.types;
    if (first.rows >= FIRST_ROWS) {
      List<ColumnSlices> open =
          columns.stream().filter(column -> !widest(column).equals(types.get(column))).toList();
      types.putAll(infer(open, (task, rows) -> rows, false).types);
    }
    return types;
  }

  /** The type of all the values that the decoder saw, those of rejects and deletes too. */
  private Type widest(ColumnSlices column) {
    boolean key = settings.isKey(column.first().name());
    TextForms seen =
        column.values.stream()
            .map(value -> value.profile().scanned().forms())
            .reduce(TextForms::plus)
            .orElseThrow();
    return typeOf(
        seen.forms().stream()
            .mapToInt(form -> TextKind.of(form, key).bit())
            .reduce(0, (a, b) -> a | b),
        seen.wholeDigits(),
        seen.scale());
  }

  /** To count the rows, each is given one more value, which is never NULL. */
  private Inferred infer(List<ColumnSlices> columns, Rows.Step read, boolean countsRows) {
    IdentityHashMap<ColumnSlices, Type> types = new IdentityHashMap<>();
    if (columns.isEmpty()) {
      return new Inferred(types, 0);
    }
    List<Long> keys =
        LongStream.range(0, columns.size())
            .filter(n -> settings.isKey(columns.get((int) n).first().name()))
            .boxed()
            .toList();
    Rows values =
        overSlices(
            i -> {
              List<Sql> texts =
                  Stream.concat(
                          columns.stream().map(column -> column.values.get(i).plainText()),
                          countsRows ? Stream.of(Sql.literal("0")) : Stream.empty())
                      .toList();
              return slice(i)
                  .goodRows()
                  .map(read)
                  .map((task, rows) -> TextProfile.stacked(texts, SelectList.of("op"), rows));
            });
    Relation seen =
        TaskRunner.of(session)
            .gather(
                "typing",
                values,
                (task, some) ->
                    Relation.ofQuery(
                        SqlTemplate.of(
                                """
                                SELECT n, count(*) AS seen, bit_or(k) AS kinds,
                                 max(CASE WHEN k = 2 THEN strlen(ltrim(split_part(v, '.', 1), '-')) END) AS digits,
                                       max(CASE WHEN k = 2 THEN strlen(split_part(v, '.', 2)) END) AS scale
                                FROM (SELECT n, v, CASE WHEN ${isKey} THEN ${ofKey} ELSE ${ofValue} END AS k
                                FROM ${values})
                                GROUP BY n\
                                """)
                            .with("isKey", Sql.in(Sql.of("n"), keys))
                            .with("ofKey", kind(Sql.of("v"), true))
                            .with("ofValue", kind(Sql.of("v"), false))
                            .with("values", some),
                        "n",
                        "seen",
                        "kinds",
                        "digits",
                        "scale"));
    columns.forEach(column -> types.put(column, Scalar.UNKNOWN));
    AtomicLong counted = new AtomicLong();
    session.forEach(
        Sql.of(
            "SELECT n, bit_or(kinds), max(digits), max(scale), sum(seen)::BIGINT FROM %s GROUP BY"
                + " n",
            seen),
        row -> {
          int n = row.getInt(1);
          if (n < columns.size()) {
            types.put(columns.get(n), typeOf(row.getInt(2), row.getInt(3), row.getInt(4)));
          } else {
            counted.set(row.getLong(5));
          }
        });
    return new Inferred(types, counted.get());
  }

  private static Type typeOf(int kinds, int wholeDigits, int scale) {
    return Stream.of(TextKind.values())
        .filter(kind -> (kinds & kind.bit()) != 0)
        .map(
            kind ->
                switch (kind) {
                  case DECIMAL ->
                      Type.Decimal.holding(Math.max(wholeDigits, Widening.LONG_DIGITS), scale)
                          .orElse(Scalar.STRING);
                  case TEXT -> Scalar.STRING;
                  default -> Scalar.valueOf(kind.name());
                })
        .reduce(Scalar.UNKNOWN, Widening::orText);
  }

  /** Under {@code split}, values unlike the column's type go to a sibling column as text. */
  private Stream<ColumnSlices> splitOddValues(ColumnSlices column) {
    IncomingColumn first = column.first();
    if (settings.columns().onConflict() != OnConflict.SPLIT
        || !isOpen(first)
        || settings.isKey(first.name())
        || Widening.orText(widest(column), knownType(first)) != Scalar.STRING) {
      return Stream.of(column);
    }
    IntFunction<Sql> kind = i -> kind(column.values.get(i).plainText(), false);
    Map<Integer, Long> byFamily =
        countByFamily(
            overSlices(
                i -> slices.get(i).goodRows().select(SelectList.of().with("kind", kind.apply(i)))));
    int family =
        knownType(first) == Scalar.UNKNOWN
            ? byFamily.entrySet().stream()
                .max(Map.Entry.comparingByValue())
                .map(Map.Entry::getKey)
                .orElse(0)
            : TextKind.of(knownType(first)).family();
    if (family == TextKind.TEXT.family() || Set.of(family).containsAll(byFamily.keySet())) {
      return Stream.of(column);
    }
    List<IncomingColumn> usual = new ArrayList<>();
    List<IncomingColumn> odd = new ArrayList<>();
    for (int i = 0; i < slices.size(); i++) {
      IncomingColumn value = column.values.get(i);

      Sql isOdd = Sql.of("odd_%s", value.field());
      oddValues.get(i).with(isOdd, Sql.of("(%s) & ~%s <> 0", kind.apply(i), Sql.number(family)));
      usual.add(value.part(value.name(), Sql.of("NOT (%s)", isOdd)));
      odd.add(
          value
              .part(Siblings.name(value.name(), Scalar.STRING.kind()), isOdd)
              .as(Scalar.STRING, slices.get(i).times()));
    }
    return Stream.of(new ColumnSlices(usual), new ColumnSlices(odd));
  }

  private Map<Integer, Long> countByFamily(Rows kinds) {
    Map<Integer, Long> byFamily = new TreeMap<>();
    Relation counts =
        TaskRunner.of(session).gather("typing", kinds, (task, some) -> some.countedBy("kind"));
    session.forEach(
        Sql.of("FROM %s", counts),
        row -> {
          int bit = row.getInt(1);
          long count = row.getLong(2);
          Stream.of(TextKind.values())
              .filter(found -> found.bit() == bit)
              .forEach(found -> byFamily.merge(found.family(), count, Long::sum));
        });
    return byFamily;
  }

  private Rows overSlices(IntFunction<Rows> rows) {
    return Rows.union(IntStream.range(0, slices.size()).mapToObj(rows).toList());
  }
}
