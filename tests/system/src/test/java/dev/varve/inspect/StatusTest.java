package dev.varve.inspect;

import static dev.varve.inspect.Shell.api;
import static dev.varve.inspect.Shell.varve;
import static java.util.stream.Collectors.toMap;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;
import static org.assertj.core.api.Assertions.within;

import dev.varve.ExitStatus;
import dev.varve.KeyCounts;
import dev.varve.Prices;
import dev.varve.RunOptions;
import dev.varve.RunReport;
import dev.varve.Status;
import dev.varve.StatusOptions;
import dev.varve.TableStatus;
import dev.varve.TableStatus.FileHealth;
import dev.varve.TableStatus.State;
import dev.varve.testing.Pipeline;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class StatusTest {
  private Pipeline pipeline;

  @BeforeEach
  void start(@TempDir Path folder) {
    pipeline =
        Pipeline.in(folder)
            .settings("defaults: {key: id, time: ts}")
            .write("items/LOAD00000001.csv", "ts,id,name\n2024-03-01,1,a\n2024-03-01,2,b\n");
  }

  @Test
  void recordsOnlyWhatIsNew() {
    pipeline
        .write("quiet/a.csv", "ts,id\n2024-03-01,1\n")
        .run(RunOptions.defaults().withDryRun(true));
    assertThat(pipeline.lake().exists("varve.runs")).isFalse();

    pipeline.run();
    pipeline.run();
    pipeline.write("items/torn.parquet", "PAR1").run();
    pipeline.run();
    assertThat(status("items").state()).isEqualTo(State.PENDING);
    assertThat(status("items").lastRun().pendingFiles()).containsOnlyKeys("items/torn.parquet");
    pipeline.remove("items/torn.parquet").run();
    pipeline.run();

    assertThat(status("items").state()).isEqualTo(State.OK);
    assertThat(pipeline.lake().rowsAtEachCommit("varve.runs"))
        .extracting(List::size)
        .containsExactly(2, 3, 4);
    assertThat(
            pipeline.lake().lines("varve.runs", "table_name", "files", "rows_logged", "bytes_read"))
        .containsExactly(
            "main.items | 0 | 0 | 0",
            "main.items | 0 | 0 | 0",
            "main.items | 1 | 2 | 41",
            "main.quiet | 1 | 1 | 19");
  }

  @Test
  void aRunStandsAlthoughItCannotBeRecorded() throws IOException {
    pipeline.run();
    Files.delete(new Damage(pipeline).metadata("varve.runs"));

    RunReport report = pipeline.write("items/a.csv", "Op,ts,id,name\nD,2024-03-02,1,\n").run();

    assertThat(report.exitStatus()).isEqualTo(ExitStatus.DONE);
    assertThat(pipeline.lake().lines("main.items", "id")).containsExactly("2");
    assertThat(varve(pipeline, "verify").out()).contains("varve.runs: FAILED", "main.items: ok");
    assertThat(varve(pipeline, "explain", "items", "id=1").out())
        .contains("was deleted", "Pending files and held loads are unknown");
  }

  @Test
  void showsRowsRejectsSchemaChangesFilesAndCost() {
    pipeline.settings("defaults: {key: id, time: ts}\ntables: {past: {outputs: [history]}}");
    pipeline.write("past/a.csv", "ts,id,n\n2024-03-01,1,1\n2024-03-02,1,2\n").run();
    pipeline
        .write(
            "items/a.csv",
            "Op,ts,id,name,size\nU,2024-03-02,1,A,1\nI,2024-03-03,3,c,\nI,soon,4,d,\n")
        .run();

    TableStatus items = status("items");

    assertThat(items.rows()).isEqualTo(3);
    assertThat(status("past").rows()).isEqualTo(1);
    assertThat(items.rejects()).isEqualTo(1);
    assertThat(items.newestChange()).isEqualTo("2024-03-03T00:00:00Z");
    assertThat(items.lastRun().keys()).isEqualTo(new KeyCounts(1, 1, 0, 0, 0));
    assertThat(items.lastRun().bytesWritten()).isPositive();
    assertThat(items.files())
        .extracting(FileHealth::table, FileHealth::rows)
        .containsExactly(
            tuple("main.items", 3L),
            tuple("main.items__history", 4L),
            tuple("main.items__changes", 4L));
    assertThat(items.files().get(0).deleteFiles())
        .isEqualTo(new Damage(pipeline).deleteFiles("main.items").size());
    assertThat(varve(pipeline, "status").out())
        .contains("Added the column 'size'", "2 of 2 tables ok");

    double coreSeconds =
        pipeline.lake().rows("varve.runs").stream()
            .collect(
                toMap(
                    row -> row.get("run"),
                    row -> (double) row.get("run_seconds") * (int) row.get("cores"),
                    (one, same) -> one))
            .values()
            .stream()
            .mapToDouble(seconds -> seconds)
            .sum();
    Status priced =
        api(pipeline).status(StatusOptions.defaults().withPrices(new Prices(3600, 0, 0)));
    assertThat(priced.tables().stream().mapToDouble(TableStatus::computeDollars).sum())
        .isCloseTo(coreSeconds, within(1e-6));
  }

  @Test
  void showsHeldLoadsAndTablesThatNeverStarted() {
    pipeline
        .write("waiting/LOAD00000002.csv", "ts,id\n2024-03-01,1\n")
        .write("keyless/a.csv", "ts,n\n2024-03-01,1\n");
    pipeline.write("waiting/LOAD00000001.csv", "ts,id\n2024-03-01,2\n").run();
    pipeline.settings(
        "defaults: {key: id, time: ts}\ntables: {waiting: {settle: 1d}, keyless: {key: []}}");
    pipeline.write("waiting/LOAD00000001.csv", "ts,id\n2024-03-02,2\n");
    pipeline.write("items/LOAD00000001.csv", "ts,id,name\n").run();

    assertThat(api(pipeline).status(StatusOptions.defaults()).tables())
        .extracting(TableStatus::table, TableStatus::state)
        .containsExactly(
            tuple("main.items", State.HELD),
            tuple("main.keyless", State.STOPPED),
            tuple("main.waiting", State.HELD));
    assertThat(varve(pipeline, "status").out())
        .contains("--accept-load main.items", "waits until its load is complete");
  }

  @Test
  void failsOnlyForLagBeyondTheLimit() {
    pipeline
        .write("fresh/a.csv", "ts,id\n" + Instant.now().truncatedTo(ChronoUnit.SECONDS) + ",1\n")
        .write("undated/LOAD00000001.csv", "ts,id\n,1\n")
        .run();

    assertThat(varve(pipeline, "status").status()).isZero();
    assertThat(varve(pipeline, "status", "fresh", "--max-lag", "1d").status()).isZero();
    Shell late = varve(pipeline, "status", "--max-lag", "1d", "--json");
    assertThat(late.status()).isEqualTo(1);
    assertThat(late.json().findValuesAsText("state")).containsExactly("ok", "late", "late");
    assertThat(varve(pipeline, "status", "--max-lag", "soon").err())
        .contains("--max-lag cannot be 'soon'");
  }

  private TableStatus status(String table) {
    return api(pipeline)
        .status(StatusOptions.defaults().withTables(List.of(table)))
        .tables()
        .get(0);
  }
}
