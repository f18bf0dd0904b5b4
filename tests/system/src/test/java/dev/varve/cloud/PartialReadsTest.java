package dev.varve.cloud;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.varve.testing.Gateway;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.Statement;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** How much of a table in S3 is fetched, as the server counts it. */
@Tag("slow")
class PartialReadsTest {
  private static final int ROWS = 200_000;
  private static final String RANDOM = "md5(i::VARCHAR)";

  private final Estate estate =
      new Estate().with("defaults.outputs", "mirror").with("defaults.file_size", "4MB");
  @TempDir private Path source;

  @Test
  void mergeOfOnePercentReadsUnderFortyPercent() throws Exception {
    long tableBytes = load(RANDOM);
    change(RANDOM, "i % 100 = 0");

    estate.run();

    assertThat(served("")).isBetween(tableBytes / 20, tableBytes * 40 / 100);
    assertChanged(ROWS / 100);
  }

  @Test
  void queryReadsOnlyItsColumns() throws Exception {
    long tableBytes = load("i");

    assertThat(estate.query("select count(*) from items")).containsExactly("" + ROWS);
    assertThat(estate.query("select max(c1) from items where c2 = 5")).hasSize(1);
    assertThat(served("/items/data/")).isLessThan(tableBytes / 5);
  }

  @ParameterizedTest
  @ValueSource(strings = {"i", "i::INTEGER", "lpad(i::VARCHAR, 7, '0') || '-of-many'"})
  void changesToNeighbouringKeysSpareOtherRowGroups(String key) throws Exception {
    estate
        .with("tuning.compare_rows", ROWS)
        .with("tuning.threads", 1)
        .with("defaults.file_size", "1GB");
    long tableBytes = load(key);
    change(key, "i BETWEEN 190000 AND 190099");

    estate.run();

    assertThat(served("/items/data/")).isBetween(1L, tableBytes * 45 / 100);
    assertChanged(100);
  }

  @Test
  void mergeKeepsToAScratchSpaceSmallerThanTheTable() throws Exception {
    long tableBytes = load(RANDOM);
    change(RANDOM, "i % 100 = 0");

    estate.with("tuning.compare_rows", ROWS).with("scratch.limit", tableBytes * 3 * 6 / 10).run();

    assertThatThrownBy(() -> estate.query("select max(items) from items"))
        .hasMessageContaining("scratch.limit");
    assertChanged(ROWS / 100);
  }

  private long load(String key) throws Exception {
    estate.with("source.path", source.toString());
    write("LOAD00000001.parquet", rows(key, "'old'", "true"));
    estate.run();
    long bytes =
        estate.inspect(
            "main.items",
            table -> Long.parseLong(table.currentSnapshot().summary().get("total-files-size")));
    served("");
    return bytes;
  }

  private void change(String key, String which) throws Exception {
    write(
        "20240302-000000000.parquet",
        "SELECT 'U' AS Op, * FROM (" + rows(key, "'new'", which) + ")");
  }

  private void assertChanged(int rows) {
    assertThat(estate.lines("main.items", "state"))
        .hasSize(ROWS)
        .filteredOn("new"::equals)
        .hasSize(rows);
  }

  private long served(String inPath) {
    return estate.aws.gateway().takeRequests(estate.lake).stream()
        .filter(request -> request.path().contains(inPath))
        .mapToLong(Gateway.Request::bytes)
        .sum();
  }

  private static String rows(String key, String state, String which) {
    String numbers =
        IntStream.range(3, 13)
            .mapToObj(n -> "(hash(i, %1$d) >> 1)::BIGINT AS c%1$d".formatted(n))
            .collect(joining(", "));
    return "SELECT %s AS id, %s AS state, i * 7 AS c1, i %% 9 AS c2, {a: i, b: [i]} AS nested, %s FROM range(%d) t(i) WHERE %s"
        .formatted(key, state, numbers, ROWS, which);
  }

  private void write(String name, String query) throws Exception {
    Path file = Files.createDirectories(source.resolve("items")).resolve(name);
    try (Connection duck = DriverManager.getConnection("jdbc:duckdb:");
        Statement statement = duck.createStatement()) {
      statement.execute(
          "SET autoinstall_known_extensions = false; COPY (%s) TO '%s'".formatted(query, file));
    }
  }
}
