package dev.varve.engines;

import static dev.varve.engines.Filters.assertFiltersAgree;
import static dev.varve.engines.Rows.assertSameRows;
import static dev.varve.engines.Rows.row;
import static dev.varve.engines.TableAssertions.assertMirror;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.FieldSource;

/** Hudi's connector reads what Varve wrote, in both table versions. One lake serves every test. */
class HudiTest {
  private static final List<Integer> VERSIONS = List.of(6, 9);
  private static final String[] ORDER =
      Stream.concat(
              Order.COLUMNS.stream().limit(14).map(column -> column.split(" ", 2)[0]),
              Stream.of("address.city", "address.zip", "tags[1]", "counts['edits']"))
          .toArray(String[]::new);

  private static TestLake lake;
  private static HudiSpark spark;
  private static SourceTable visits;
  private static SourceTable items;
  private static SourceTable ratios;
  private static Instant afterLoad;
  private static Instant afterFirstChange;

  @BeforeAll
  static void writeLake(@TempDir Path temp) throws Exception {
    lake = new TestLake(temp, "hudi", HudiSpark::new);
    spark = (HudiSpark) lake.spark();
    List<SourceTable> orders = new ArrayList<>();
    for (int version : VERSIONS) {
      lake.configure(
          "orders" + version,
          "partition_by: [region], properties: {hoodie.table.version: %d}".formatted(version));
      orders.add(new SourceTable(lake, "orders" + version, Order.COLUMNS.toArray(String[]::new)));
      orders.get(orders.size() - 1).load(orders(Order::asWritten, 0, 1, 2, 3, 4, 5, 7));
    }
    lake.partitionBy(
        "visits", "quantity, day(paid_at), 'truncate(2, tenant)', 'bucket(2, amount)'");
    visits = Visits.load(lake, "visits");
    items = new SourceTable(lake, "items", "id BIGINT", "code INTEGER", "ratio FLOAT", "due DATE");
    items.load(List.of(row(1L, -7, 0.1f, LocalDate.of(1, 1, 1)), row(2L, 9, null, null)));
    ParquetFiles.write(
        lake.sourceFile("odd", "LOAD00000001.parquet"),
        """
        SELECT '2024-03-01 00:00:00' AS ts, 1 AS id, 2 AS "unit price", 3 AS "1st", 4 AS größe,
          TIME '23:59:59.5' AS opens, MAP {7: TIME '01:02:03'} AS shifts,
          {'a-b': 5, string: {n: 1}} AS nested, NULL::INTEGER AS later
        """);
    Files.writeString(
        lake.sourceFile("late", "LOAD00000001.csv"), "ts,id,kind,size\n2024-03-01 00:00:00,1,,\n");
    lake.configure("odd", "columns: {opens: time}");
    lake.partitionBy("late", "kind");
    ratios = new SourceTable(lake, "ratios", "id BIGINT", "ratio FLOAT");
    ratios.load(List.of(row(1L, 0.1f)));
    lake.run();
    afterLoad = Instant.now();

    for (SourceTable table : orders) {
      table.change(orders(Order::asWritten, 1, 1, 8), List.of(2L));
    }
    Visits.moveAndDelete(visits);
    items.retype("code", "BIGINT", value -> (long) (int) value);
    items.change(List.of(row(3L, 1L << 40, 0.1f, null)), List.of());
    ParquetFiles.write(
        lake.sourceFile("odd", "20240302-000000000.parquet"),
        """
        SELECT 'I' AS Op, '2024-03-02 00:00:00' AS ts, 2 AS id,
          {added: 'x', 'a-b': 5000000000, string: {n: 2}} AS nested
        """);
    Files.writeString(
        lake.sourceFile("late", "20240302-000000000.csv"),
        "Op,ts,id,kind,size\nI,2024-03-02 00:00:00,2,big,5\n");
    lake.run();
    afterFirstChange = Instant.now();

    for (SourceTable table : orders) {
      table.retype("quantity", "BIGINT", value -> value);
      table.add("coupon", "VARCHAR");
      table.change(orders(Order::asWritten, 2, 3, 9), List.of());
    }
    ratios.retype("ratio", "DOUBLE", value -> (double) (float) value);
    ratios.change(List.of(row(2L, 0.1)), List.of());
    lake.run();
  }

  @ParameterizedTest
  @FieldSource("VERSIONS")
  void everyTypeArrivesInAllThreeTables(int version) throws IOException {
    String name = "orders" + version;
    List<List<Object>> live = new ArrayList<>(orders(Order::asRead, 0, 4, 5, 7));
    live.addAll(orders(Order::asRead, 1, 1, 8));
    live.addAll(orders(Order::asRead, 2, 3, 9));
    List<List<Object>> ever = new ArrayList<>(live);
    ever.addAll(orders(Order::asRead, 0, 1, 2, 3));

    assertThat(Path.of(spark.folder(name), ".hoodie/hoodie.properties"))
        .content()
        .contains("hoodie.table.version=" + version);
    assertSameRows(name, read(spark.table(name)), live);
    assertSameRows("history", read(spark.table(name + "__history")), ever);
    assertSameRows("changes", read(spark.table(name + "__changes").where("_op <> 'delete'")), ever);
  }

  @ParameterizedTest
  @FieldSource("VERSIONS")
  void filtersFindTheirRows(int version) {
    Dataset<Row> orders = spark.table("orders" + version);
    assertThat(ids(orders.where("region = 'a/b c'"))).containsExactly(5L, 8L);
    assertThat(ids(orders.where("region = 'nörth' AND price > -9.5"))).containsExactly(4L);
    assertThat(ids(orders.where("region IS NULL"))).containsExactly(7L);
    assertThat(ids(orders.where("quantity > 6 AND coupon IS NULL"))).containsExactly(7L, 8L);
  }

  @ParameterizedTest
  @FieldSource("VERSIONS")
  void timeTravelShowsEarlierCommits(int version) {
    assertSameRows(
        "the load",
        read(spark.asOf("orders" + version, afterLoad)),
        orders(Order::asRead, 0, 1, 2, 3, 4, 5, 7));
    assertThat(ids(spark.asOf("orders" + version, afterFirstChange)))
        .containsExactly(1L, 3L, 4L, 5L, 7L, 8L);
  }

  @ParameterizedTest
  @FieldSource("VERSIONS")
  void anIncrementalQueryPassesOverRowsThatWereOnlyCopied(int version) {
    assertThat(ids(spark.since("orders" + version, afterLoad))).containsExactly(1L, 3L, 8L, 9L);
  }

  @Test
  void hudisOwnColumnsNameTheKeyThePartitionAndTheFile() {
    String[] columns = {
      "_hoodie_record_key",
      "_hoodie_partition_path",
      "endswith(input_file_name(), _hoodie_file_name)"
    };
    assertThat(Spark.rows(spark.table("orders6").where("id = 5").selectExpr(columns)))
        .containsExactly(row("5", "region=a%2Fb c", true));
    assertThat(Spark.rows(spark.table("items__history").where("id = 1").selectExpr(columns)))
        .containsExactly(row("id:1,_valid_from:1709294400000001", "", true));
  }

  @Test
  void transformsPartitionByColumnsOfTheirOwn() {
    assertMirror(spark, visits);
    assertThat(ids(spark.table("visits").where("quantity < 0"))).containsExactly(-11L, -10L, 10L);
    assertThat(ids(spark.table("visits").where("paid_at_day = '1969-12-31'")))
        .containsExactly(-11L);
    assertThat(ids(spark.table("visits").where("tenant_trunc = 'ne'"))).containsExactly(10L);
  }

  @Test
  void oldFilesAreReadUnderWiderTypes() {
    assertMirror(spark, items);
    assertFiltersAgree(spark, items, "code");
    assertMirror(spark, ratios);
  }

  @Test
  void namesAndTypesThatAvroLacksAreStoredAsOthers() {
    assertThat(
            Spark.rows(
                spark
                    .table("odd")
                    .selectExpr(
                        "unit_price",
                        "_1st",
                        "`größe`",
                        "opens",
                        "shifts['7']",
                        "nested.a_b",
                        "nested.string.n",
                        "nested.added")))
        .containsExactlyInAnyOrder(
            row(2, 3, 4, "23:59:59.5", "01:02:03", 5L, 1, null),
            row(null, null, null, null, null, 5_000_000_000L, 2, "x"));
  }

  @Test
  void columnsThatWereEmptyAtFirstGetTheirTypeAndPartitioning() {
    assertThat(Spark.rows(spark.table("late").selectExpr("id", "kind", "size")))
        .containsExactlyInAnyOrder(row(1L, null, null), row(2L, "big", 5L));
    assertThatThrownBy(() -> spark.asOf("late", afterLoad).collectAsList())
        .hasMessageContaining("Cleaner cleaned up");
  }

  private static List<List<Object>> orders(
      Function<Order, List<Object>> form, int revision, long... ids) {
    return LongStream.of(ids).mapToObj(id -> form.apply(new Order(id, revision))).toList();
  }

  private static List<List<Object>> read(Dataset<Row> orders) {
    return Spark.rows(
        orders.withColumn("quantity", orders.col("quantity").cast("long")).selectExpr(ORDER));
  }

  private static List<Long> ids(Dataset<Row> rows) {
    return rows.select("id").collectAsList().stream().map(row -> row.getLong(0)).sorted().toList();
  }
}
