package dev.varve.internal.pipeline.source.text;

import dev.varve.internal.base.schema.Type;
import dev.varve.internal.base.schema.Type.Scalar;
import java.io.Serializable;
import java.util.EnumSet;
import java.util.Set;

/**
 * The forms that a decoder saw among a field's texts. A plain form is one that machines write, and
 * that DuckDB's own cast reads exactly. A field with only such values needs none of the SQL that
 * checks and recognises the others, value by value.
 *
 * @param wholeDigits the most that a number has before its point
 * @param scale the most that a number has after it
 */
public record TextForms(Set<Form> forms, int wholeDigits, int scale) implements Serializable {
  /** For a field that no decoder has looked at. */
  static final TextForms UNKNOWN = new TextForms(Set.of(Form.OTHER), 0, 0);

  /** All but the last two are plain. */
  public enum Form {
    /** {@code -12}, within 32 bits. */
    INT,
    /** Beyond 32 bits, and within 64. */
    LONG,
    /** {@code 0.50}, or a whole number beyond 64 bits. */
    DECIMAL,
    /** {@code true} or {@code false}. */
    BOOLEAN,
    /** {@code 2024-03-01}. */
    DATE,
    /** {@code 2024-03-01 10:00:00.123456}. */
    TIMESTAMP,
    /** A timestamp with {@code Z}, {@code +01} or {@code +01:00}. */
    INSTANT,
    /** Text that is no number or date in a local spelling. After the first, no value is plain. */
    WORD,
    /** Anything else. */
    OTHER
  }

  public boolean arePlain() {
    return !hasWord() && !hasOther();
  }

  /** Whether all values are NULL. */
  public boolean areNone() {
    return forms.isEmpty();
  }

  /** Whether some value may be a number or date in a local spelling. */
  public boolean hasOther() {
    return forms.contains(Form.OTHER);
  }

  public boolean hasWord() {
    return forms.contains(Form.WORD);
  }

  public boolean areOnly(Form first, Form... others) {
    return EnumSet.of(first, others).containsAll(forms);
  }

  /** Whether every value is one of the type, and a cast reads it without loss. */
  public boolean castTo(Type type) {
    boolean numbers = areOnly(Form.INT, Form.LONG, Form.DECIMAL);
    if (type instanceof Type.Decimal decimal) {
      return numbers && wholeDigits <= decimal.wholeDigits() && scale <= decimal.scale();
    }
    return type instanceof Scalar scalar
        && switch (scalar) {
          case INT -> areOnly(Form.INT);
          case LONG -> areOnly(Form.INT, Form.LONG);
          case FLOAT, DOUBLE -> numbers;
          case BOOLEAN -> areOnly(Form.BOOLEAN);
          case DATE -> areOnly(Form.DATE);
          case TIMESTAMP -> areOnly(Form.DATE, Form.TIMESTAMP);
          case TIMESTAMPTZ -> areOnly(Form.INSTANT);
          default -> false;
        };
  }

  /** Those of both fields' values. */
  public TextForms plus(TextForms other) {
    Set<Form> both = EnumSet.noneOf(Form.class);
    both.addAll(forms);
    both.addAll(other.forms);
    return new TextForms(
        both, Math.max(wholeDigits, other.wholeDigits), Math.max(scale, other.scale));
  }
}
