package dev.varve.benchmark.data;

import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;

/** What an engine is asked to do. */
public enum Job {
  LOAD("first load"),
  MERGE_0_1("0.1% merge"),
  MERGE_1("1% merge"),
  /** For a table whose other files are CSV. */
  MERGE_1_FROM_PARQUET("1% merge from Parquet"),
  MERGE_10("10% merge"),
  MERGE_99("99% merge"),
  HUNDRED("100 changes"),
  BATCHES("ten batches"),
  RELOAD("reload"),
  DEDUPLICATION("deduplication"),
  NEW_COLUMN("new column"),
  SELECT("select"),
  AGGREGATE("aggregate"),
  JOIN("join"),
  EXPLAIN("explain");

  public static final List<Job> MERGES = List.of(MERGE_0_1, MERGE_1, MERGE_10, MERGE_99);
  public static final List<Job> QUERIES = List.of(SELECT, AGGREGATE, JOIN);

  /** The text column that {@link #NEW_COLUMN} brings. */
  public static final String ADDED_COLUMN = "coupon";

  private final String title;

  Job(String title) {
    this.title = title;
  }

  public String title() {
    return title;
  }

  public String id() {
    return name().toLowerCase(Locale.ROOT);
  }

  public boolean onlyReads() {
    return QUERIES.contains(this) || this == EXPLAIN;
  }

  /** Whether its files state the whole table, and not changes. */
  public boolean isLoad() {
    return this == LOAD || this == RELOAD;
  }

  /** Whether its changes can be late or repeated, which a peer needs a costlier MERGE for. */
  public boolean isDisordered() {
    return this == BATCHES || this == DEDUPLICATION;
  }

  /** How many times the engine is called. */
  public int steps() {
    return this == BATCHES ? 10 : 1;
  }

  /** The job that leaves the lake as this one must find it. */
  public Optional<Job> previous() {
    return this == LOAD ? Optional.empty() : Optional.of(onlyReads() ? MERGE_1 : LOAD);
  }

  /** One of the {@link #QUERIES}, in SQL that every engine takes. */
  public String query(Shape shape, String table) {
    String key = shape.updatedKey();
    String literal = shape.kind() == Shape.Kind.ASCENDING ? key : DuckDb.quote(key);
    return Scripts.statements("read-" + id(), Map.of("table", table, "key", literal)).get(0);
  }

  /** Statements that turn source.sql's 1% merge into this job's changes. */
  List<String> definition() {
    return switch (this) {
      case MERGE_0_1 -> changing("n % 1000 = 0", "n % 10000 = 0");
      case MERGE_10 -> changing("n % 10 = 0", "n % 100 = 0");
      case MERGE_99 -> changing("n % 100 <> 1", "n % 10 = 0");
      case HUNDRED, BATCHES, RELOAD, DEDUPLICATION -> Scripts.statements("job-" + id(), Map.of());
      default -> List.of();
    };
  }

  private static List<String> changing(String changed, String deleted) {
    return List.of(
        "CREATE OR REPLACE MACRO is_changed(n) AS " + changed,
        "CREATE OR REPLACE MACRO is_deleted(n) AS " + deleted);
  }
}
