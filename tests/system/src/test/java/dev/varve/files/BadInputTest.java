package dev.varve.files;

import static org.assertj.core.api.Assertions.assertThat;

import dev.varve.ExitStatus;
import dev.varve.RunOptions;
import dev.varve.RunReport;
import dev.varve.TableReport;
import dev.varve.testing.Story;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Optional;
import java.util.zip.GZIPOutputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class BadInputTest extends Story {
  private static final String HEADER = "Op,ts,id,name";

  @Test
  void everyRowIsLoggedOrRejectedWithItsTextAndPlace() {
    file(
        "items/a.csv",
        HEADER,
        "I,2024-03-01,1,\"two",
        "lines\"",
        "X,2024-03-01,2,\"a,b\"",
        "I,soon,3,c",
        "I,2024-03-01,,d",
        "I,2024-03-01,5");
    RunReport report = pipeline.run();

    assertThat(report.exitStatus()).isEqualTo(ExitStatus.DONE_WITH_REJECTS);
    assertThat(report.tables().get(0))
        .extracting(TableReport::rowsRead, TableReport::rowsLogged, TableReport::rowsRejected)
        .containsExactly(5L, 1L, 4L);
    assertThat(pipeline.lake().lines("varve.rejects", "row", "raw"))
        .containsExactly(
            "4 | X,2024-03-01,2,\"a,b\"",
            "5 | I,soon,3,c",
            "6 | I,2024-03-01,,d",
            "7 | I,2024-03-01,5");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          int          | 1.5                         | 7.0               | 7
          int          | 3000000000                  | -5                | -5
          long         | 1_000                       | +12               | 12
          decimal(4,2) | 0.125                       | 1.500             | 1.50
          decimal(4,2) | 100                         | 1.5e+01           | 15.00
          float        | 1e50                        | +3.25000000e+01   | 32.5
          boolean      | maybe                       | TRUE              | true
          date         | 2024-03-01 10:00:00         | 1.3.2024          | 2024-03-01
          date         | 2024-02-30                  | 0001-01-01        | 0001-01-01
          date         | 1.3.24                      | 2024/3/1          | 2024-03-01
          timestamp    | 2024-03-01 25:00:00         | 2024-03-01T10:00Z | 2024-03-01T10:00
          binary       | xyz                         | 00FF              | 00ff
          """)
  void declaredTypeNeverRounds(String type, String bad, String good, String stored) {
    table("key: id, time: ts, columns: {ts: timestamp, id: long, v: '" + type + "'}");
    file("items/a.csv", "I,2024-03-01,1," + bad, "I,2024-03-01,2," + good, "D,2024-03-01,3," + bad);

    assertThat(run().rowsRejected()).isEqualTo(1);
    assertThat(mirror("id", "v")).containsExactly("2 | " + stored);
  }

  @Test
  void declaredTimesCutNanosecondsAndReadZeroDatesAsNull() {
    table(
        "key: [id, k], time: ts, columns: {ts: , id: , k: timestamp, d: date, t: timestamp, z:"
            + " timestamptz, c: time}");
    file(
        "items/a.csv",
        "I,2024-03-01 10:00:00.999999999,1,2024-01-01,0000-00-00,9999-12-31"
            + " 23:59:59.9999999,2024-03-01 10:00:00.9999999 +01:00,23:59:59.9999999",
        "I,2024-03-01 10:00:00.1234567,2,2024-01-01,2024-00-00,0000-00-00"
            + " 00:00:00.000000,2024-03-00 00:00:00,",
        "I,2024-03-01,3,2024-01-01 00:00:00.0000001,,,,",
        "I,2024-03-01,4,0000-00-00,,,,");

    assertThat(run().rowsRejected()).isEqualTo(2);
    assertThat(query("select d, t, z, c, _changed_at from items"))
        .containsExactly(
            "NULL | 9999-12-31 23:59:59.999999 | 2024-03-01 09:00:00.999999+00 | 23:59:59.999999 |"
                + " 2024-03-01 10:00:00.999999+00",
            "NULL | NULL | NULL | NULL | 2024-03-01 10:00:00.123456+00");
    assertThat(query("select _as_written['d'], _as_written['t'] from items__changes where id = 1"))
        .containsExactly("0000-00-00 | 9999-12-31 23:59:59.9999999");
  }

  @Test
  void aFloatingSequenceOrdersByValue() {
    table("key: id, time: ts, sequence: seq");
    parquet(
        "items/a.parquet",
        "SELECT DATE '2024-03-01' AS ts, 1 AS id, seq::DOUBLE AS seq, v FROM (VALUES (1.5, 'last'),"
            + " (1.25, 'first')) t(seq, v)");
    run();

    assertThat(mirror("v")).containsExactly("last");
  }

  @Test
  void damagedParquetPageLeavesOnlyItsFilePending() throws IOException {
    String rows =
        "SELECT TIMESTAMP '2024-03-01' AS ts, range + %d AS id, md5(range::VARCHAR) AS name FROM"
            + " range(1000)";
    parquet("items/a.parquet", rows.formatted(0));
    parquet("items/b.parquet", rows.formatted(1000));
    Path damaged = pipeline.sourceFolder().resolve("items/b.parquet");
    byte[] bytes = Files.readAllBytes(damaged);
    Arrays.fill(bytes, 4, bytes.length / 2, (byte) -1);
    Files.write(damaged, bytes);

    assertThat(failingRun()).contains("items/b.parquet").doesNotContain("items/a.parquet");
    assertThat(mirror("id")).hasSize(1000);
  }

  @Test
  void unclosedQuoteIsNamedWithItsLine() {
    file("items/a.csv", HEADER, "I,2024-03-01,1,a", "I,2024-03-01,2,\"b", "I,2024-03-01,3,c");

    assertThat(failingRun()).contains("items/a.csv", "line 3", "quote");
  }

  @Test
  void inputPastALimitIsRefused() throws IOException {
    file("items/long.csv", HEADER, "I,2024-03-01,1," + "x".repeat(17 << 20));
    file("items/wide.csv", HEADER + ",c".repeat(5000));
    parquet(
        "items/deep.parquet",
        "SELECT 1 AS id, " + "{'a': ".repeat(40) + 1 + "}".repeat(40) + " AS deep");
    try (OutputStream out =
        new GZIPOutputStream(
            Files.newOutputStream(pipeline.sourceFolder().resolve("items/bomb.parquet")))) {
      for (int i = 0; i < 300; i++) {
        out.write(new byte[1 << 20]);
      }
    }

    assertThat(failingRun().lines()).hasSize(4).allMatch(problem -> problem.contains("limit"));
  }

  @Test
  void misspeltTimeColumnStopsTheTable() {
    table("key: id, time: tss");
    file("items/a.csv", HEADER, "I,2024-03-01,1,a");

    assertThat(failingRun()).contains("'tss'", "Did you mean 'ts'?");
  }

  @Test
  void dryRunListsEveryProblemAndWritesNothing() {
    file("items/a.csv", HEADER, "I,never,1,a", "I,2024-03-01,2,b");
    file("items/b.parquet", "PAR1");
    file("twins/a.csv", "ts,id,name,NAME", "2024-03-01,1,a,b");
    RunReport report = pipeline.run(RunOptions.defaults().withDryRun(true));

    assertThat(problems(report)).contains("items/b.parquet", "too small", "'name' and 'NAME'");
    assertThat(report.tables().get(0).notes())
        .anyMatch(note -> note.contains("items/a.csv row 2") && note.contains("never"));
    assertThat(report.tables().get(0).keys().inserted()).isEqualTo(1);
    assertThat(pipeline.lakeFolder()).doesNotExist();
  }

  @Test
  void lakeOfALaterFormatVersionIsLeftAlone() {
    file("items/a.csv", HEADER, "I,2024-03-01,1,a");
    run();
    Optional<Boolean> changed =
        pipeline
            .lake()
            .inspect(
                "main.items__changes",
                table -> {
                  table
                      .updateProperties()
                      .set(
                          "varve.marker",
                          table
                              .properties()
                              .get("varve.marker")
                              .replace("\"format_version\":2", "\"format_version\":3"))
                      .commit();
                  return true;
                });

    assertThat(changed).isPresent();
    assertThat(failingRun()).contains("format version 3", "Upgrade");
  }
}
