package dev.varve.internal.pipeline.ingest;

import static dev.varve.internal.base.sql.Sql.literal;

import dev.varve.internal.base.schema.TimeText;
import dev.varve.internal.base.schema.Type;
import dev.varve.internal.base.sql.Session;
import dev.varve.internal.base.sql.Sql;
import dev.varve.internal.base.sql.SqlRewrite;
import dev.varve.internal.config.TableSettings;
import dev.varve.internal.pipeline.source.Operations;
import dev.varve.internal.pipeline.source.Remarks;
import dev.varve.internal.pipeline.source.Slice;
import dev.varve.internal.pipeline.source.events.rows.EncodedValues;
import dev.varve.internal.pipeline.source.text.ScannedField;
import dev.varve.internal.state.ledger.InputFields;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * A slice's fields as values: read by their declared types, and in their plain spelling.
 *
 * @param slice with the columns that the values need
 * @param values the data columns, then the before-images
 */
public record SliceValues(
    Slice slice,
    FieldRoles roles,
    List<TextProfile> profile,
    TimeText times,
    List<IncomingColumn> values) {

  /** Only some fields, whatever their roles, and only their before-images. No note quotes them. */
  public static SliceValues ofSome(
      Session session,
      Slice slice,
      FieldRoles roles,
      TableSettings settings,
      Predicate<String> wanted) {
    Map<Integer, String> old = new LinkedHashMap<>(roles.oldValues());
    old.values().removeIf(wanted.negate());
    List<Integer> data = new ArrayList<>();
    List<ScannedField> scanned = new ArrayList<>();
    for (int i = 0; i < slice.fields().size(); i++) {
      boolean isData =
          !roles.oldValues().containsKey(i) && wanted.test(slice.fields().get(i).name());
      if (isData) {
        data.add(i);
      }
      scanned.add(isData || old.containsKey(i) ? slice.scanned(i) : ScannedField.NULLS);
    }
    return of(
        session,
        slice.scannedAs(scanned),
        new FieldRoles(roles.operation(), null, List.of(), data, old),
        settings,
        new Remarks());
  }

  static SliceValues of(
      Session session, Slice slice, FieldRoles roles, TableSettings settings, Remarks remarks) {
    List<TextProfile> profile = TextProfile.of(session, slice, roles.time(), settings);
    if (slice.form() == Slice.Form.REPLAYED) {
      // The changelog lists a row's unavailable values, so today's marker is a value in it.
      profile.replaceAll(TextProfile::unmarked);
    }
    LocaleFormats forms = new LocaleFormats(session, slice, roles.data(), profile, settings);
    TimeText times =
        SlashedDates.settle(
            session,
            slice,
            timeTexts(slice, roles, profile, settings),
            forms.possibleDates(),
            settings);
    List<IncomingColumn> values = new ArrayList<>();
    roles
        .data()
        .forEach(
            i ->
                values.add(
                    IncomingColumn.of(
                        slice,
                        i,
                        profile.get(i),
                        slice.fields().get(i).name(),
                        false,
                        settings,
                        times,
                        decoding(slice, i, settings)
                            .orElseGet(() -> forms.plain(i, times, remarks)))));
    roles
        .oldValues()
        .forEach(
            (i, owner) ->
                values.add(
                    IncomingColumn.of(
                        slice, i, profile.get(i), owner, true, settings, times, SqlRewrite.NONE)));

    return new SliceValues(
        slice.with(slice.rows().with(forms.columns())), roles, profile, times, values);
  }

  /** SQL for a row's operation; NULL if its field names none. */
  public Sql operation() {

    if (slice.isLoad()) {
      return literal(Operations.LOAD);
    }
    if (roles.operation() == null) {
      return ImportedSlice.of(slice)
          .map(ImportedSlice::operation)
          .orElse(slice.isEvents() ? Sql.of("event_op") : literal(Operations.INSERT));
    }
    return Operations.parse(CheckedSlice.text(slice, roles.operation()));
  }

  private static Optional<SqlRewrite> decoding(Slice slice, int field, TableSettings settings) {
    return Optional.ofNullable(slice.layout().fields())
        .filter(InputFields::schemaless)
        .flatMap(logged -> EncodedValues.decoding(logged.fields().get(field), settings.columns()));
  }

  private static List<Sql> timeTexts(
      Slice slice, FieldRoles roles, List<TextProfile> profile, TableSettings settings) {
    Set<Type> temporal = Set.of(Type.Scalar.DATE, Type.Scalar.TIMESTAMP, Type.Scalar.TIMESTAMPTZ);
    Stream<Integer> declared =
        roles.data().stream()
            .filter(
                i ->
                    settings
                        .columns()
                        .typeOf(slice.fields().get(i).name())
                        .filter(temporal::contains)
                        .isPresent());
    return Stream.of(
            Stream.ofNullable(roles.time()),
            ImportedSlice.of(slice).map(ImportedSlice::endField).stream(),
            declared)
        .flatMap(fields -> fields)
        .filter(i -> slice.fields().get(i).type() == Type.Scalar.STRING)
        .filter(i -> profile.get(i).times() == TimeText.Form.ANY)
        .map(Slice::alias)
        .toList();
  }
}
