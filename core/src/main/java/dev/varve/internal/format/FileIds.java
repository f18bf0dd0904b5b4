package dev.varve.internal.format;

import java.util.UUID;
import java.util.regex.Pattern;

/**
 * Makes and recognises the random ids in the names of a table's data and delete files. Each begins
 * with the first eight digits of the table's own id. A folder can outlive a table, so this is what
 * shows that an unused file was written for this table and not for an earlier one.
 */
public record FileIds(UUID table) {
  private static final long TABLE_PART = 0xFFFF_FFFF_0000_0000L;

  private static final Pattern NAME =
      Pattern.compile(
          "data/(deletion_vector_|\\d{5}-\\d+-)?\\p{XDigit}{8}(-\\p{XDigit}{4}){3}-\\p{XDigit}{12}"
              + "((-deletes)?\\.parquet|\\.bin|-\\d{5}-deletes\\.puffin)");

  /** Whether a path within a table's folder is one that Varve gives its files, in any table. */
  public static boolean isInName(String path) {
    return NAME.matcher(path).matches();
  }

  public UUID next() {
    UUID random = UUID.randomUUID();
    return new UUID(
        (table.getMostSignificantBits() & TABLE_PART)
            | (random.getMostSignificantBits() & ~TABLE_PART),
        random.getLeastSignificantBits());
  }

  /** A regular expression for these ids. */
  public String pattern() {
    return table.toString().substring(0, 8) + "(-\\p{XDigit}{4}){3}-\\p{XDigit}{12}";
  }
}
