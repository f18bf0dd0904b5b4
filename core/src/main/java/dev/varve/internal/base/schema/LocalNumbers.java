package dev.varve.internal.base.schema;

import java.util.Optional;

/** The two ways in which spreadsheets write a number, and which of them a file's column has. */
public final class LocalNumbers {
  /** What may stand between thousands, besides the comma or the point. */
  public static final String GAP = " \u00A0\u202F'";

  public static final String COMMA_DECIMAL =
      "-?(0|[1-9]\\d*|[1-9]\\d{0,2}([." + GAP + "]\\d{3})+)(,\\d+)?";
  public static final String POINT_DECIMAL =
      "-?(0|[1-9]\\d*|[1-9]\\d{0,2}([," + GAP + "]\\d{3})+)(\\.\\d+)?";

  /** A column is looked at only if some value starts like this. */
  public static final String HINT =
      "^-?\\d[\\d" + GAP + "]*([.]\\d{3})*(,\\d|[" + GAP + "]\\d{3}\\.\\d)";

  private LocalNumbers() {}

  /**
   * The decimal separator that a column's values show, if any.
   *
   * @param comma whether all of them can be read with a decimal comma; {@code point} likewise
   */
  public static Optional<Character> separator(
      boolean comma, boolean point, boolean anyHasPoint, String delimiter) {
    // In a file whose delimiter is the comma, 1,50 is more likely a list, as is 100,200,300
    // anywhere.
    if (comma && !point && (anyHasPoint || !delimiter.equals(","))) {
      return Optional.of(',');
    }
    return point && !comma && anyHasPoint ? Optional.of('.') : Optional.empty();
  }
}
