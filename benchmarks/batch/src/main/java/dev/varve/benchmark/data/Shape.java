package dev.varve.benchmark.data;

import com.fasterxml.jackson.annotation.JsonCreator;
import com.fasterxml.jackson.annotation.JsonProperty;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** The size and kind of a source table, and the files in which it arrives. */
public record Shape(long rows, int columns, Kind kind, Input input) {
  /** Events are fewer than rows, since each is several times as long. */
  private static final int ROWS_PER_EVENT = 5;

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

  public Shape(long rows, int columns, Kind kind) {
    this(rows, columns, kind, Input.PARQUET);
  }

  /** A stored result that names no input is from Parquet. */
  @JsonCreator
  static Shape stored(
      @JsonProperty("rows") long rows,
      @JsonProperty("columns") int columns,
      @JsonProperty("kind") Kind kind,
      @JsonProperty("input") @Nullable Input input) {
    return new Shape(rows, columns, kind, input == null ? Input.PARQUET : input);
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
    return new Shape(otherRows, columns, kind, input);
  }

  public Shape from(Input otherInput) {
    return new Shape(rows, columns, kind, otherInput);
  }

  /** The rows or events in the files of the first load. */
  public long records() {
    return input == Input.DEBEZIUM ? rows / ROWS_PER_EVENT : rows;
  }

  /** The key of a row that the load holds and the 1% merge updates. The MD5 is that of 100. */
  public String updatedKey() {
    return kind == Kind.ASCENDING ? "100" : "f899139df5e1059396431415e770c6dd";
  }

  public String id() {
    return (rows + "x" + columns + "-" + kind + "-" + input).toLowerCase(Locale.ROOT);
  }

  public String size() {
    long records = records();
    return records % 1_000_000 == 0
        ? records / 1_000_000 + " million"
        : String.format(Locale.ROOT, "%,d", records);
  }

  public String title() {
    return "%s %s, %d columns, %s%s"
        .formatted(
            size(),
            input == Input.DEBEZIUM ? "events" : "rows",
            columns,
            kind.title,
            input == Input.PARQUET ? "" : ", from " + input.title());
  }
}
