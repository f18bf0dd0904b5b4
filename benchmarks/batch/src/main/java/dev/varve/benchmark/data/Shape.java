package dev.varve.benchmark.data;

import java.util.Locale;

/** The size and kind of a source table. */
public record Shape(long rows, int columns, Kind kind) {
  /** Where the values come from, and what the key is. */
  public enum Kind {
    MD5("MD5 key"),
    ASCENDING("ascending key"),
    STORE_SALES("TPC-DS store_sales, MD5 key");

    private final String title;

    Kind(String title) {
      this.title = title;
    }
  }

  /** Twenty columns and a key that lets statistics prune nothing. */
  public static Shape usual(long rows) {
    return new Shape(rows, 20, Kind.MD5);
  }

  public static Shape ascending(long rows) {
    return new Shape(rows, 20, Kind.ASCENDING);
  }

  public static Shape storeSales(long rows) {
    return new Shape(rows, 24, Kind.STORE_SALES);
  }

  public Shape withRows(long otherRows) {
    return new Shape(otherRows, columns, kind);
  }

  /** The key of a row that the load holds and the 1% merge updates. The MD5 is that of 100. */
  public String updatedKey() {
    return kind == Kind.ASCENDING ? "100" : "f899139df5e1059396431415e770c6dd";
  }

  public String id() {
    return rows + "x" + columns + "-" + kind.name().toLowerCase(Locale.ROOT);
  }

  public String size() {
    return rows % 1_000_000 == 0
        ? rows / 1_000_000 + " million"
        : String.format(Locale.ROOT, "%,d", rows);
  }

  public String title() {
    return "%s rows, %d columns, %s".formatted(size(), columns, kind.title);
  }
}
