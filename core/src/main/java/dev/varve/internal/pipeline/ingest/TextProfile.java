package dev.varve.internal.pipeline.ingest;

import static dev.varve.internal.base.sql.Sql.literal;

import dev.varve.internal.base.schema.TimeText;
import dev.varve.internal.base.schema.Type;
import dev.varve.internal.base.sql.Relation;
import dev.varve.internal.base.sql.SelectList;
import dev.varve.internal.base.sql.Session;
import dev.varve.internal.base.sql.Sql;
import dev.varve.internal.base.sql.SqlTemplate;
import dev.varve.internal.config.TableSettings;
import dev.varve.internal.pipeline.source.Slice;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * A summary of the forms that one field's values take, from a first pass over them. Later SQL
 * leaves out the forms that it rules out, since planning SQL for every form of every column costs a
 * small table more than its rows do.
 *
 * @param marked whether some value may be the marker of an unavailable one
 * @param integers whether each is a long, spelt as DuckDB would
 */
record TextProfile(
    boolean marked, boolean integers, TimeText.Form times, boolean localNumbers, boolean localDates)
    implements Serializable {
  /** For a field that has not been looked at. */
  private static final TextProfile ANY =
      new TextProfile(true, false, TimeText.Form.ANY, false, false);

  private static final TextProfile NO_VALUES =
      new TextProfile(false, true, TimeText.Form.PLAIN, false, false);

  /**
   * The looks of each of a slice's fields. Other slices than text are read from files, so only
   * their time is looked at.
   */
  static List<TextProfile> of(
      Session session, Slice slice, @Nullable Integer time, TableSettings settings) {
    List<TextProfile> profile = new ArrayList<>(Collections.nCopies(slice.fields().size(), ANY));
    List<Integer> texts =
        IntStream.range(0, profile.size())
            .filter(
                i ->
                    slice.form() == Slice.Form.TEXT
                        && slice.fields().get(i).type() == Type.Scalar.STRING)
            .boxed()
            .toList();
    if (slice.form() != Slice.Form.TEXT
        && time != null
        && slice.fields().get(time).type() == Type.Scalar.STRING
        && hasPlainTimes(session, slice, Slice.alias(time))) {
      profile.set(time, new TextProfile(true, false, TimeText.Form.PLAIN, false, false));
    }
    if (texts.isEmpty()) {
      return profile;
    }
    texts.forEach(field -> profile.set(field, NO_VALUES));
    session.forEach(
        SqlTemplate.of(
                """
                SELECT n, bool_or(v = ${marker}), bool_and(${integer}), bool_and(${plain}), bool_and(${zoned}),
                       bool_or(regexp_matches(v, ${number})), bool_or(regexp_matches(v, ${date}))
                FROM ${values} GROUP BY n\
                """)
            .with("marker", literal(settings.capture().unavailable()))
            .with("integer", TextKind.isLong(Sql.of("v")))
            .with("plain", TimeText.Form.PLAIN.fits(Sql.of("v")))
            .with("zoned", TimeText.Form.ZONED.fits(Sql.of("v")))
            .with("number", literal(LocaleFormats.NUMBER_HINT))
            .with("date", literal(LocaleFormats.DATE_HINT))
            .with(
                "values",
                stacked(
                    texts.stream().map(Slice::alias).toList(), SelectList.of(), slice.relation()))
            .sql(),
        row ->
            profile.set(
                texts.get(row.getInt(1)),
                new TextProfile(
                    row.getBoolean(2),
                    row.getBoolean(3),
                    row.getBoolean(4)
                        ? TimeText.Form.PLAIN
                        : row.getBoolean(5) ? TimeText.Form.ZONED : TimeText.Form.ANY,
                    row.getBoolean(6),
                    row.getBoolean(7))));
    return profile;
  }

  /**
   * A relation of each value {@code v} that is not NULL, with the position {@code n} of its
   * expression, so that one piece of SQL serves all columns.
   *
   * @param beside more columns
   */
  static Relation stacked(List<Sql> texts, SelectList beside, Relation rows) {
    return rows.select(
            SelectList.of()
                .and(beside)
                .with("v", Sql.of("unnest([%s])", Sql.list(texts)))
                .with("n", Sql.of("unnest(range(%s))", Sql.number(texts.size()))))
        .where(Sql.of("v IS NOT NULL"));
  }

  /** A load's rows share few times, so each is looked at once. */
  private static boolean hasPlainTimes(Session session, Slice slice, Sql time) {
    return session.number(
            Sql.of(
                "SELECT count_if(NOT %s) FROM (SELECT %s %s FROM %s)",
                TimeText.Form.PLAIN.fits(time),
                slice.isLoad() ? Sql.of("DISTINCT") : Sql.EMPTY,
                time,
                slice.relation()))
        == 0;
  }
}
