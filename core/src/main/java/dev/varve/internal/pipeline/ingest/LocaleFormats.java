package dev.varve.internal.pipeline.ingest;

import static dev.varve.internal.base.sql.Sql.literal;

import dev.varve.internal.base.schema.LocalNumbers;
import dev.varve.internal.base.schema.TextValues;
import dev.varve.internal.base.schema.TimeText;
import dev.varve.internal.base.schema.Type.Scalar;
import dev.varve.internal.base.sql.SelectList;
import dev.varve.internal.base.sql.Session;
import dev.varve.internal.base.sql.Sql;
import dev.varve.internal.base.sql.SqlRewrite;
import dev.varve.internal.base.sql.SqlTemplate;
import dev.varve.internal.config.TableSettings;
import dev.varve.internal.pipeline.source.Remarks;
import dev.varve.internal.pipeline.source.Slice;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;

/**
 * Recognises numbers and dates as spreadsheets write them in different countries. A format is taken
 * only where every value of a column in a file has it, and some value rules the other reading out.
 */
final class LocaleFormats {
  static final String DATE_HINT =
      TimeText.SLASHED + "|^(\\d\\d?[ -][A-Za-z]{3,9}|[A-Za-z]{3,9} \\d\\d?,?)[ -]\\d{4}";

  private final Session session;
  private final Slice slice;
  private final TableSettings settings;
  private final Set<Integer> numbers = new TreeSet<>();
  private final Set<Integer> dates = new TreeSet<>();
  private final SelectList columns = SelectList.of();

  /** The looks show the few fields that deserve a closer one. */
  LocaleFormats(
      Session session,
      Slice slice,
      List<Integer> data,
      List<TextProfile> profile,
      TableSettings settings) {
    this.session = session;
    this.slice = slice;
    this.settings = settings;
    for (int field : data) {
      if (!mayApply(slice, field, settings)) {
        continue;
      }
      if (profile.get(field).localNumbers()) {
        numbers.add(field);
      } else if (profile.get(field).localDates()
          && settings.columns().typeOf(name(field)).isEmpty()) {
        dates.add(field);
      }
    }
  }

  /** Whether a field could be read in a local format: it is no key, and may hold numbers. */
  static boolean mayApply(Slice slice, int field, TableSettings settings) {
    String name = slice.fields().get(field).name();
    return !settings.isKey(name)
        && !slice.readAs().containsKey(field)
        && settings
            .columns()
            .typeOf(name)
            .map(TextKind::of)
            .map(kind -> kind.family() == TextKind.LONG.family() || kind == TextKind.DOUBLE)
            .orElse(true);
  }

  /**
   * The undeclared fields that may hold dates, whose values can show the order of day and month.
   */
  List<Sql> possibleDates() {
    return dates.stream().map(Slice::alias).toList();
  }

  /** SQL for a field's values in their plain spelling. */
  SqlRewrite plain(int field, TimeText times, Remarks remarks) {
    if (numbers.contains(field)) {
      return plainNumbers(field, remarks);
    }
    return dates.contains(field) ? plainDates(field, times, remarks) : SqlRewrite.NONE;
  }

  /** The columns that the rows need for what {@link #plain} has given so far. */
  SelectList columns() {
    return columns;
  }

  private SqlRewrite plainNumbers(int field, Remarks remarks) {
    Character declared = settings.csv().decimalSeparator();
    List<Long> commas = new ArrayList<>();
    List<Long> points = new ArrayList<>();
    session.forEach(
        SqlTemplate.of(
                """
                SELECT input, bool_and(regexp_full_match(${v}, ${comma})), bool_and(regexp_full_match(${v}, ${point})),
                       bool_or(contains(${v}, '.')), min(${v}) FILTER (contains(${v}, ','))
                FROM ${rows} WHERE ${v} <> ${unavailable} GROUP BY input\
                """)
            .with("v", Slice.alias(field))
            .with("comma", literal(LocalNumbers.COMMA_DECIMAL))
            .with("point", literal(LocalNumbers.POINT_DECIMAL))
            .with("rows", slice.rows().relation(session))
            .with("unavailable", literal(settings.capture().unavailable()))
            .sql(),
        row -> {
          boolean comma = row.getBoolean(2);
          boolean point = row.getBoolean(3);
          Character separator =
              declared != null
                  ? declared
                  : LocalNumbers.separator(
                          comma, point, row.getBoolean(4), slice.layout().delimiter())
                      .orElse(null);
          if (separator != null && separator == ',') {
            commas.add(row.getLong(1));
          } else if (separator != null) {
            points.add(row.getLong(1));
          } else if ((comma || point) && row.getString(5) != null) {
            remarks.note(
                "The column '%s' has values such as %s, which can be read in two ways. If they are numbers, set decimal_separator."
                    .formatted(name(field), row.getString(5)));
          }
        });
    return value ->
        SqlTemplate.of(
                """
                CASE WHEN ${commas} AND regexp_full_match(${v}, ${comma})
                  THEN replace(regexp_replace(${v}, '[^-\\d,]', '', 'g'), ',', '.')
                     WHEN ${points} AND regexp_full_match(${v}, ${point})
                       THEN regexp_replace(${v}, '[^-\\d.]', '', 'g') ELSE ${v} END\
                """)
            .with("commas", Sql.in(Sql.of("input"), commas))
            .with("points", Sql.in(Sql.of("input"), points))
            .with("v", value)
            .with("comma", literal(LocalNumbers.COMMA_DECIMAL))
            .with("point", literal(LocalNumbers.POINT_DECIMAL))
            .sql();
  }

  private SqlRewrite plainDates(int field, TimeText times, Remarks remarks) {
    Sql alias = Slice.alias(field);
    session.forEach(
        SqlTemplate.of(
                """
                SELECT ${v} FROM ${rows} WHERE ${a} <= 12 AND ${b} <= 12 AND ${timestamp} IS NULL LIMIT 1\
                """)
            .with("v", alias)
            .with("rows", slice.rows().relation(session))
            .with("a", TimeText.slashedPart(alias, 1))
            .with("b", TimeText.slashedPart(alias, 2))
            .with("timestamp", times.timestamp(alias))
            .sql(),
        row ->
            remarks.note(
                "The column '%s' stays text: in %s, day or month could come first. Set time_format to read it as a date."
                    .formatted(name(field), row.getString(1))));
    // Reading a date names its text dozens of times, so this long expression must not be that text.
    Sql plain = Sql.of("plain_%s", alias);
    columns.with(
        plain,
        SqlTemplate.of(
                """
                coalesce(CASE WHEN NOT regexp_matches(${v}, ${hint}) THEN NULL
                  WHEN contains(${v}, ':') THEN (${timestamp})::VARCHAR ELSE (${date})::VARCHAR END, ${v})\
                """)
            .with("v", alias)
            .with("hint", literal(DATE_HINT))
            .with("timestamp", TextValues.parse(alias, Scalar.TIMESTAMP, times))
            .with("date", times.date(alias))
            .sql());
    return value -> Sql.of("CASE WHEN %s IS NOT NULL THEN %s END", value, plain);
  }

  private String name(int field) {
    return slice.fields().get(field).name();
  }
}
