package dev.varve.engines;

import static dev.varve.engines.Filters.assertFiltersAgree;
import static dev.varve.engines.Rows.row;
import static dev.varve.engines.TableAssertions.assertAllTables;
import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.time.LocalDate;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.FieldSource;

/** partition_by changes between runs, while rows written under the older setting change too. */
class PartitionEvolutionTest {
  private static final Map<String, List<String>> SETTING_PER_RUN =
      new TreeMap<>(
          Map.of(
              "added", List.of("", "tenant", "tenant, day(seen_at)"),
              "refined", List.of("year(seen_at)", "month(seen_at)", "hour(seen_at)"),
              "resized", List.of("'bucket(2, id)'", "'bucket(16, id)'", "'bucket(2, id)'"),
              "removed", List.of("tenant, day(seen_at)", "day(seen_at)", "")));
  private static final Set<String> TABLES = SETTING_PER_RUN.keySet();

  private static final Map<String, SourceTable> sources = new HashMap<>();
  private static Spark spark;

  @BeforeAll
  static void writeLake(@TempDir Path temp) throws Exception {
    TestLake lake = new TestLake(temp);
    spark = lake.spark();
    for (String table : TABLES) {
      sources.put(table, Visits.load(lake, table));
    }
    run(lake, 0);
    for (SourceTable source : sources.values()) {
      Visits.moveAndDelete(source);
    }
    run(lake, 1);
    for (SourceTable source : sources.values()) {
      source.change(
          List.of(Visits.visit(10, "acme", "back", 1, "1.00", "1969-06-01T05:00:01")),
          List.of(-10L, 21L));
    }
    run(lake, 2);
  }

  @ParameterizedTest
  @FieldSource("TABLES")
  void everyRowIsThereOnce(String table) {
    assertAllTables(spark, sources.get(table));
  }

  @ParameterizedTest
  @FieldSource("TABLES")
  void pruningHidesNoRowOfAnySpec(String table) {
    for (String column : List.of("id", "tenant", "seen_at")) {
      assertFiltersAgree(spark, sources.get(table), column);
    }
  }

  @Test
  void newRowsFollowTheNewSetting() {
    assertThat(
            spark.query(
                "SELECT _partition.tenant, _partition.seen_at_day FROM main.added WHERE id = 10"))
        .containsExactly(row("acme", LocalDate.of(1969, 6, 1)));
  }

  private static void run(TestLake lake, int run) throws Exception {
    SETTING_PER_RUN.forEach((table, settings) -> lake.partitionBy(table, settings.get(run)));
    lake.run();
  }
}
