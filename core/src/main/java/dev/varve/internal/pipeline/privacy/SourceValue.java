package dev.varve.internal.pipeline.privacy;

import static dev.varve.internal.base.sql.Sql.number;

import dev.varve.internal.base.schema.Conversion;
import dev.varve.internal.base.schema.HashedText;
import dev.varve.internal.base.schema.TextValues;
import dev.varve.internal.base.schema.TimeText;
import dev.varve.internal.base.schema.Type;
import dev.varve.internal.base.schema.Type.Scalar;
import dev.varve.internal.base.sql.Sql;
import dev.varve.internal.config.TableSettings;
import dev.varve.internal.pipeline.ingest.IncomingColumn;
import dev.varve.internal.pipeline.ingest.TextKind;
import dev.varve.internal.pipeline.source.text.ScannedField;
import dev.varve.internal.pipeline.source.text.TextForms;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;

/**
 * One field of a source's row, as SQL.
 *
 * @param text as it came; NULL for no value, and for one that is unavailable
 * @param plain that text, with a number or date in its plain spelling
 * @param value of the type; NULL where the text does not fit it
 * @param misfits whether the text does not fit the type
 * @param forms what is known of all the texts
 */
record SourceValue(
    Sql text, Sql plain, Sql value, Type type, Sql misfits, Typing typing, TextForms forms) {

  /** How far the type can be trusted. */
  enum Typing {
    /** Text that has no type, as in CSV. */
    NONE,
    /** A source's string, which may spell a date or number for want of such a type. */
    STRING,
    FIXED
  }

  static SourceValue of(IncomingColumn column, TableSettings settings) {
    boolean string =
        column.type() == Scalar.STRING && settings.columns().typeOf(column.name()).isEmpty();
    return new SourceValue(
        column.sourceText(),
        column.undecided() ? column.plainText() : column.sourceText(),
        column.value(),
        column.type(),
        column.misfits().equals(Sql.FALSE)
            ? Sql.FALSE
            : Sql.of("(%s AND NOT %s)", column.misfits(), column.isZeroDate()),
        column.undecided() ? Typing.NONE : string ? Typing.STRING : Typing.FIXED,
        column.forms());
  }

  static SourceValue of(Sql value, Type type) {
    Sql text = Conversion.toText(value, type);
    return new SourceValue(
        text, text, value, type, Sql.FALSE, Typing.FIXED, ScannedField.NONE.forms());
  }

  /** Another's value where a condition holds, and else this one's. Both are of one column. */
  SourceValue or(Sql condition, SourceValue other) {
    Function<Function<SourceValue, Sql>, Sql> either =
        part ->
            Sql.of(
                "CASE WHEN %s THEN %s ELSE %s END", condition, part.apply(other), part.apply(this));
    return new SourceValue(
        either.apply(SourceValue::text),
        either.apply(SourceValue::plain),
        Sql.of(
            "CASE WHEN %s THEN %s ELSE %s END",
            condition, other.type.equals(type) ? other.value : spelt(other.text).value, value),
        type,
        either.apply(SourceValue::misfits),
        typing,
        ScannedField.NONE.forms());
  }

  /** A value of this column from its text in the changelog or in a before-image. */
  SourceValue spelt(Sql other) {
    return new SourceValue(
        other,
        other,
        Conversion.fromWrittenText(other, type),
        type,
        Sql.FALSE,
        typing,
        ScannedField.NONE.forms());
  }

  /** Text of one kind, as the type that holds it exactly. */
  static Sql read(Sql text, Type type, TimeText times) {
    return type == Scalar.DATE || type == Scalar.TIMESTAMP || type == Scalar.TIMESTAMPTZ
        ? TextValues.parse(text, type, times)
        : Sql.of("TRY_CAST(%s AS %s)", text, type);
  }

  /**
   * The text to hash. Untyped text counts as what it looks like, so that it has the hash of the
   * same value from a typed source. In a key it does not, since 1.1 and 1.10 may be two keys.
   */
  Sql hashedText(boolean isKey, TimeText times, Steps steps) {
    if (typing != Typing.NONE) {
      return misfits.equals(Sql.FALSE)
          ? HashedText.of(value, type)
          : Sql.of("CASE WHEN %s THEN %s ELSE %s END", misfits, text, HashedText.of(value, type));
    }
    if (isKey || forms.areOnly(TextForms.Form.INT, TextForms.Form.LONG, TextForms.Form.DATE)) {
      return text;
    }
    Sql spelt = steps.add(plain);
    Map<TextKind, Sql> texts = new EnumMap<>(TextKind.class);
    texts.put(TextKind.DECIMAL, HashedText.ofNumber(spelt));
    for (TextKind kind :
        List.of(
            TextKind.DOUBLE,
            TextKind.BOOLEAN,
            TextKind.DATE,
            TextKind.TIMESTAMP,
            TextKind.TIMESTAMPTZ)) {
      Type own = Scalar.valueOf(kind.name());
      texts.put(kind, HashedText.of(read(spelt, own, times), own));
    }
    Sql kind = steps.add(TextKind.classify(spelt, false));
    return Sql.of(
        "coalesce(CASE %s END, %s)",
        Sql.join(
            " ",
            texts.entrySet().stream()
                .map(
                    each ->
                        Sql.of(
                            "WHEN %s = %s THEN %s",
                            kind, number(each.getKey().bit()), each.getValue()))
                .toList()),
        spelt);
  }
}
