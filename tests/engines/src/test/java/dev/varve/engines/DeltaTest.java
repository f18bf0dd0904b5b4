package dev.varve.engines;

import static dev.varve.engines.Filters.assertFiltersAgree;
import static dev.varve.engines.Rows.assertSameRows;
import static dev.varve.engines.Rows.row;
import static dev.varve.engines.TableAssertions.assertAllTables;
import static dev.varve.engines.TableAssertions.assertMirror;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.nio.file.Path;
import java.time.Instant;
import java.time.LocalDate;
import java.util.List;
import java.util.stream.LongStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.junit.jupiter.api.io.TempDir;

/** Spark reads Delta tables with Delta's own connector, and works on them between Varve's runs. */
class DeltaTest {
  private static final boolean FULL = Boolean.getBoolean("varve.fullSweep");
  private static final List<String> HARDEST_BOUNDS = List.of("fraction38", "instant", "words");

  private TestLake lake;
  private DeltaSpark spark;

  @BeforeEach
  void createLake(@TempDir Path temp) throws Exception {
    lake = new TestLake(temp, "delta", DeltaSpark::new);
    spark = (DeltaSpark) lake.spark();
  }

  @Test
  void everyTypeArrivesExactlyAndStatisticsHideNoRow() throws Exception {
    lake.configure("scalars", "mirror: {partition_by: ['truncate(2, id)']}");
    SourceTable scalars = TypesTest.writeScalars(lake);

    assertAllTables(spark, scalars);
    for (String column : FULL ? scalars.columns() : HARDEST_BOUNDS) {
      assertFiltersAgree(spark, scalars, column);
    }
  }

  @Test
  void partitionsVectorsAndTimeTravel() throws Exception {
    lake.configure(
        "visits",
        "write_mode: deletion_vectors, upkeep: {when: manual}, properties:"
            + " {delta.checkpointInterval: 1}, partition_by: [shop, seen, born], outputs:"
            + " [mirror]");
    SourceTable visits =
        new SourceTable(
            lake,
            "visits",
            "id BIGINT",
            "shop VARCHAR",
            "seen TIMESTAMPTZ",
            "born DATE",
            "n INTEGER");
    visits.load(LongStream.rangeClosed(1, 30).mapToObj(id -> visit(id, id % 3, 0)).toList());
    lake.run();
    List<List<Object>> loaded = visits.mirror();
    Instant between = Instant.now();
    visits.change(List.of(visit(1, 2, 1), visit(31, 0, 1)), List.of(2L, 3L));
    lake.run();

    assertMirror(spark, visits);
    assertFiltersAgree(spark, visits, "seen");
    assertSameRows(
        "visits as loaded",
        spark.on(
            "visits", "SELECT id, shop, seen, born, n FROM %s TIMESTAMP AS OF '" + between + "'"),
        loaded);
    assertThat(lake.folder().resolve("main/visits/data"))
        .isDirectoryContaining("glob:**/deletion_vector_*");
  }

  @Test
  @EnabledIfSystemProperty(named = "varve.fullSweep", matches = "true")
  void varveCarriesOnAfterSparksUpkeepAndNewNames() throws Exception {
    lake.configure(
        "items",
        "write_mode: deletion_vectors, upkeep: {when: manual}, partition_by: [shop], outputs:"
            + " [mirror]");
    deliver(1, "range(1, 9)");
    deliver(2, "range(8, 10)");

    spark.on("items", "ALTER TABLE %s RENAME COLUMN `unit price` TO price");
    spark.on("items", "ALTER TABLE %s ADD COLUMN note STRING");
    spark.on("items", "ALTER TABLE %s SET TBLPROPERTIES ('delta.checkpointInterval' = '1')");
    spark.on("items", "OPTIMIZE %s");
    spark.on("items__changes", "OPTIMIZE %s");

    assertThat(deliver(3, "range(1, 3)")).doesNotContain("again from the changelog");
    lake.varve("maintain");
    lake.varve("verify");
    assertThat(
            spark.on(
                "items",
                "SELECT sum(price), count(note), sum(parts[0].a), count(DISTINCT shop), count(shop)"
                    + " FROM %s"))
        .containsExactly(row(15L, 0L, 45L, 2L, 9L));
    assertThat(
            lake.varve(
                "query",
                "--output",
                "csv",
                "SELECT price, shop, parts[1].a FROM items WHERE id = 5"))
        .contains("1,s1,5");
  }

  @Test
  @EnabledIfSystemProperty(named = "varve.fullSweep", matches = "true")
  void sparksChangesToRowsAreUndoneOrStopTheTable() throws Exception {
    lake.configure("items", "outputs: [mirror]");
    deliver(1, "range(1, 9)");
    spark.on("items", "ALTER TABLE %s SET TBLPROPERTIES ('delta.enableDeletionVectors' = 'true')");
    spark.on("items", "DELETE FROM %s WHERE id = 4");
    assertThat(lake.varve("query", "--output", "csv", "SELECT sum(id) FROM items")).contains("32");

    assertThat(deliver(2, "range(1, 2)"))
        .contains("another writer has changed its rows since version 0");
    assertThat(spark.on("items", "SELECT count(*) FROM %s")).containsExactly(row(8L));

    spark.on("items__changes", "RESTORE TABLE %s TO VERSION AS OF 0");
    assertThatThrownBy(lake::run).hasMessageContaining("rolled back from version 1");
    spark.on("items__changes", "RESTORE TABLE %s TO VERSION AS OF 1");
    lake.run();
    lake.varve("verify");
  }

  private String deliver(int day, String ids) throws Exception {
    ParquetFiles.write(
        lake.sourceFile("items", day + ".parquet"),
        "SELECT '2024-03-0%1$d' AS ts, range AS id, 's' || range %% 2 AS shop, %1$d AS \"unit price\", [{a: range}] AS parts FROM %2$s"
            .formatted(day, ids));
    return lake.varve("run");
  }

  private static List<Object> visit(long id, long group, int revision) {
    return group == 0
        ? row(id, null, null, null, revision)
        : row(
            id,
            "a/b " + group,
            Instant.parse("1969-12-31T23:59:59.999999Z").plusSeconds(group - 1),
            LocalDate.of(1582, 10, 9).plusDays(group),
            revision);
  }
}
