package dev.varve.inspect;

import static dev.varve.inspect.Shell.api;
import static dev.varve.inspect.Shell.varve;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.varve.Finding;
import dev.varve.Finding.Difference;
import dev.varve.Finding.Example;
import dev.varve.VerifyOptions;
import dev.varve.testing.Folders;
import dev.varve.testing.Pipeline;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class VerifyAgainstTest {
  private static Pipeline pipeline;

  @TempDir private Path folder;

  @BeforeAll
  static void load(@TempDir Path lake) {
    pipeline =
        Pipeline.in(lake)
            .settings(
                """
                tuning: {task_rows: 8}
                defaults: {key: id, time: ts, columns: {ts: timestamp, id: long, total: "decimal(8,2)", at: timestamp}}
                """)
            .write(
                "items/a.csv",
                """
                ts,id,total,at
                2024-03-01,1,1.50,2024-01-01 10:00:00
                2024-03-01,2,,
                2024-03-01,3,3,
                """)
            .write("other/a.csv", "ts,id,total,at\n2024-03-01,1,1,\n");
    pipeline.run();
  }

  @Test
  void acceptsOtherSpellingsOfTheSameValues() {
    Folders.write(
        folder.resolve("part-1.csv"), "AT;Total;ID;etl_job\n2024-01-01T10:00:00.000;1.5;01;x\n");
    Folders.write(folder.resolve("part-2.csv"), "id,total,at\n2,,\n3,3.000,\n");

    Shell result = varve(pipeline, "verify", "items", "--against", folder.toString());

    assertThat(result.out()).contains("main.items: ok", "Not compared", "etl_job");
    assertThat(result.status()).isZero();
  }

  @Test
  void namesEachKindOfDifferenceAndRoundsNothing() {
    Path export = folder.resolve("old.csv");
    Folders.write(export, "id,total\n1,1.501\n2,none\n4,4\n4,4\n5,5,5\n");

    List<Finding> findings = against(export);

    assertThat(findings)
        .extracting(Finding::message)
        .containsExactlyInAnyOrder(
            "old.csv has 1 row that cannot be read.",
            "old.csv has 1 key in more than one row.",
            "old.csv lacks 1 row found in main.items.",
            "old.csv has 2 rows not found in main.items.",
            "old.csv has 2 rows with other values than in main.items.");
    assertThat(findings)
        .flatExtracting(Finding::examples)
        .contains(
            new Example("old.csv row 6: expected 2 fields, found 3", List.of()),
            new Example("id=3", List.of()),
            new Example("id=4", List.of()),
            new Example("id=1", List.of(new Difference("total", "1.50", "1.501"))),
            new Example("id=2", List.of(new Difference("total", null, "none"))));
  }

  @Test
  void comparesParquetOfOtherTypes() throws SQLException {
    Path export = folder.resolve("old.parquet");
    try (Connection duckDb = DriverManager.getConnection("jdbc:duckdb:");
        Statement statement = duckDb.createStatement()) {
      statement.execute(
          """
          COPY (FROM (VALUES (1, 1.5::DOUBLE, make_timestamptz(1704103200000000)), (2, NULL, NULL), (3, 3.25, NULL)) t("ID", total, "at"))
          TO '%s'\
          """
              .formatted(export));
    }

    assertThat(against(export))
        .flatExtracting(Finding::examples)
        .containsExactly(new Example("id=3", List.of(new Difference("total", "3.00", "3.25"))));
  }

  @Test
  void saysWhatToDoWithWhatCannotBeCompared() {
    Path keyless = folder.resolve("keyless.csv");
    Folders.write(keyless, "total,at\n1,\n");
    Path table = new Damage(pipeline).dataFiles("main.other").get(0).getParent();

    assertThatThrownBy(() -> against(keyless)).hasMessageContaining("lacks the key [id]");
    assertThatThrownBy(() -> against(table)).hasMessageContaining("Export its live rows");
    assertThatThrownBy(() -> against(table.getParent()))
        .hasMessageContaining("Export its live rows");
    assertThatThrownBy(() -> against(folder.resolve("absent")))
        .hasMessageContaining("There is no file or folder");
    assertThat(varve(pipeline, "verify", "--against", keyless.toString()).err())
        .contains("--against compares one table");
  }

  private static List<Finding> against(Path export) {
    return api(pipeline).verify(new VerifyOptions(List.of("items"), export)).findings();
  }
}
