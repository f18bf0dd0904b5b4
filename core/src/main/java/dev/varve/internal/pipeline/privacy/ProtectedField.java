package dev.varve.internal.pipeline.privacy;

import static dev.varve.internal.base.sql.Sql.literal;
import static java.util.Objects.requireNonNullElse;

import dev.varve.internal.base.schema.Conversion;
import dev.varve.internal.base.schema.Field;
import dev.varve.internal.base.schema.Type;
import dev.varve.internal.base.schema.Type.Scalar;
import dev.varve.internal.base.sql.Sql;
import dev.varve.internal.pipeline.source.Slice;
import dev.varve.internal.pipeline.source.text.ScannedField;
import dev.varve.internal.state.ledger.InputField;
import dev.varve.internal.state.ledger.InputFields;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * A field of a slice on which privacy settings have acted.
 *
 * @param readAs the real type of one that is given as text
 * @param beforeText what its values were before a decoder turned them into text
 * @param asItCame whether the settings left it alone
 */
record ProtectedField(
    Field field,
    Sql value,
    @Nullable Type readAs,
    @Nullable InputField beforeText,
    ScannedField scanned,
    boolean asItCame) {

  static ProtectedField asItCame(Slice slice, int index) {
    return new ProtectedField(
        slice.fields().get(index),
        Slice.alias(index),
        slice.readAs().get(index),
        slice.beforeText().get(index),
        slice.scanned(index),
        true);
  }

  static ProtectedField of(String name, Redaction.Typed typed) {
    return new ProtectedField(
        new Field(name, typed.type()),
        typed.value(),
        typed.type() == Scalar.STRING ? Scalar.STRING : null,
        null,
        ScannedField.NONE,
        false);
  }

  String name() {
    return field.name();
  }

  /** With other text, of which all that was known still holds. */
  ProtectedField with(Sql text) {
    return new ProtectedField(field, text, readAs, beforeText, scanned, false);
  }

  ProtectedField scannedAs(ScannedField other) {
    return new ProtectedField(field, value, readAs, beforeText, other, asItCame);
  }

  /** As text, which is the marker of an unavailable value where a condition holds. */
  ProtectedField markedWhere(Sql condition, String marker) {
    return condition.equals(Sql.FALSE)
        ? this
        : new ProtectedField(
            new Field(name(), Scalar.STRING),
            Sql.of("CASE WHEN %s THEN %s ELSE %s END", condition, literal(marker), text()),
            field.type() == Scalar.STRING ? readAs : field.type(),
            beforeText,
            scanned.withMarked(true),
            false);
  }

  ProtectedField nullWhere(Sql condition) {
    return new ProtectedField(
        field,
        Sql.of("CASE WHEN NOT %s THEN %s END", condition, value),
        readAs,
        beforeText,
        scanned.nullWhere(condition),
        asItCame);
  }

  Sql text() {
    return Conversion.toText(value, field.type());
  }

  /** What the ledger records of it, given what it did of the fields that the slice had. */
  InputField recorded(@Nullable InputFields before) {
    InputField.Form form = readAs == null ? InputField.Form.TYPED : InputField.Form.SPELT;
    return Optional.ofNullable(before)
        .filter(any -> asItCame || (readAs == null && field.type() == Scalar.STRING))
        .flatMap(fields -> fields.field(name()))
        .orElse(new InputField(name(), requireNonNullElse(readAs, field.type()), form));
  }
}
