package dev.varve.engines;

import static dev.varve.engines.Filters.assertFiltersAgree;
import static dev.varve.engines.Rows.row;
import static dev.varve.engines.TableAssertions.assertAllTables;
import static org.assertj.core.api.Assertions.assertThat;

import java.math.BigDecimal;
import java.nio.file.Path;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.FieldSource;

/** The extremes of every type arrive exactly, and survive a merge that rewrites them. */
class TypesTest {
  /** A column of a DuckDB type, with three values as Spark must return them. */
  private record Sample(String column, String type, Object low, Object middle, Object high) {
    @Override
    public String toString() {
      return column;
    }
  }

  private static final List<Sample> SAMPLES =
      List.of(
          new Sample("flag", "BOOLEAN", false, null, true),
          new Sample("int8", "TINYINT", -128, 0, 127),
          new Sample("int16", "SMALLINT", -32_768, 0, 32_767),
          new Sample("int32", "INTEGER", Integer.MIN_VALUE, 0, Integer.MAX_VALUE),
          new Sample("int64", "BIGINT", Long.MIN_VALUE, 0L, Long.MAX_VALUE),
          new Sample("uint8", "UTINYINT", 0, 128, 255),
          new Sample("uint16", "USMALLINT", 0, 32_768, 65_535),
          new Sample("uint32", "UINTEGER", 0L, 2_147_483_648L, 4_294_967_295L),
          decimals("uint64", "UBIGINT", "0", "9223372036854775808", "18446744073709551615"),
          decimals("decimal3", "DECIMAL(3,1)", "-99.9", "0.1", "99.9"),
          decimals("decimal9", "DECIMAL(9,2)", "-9999999.99", "-0.01", "9999999.99"),
          decimals("decimal18", "DECIMAL(18,4)", "-99999999999999.9999", "0.0001", "1.2800"),
          decimals("decimal22", "DECIMAL(22,2)", "-99999999999999999999.99", "-1.28", "2.55"),
          decimals("decimal38", "DECIMAL(38,0)", "-" + "9".repeat(38), "1", "9".repeat(38)),
          decimals(
              "fraction38",
              "DECIMAL(38,37)",
              "-9." + "9".repeat(37),
              "0." + "3".repeat(37),
              "1." + "0".repeat(36) + "1"),
          new Sample("float32", "FLOAT", -Float.MAX_VALUE, 0.1f, Float.NaN),
          new Sample("float64", "DOUBLE", Double.MIN_VALUE, 0.1, Double.NaN),
          new Sample("infinite", "DOUBLE", Double.NEGATIVE_INFINITY, 1.5, Double.POSITIVE_INFINITY),
          new Sample(
              "ancient",
              "DATE",
              LocalDate.of(1, 1, 1),
              LocalDate.of(1582, 10, 10),
              LocalDate.of(9999, 12, 31)),
          new Sample(
              "wall_clock",
              "TIMESTAMP",
              LocalDateTime.parse("0001-01-01T00:00:01"),
              // An hour that daylight saving skips in the zone that Varve runs in.
              LocalDateTime.parse("2024-09-29T03:00:01"),
              LocalDateTime.parse("9999-12-31T23:59:59.999999")),
          new Sample(
              "instant",
              "TIMESTAMPTZ",
              Instant.parse("1800-01-01T00:00:00Z"),
              Instant.parse("1969-12-31T23:59:59.999999Z"),
              Instant.parse("2262-04-12T00:00:00.000001Z")),
          new Sample("words", "VARCHAR", "", "\uFFFD it's \"quoted\"\n", "😀".repeat(20)),
          // Longer than the bounds that either Iceberg or Parquet keeps.
          new Sample(
              "long_words",
              "VARCHAR",
              "é".repeat(300) + "a",
              "é".repeat(300) + "b",
              "é".repeat(300) + "c"),
          new Sample(
              "bytes", "BLOB", new Binary(""), new Binary("007f80"), new Binary("ff".repeat(20))),
          // Either side of 8000…, where Iceberg's own uuid type and Parquet disagree on the order.
          new Sample(
              "guid",
              "UUID",
              "00000000-0000-0000-0000-000000000001",
              "7fffffff-ffff-4fff-bfff-ffffffffffff",
              "f0000000-0000-4000-8000-000000000000"));

  private static Spark spark;
  private static SourceTable scalars;

  @BeforeAll
  static void writeLake(@TempDir Path temp) throws Exception {
    TestLake lake = new TestLake(temp);
    spark = lake.spark();
    scalars = writeScalars(lake);
  }

  static SourceTable writeScalars(TestLake lake) throws Exception {
    Stream<String> columns = SAMPLES.stream().map(sample -> sample.column + " " + sample.type);
    SourceTable scalars =
        new SourceTable(
            lake, "scalars", Stream.concat(Stream.of("id BIGINT"), columns).toArray(String[]::new));
    scalars.load(
        List.of(
            sampleRow(1, Sample::low),
            sampleRow(2, Sample::middle),
            sampleRow(3, Sample::high),
            sampleRow(4, Sample::low),
            sampleRow(5, Sample::high),
            sampleRow(6, sample -> null)));
    lake.run();
    scalars.change(List.of(sampleRow(4, Sample::high), sampleRow(7, Sample::middle)), List.of(5L));
    lake.run();
    return scalars;
  }

  @Test
  void everyValueArrivesExactly() {
    assertAllTables(spark, scalars);
  }

  @ParameterizedTest
  @FieldSource("SAMPLES")
  void statisticsHideNoRow(Sample sample) {
    assertFiltersAgree(spark, scalars, sample.column);
  }

  @Test
  void aggregatesAnsweredFromStatisticsAreExact() {
    assertThat(
            spark.query(
                "SELECT min(int64), max(uint64), min(decimal9), min(ancient), count(int32) FROM"
                    + " main.scalars"))
        .containsExactly(
            row(
                Long.MIN_VALUE,
                new BigDecimal("18446744073709551615"),
                new BigDecimal("-9999999.99"),
                LocalDate.of(1, 1, 1),
                5L));
  }

  private static Sample decimals(
      String column, String type, String low, String middle, String high) {
    return new Sample(
        column, type, new BigDecimal(low), new BigDecimal(middle), new BigDecimal(high));
  }

  private static List<Object> sampleRow(long id, Function<Sample, Object> value) {
    return Rows.concat(row(id), SAMPLES.stream().map(value).toList());
  }
}
