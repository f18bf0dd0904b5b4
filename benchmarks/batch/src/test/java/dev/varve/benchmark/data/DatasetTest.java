package dev.varve.benchmark.data;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class DatasetTest {
  private static final Shape SMALL = Shape.usual(10_000);

  @TempDir static Path cache;

  @ParameterizedTest
  @CsvSource({
    "MERGE_0_1, 9, 1",
    "MERGE_1, 90, 10",
    "MERGE_10, 900, 100",
    "MERGE_99, 8900, 1000",
    "HUNDRED, 90, 10",
    "DEDUPLICATION, 980, 20"
  })
  void aJobHasItsShareOfUpdatesAndDeletes(Job job, int updates, int deletes) throws IOException {
    assertThat(query("SELECT count_if(Op = 'U'), count_if(Op = 'D') FROM " + files(SMALL, job, 0)))
        .isEqualTo(updates + "," + deletes);
  }

  @Test
  void aLaterBatchHasChangesThatAreOlderThanThoseBefore() throws IOException {
    String sql =
        "SELECT count(*) FROM %s earlier JOIN %s later USING (id) WHERE later.ts < earlier.ts";

    assertThat(query(sql.formatted(files(SMALL, Job.BATCHES, 0), files(SMALL, Job.BATCHES, 1))))
        .isEqualTo("10");
  }

  @ParameterizedTest
  @CsvSource({"10, MD5", "100, ASCENDING", "24, STORE_SALES"})
  void everyColumnIsComparedAndKeysAreUnique(int width, Shape.Kind kind) throws IOException {
    Shape shape = new Shape(1000, width, kind);
    String load = files(shape, Job.LOAD, 0);

    assertThat(
            query(
                    "SELECT string_agg(column_name) FROM (DESCRIBE SELECT * EXCLUDE ts FROM %s)"
                        .formatted(load))
                .split(",", -1))
        .hasSize(width)
        .containsExactlyElementsOf(
            new Dataset(cache, shape).columns(Job.LOAD).stream().map(Column::name).toList());
    assertThat(query("SELECT count(DISTINCT id) FROM " + load)).isEqualTo("1000");
  }

  @Test
  void aReloadStatesExactlyTheExpectedMirror() throws IOException {
    Dataset data = new Dataset(cache, SMALL);

    assertThat(
            query(Output.MIRROR.fingerprint(data.columns(Job.RELOAD), files(SMALL, Job.RELOAD, 0))))
        .startsWith("9990:")
        .isEqualTo(data.expected(Job.RELOAD, Output.MIRROR));
  }

  @Test
  void onlyTheShuffledReloadHasItsRowsInAnotherOrder() throws IOException {
    String sql =
        """
        SELECT count(*), count_if(order_number < previous) // 1000, count_if(order_number < previous) = 0
        FROM (SELECT order_number, lag(order_number) OVER (ORDER BY filename, file_row_number) AS previous
              FROM read_parquet('%s/*.parquet'))\
        """;
    Dataset data = new Dataset(cache, SMALL);

    assertThat(query(sql.formatted(data.files(Job.RELOAD, 0)))).isEqualTo("9990,0,true");
    assertThat(query(sql.formatted(data.shuffledReload()))).matches("9990,[45],false");
  }

  @Test
  void theExpectedHistoryOfDailyLoadsIsWhatTheirFilesSay() throws IOException {
    int days = 103;
    Dataset data = new Dataset(cache, Shape.usual(2000));
    try (DailyLoads loads = new DailyLoads(data, true)) {
      List<String> files = new ArrayList<>();
      for (int day = 1; day <= days; day++) {
        files.add(DuckDb.quote(loads.file(day)));
      }
      // The days of one version are those on which a row is the same, without a gap.
      String history =
          """
          (SELECT * EXCLUDE (day), min(day)::TIMESTAMP AS _valid_from,
             nullif(max(day) + 1, DATE '2024-03-01' + %1$d)::TIMESTAMP AS _valid_to,
             max(day) + 1 = DATE '2024-03-01' + %1$d AS _is_current
           FROM (SELECT * EXCLUDE (ts), ts::DATE AS day,
                   day - (row_number() OVER (PARTITION BY id ORDER BY day))::INTEGER AS stretch
                 FROM read_parquet(%2$s))
           GROUP BY ALL)\
          """
              .formatted(days, files);

      assertThat(query(Output.HISTORY.fingerprint(data.columns(Job.LOAD), history)))
          .startsWith(2000 + 20 * (days - 1) + 2 * (days - 2) + ":")
          .isEqualTo(loads.expected(Output.HISTORY, days));
    }
  }

  @Test
  void theExpectedHistoryIsWhatTheFilesSay() throws IOException {
    Dataset data = new Dataset(cache, SMALL);
    String versions =
        """
        (SELECT *, ts::TIMESTAMP AS _valid_from, lead(ts) OVER (PARTITION BY id ORDER BY ts)::TIMESTAMP AS _valid_to,
          _valid_to IS NULL AS _is_current
        FROM (FROM %s UNION BY NAME FROM %s) QUALIFY Op IS DISTINCT FROM 'D')\
        """
            .formatted(files(SMALL, Job.LOAD, 0), files(SMALL, Job.DEDUPLICATION, 0));

    assertThat(data.expected(Job.DEDUPLICATION, Output.HISTORY))
        .startsWith("10490:")
        .isEqualTo(query(Output.HISTORY.fingerprint(data.columns(Job.LOAD), versions)));
  }

  @Test
  void csvIsSpelledAsDmsSpellsIt() throws IOException {
    Path load = new Dataset(cache, SMALL.from(Input.CSV_NO_HEADER)).files(Job.LOAD, 0);

    assertThat(Files.readAllLines(load.resolve("LOAD00000001.csv")))
        .hasSize(5000)
        .allMatch(line -> line.startsWith("2024-03-01 00:00:00.000000,"))
        .allMatch(line -> line.matches("([^,]*,){8}(\\d+\\.\\d\\d,){2}.*(,[^,]+\\.\\d{6}){2}"))
        .anyMatch(line -> line.contains("@example.com,,"));
  }

  @ParameterizedTest
  @CsvSource({"CSV, 2", "CSV_ONE_FILE, 1", "CSV_GZIP, 2"})
  void eachFormOfCsvHasEveryRowBelowItsHeader(Input input, int files) throws IOException {
    Path load = new Dataset(cache, SMALL.from(input)).files(Job.LOAD, 0);
    String sql =
        "SELECT count(DISTINCT filename), count(DISTINCT id), count(*) FROM read_csv('%s/*.%s',"
            + " filename = true)";

    assertThat(query(sql.formatted(load, input.extension()))).isEqualTo(files + ",10000,10000");
  }

  @Test
  void everyUpdateAndDeleteFollowsTheEventThatCreatedItsRow() throws IOException {
    Dataset data = new Dataset(cache, SMALL.from(Input.DEBEZIUM));
    String sql =
        """
        SELECT count_if(op = 'c'), count_if(op = 'u'), count_if(op = 'd'), count_if(first <> 'c')
        FROM (
          SELECT op, first(op) OVER (PARTITION BY coalesce(after.id, before.id) ORDER BY source.lsn) AS first
          FROM read_json('%s/*.jsonl'))\
        """;

    assertThat(query(sql.formatted(data.files(Job.LOAD, 0)))).isEqualTo("1780,200,20,0");
    assertThat(data.expected(Job.LOAD, Output.MIRROR)).startsWith("1760:");
  }

  private static String files(Shape shape, Job job, int step) throws IOException {
    return DuckDb.quote(new Dataset(cache, shape).files(job, step) + "/*.parquet");
  }

  private static String query(String sql) {
    try (DuckDb duckDb = new DuckDb(cache)) {
      return duckDb.rows(sql).get(0);
    }
  }
}
