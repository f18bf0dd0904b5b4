package dev.varve.internal.pipeline.source.files;

import dev.varve.internal.config.Config;
import dev.varve.internal.format.TableName;
import java.nio.file.FileSystems;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Tells from a file's folders which table it belongs to. */
final class TableFolders {
  /** Dates in any of DMS's layouts, and Hive's {@code name=value}. */
  private static final Pattern BELOW_A_TABLE = Pattern.compile("\\d\\d[-\\d_T:.Z ]*|.+=.*");

  private static final Pattern FIRST_FOLDERS =
      Pattern.compile("(/*(?<first>[^/]+)/+)((?<second>[^/]+)/+)?");

  /** A table, and its own folder's path below the source: empty, or ending in a slash. */
  record Place(TableName table, String folder) {}

  private final Config config;
  private final TableName rootTable;
  private final Map<TableName, Boolean> named = new HashMap<>();
  private final Map<TableName, List<String>> patterns = new HashMap<>();
  private final Map<String, Place> places = new HashMap<>();

  /** Files directly in the source's folder belong to {@code rootTable}. */
  TableFolders(Config config, TableName rootTable) {
    this.config = config;
    this.rootTable = rootTable;
  }

  /** Takes a file's path below the source, with forward slashes. */
  Place of(String file) {
    return places.computeIfAbsent(file.substring(0, file.lastIndexOf('/') + 1), this::place);
  }

  /** An object's key may have several slashes in a row. */
  private Place place(String folder) {
    Matcher names = FIRST_FOLDERS.matcher(folder);
    if (!names.lookingAt()) {
      return new Place(rootTable, "");
    }
    String first = names.group("first");
    TableName flat = new TableName(TableName.MAIN, first);
    if (!isNamed(flat) && isBelow(rootTable, first)) {
      return new Place(rootTable, "");
    }
    String second = names.group("second");
    if (second != null) {
      TableName nested = new TableName(first, second);
      if (isNamed(nested) || !(isNamed(flat) || isBelow(flat, second))) {
        return new Place(nested, names.group());
      }
    }
    return new Place(flat, names.group(1));
  }

  private boolean isBelow(TableName table, String folder) {
    return BELOW_A_TABLE.matcher(folder).matches()
        || patterns.computeIfAbsent(table, name -> config.table(name).loads().patterns()).stream()
            .anyMatch(pattern -> namesFolder(pattern, folder));
  }

  /**
   * Whether a pattern names the folder. One that begins with a wildcard does not: it would claim
   * every table's folder for its parent.
   */
  private static boolean namesFolder(String pattern, String folder) {
    String first = pattern.split("/", -1)[0];
    return !first.matches("\\*+")
        && FileSystems.getDefault().getPathMatcher("glob:" + first).matches(Path.of(folder));
  }

  private boolean isNamed(TableName table) {
    return named.computeIfAbsent(
        table, name -> config.namedTables().stream().anyMatch(name::matches));
  }
}
