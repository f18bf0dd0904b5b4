package dev.varve.engines;

import static dev.varve.engines.Filters.assertFiltersAgree;
import static dev.varve.engines.Rows.assertSameRows;
import static dev.varve.engines.Rows.row;
import static dev.varve.engines.TableAssertions.assertHistory;
import static dev.varve.engines.TableAssertions.assertMirror;
import static org.assertj.core.api.Assertions.assertThat;

import java.math.BigDecimal;
import java.nio.file.Path;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.util.List;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Each batch widens columns and opens a partition; one query must then read old and new alike. */
class TypeChangesTest {
  @ParameterizedTest
  @ValueSource(strings = {"tenant", "'bucket(4, code)'"})
  void oldAndNewPartitionsAgreeAfterEveryChange(String partitioning, @TempDir Path temp)
      throws Exception {
    TestLake lake = new TestLake(temp);
    lake.partitionBy("items", partitioning);
    SourceTable items =
        new SourceTable(
            lake,
            "items",
            "id BIGINT",
            "tenant VARCHAR",
            "code INTEGER",
            "price DECIMAL(5,1)",
            "ratio FLOAT",
            "due DATE");
    items.load(
        List.of(
            row(1L, "first", -7, new BigDecimal("-1.5"), 0.1f, LocalDate.of(1969, 12, 31)),
            row(2L, "first", 9, new BigDecimal("9999.9"), 2f, LocalDate.of(2024, 2, 29)),
            row(3L, "first", 10, null, null, null),
            row(
                4L,
                "untouched",
                Integer.MAX_VALUE,
                new BigDecimal("0.1"),
                -1f,
                LocalDate.of(1, 1, 1))));
    lake.run();

    // Iceberg promotes these in place, so the old files keep their narrower types and bounds.
    items.retype("code", "BIGINT", value -> (long) (int) value);
    items.retype("price", "DECIMAL(20,1)", value -> value);
    items.retype("ratio", "DOUBLE", value -> (double) (float) value);
    items.change(
        List.of(row(5L, "second", 1L << 40, new BigDecimal("1234567890123456789.5"), 0.1, null)),
        List.of());
    runAndCheck(lake, items, "code", "price", "ratio");

    items.retype("code", "DECIMAL(25,0)", value -> BigDecimal.valueOf((long) value));
    items.retype("price", "DECIMAL(22,3)", value -> ((BigDecimal) value).setScale(3));
    items.retype("due", "TIMESTAMP", value -> ((LocalDate) value).atStartOfDay());
    items.change(
        List.of(
            row(
                2L,
                "third",
                new BigDecimal("9".repeat(25)),
                new BigDecimal("0.125"),
                1.0,
                LocalDateTime.parse("2024-03-01T10:00:01"))),
        List.of());
    runAndCheck(lake, items, "code", "price", "due");

    items.retype("code", "VARCHAR", Object::toString);
    items.change(List.of(row(6L, "fourth", "A-1", null, null, null)), List.of(1L));
    runAndCheck(lake, items, "code", "tenant");
    assertThat(lake.spark().query("SELECT * FROM main.items__changes"))
        .hasSameSizeAs(items.changelog());
  }

  private static void runAndCheck(TestLake lake, SourceTable items, String... filteredColumns)
      throws Exception {
    lake.run();
    Spark spark = lake.spark();
    assertMirror(spark, items);
    assertHistory(spark, items);
    for (String column : filteredColumns) {
      assertFiltersAgree(spark, items, column);
    }
    // The changelog keeps values as they arrived, so only its unchanged columns match the others'.
    assertSameRows(
        "the changelog",
        spark.query("SELECT id, tenant FROM main.items__changes"),
        items.changelog().stream().map(row -> row.subList(0, 2)).toList());
  }
}
