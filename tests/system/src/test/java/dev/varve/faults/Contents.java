package dev.varve.faults;

import dev.varve.testing.Row;
import dev.varve.testing.Tables;
import java.util.List;
import java.util.Set;

/** A table's rows as sorted text, without what differs between two runs on the same input. */
final class Contents {
  private static final Set<String> KEPT_ADDITIONS =
      Set.of("_op", "_source_file", "_row", "_valid_from", "_valid_to", "_is_current", "_ended_by");

  private Contents() {}

  static List<String> of(List<Row> rows) {
    return rows.stream().map(Contents::line).sorted().toList();
  }

  static List<String> ofRejects(Tables lake) {
    return lake.lines("varve.rejects", "table_name", "file", "row", "raw");
  }

  /** NULLs are left out, since a column may be added before the rows that fill it. */
  private static String line(Row row) {
    return row.values().keySet().stream()
        .filter(column -> !column.startsWith("_") || KEPT_ADDITIONS.contains(column))
        .filter(column -> row.get(column) != null)
        .map(column -> column + "=" + row.line(column))
        .sorted()
        .toList()
        .toString();
  }
}
