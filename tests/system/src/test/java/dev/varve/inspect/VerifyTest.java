package dev.varve.inspect;

import static dev.varve.inspect.Shell.api;
import static dev.varve.inspect.Shell.varve;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import dev.varve.ExitStatus;
import dev.varve.Finding;
import dev.varve.Finding.Check;
import dev.varve.Finding.Difference;
import dev.varve.Finding.Example;
import dev.varve.StatusOptions;
import dev.varve.TableStatus;
import dev.varve.VerifyOptions;
import dev.varve.testing.Pipeline;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.time.OffsetDateTime;
import java.util.List;
import java.util.Map;
import org.apache.iceberg.data.Record;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class VerifyTest {
  private Pipeline pipeline;
  private Damage damage;

  @BeforeEach
  void start(@TempDir Path folder) {
    pipeline =
        Pipeline.in(folder)
            .settings("defaults: {key: id, time: ts}")
            .write(
                "items/LOAD00000001.csv",
                "ts,id,name\n2024-03-01,1,a\n2024-03-01,2,b\n2024-03-01,3,c\n")
            .write("items/a.csv", "Op,ts,id,name\nU,2024-03-02,2,B\n");
    damage = new Damage(pipeline);
  }

  @Test
  void passesOnSoundTablesOfEveryKindInManyKeyRanges() {
    String changes =
        "Op,ts,id,name,BI_id\nD,2024-03-02,1,,\nU,2024-03-03,9,TOAST,2\nI,2024-03-04,1,again,\n";
    pipeline
        .settings(
            """
            tuning: {task_rows: 6}
            defaults: {key: id, time: ts, unavailable_value: TOAST}
            tables:
              items: {history: {deletes: record, open_end: 2250-01-01}, names: {_valid_to: until}}
              log: {mode: append}
              plain: {outputs: [changelog]}
            """)
        .write("items/b.csv", changes)
        .write("plain/b.csv", changes)
        .write("log/a.csv", "ts,n\n2024-03-01,1\n2024-03-01,1\n2024-03-01,\n");
    assertThat(pipeline.run().exitStatus()).isEqualTo(ExitStatus.DONE);

    Shell result = varve(pipeline, "verify", "-c", pipeline.settingsFile().toString());

    assertThat(result.out())
        .contains(
            "main.items: ok; 3 live rows from 7 changes",
            "main.log: ok; 3 live rows",
            "main.plain: ok; 2 live rows");
    assertThat(result.status()).isZero();
  }

  @Test
  void namesTheKeysAndColumnsOfADamagedMirror() {
    pipeline.run();
    damage.edit(
        "main.items",
        rows -> {
          row(rows, "a").setField("name", "wrong");
          row(rows, "B").setField("id", 8L);
          rows.add(row(rows, "c"));
        });

    assertThat(findings())
        .extracting(
            Finding::check, Finding::message, finding -> finding.examples().get(0).subject())
        .containsExactly(
            tuple(Check.UNIQUE_KEYS, "main.items has 1 key in more than one row.", "id=3"),
            tuple(
                Check.OPEN_VERSIONS, "main.items lacks 1 row found in the open versions.", "id=2"),
            tuple(
                Check.OPEN_VERSIONS,
                "main.items has 1 row not found in the open versions.",
                "id=8"),
            tuple(
                Check.OPEN_VERSIONS,
                "main.items has 1 row with other values than in the open versions.",
                "id=1"),
            tuple(Check.MIRROR, "main.items lacks 1 row found in the changelog.", "id=2"),
            tuple(Check.MIRROR, "main.items has 1 row not found in the changelog.", "id=8"),
            tuple(
                Check.MIRROR,
                "main.items has 1 row with other values than in the changelog.",
                "id=1"));
    Shell result = varve(pipeline, "verify");
    assertThat(result.status()).isEqualTo(1);
    assertThat(result.out())
        .contains("name: expected 'a', found 'wrong'", "another writer has changed its rows");
  }

  @Test
  void findsOverlapsAndWrongFlagsInHistory() {
    pipeline.run();
    damage.edit(
        "main.items__history",
        rows -> {
          row(rows, "b").setField("_valid_to", OffsetDateTime.parse("2024-03-09T00:00:00Z"));
          row(rows, "c").setField("_is_current", false);
        });

    List<Finding> findings = findings();

    assertThat(findings)
        .extracting(Finding::check)
        .containsExactly(Check.INTERVALS, Check.OPEN_VERSIONS, Check.HISTORY);
    assertThat(findings.get(0).examples()).extracting(Example::subject).containsExactly("id=2");
    assertThat(findings.get(2).columns()).isEqualTo(Map.of("_valid_to", 1L, "_is_current", 1L));
    assertThat(findings.get(2).examples().get(1).differences())
        .containsExactly(new Difference("_is_current", "true", "false"));
  }

  @Test
  void findsRowsThatTheLedgerDoesNotCount() {
    pipeline.run();
    damage.edit("main.items__changes", rows -> row(rows, "B").setField("_input", 99L));

    assertThat(
            findings().stream()
                .filter(finding -> finding.check() == Check.LEDGER)
                .flatMap(finding -> finding.examples().stream()))
        .extracting(Example::subject)
        .containsExactly(
            "items/a.csv: 1 row in the ledger, 0 in the changelog",
            "input 99: 0 rows in the ledger, 1 in the changelog");
  }

  @Test
  void findsARepeatedRowWithoutAKey() {
    pipeline.settings("defaults: {mode: append, time: ts, outputs: [mirror]}").run();
    damage.edit("main.items", rows -> rows.add(row(rows, "a")));

    assertThat(findings())
        .flatExtracting(Finding::examples)
        .extracting(Example::subject)
        .containsExactly("id=1 name=a");
  }

  @Test
  void reportsLostFilesAndGoesOn() throws IOException {
    pipeline
        .write("other/a.csv", "ts,id\n2024-03-01,1\n")
        .write("sound/a.csv", "ts,id\n2024-03-01,1\n")
        .run();
    Path missing = damage.dataFiles("main.items__changes").get(0);
    Path cut = damage.dataFiles("main.items__history").get(0);
    Files.delete(missing);
    Files.writeString(cut, "PAR1");
    Files.delete(damage.metadata("main.other"));

    Shell result = varve(pipeline, "verify");

    assertThat(result.status()).isEqualTo(1);
    assertThat(result.out())
        .contains(
            "1 file that cannot be found",
            missing.toString(),
            "1 file of another size",
            cut.toString())
        .contains("Cannot check main.other", "main.sound: ok");
    assertThat(api(pipeline).status(StatusOptions.defaults()).tables().get(1).state())
        .isEqualTo(TableStatus.State.DAMAGED);
  }

  @Test
  void aTableThatIsMerelyBehindIsNoFault() throws SQLException, IOException {
    pipeline.run();
    pipeline.write("items/b.csv", "Op,ts,id,name,added\nD,2024-03-03,1,,\nU,2024-03-03,3,C,1\n");
    damage.withoutCommitsTo("main.items", pipeline::run);

    Shell result = varve(pipeline, "verify");

    assertThat(result.out()).contains("main.items: ok", "main.items is behind");
    assertThat(result.status()).isZero();
    assertThat(varve(pipeline, "explain", "items", "id=1").out()).contains("main.items is behind");
    TableStatus status = api(pipeline).status(StatusOptions.defaults()).tables().get(0);
    assertThat(status.state()).isEqualTo(TableStatus.State.BEHIND);
    assertThat(status.newestChange()).isEqualTo("2024-03-02T00:00:00Z");

    damage.edit("main.items", rows -> row(rows, "a").setField("name", "wrong"));
    assertThat(findings()).extracting(Finding::check).containsExactly(Check.MIRROR);
  }

  private List<Finding> findings() {
    return api(pipeline).verify(VerifyOptions.defaults()).findings();
  }

  private static Record row(List<Record> rows, String name) {
    return rows.stream().filter(row -> name.equals(row.getField("name"))).findFirst().orElseThrow();
  }
}
