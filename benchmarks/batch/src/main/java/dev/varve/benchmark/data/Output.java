package dev.varve.benchmark.data;

import static java.util.stream.Collectors.joining;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;

/** A table that an engine keeps. */
public enum Output {
  MIRROR,
  HISTORY;

  /** The output's name in Varve's flags, and in file and view names. */
  public String id() {
    return name().toLowerCase(Locale.ROOT);
  }

  /** The table's name within the namespace {@code main}. */
  public String table() {
    return Dataset.TABLE + (this == HISTORY ? "__history" : "");
  }

  public Path folder(Path lake) {
    return lake.resolve("main").resolve(table());
  }

  /**
   * A query for the count of a relation's rows and the sum of their hashes, over the columns on
   * which all engines must agree.
   */
  public String fingerprint(List<Column> data, String relation) {
    List<Column> columns = new ArrayList<>(data);
    if (this == HISTORY) {
      columns.add(new Column("_valid_from", "TIMESTAMP"));
      columns.add(new Column("_valid_to", "TIMESTAMP"));
      columns.add(new Column("_is_current", "BOOLEAN"));
    }
    return "SELECT count(*) || ':' || coalesce(sum(hash(%s)), 0) FROM %s"
        .formatted(columns.stream().map(Output::comparable).collect(joining(", ")), relation);
  }

  /** Engines differ in whether a timestamp has a zone. */
  private static String comparable(Column column) {
    return column.type().equals("TIMESTAMP") ? "epoch_us(" + column.name() + ")" : column.name();
  }
}
