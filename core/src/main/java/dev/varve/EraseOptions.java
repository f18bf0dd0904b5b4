package dev.varve;

import java.nio.file.Path;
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
 * @param exported in place of a table and values, a file from {@link Varve#exportErasures}
 */
public record EraseOptions(
    @Nullable String table,
    List<Map<String, @Nullable String>> values,
    List<String> onlyTables,
    boolean dryRun,
    boolean evenIfUnseen,
    @Nullable Path exported) {
  public EraseOptions {
    values = List.copyOf(values);
    onlyTables = List.copyOf(onlyTables);
  }

  public static EraseOptions from(String table, List<Map<String, @Nullable String>> values) {
    return new EraseOptions(table, values, List.of(), false, false, null);
  }

  public static EraseOptions everywhere(List<Map<String, @Nullable String>> values) {
    return new EraseOptions(null, values, List.of(), false, false, null);
  }

  /** The erasures of another lake. This one need not have had its first run. */
  public static EraseOptions importing(Path file) {
    return new EraseOptions(null, List.of(), List.of(), false, false, file);
  }

  public EraseOptions withOnlyTables(List<String> value) {
    return new EraseOptions(table, values, value, dryRun, evenIfUnseen, exported);
  }

  public EraseOptions withDryRun(boolean value) {
    return new EraseOptions(table, values, onlyTables, value, evenIfUnseen, exported);
  }

  public EraseOptions withEvenIfUnseen(boolean value) {
    return new EraseOptions(table, values, onlyTables, dryRun, value, exported);
  }

  /** Leaves the values out, so that no log gets them. */
  @Override
  public String toString() {
    return "EraseOptions[table=%s, %d values, onlyTables=%s, dryRun=%s, evenIfUnseen=%s]"
        .formatted(table, values.size(), onlyTables, dryRun, evenIfUnseen);
  }
}
