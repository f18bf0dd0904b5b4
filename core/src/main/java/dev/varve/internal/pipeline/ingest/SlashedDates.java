package dev.varve.internal.pipeline.ingest;

import static dev.varve.internal.base.sql.Sql.literal;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toMap;

import dev.varve.internal.base.schema.TimeText;
import dev.varve.internal.base.sql.Session;
import dev.varve.internal.base.sql.Sql;
import dev.varve.internal.base.sql.SqlTemplate;
import dev.varve.internal.config.CaptureSettings;
import dev.varve.internal.config.TableSettings;
import dev.varve.internal.pipeline.source.Input;
import dev.varve.internal.pipeline.source.Slice;
import dev.varve.internal.pipeline.source.UnreadableInput;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;

/** Settles, file by file, whether dates like 01/02/2024 put the day or the month first. */
final class SlashedDates {
  private SlashedDates() {}

  /**
   * @param required SQL for the fields that must hold times
   * @param possible SQL for those that stay text if their dates could be either
   * @throws UnreadableInput naming the files in which a date could be either
   */
  static TimeText settle(
      Session session,
      Slice slice,
      List<Sql> required,
      List<Sql> possible,
      TableSettings settings) {
    CaptureSettings capture = settings.capture();
    List<Sql> texts = Stream.concat(required.stream(), possible.stream()).toList();
    if (texts.isEmpty() || capture.timeFormat() != null) {
      return capture.times();
    }
    Sql sql =
        SqlTemplate.of(
                """
                SELECT input, bool_or(a > 12 AND b <= 12), bool_or(b > 12 AND a <= 12),
                       arg_min('row ' || row_no || ' has ' || ${shown}, row_no) FILTER (required AND a <= 12
                         AND b <= 12 AND a <> b)
                FROM (SELECT *, ${a} AS a, ${b} AS b FROM (${values}) WHERE regexp_matches(text, ${slashed}))
                GROUP BY input\
                """)
            .with("a", TimeText.slashedPart(Sql.of("text"), 1))
            .with("b", TimeText.slashedPart(Sql.of("text"), 2))
            .with(
                "values",
                Sql.unionAll(
                    texts.stream()
                        .map(
                            text ->
                                Sql.of(
                                    "SELECT input, row_no, %s AS text, %s AS required FROM %s",
                                    text,
                                    Sql.bool(required.contains(text)),
                                    slice.rows().relation(session)))
                        .toList()))
            .with("slashed", literal(TimeText.SLASHED))
            .with(
                "shown",
                settings.privacy().isEmpty() ? Sql.of("'the date ' || text") : Sql.of("'a date'"))
            .sql();
    Map<Long, String> paths =
        slice.inputs().stream().collect(toMap(Input::id, input -> input.origin().path()));
    List<Long> dayFirst = new ArrayList<>();
    List<Long> monthFirst = new ArrayList<>();
    Map<String, String> ambiguous = new TreeMap<>();
    session.forEach(
        sql,
        row -> {
          if (row.getBoolean(2) != row.getBoolean(3)) {
            (row.getBoolean(2) ? dayFirst : monthFirst).add(row.getLong(1));
          } else if (row.getString(4) != null) {
            ambiguous.put(
                requireNonNull(paths.get(row.getLong(1))),
                row.getString(4)
                    + ", which is ambiguous: day or month could come first. Set time_format, such"
                    + " as '%d/%m/%Y %H:%M:%S'");
          }
        });
    if (!ambiguous.isEmpty()) {
      throw new UnreadableInput(ambiguous);
    }
    return new TimeText(
        capture.zone(),
        null,
        Sql.of(
            "CASE WHEN %s THEN true WHEN %s THEN false END",
            Sql.in(Sql.of("input"), dayFirst), Sql.in(Sql.of("input"), monthFirst)),
        TimeText.Form.ANY);
  }
}
