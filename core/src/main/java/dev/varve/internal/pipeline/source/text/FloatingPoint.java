package dev.varve.internal.pipeline.source.text;

import dev.varve.internal.base.schema.Type;
import dev.varve.internal.base.schema.Type.Scalar;

/** Makes a float or a double of a number's digits. */
public final class FloatingPoint {
  /** A number of so many digits comes back from the type as it went in. */
  private static final int DOUBLE_DIGITS = 15;

  private static final int FLOAT_DIGITS = 6;

  private FloatingPoint() {}

  public static boolean is(Type type) {
    return type == Scalar.DOUBLE || type == Scalar.FLOAT;
  }

  /**
   * Only for a number in DuckDB's own spelling: the shortest, with a fraction and without an
   * exponent. Its digits and its power of ten are exact in the type, so one division rounds it
   * rightly. Any other is {@link UsualValues#UNUSUAL}.
   *
   * @param count of its digits
   * @param fraction how many of them follow the point
   */
  public static long bits(Type type, long digits, int count, int fraction) {
    boolean single = type == Scalar.FLOAT;
    if (count > (single ? FLOAT_DIGITS : DOUBLE_DIGITS)
        || (fraction > 1 && digits % 10 == 0)
        || (fraction > 3 && Math.abs(digits) < Digits.powerOfTen(fraction - 3))) {
      return UsualValues.UNUSUAL;
    }
    long power = Digits.powerOfTen(fraction);
    return single
        ? Float.floatToRawIntBits((float) digits / (float) power)
        : Double.doubleToRawLongBits((double) digits / (double) power);
  }
}
