package dev.varve.internal.pipeline.ingest;

import static dev.varve.internal.base.sql.Sql.literal;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.varve.internal.base.schema.Conversion;
import dev.varve.internal.base.schema.Field;
import dev.varve.internal.base.schema.Schema;
import dev.varve.internal.base.schema.Sequences;
import dev.varve.internal.base.schema.TimeText;
import dev.varve.internal.base.schema.Type;
import dev.varve.internal.base.sql.SelectList;
import dev.varve.internal.base.sql.Session;
import dev.varve.internal.base.sql.Sql;
import dev.varve.internal.config.TableSettings;
import dev.varve.internal.exec.Rows;
import dev.varve.internal.pipeline.source.Input;
import dev.varve.internal.pipeline.source.Remarks;
import dev.varve.internal.pipeline.source.Slice;
import dev.varve.internal.state.ledger.InputField;
import dev.varve.internal.state.ledger.InputFields;
import dev.varve.internal.state.ledger.Rejects;
import dev.varve.internal.state.ledger.StampLimit;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.UnaryOperator;

/**
 * A slice whose rows have been checked, so that each is known to be good or a reject.
 *
 * @param slice its rows also have {@code op}, their own time as a stamp, {@code seq}, {@code
 *     problem} (NULL for a good row) and {@code key_readable}
 * @param values the data columns, then the before-images
 */
record CheckedSlice(
    Slice slice, List<IncomingColumn> values, TimeText times, FieldRoles roles, StampRecord stamps)
    implements Serializable {
  static CheckedSlice of(
      Session session,
      Slice slice,
      TableSettings declared,
      Schema schema,
      StampLimit limit,
      Remarks remarks) {
    TableSettings settings = declared.asStored();
    Slice.shape(slice.fields().size(), slice.isEvents()).check(slice.rows().relation(session));
    FieldRoles roles = FieldRoles.of(session, slice, settings, schema);
    FieldRoles.requireKey(slice, settings, schema);
    SliceValues read = SliceValues.of(session, slice, roles, settings, remarks);
    List<TextProfile> profile = read.profile();
    TimeText times = read.times();
    List<IncomingColumn> values = read.values();
    List<IncomingColumn> key = keyAmong(values, settings);
    Integer time = roles.time();
    Optional<ImportedSlice> imported = ImportedSlice.of(slice);
    TimeText clock = imported.map(versions -> versions.times(times)).orElse(times);
    Sql verdict =
        Sql.of(
            "CASE WHEN %s THEN NULL %s %s END",
            FilteredRows.areLeftOut(slice, settings),
            futureTimes(slice, limit),
            problems(slice, roles, profile, values, key, settings));
    Sql noKey = key.isEmpty() ? Sql.FALSE : Sql.all(key, IncomingColumn::isNull);
    Sql badKey =
        Sql.any(key, part -> Sql.of("%s OR %s", part.misfits(), part.isUnavailable(settings)));
    SelectList facts =
        SelectList.of()
            .with("op", FilteredRows.operation(slice, read.operation(), settings))
            .with(
                "stamp",
                orEvents(
                    slice,
                    time == null
                        ? Sql.of("NULL::BIGINT")
                        : stamp(slice, time, profile.get(time), clock),
                    Sql.of("event_stamp")))
            .with(
                "seq",
                orEvents(
                    slice,
                    Sequences.join(
                        roles.sequence().stream().map(i -> positionText(slice, i)).toList()),
                    Sql.of("event_seq")))
            .with("key_readable", Sql.of("NOT (%s) AND NOT coalesce(%s, false)", noKey, badKey));
    imported.ifPresent(
        versions -> {
          int end = versions.endField();
          facts.with(
              "ends", versions.end(stamp(slice, end, profile.get(end), clock), limit.clock()));
        });
    Rows judged = read.slice().rows().with(facts).with(SelectList.of().with("problem", verdict));
    return new CheckedSlice(
        slice.with(judged),
        values,
        times,
        roles,
        time == null || slice.isImport()
            ? StampRecord.NONE
            : StampRecord.of(slice, time, profile.get(time), times));
  }

  boolean hasTime() {
    return roles.time() != null;
  }

  /** Whether its rows are an import's versions, and so also have {@code ends}. */
  boolean hasEnds() {
    return ImportedSlice.of(slice).isPresent();
  }

  boolean hasSequence() {
    return !roles.sequence().isEmpty();
  }

  /** What the ledger records of the slice, for each of its inputs. */
  InputFields fields(boolean schemaless) {
    List<InputField> fields = new ArrayList<>();
    for (int i = 0; i < slice.fields().size(); i++) {
      if (!roles.isKept(i, slice)) {
        continue;
      }
      Field field = slice.fields().get(i);
      Type real = slice.readAs().get(i);
      InputField.Form form =
          real != null
              ? InputField.Form.SPELT
              : slice.isUntyped(i) ? InputField.Form.TEXT : InputField.Form.TYPED;
      fields.add(
          slice
              .beforeText()
              .getOrDefault(
                  i, new InputField(field.name(), requireNonNullElse(real, field.type()), form)));
    }
    return new InputFields(
        fields,
        stamps.kind(),
        slice.layout().delimiter(),
        slice.layout().isOfEvents(),
        false,
        false,
        schemaless && slice.layout().isOfEvents(),
        slice.layout().headerless());
  }

  /** The same for slices that would have been one, had a single task decoded them all. */
  List<Object> shape() {
    return List.of(
        slice.fields(),
        slice.form(),
        slice.readAs(),
        slice.layout(),
        slice.problems(),
        slice.isLoad(),
        values.stream().map(IncomingColumn::field).toList());
  }

  private static List<IncomingColumn> keyAmong(
      List<IncomingColumn> values, TableSettings settings) {
    return values.stream().filter(value -> !value.old() && settings.isKey(value.name())).toList();
  }

  private static Sql stamp(Slice slice, int field, TextProfile profile, TimeText times) {
    Type timestamp = Type.Scalar.TIMESTAMP;
    return profile.areTimestamps()
        ? times.micros(profile.scanned().as(timestamp), timestamp)
        : times
            .knowing(profile.times())
            .micros(Slice.alias(field), slice.fields().get(field).type());
  }

  /** A declared column goes before what an event says of itself. */
  private static Sql orEvents(Slice slice, Sql declared, Sql own) {
    return slice.isEvents() ? Sql.of("coalesce(%s, %s)", declared, own) : declared;
  }

  CheckedSlice with(List<IncomingColumn> others) {
    return new CheckedSlice(slice, others, times, roles, stamps);
  }

  CheckedSlice with(StampRecord others) {
    return new CheckedSlice(slice, values, times, roles, others);
  }

  /** With more columns in its rows. */
  CheckedSlice with(SelectList more) {
    return new CheckedSlice(slice.with(slice.rows().with(more)), values, times, roles, stamps);
  }

  Rows goodRows() {
    return slice.rows().where(Sql.of("problem IS NULL"));
  }

  /** The rejected rows, of the shape {@link Rejects#SHAPE}. */
  Rows rejects(TableSettings settings) {
    List<IncomingColumn> key = keyAmong(values, settings);
    return ErasedAtSource.withoutMarked(slice.rows())
        .where(Sql.of("problem IS NOT NULL"))
        .select(
            SelectList.of("input", "row_no")
                .with("reason", Sql.of("problem"))
                .with("raw", slice.raw())
                .with("layout", slice.rejectLayout())
                .with(
                    "message",
                    slice.isEvents()
                        ? Sql.of(
                            "CASE WHEN event.topic IS NOT NULL THEN CAST(event AS %s) END",
                            Rejects.MESSAGE)
                        : Conversion.nullOf(Rejects.MESSAGE))
                .with(
                    "key",
                    Sql.of(
                        "CASE WHEN key_readable THEN MAP([%s]::VARCHAR[], [%s]::VARCHAR[]) END",
                        Sql.list(key, part -> literal(part.name())),
                        Sql.list(key, part -> Conversion.toText(part.value(), part.type())))));
  }

  /** A row that the changelog holds already is judged by the clock only if its time changes. */
  private static Sql futureTimes(Slice slice, StampLimit limit) {
    Sql stamp = Sql.of("stamp");
    UnaryOperator<Sql> isAhead =
        time ->
            slice.form() == Slice.Form.REPLAYED
                ? Sql.of("%s AND %s IS DISTINCT FROM logged_time", limit.isExceededBy(time), time)
                : limit.isExceededBy(time);
    List<Sql> cases = new ArrayList<>();
    cases.add(when(isAhead.apply(stamp), "the time", instant(stamp), StampLimit.EXCEEDED));
    // A load's name only dates the load: see InputTimes.
    List<Input> named =
        slice.inputs().stream()
            .filter(input -> input.load() == null && limit.isExceededBy(input.named()))
            .toList();
    if (!named.isEmpty()) {
      Sql inName =
          Sql.of(
              "MAP([%s], [%s])[input]",
              Sql.list(named, input -> Sql.number(input.id())),
              Sql.list(named, input -> Sql.number(requireNonNull(input.named()))));
      cases.add(
          when(
              Sql.of("stamp IS NULL AND %s", isAhead.apply(inName)),
              "the time in the name",
              instant(inName),
              StampLimit.EXCEEDED));
    }
    return Sql.join("\n", cases);
  }

  /** A number too large for any calendar is shown as it is. */
  private static Sql instant(Sql micros) {
    return Sql.of("coalesce(try(make_timestamptz(%1$s)::VARCHAR), %1$s::VARCHAR)", micros);
  }

  private static Sql problems(
      Slice slice,
      FieldRoles roles,
      List<TextProfile> profile,
      List<IncomingColumn> values,
      List<IncomingColumn> key,
      TableSettings settings) {
    List<Sql> cases = new ArrayList<>(List.of(Sql.of("WHEN op = 'truncate' THEN NULL::VARCHAR")));
    slice.problems().forEach(why -> cases.add(Sql.of("WHEN (%s) IS NOT NULL THEN %1$s", why)));
    ImportedSlice.of(slice).ifPresent(versions -> cases.add(versions.problems()));
    if (roles.operation() != null) {
      cases.add(
          when(
              Sql.of("op IS NULL"),
              "the operation",
              text(slice, roles.operation()),
              "is none of I, U, D, insert, update, delete, c and r"));
    }
    if (roles.time() != null && !profile.get(roles.time()).areTimestamps()) {
      Sql text = text(slice, roles.time());
      cases.add(
          when(
              Sql.of(
                  "%s IS NULL AND trim(%s) <> ''",
                  slice.isEvents() ? settings.capture().times().micros(text) : Sql.of("stamp"),
                  text),
              "the time",
              text,
              "cannot be read; time_format can name its form"));
    }
    if (key.isEmpty()) {
      cases.add(
          Sql.of(
              """
              WHEN op IN ('delete', 'tombstone') THEN 'a delete cannot be applied to a table without a key'\
              """));
    } else {
      cases.add(
          Sql.of(
              "WHEN %s THEN 'the key is marked as unavailable'",
              Sql.any(key, part -> part.isUnavailable(settings))));
      cases.add(Sql.of("WHEN %s THEN 'the key is empty'", Sql.all(key, IncomingColumn::isNull)));
    }
    for (IncomingColumn value : values) {
      boolean isKey = settings.isKey(value.name());
      if (value.canMisfit() && (isKey || !value.old())) {
        Sql condition =
            isKey
                ? value.misfits()
                : Sql.of("op <> 'delete' AND %s AND NOT %s", value.misfits(), value.isZeroDate());
        cases.add(
            when(
                condition,
                value.name() + ":",
                value.sourceText(),
                "does not fit the type " + value.type().spelling()));
      }
    }
    return Sql.join("\n", cases);
  }

  static Sql when(Sql condition, String subject, Sql text, String verdict) {
    return Sql.of(
        "WHEN %s THEN %s || left(%s, 100) || %s",
        condition, literal(subject + " '"), text, literal("' " + verdict));
  }

  static Sql text(Slice slice, int field) {
    return Conversion.toText(Slice.alias(field), slice.fields().get(field).type());
  }

  /** A fraction needs all its digits, or .5 would sort before .25. */
  private static Sql positionText(Slice slice, int field) {
    Type type = slice.fields().get(field).type();
    if (type == Type.Scalar.TIMESTAMP || type == Type.Scalar.TIMESTAMPTZ) {
      return Sql.of("strftime(%s, %s)", Slice.alias(field), literal("%Y-%m-%d %H:%M:%S.%f"));
    }
    if (type == Type.Scalar.FLOAT || type == Type.Scalar.DOUBLE) {
      return Sql.of(
          "coalesce(TRY_CAST(%s AS DECIMAL(38,12))::VARCHAR, %s)",
          Slice.alias(field), text(slice, field));
    }
    return Sql.of("trim(%s)", text(slice, field));
  }
}
