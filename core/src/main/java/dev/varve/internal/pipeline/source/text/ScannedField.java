package dev.varve.internal.pipeline.source.text;

import dev.varve.internal.base.schema.Type;
import dev.varve.internal.base.schema.Type.Scalar;
import dev.varve.internal.base.schema.Widening;
import dev.varve.internal.base.sql.Sql;
import dev.varve.internal.pipeline.source.text.TextForms.Form;
import java.io.Serializable;
import java.util.Optional;
import java.util.Set;
import java.util.function.UnaryOperator;

/**
 * A field of text that a decoder has looked at. It parsed the values that it could as the type that
 * it expected, and kept a text only where the value does not give it back. A wrong expectation
 * costs time and changes no result, since {@link #asText} is always what the source wrote.
 *
 * <p>With {@code decimal(18,2)} expected:
 *
 * <pre>
 * written   value   text
 * 19.90     19.90   NULL
 * 19.9      19.90   19.9
 * n/a       NULL    n/a
 * </pre>
 *
 * @param marked whether some value is the marker of an unavailable one
 * @param parsedAs string if nothing was parsed
 * @param value SQL; {@link Sql#NULL} if nothing was parsed
 * @param text SQL; {@link Sql#NULL} if no row has one
 */
public record ScannedField(
    TextForms forms,
    boolean marked,
    boolean hasNulls,
    Type parsedAs,
    boolean allParsed,
    Sql value,
    Sql text)
    implements Serializable {
  /** For a field that no decoder has looked at. */
  public static final ScannedField NONE =
      new ScannedField(TextForms.UNKNOWN, true, true, Scalar.STRING, false, Sql.NULL, Sql.NULL);

  /** For a field that is NULL in every row. */
  public static final ScannedField NULLS =
      new ScannedField(
          new TextForms(Set.of(), 0, 0), false, true, Scalar.STRING, true, Sql.NULL, Sql.NULL);

  /** For texts that are no number or date, such as hashes. */
  public static ScannedField ofWords(boolean marked) {
    return new ScannedField(
        new TextForms(Set.of(Form.WORD), 0, 0),
        marked,
        true,
        Scalar.STRING,
        false,
        Sql.NULL,
        Sql.NULL);
  }

  /** The same field, but NULL in the rows for which a condition holds. */
  public ScannedField nullWhere(Sql condition) {
    UnaryOperator<Sql> emptied =
        own -> own.equals(Sql.NULL) ? own : Sql.of("CASE WHEN NOT %s THEN %s END", condition, own);
    return new ScannedField(
        forms, marked, true, parsedAs, allParsed, emptied.apply(value), emptied.apply(text));
  }

  /** For texts that SQL has found to be longs, spelt as DuckDB would. */
  public static ScannedField ofLongs(Sql texts) {
    return new ScannedField(
        new TextForms(Set.of(Form.INT, Form.LONG), Widening.LONG_DIGITS, 0),
        false,
        true,
        Scalar.LONG,
        true,
        Sql.of("CAST(%s AS BIGINT)", texts),
        Sql.NULL);
  }

  public ScannedField withMarked(boolean anyMarked) {
    return new ScannedField(forms, anyMarked, hasNulls, parsedAs, allParsed, value, text);
  }

  /** For a field in which some words have become others. */
  public ScannedField withOtherText() {
    return new ScannedField(forms, marked, true, Scalar.STRING, false, Sql.NULL, Sql.NULL);
  }

  /** For values that must be read from their text, whatever they look like. */
  public ScannedField unparsed() {
    return new ScannedField(
        TextForms.UNKNOWN, marked, hasNulls, Scalar.STRING, false, Sql.NULL, Sql.NULL);
  }

  public Sql asText() {
    return Sql.of("coalesce(CAST(%s AS VARCHAR), CAST(%s AS VARCHAR))", text, value);
  }

  /** Takes a type that the {@linkplain TextForms#castTo forms cast to}. */
  public Sql as(Type type) {
    boolean converts =
        parsedAs.equals(type)
            || (scaleOf(parsedAs) >= 0 && scaleOf(type) >= scaleOf(parsedAs))
            || (parsedAs == Scalar.DATE && type == Scalar.TIMESTAMP);
    return converts
        ? Sql.of(
            "coalesce(CAST(%1$s AS %3$s), CAST(%2$s AS %3$s))",
            value, allParsed ? Sql.NULL : text, type)
        : Sql.of("CAST(%s AS %s)", asText(), type);
  }

  /** Whether each value is written just as DuckDB writes it in a type. */
  public boolean isSpeltAs(Type type) {
    return (type == Scalar.LONG && forms.castTo(type))
        || (spellsLike(type) && text.equals(Sql.NULL));
  }

  /**
   * SQL for a value's text where it differs from DuckDB's in a type, if the decoder knows that of
   * the values that it parsed.
   *
   * @param spelt SQL for DuckDB's text of the value
   */
  public Optional<Sql> otherSpelling(Type type, Sql spelt) {
    return spellsLike(type)
        ? Optional.of(
            allParsed
                ? text
                : Sql.of(
                    "CASE WHEN %1$s IS NULL OR %2$s IS NOT NULL THEN %1$s ELSE nullif(%1$s, %3$s)"
                        + " END",
                    text, value, spelt))
        : Optional.empty();
  }

  private boolean spellsLike(Type type) {
    return forms.castTo(type)
        && (parsedAs.equals(type) || (scaleOf(type) >= 0 && scaleOf(type) == scaleOf(parsedAs)));
  }

  /** Negative for a type that is not of exact numbers. */
  private static int scaleOf(Type type) {
    if (type instanceof Type.Decimal decimal) {
      return decimal.scale();
    }
    return type == Scalar.INT || type == Scalar.LONG ? 0 : -1;
  }
}
