package dev.varve.internal.pipeline.ingest;

import static dev.varve.internal.base.sql.Sql.literal;

import dev.varve.internal.base.schema.Conversion;
import dev.varve.internal.base.schema.Field;
import dev.varve.internal.base.schema.Renames;
import dev.varve.internal.base.schema.TextValues;
import dev.varve.internal.base.schema.TimeText;
import dev.varve.internal.base.schema.Type;
import dev.varve.internal.base.schema.Widening;
import dev.varve.internal.base.sql.Sql;
import dev.varve.internal.base.sql.SqlRewrite;
import dev.varve.internal.config.TableSettings;
import dev.varve.internal.pipeline.source.Slice;
import dev.varve.internal.pipeline.source.text.TextForms;
import java.io.Serializable;
import java.util.Optional;

/**
 * A column's values in one slice.
 *
 * @param name of the column, as the slice spells it
 * @param field SQL for the field as it came, markers included
 * @param source SQL for the value as it came, of {@code sourceType}
 * @param plain puts a number or date that is spelt in a local way into the plain one
 * @param profile of the field
 * @param value SQL for the value as {@code type}; NULL where the source does not fit it
 * @param undecided whether this is text whose type is still to be inferred
 * @param old whether these are the column's values from before the change
 */
public record IncomingColumn(
    String name,
    Sql field,
    Sql source,
    Type sourceType,
    SqlRewrite plain,
    TextProfile profile,
    Sql value,
    Type type,
    boolean undecided,
    boolean old)
    implements Serializable {
  /** Reads a field by its declared type, if it has one. */
  static IncomingColumn of(
      Slice slice,
      int index,
      TextProfile profile,
      String name,
      boolean old,
      TableSettings settings,
      TimeText times,
      SqlRewrite plain) {
    Field field = slice.fields().get(index);
    Sql alias = Slice.alias(index);
    Sql source =
        field.type() == Type.Scalar.STRING && profile.marked()
            ? Sql.of("nullif(%s, %s)", alias, literal(settings.capture().unavailable()))
            : alias;
    IncomingColumn asItCame =
        new IncomingColumn(
            name,
            alias,
            source,
            field.type(),
            plain,
            profile,
            source,
            field.type(),
            slice.isUntyped(index),
            old);
    return settings
        .columns()
        .typeOf(name)
        // Keys that differ only in their last digits must not become one.
        .map(type -> asItCame.as(type, times, settings.isKey(name)))
        .or(
            () ->
                Optional.ofNullable(slice.readAs().get(index))
                    .map(type -> asItCame.as(type, times)))
        .orElse(asItCame);
  }

  IncomingColumn as(Type wanted, TimeText times) {
    return as(wanted, times, true);
  }

  private IncomingColumn as(Type wanted, TimeText times, boolean exact) {
    Sql typed;
    if (Widening.orText(sourceType, wanted).equals(wanted)) {
      typed = new Conversion(Renames.NONE).convert(name, source, sourceType, wanted);
    } else if (profile.scanned().forms().castTo(wanted)) {
      typed = profile.scanned().as(wanted);

    } else {
      Sql text = plain.apply(sourceText());
      TimeText known = times.knowing(profile.times());
      typed =
          exact
              ? TextValues.parse(text, wanted, known)
              : TextValues.parseDeclared(text, wanted, known);
    }
    return new IncomingColumn(
        name, field, source, sourceType, plain, profile, typed, wanted, false, old);
  }

  /** Whether each value is known to be text that the type would spell just so. */
  boolean isSpeltAs(Type wanted) {
    return profile.scanned().forms().areNone()
        || (type != Type.Scalar.UNKNOWN && profile.scanned().isSpeltAs(wanted));
  }

  /**
   * SQL for the source's text of the value, where a column would write it otherwise.
   *
   * @param spelt SQL for the column's text of the value
   */
  Sql otherSpelling(Type column, Sql spelt) {
    return profile
        .scanned()
        .otherSpelling(column, spelt)
        .filter(known -> type != Type.Scalar.UNKNOWN)
        .orElseGet(() -> Sql.of("nullif(%s, %s)", sourceText(), spelt));
  }

  public boolean canBeUnavailable() {
    return sourceType == Type.Scalar.STRING && profile.marked();
  }

  /** Only the values for which a condition holds, under another name. */
  IncomingColumn part(String newName, Sql condition) {
    Sql some = Sql.of("CASE WHEN %s THEN %s END", condition, source);
    return new IncomingColumn(
        newName,
        field,
        some,
        sourceType,
        plain,
        profile.ofPart(),
        some,
        sourceType,
        undecided,
        old);
  }

  public Sql plainText() {
    return plain.apply(source);
  }

  public Sql sourceText() {
    return Conversion.toText(source, sourceType);
  }

  /** What a decoder saw of its texts. */
  public TextForms forms() {
    return profile.scanned().forms();
  }

  /** Whether a value can fail to be of its type. */
  boolean canMisfit() {
    return !Widening.orText(sourceType, type).equals(type)
        && !profile.scanned().forms().castTo(type);
  }

  Sql isNull() {
    return profile.marked() || profile.scanned().hasNulls()
        ? Sql.of("%s IS NULL", source)
        : Sql.FALSE;
  }

  public Sql misfits() {
    return canMisfit() ? Sql.of("(%s IS NOT NULL AND %s IS NULL)", source, value) : Sql.FALSE;
  }

  /** SQL for whether the value is a zero date, which a column of dates or times reads as NULL. */
  public Sql isZeroDate() {
    return type == Type.Scalar.DATE
            || type == Type.Scalar.TIMESTAMP
            || type == Type.Scalar.TIMESTAMPTZ
        ? TextValues.isZeroDate(sourceText())
        : Sql.FALSE;
  }

  /** SQL for whether the source marked the value as unavailable. */
  public Sql isUnavailable(TableSettings settings) {
    return canBeUnavailable()
        ? Sql.of("%s = %s", field, literal(settings.capture().unavailable()))
        : Sql.FALSE;
  }
}
