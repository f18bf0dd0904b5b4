package dev.varve.exec;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.varve.Explanation;
import dev.varve.QueryOptions;
import dev.varve.RunReport;
import dev.varve.TableReport;
import dev.varve.internal.base.util.Words;
import dev.varve.testing.Folders;
import dev.varve.testing.PlainDuckDb;
import dev.varve.testing.Story;
import java.nio.file.Path;
import java.time.Instant;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Large values and many columns, with the least memory that Varve accepts. */
@Tag("slow")
class WideRowsTest extends Story {
  @BeforeEach
  void withTheLeastMemory() {
    pipeline.engine("embedded").settings("memory: 512MB\ndefaults: {key: id, time: ts}");
  }

  @Test
  void largeValuesAreLoadedAndMerged() {
    write("items/LOAD00000001.parquet", largeValues(1, "range"), "zstd");
    run();
    write("items/20240102-000000000.parquet", largeValues(2, "range // 2"), "zstd");
    run();

    assertThat(query("select count(*), sum(length(v)), count(distinct v[:32]) from items"))
        .containsExactly("150 | 150000000 | 150");
    assertThat(query("select v = repeat(md5('2 15'), 31250) from items where id = 7"))
        .containsExactly("true");
    assertThat(query("select count(*) from items__history")).containsExactly("300");
    assertVerified();
  }

  @Test
  void aPartitionedMirrorOfLargeValuesShowsItsPast() {
    pipeline.settings(
        "memory: 512MB\n"
            + "defaults: {key: id, time: ts, outputs: mirror, partition_by: 'bucket(4, id)'}");
    write("items/20240102-000000000.parquet", largeValues(2, "range"), "zstd");
    run();

    QueryOptions past = new QueryOptions(Instant.parse("2024-01-02T00:02:00Z"), null);
    assertThat(query("select count(*), sum(length(v)) from items", past))
        .containsExactly("121 | 121000000");
  }

  @Test
  void manyColumnsAreMerged() {
    String columns =
        IntStream.range(0, 700).mapToObj("'v' || range AS c%d"::formatted).collect(joining(", "));
    write("items/20240102-000000000.parquet", changes(2, "1", columns, 2), "zstd");
    run();

    assertThat(query("select id, c0, c699 from items")).containsExactly("1 | v1 | v1");
  }

  @Test
  void aCsvRecordPassesUpToTheLimitOfARow() {
    file("items/a.csv", "Op,ts,id,v", "I,2024-01-01 00:00:00,1," + "x".repeat(11 << 20));
    file("items/b.csv", "Op,ts,id,v", "I,2024-01-01 00:00:00,2," + "x".repeat(12 << 20));

    assertThat(problems(pipeline.run()))
        .contains("b.csv: the record at line 2 takes 13 MB, and there is memory for rows of 11 MB");
    assertThat(query("select id, length(v) >> 20 from items")).containsExactly("1 | 11");
  }

  @Test
  void explainLeavesOutTheEventsThatItHasNoMemoryFor() {
    write("items/20240102-000000000.parquet", changes(2, "1", "range AS v", 80_000), "zstd");
    run();

    Explanation life = varve().explain("items", Map.of("id", "1"));

    int leftOut = 80_000 - life.steps().size();
    assertThat(life.caveats())
        .singleElement()
        .asString()
        .contains("first " + Words.count(leftOut, "event"));
    assertThat(life.steps().get(0).origin()).endsWith("row " + (leftOut + 1));
    assertThat(life.row()).containsEntry("v", "79999");
  }

  /** Varve cannot split Brotli's row groups, so DuckDB has to read this one whole. */
  @Test
  void aFileThatMemoryRunsOutForStaysPendingAndAllElseGoesOn() {
    write("items/20240101-000000000.parquet", changes(1, "-1", "'small' AS v", 1), "zstd");
    write("items/20240102-000000000.parquet", largeValues(2, "range"), "brotli");
    write("items/20240103-000000000.parquet", changes(3, "-3", "'small' AS v", 1), "zstd");
    write("others/20240101-000000000.parquet", changes(1, "1", "'small' AS v", 1), "zstd");

    RunReport report = pipeline.run();

    assertThat(report.tables()).noneMatch(TableReport::stopped);
    assertThat(problems(report))
        .contains("20240102-000000000.parquet", "too little memory", "--memory", "stays pending");
    assertThat(query("select id from items")).containsExactlyInAnyOrder("-3", "-1");
    assertThat(query("select id from others")).containsExactly("1");
  }

  private static String largeValues(int day, String id) {
    return changes(day, id, "repeat(md5('%d ' || range), 31250) AS v".formatted(day), 150);
  }

  private static String changes(int day, String id, String values, int rows) {
    return "SELECT 'U' AS Op, TIMESTAMP '2024-01-0%d' + to_seconds(range) AS ts, %s AS id, %s FROM range(%d)"
        .formatted(day, id, values, rows);
  }

  private void write(String path, String query, String codec) {
    Path file = pipeline.sourceFolder().resolve(path);
    Folders.create(file.getParent());
    PlainDuckDb.values(
        "COPY (%s) TO '%s' (COMPRESSION %s, RETURN_STATS)".formatted(query, file, codec));
  }
}
