package dev.varve;

import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What to erase, and from where.
 *
 * @param table null to erase from every table that has the column
 * @param values each a key of the table, as {@link Varve#explain} takes it, or one column with a
 *     value. None to finish what was interrupted
 * @param onlyTables without a {@code table}: names or patterns that the erasure is confined to
 * @param dryRun whether only to report what would go
 * @param evenIfUnseen whether to go on although the lake has never seen one of the values. That may
 *     be a typo, which would bar somebody else's future rows
 */
public record EraseOptions(
    @Nullable String table,
    List<Map<String, @Nullable String>> values,
    List<String> onlyTables,
    boolean dryRun,
    boolean evenIfUnseen) {
  public EraseOptions {
    values = List.copyOf(values);
    onlyTables = List.copyOf(onlyTables);
  }

  public static EraseOptions from(String table, List<Map<String, @Nullable String>> values) {
    return new EraseOptions(table, values, List.of(), false, false);
  }

  public static EraseOptions everywhere(List<Map<String, @Nullable String>> values) {
    return new EraseOptions(null, values, List.of(), false, false);
  }

  public EraseOptions withOnlyTables(List<String> value) {
    return new EraseOptions(table, values, value, dryRun, evenIfUnseen);
  }

  public EraseOptions withDryRun(boolean value) {
    return new EraseOptions(table, values, onlyTables, value, evenIfUnseen);
  }

  public EraseOptions withEvenIfUnseen(boolean value) {
    return new EraseOptions(table, values, onlyTables, dryRun, value);
  }

  /** Leaves the values out, so that no log gets them. */
  @Override
  public String toString() {
    return "EraseOptions[table=%s, %d values, onlyTables=%s, dryRun=%s, evenIfUnseen=%s]"
        .formatted(table, values.size(), onlyTables, dryRun, evenIfUnseen);
  }
}
