package dev.varve.internal.pipeline.ingest;

import static dev.varve.internal.base.sql.Sql.literal;

import dev.varve.internal.base.schema.LocalNumbers;
import dev.varve.internal.base.schema.TimeText;
import dev.varve.internal.base.schema.Type;
import dev.varve.internal.base.sql.Relation;
import dev.varve.internal.base.sql.SelectList;
import dev.varve.internal.base.sql.Session;
import dev.varve.internal.base.sql.Sql;
import dev.varve.internal.base.sql.SqlTemplate;
import dev.varve.internal.config.CaptureSettings;
import dev.varve.internal.config.TableSettings;
import dev.varve.internal.pipeline.source.Slice;
import dev.varve.internal.pipeline.source.text.ScannedField;
import dev.varve.internal.pipeline.source.text.TextForms;
import dev.varve.internal.pipeline.source.text.TextForms.Form;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/**
 * A summary of the forms that one field's values take, from a first pass over them. Later SQL
 * leaves out the forms that it rules out, since planning SQL for every form of every column costs a
 * small table more than its rows do.
 *
 * @param scanned what the decoder found, or else SQL; its parsed values only if all are plain
 */
record TextProfile(
    TimeText.Form times, boolean localNumbers, boolean localDates, ScannedField scanned)
    implements Serializable {
  /** For a field that has not been looked at. */
  private static final TextProfile ANY =
      new TextProfile(TimeText.Form.ANY, false, false, ScannedField.NONE);

  private static final TextProfile PLAIN_TIMES =
      new TextProfile(TimeText.Form.PLAIN, false, false, ScannedField.NONE);

  /**
   * The profile of each of a slice's fields. Other slices than text have their types, so only their
   * time is looked at.
   */
  static List<TextProfile> of(
      Session session, Slice slice, @Nullable Integer time, TableSettings settings) {
    List<TextProfile> profile = new ArrayList<>(Collections.nCopies(slice.fields().size(), ANY));
    if (slice.form() != Slice.Form.TEXT && slice.form() != Slice.Form.REPLAYED) {
      for (int i = 0; i < profile.size(); i++) {
        if (areAsTheyLook(slice.scanned(i), settings.capture())) {
          profile.set(i, ofPlain(slice.scanned(i)));
        }
      }
      if (time != null
          && slice.fields().get(time).type() == Type.Scalar.STRING
          && hasPlainTimes(session, slice, Slice.alias(time))) {
        profile.set(time, PLAIN_TIMES);
      }
      return profile;
    }
    List<Integer> unknown = new ArrayList<>();
    for (int i = 0; i < profile.size(); i++) {
      ScannedField scanned = slice.scanned(i);
      if (areAsTheyLook(scanned, settings.capture())) {
        profile.set(i, ofPlain(scanned));
      } else if (scanned.forms().hasWord()
          && !(scanned.forms().hasOther() && LocaleFormats.mayApply(slice, i, settings))) {
        profile.set(i, new TextProfile(TimeText.Form.ANY, false, false, scanned.unparsed()));
      } else if (slice.fields().get(i).type() == Type.Scalar.STRING) {
        profile.set(i, ofPlain(ScannedField.NULLS));
        unknown.add(i);
      }
    }
    if (!unknown.isEmpty()) {
      query(session, slice, unknown, settings).forEach(profile::set);
    }
    return profile;
  }

  /** Whether some value may be the marker of an unavailable one. */
  boolean marked() {
    return scanned.marked();
  }

  /** Whether each value is known to be a plain date or timestamp. */
  boolean areTimestamps() {
    return scanned.forms().castTo(Type.Scalar.TIMESTAMP);
  }

  /** For some of the field's values, which SQL picks from its text. */
  TextProfile ofPart() {
    return new TextProfile(times, localNumbers, localDates, ScannedField.NONE.withMarked(marked()));
  }

  TextProfile unmarked() {
    return new TextProfile(times, localNumbers, localDates, scanned.withMarked(false));
  }

  /** Settings can give a plain text another meaning. */
  private static boolean areAsTheyLook(ScannedField scanned, CaptureSettings capture) {
    TextForms forms = scanned.forms();
    return forms.arePlain()
        && !scanned.marked()
        && (capture.timeFormat() == null
            || forms.areOnly(Form.INT, Form.LONG, Form.DECIMAL, Form.BOOLEAN));
  }

  private static TextProfile ofPlain(ScannedField scanned) {
    TextForms forms = scanned.forms();
    return new TextProfile(
        timeForm(forms.areOnly(Form.DATE, Form.TIMESTAMP), forms.areOnly(Form.INSTANT)),
        false,
        false,
        scanned);
  }

  /** Those of the fields that have a value. */
  private static Map<Integer, TextProfile> query(
      Session session, Slice slice, List<Integer> fields, TableSettings settings) {
    // One word rules integers and times out, and it is mostly words that are left to this query.
    List<Long> worded =
        LongStream.range(0, fields.size())
            .filter(n -> slice.scanned(fields.get((int) n)).forms().hasWord())
            .boxed()
            .toList();
    Map<Integer, TextProfile> found = new HashMap<>();
    session.forEach(
        SqlTemplate.of(
                """
                SELECT n, bool_or(v = ${marker}),
                       bool_and(CASE WHEN ${worded} THEN false ELSE ${integer} END),
                       bool_and(CASE WHEN ${worded} THEN false ELSE ${plain} END),
                       bool_and(CASE WHEN ${worded} THEN false ELSE ${zoned} END),
                       bool_or(regexp_matches(v, ${number})), bool_or(regexp_matches(v, ${date}))
                FROM ${values} GROUP BY n\
                """)
            .with("marker", literal(settings.capture().unavailable()))
            .with("worded", Sql.in(Sql.of("n"), worded))
            .with("integer", TextKind.isLong(Sql.of("v")))
            .with("plain", TimeText.Form.PLAIN.fits(Sql.of("v")))
            .with("zoned", TimeText.Form.ZONED.fits(Sql.of("v")))
            .with("number", literal(LocalNumbers.HINT))
            .with("date", literal(LocaleFormats.DATE_HINT))
            .with(
                "values",
                stacked(
                    fields.stream().map(Slice::alias).toList(),
                    SelectList.of(),
                    slice.rows().relation(session)))
            .sql(),
        row -> {
          int field = fields.get(row.getInt(1));
          boolean marked = row.getBoolean(2);
          found.put(
              field,
              row.getBoolean(3) && !marked
                  ? ofPlain(ScannedField.ofLongs(Slice.alias(field)))
                  : new TextProfile(
                      timeForm(row.getBoolean(4), row.getBoolean(5)),
                      row.getBoolean(6),
                      row.getBoolean(7),
                      slice.scanned(field).unparsed().withMarked(marked)));
        });
    return found;
  }

  private static TimeText.Form timeForm(boolean plain, boolean zoned) {
    return plain ? TimeText.Form.PLAIN : zoned ? TimeText.Form.ZONED : TimeText.Form.ANY;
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
                slice.rows().relation(session)))
        == 0;
  }
}
