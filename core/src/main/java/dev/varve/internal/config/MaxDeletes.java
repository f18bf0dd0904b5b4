package dev.varve.internal.config;

import java.io.Serializable;
import java.math.BigDecimal;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** How many of a table's rows a reload may delete before a person has to accept it. */
public record MaxDeletes(double amount, boolean isPercentage) implements Serializable {
  static final MaxDeletes DEFAULT = new MaxDeletes(20, true);

  /** A share says little about a tiny table, so it always allows this many. */
  public static final long HARMLESS = 100;

  private static final Pattern PERCENTAGE = Pattern.compile("(100|\\d\\d?(?:\\.\\d+)?) ?%");

  static MaxDeletes parse(String text) {
    Matcher share = PERCENTAGE.matcher(text);
    if (share.matches()) {
      return new MaxDeletes(Double.parseDouble(share.group(1)), true);
    }
    if (!text.matches("\\d{1,15}")) {
      throw new IllegalArgumentException(text);
    }
    return new MaxDeletes(Double.parseDouble(text), false);
  }

  public boolean allows(long deleted, long live) {
    return isPercentage
        ? deleted <= HARMLESS || deleted * 100.0 <= amount * live
        : deleted <= amount;
  }

  /** Whether the guard is switched off. */
  public boolean allowsAll() {
    return isPercentage && amount == 100;
  }

  @Override
  public String toString() {
    return BigDecimal.valueOf(amount).stripTrailingZeros().toPlainString()
        + (isPercentage ? "%" : "");
  }
}
