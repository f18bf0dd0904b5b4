package dev.varve.engines;

import static dev.varve.engines.Filters.assertFiltersAgree;
import static dev.varve.engines.TableAssertions.assertAllTables;
import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.FieldSource;

/** Iceberg trusts a file's partition, so each must be what Iceberg's own transform gives. */
class PartitioningTest {
  private static final Map<String, List<String>> PARTITIONING =
      new TreeMap<>(
          Map.of(
              "identities", List.of("tenant", "quantity", "amount", "born", "seen_at", "paid_at"),
              "years", List.of("year(born)", "year(seen_at)", "year(paid_at)"),
              "months", List.of("month(born)", "month(seen_at)", "month(paid_at)"),
              "days", List.of("day(born)", "day(seen_at)", "day(paid_at)"),
              "hours", List.of("hour(seen_at)", "hour(paid_at)"),
              "buckets",
                  List.of(
                      "bucket(16, id)",
                      "bucket(97, name)",
                      "bucket(97, quantity)",
                      "bucket(97, amount)",
                      "bucket(97, born)",
                      "bucket(97, seen_at)",
                      "bucket(97, paid_at)"),
              "truncations",
                  List.of(
                      "truncate(10, id)",
                      "truncate(4, name)",
                      "truncate(10, quantity)",
                      "truncate(50, amount)"),
              "mixed", List.of("tenant", "day(seen_at)", "bucket(16, id)", "truncate(4, name)")));
  private static final Set<String> TABLES = PARTITIONING.keySet();

  private static final Map<String, SourceTable> sources = new HashMap<>();
  private static Spark spark;

  @BeforeAll
  static void writeLake(@TempDir Path temp) throws Exception {
    TestLake lake = new TestLake(temp);
    spark = lake.spark();
    for (String table : TABLES) {
      lake.partitionBy(table, String.join(", ", PARTITIONING.get(table)));
      sources.put(table, Visits.load(lake, table));
    }
    lake.run();
    for (SourceTable source : sources.values()) {
      Visits.moveAndDelete(source);
    }
    lake.run();
  }

  @ParameterizedTest
  @FieldSource("TABLES")
  void rowsMoveBetweenPartitions(String table) {
    assertAllTables(spark, sources.get(table));
  }

  @ParameterizedTest
  @FieldSource("TABLES")
  void partitionsAreThoseThatIcebergComputes(String table) {
    // Iceberg's Spark functions are named years, months, days, hours, bucket and truncate.
    String[] computed =
        PARTITIONING.get(table).stream()
            .map(field -> field.replaceFirst("^(year|month|day|hour)\\(", "$1s("))
            .map(field -> field.contains("(") ? "varve.system." + field : field)
            .toArray(String[]::new);
    for (String name : List.of(table, table + "__history", table + "__changes")) {
      assertThat(spark.query("SELECT id, _partition.* FROM main." + name))
          .as(name)
          .isNotEmpty()
          .containsExactlyInAnyOrderElementsOf(
              spark.query("SELECT id, " + String.join(", ", computed) + " FROM main." + name));
    }
  }

  @ParameterizedTest
  @FieldSource("TABLES")
  void pruningHidesNoRow(String table) {
    for (String field : PARTITIONING.get(table)) {
      assertFiltersAgree(spark, sources.get(table), field.replaceAll(".*[( ]|\\)", ""));
    }
  }
}
