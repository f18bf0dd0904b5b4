package dev.varve.internal.pipeline.ingest;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.toSet;

import dev.varve.internal.base.schema.Conversion;
import dev.varve.internal.base.schema.TimeText;
import dev.varve.internal.base.schema.Type;
import dev.varve.internal.base.schema.Type.Scalar;
import dev.varve.internal.base.sql.Sql;
import dev.varve.internal.pipeline.source.Input;
import dev.varve.internal.pipeline.source.Slice;
import dev.varve.internal.state.ledger.InputFields;
import java.io.Serializable;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * What the lake keeps of a slice's stamps besides {@code _changed_at}, so that they can be read
 * again in another zone or format. The usual spellings cost nothing for each row.
 *
 * @param kind how to read the rows that keep no text
 * @param text SQL for the text that a row keeps in {@code _as_written}; null if none does
 */
record StampRecord(InputFields.Stamps kind, @Nullable Sql text) implements Serializable {
  static final StampRecord NONE = new StampRecord(InputFields.Stamps.INSTANTS, null);

  /** The inputs in which some slice has stamps of a kind. */
  static Set<Long> inputsWith(InputFields.Stamps kind, List<CheckedSlice> slices) {
    return slices.stream()
        .filter(checked -> checked.hasTime() && checked.stamps().kind() == kind)
        .flatMap(checked -> Input.ids(checked.slice().inputs()).stream())
        .collect(toSet());
  }

  /** An input has one kind. Where its slices differ, the local stamps keep their text. */
  static List<CheckedSlice> reconciled(List<CheckedSlice> slices) {
    Set<Long> mixed = new HashSet<>(inputsWith(InputFields.Stamps.LOCAL, slices));
    mixed.retainAll(inputsWith(InputFields.Stamps.INSTANTS, slices));
    return slices.stream()
        .map(
            checked ->
                mixed.isEmpty() || checked.stamps().kind() != InputFields.Stamps.LOCAL
                    ? checked
                    : checked.with(keepingText(checked, mixed)))
        .toList();
  }

  private static StampRecord keepingText(CheckedSlice checked, Set<Long> inputs) {
    int field = requireNonNull(checked.roles().time());
    return new StampRecord(
        InputFields.Stamps.LOCAL,
        Sql.of(
            "CASE WHEN %s THEN %s ELSE %s END",
            Sql.in(Sql.of("input"), inputs),
            Conversion.toText(Slice.alias(field), checked.slice().fields().get(field).type()),
            requireNonNullElse(checked.stamps().text(), Sql.NULL)));
  }

  /** For rows that have their {@code stamp}. */
  static StampRecord of(Slice slice, int field, TextProfile profile, TimeText times) {
    Type type = slice.fields().get(field).type();
    Sql text = Conversion.toText(Slice.alias(field), type);
    // The slices of one input of events must agree in their kind, whatever each has seen.
    TimeText.Form form =
        slice.layout().isOfEvents() ? TimeText.Form.ANY : times.knowing(profile.times()).form();
    if (type == Scalar.TIMESTAMPTZ || type == Scalar.UNKNOWN || form == TimeText.Form.ZONED) {
      return NONE;
    }
    if (!slice.layout().isOfEvents()
        && (type == Scalar.TIMESTAMP || type == Scalar.DATE || form == TimeText.Form.PLAIN)) {
      // A time in the hour that spring skips does not come back from its instant.
      Sql skipped =
          Sql.of(
              "CASE WHEN %s <> TRY_CAST(%s AS TIMESTAMP) THEN %s END",
              times.local(Sql.of("make_timestamptz(stamp)")), Slice.alias(field), text);
      return new StampRecord(
          InputFields.Stamps.LOCAL, times.zone().getRules().isFixedOffset() ? null : skipped);
    }
    return new StampRecord(
        InputFields.Stamps.INSTANTS,
        Sql.of("CASE WHEN NOT %s THEN %s END", times.countsFrom1970(text), text));
  }
}
