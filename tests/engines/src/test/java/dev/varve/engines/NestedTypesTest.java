package dev.varve.engines;

import static dev.varve.engines.Rows.row;
import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Iceberg finds nested fields by id, and reads one without an id as NULL. */
class NestedTypesTest {
  private static Spark spark;

  @BeforeAll
  static void writeLake(@TempDir Path temp) throws Exception {
    TestLake lake = new TestLake(temp);
    spark = lake.spark();
    ParquetFiles.write(
        lake.sourceFile("carts", "LOAD00000001.parquet"),
        """
        SELECT '2024-03-01 00:00:00' AS ts, * FROM (VALUES
          (1, {city: 'Oslo', geo: {zone: 4294967295::UINTEGER}}, [1, NULL, 3], MAP {'a': [{price: 1.50}]}),
          (2, {city: NULL, geo: NULL}, [], MAP {}),
          (3, NULL, NULL, NULL),
          (4, {city: 'Rome', geo: {zone: 4::UINTEGER}}, [4], MAP {'b': NULL})
        ) AS carts(id, address, sizes, offers)
        """);
    lake.run();
    // The address gains a field, ahead of those it had.
    ParquetFiles.write(
        lake.sourceFile("carts", "20240302-000000000.parquet"),
        """
        SELECT 'U' AS Op, '2024-03-02 00:00:00' AS ts, 4 AS id,
          {street: 'Main', city: 'Bern', geo: {zone: 5::UINTEGER}} AS address,
          [5] AS sizes, MAP {'c': [{price: 2.25}, NULL]} AS offers
        """);
    lake.run();
  }

  @Test
  void structsKeepTheirFields() {
    assertThat(
            spark.query(
                "SELECT id, address.street, address.city, address.geo.zone, isnull(address) FROM"
                    + " main.carts"))
        .containsExactlyInAnyOrder(
            row(1, null, "Oslo", 4_294_967_295L, false),
            row(2, null, null, null, false),
            row(3, null, null, null, true),
            row(4, "Main", "Bern", 5L, false));
  }

  @Test
  void listsAndMapsKeepEmptyApartFromNull() {
    assertThat(spark.query("SELECT id, to_json(sizes), to_json(offers) FROM main.carts"))
        .containsExactlyInAnyOrder(
            row(1, "[1,null,3]", "{\"a\":[{\"price\":1.50}]}"),
            row(2, "[]", "{}"),
            row(3, null, null),
            row(4, "[5]", "{\"c\":[{\"price\":2.25},null]}"));
  }

  @ParameterizedTest
  @ValueSource(strings = {"carts__history", "carts__changes"})
  void olderValuesAreKept(String table) {
    assertThat(
            spark.query(
                "SELECT address.city, sizes[0], to_json(offers) FROM main."
                    + table
                    + " WHERE id = 4"))
        .containsExactlyInAnyOrder(
            row("Rome", 4, "{\"b\":null}"), row("Bern", 5, "{\"c\":[{\"price\":2.25},null]}"));
  }

  @Test
  void filtersReachIntoStructs() {
    assertThat(spark.query("SELECT id FROM main.carts WHERE address.geo.zone > 2147483648"))
        .containsExactly(row(1));
    assertThat(spark.query("SELECT id FROM main.carts WHERE address.city IS NULL"))
        .containsExactlyInAnyOrder(row(2), row(3));
  }
}
