package dev.varve.engines;

import static dev.varve.engines.Rows.row;
import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A few keys' lives, with a late change and a re-sent one, spelled out row by row. */
class ThreeTablesTest {
  private static Spark spark;

  @BeforeAll
  static void writeLake(@TempDir Path temp) throws Exception {
    TestLake lake = new TestLake(temp);
    spark = lake.spark();
    Files.writeString(
        lake.sourceFile("pets", "LOAD00000001.csv"),
        """
        ts,id,name
        2024-03-01 00:00:00,1,Ada
        2024-03-01 00:00:00,2,Bo
        """);
    Files.writeString(
        lake.sourceFile("pets", "20240304-000000000.csv"),
        """
        Op,ts,id,name
        U,2024-03-03 00:00:00,1,Ava
        D,2024-03-03 00:00:00,2,
        I,2024-03-04 00:00:00,3,Cy
        """);
    lake.run();
    Files.writeString(
        lake.sourceFile("pets", "20240305-000000000.csv"),
        """
        Op,ts,id,name
        U,2024-03-02 00:00:00,1,Late
        I,2024-03-04 00:00:00,3,Cy
        I,2024-03-05 00:00:00,2,Bo
        """);
    lake.run();
  }

  @Test
  void mirrorHoldsTheLiveRows() {
    assertThat(spark.query("SELECT id, name FROM main.pets"))
        .containsExactlyInAnyOrder(row(1L, "Ava"), row(2L, "Bo"), row(3L, "Cy"));
  }

  @Test
  void historyHoldsEveryVersion() {
    assertThat(
            spark.query(
                "SELECT id, name, _valid_from, _valid_to, _is_current, _ended_by FROM"
                    + " main.pets__history"))
        .containsExactlyInAnyOrder(
            row(1L, "Ada", march(1), march(2), false, "update"),
            row(1L, "Late", march(2), march(3), false, "update"),
            row(1L, "Ava", march(3), null, true, null),
            row(2L, "Bo", march(1), march(3), false, "delete"),
            row(2L, "Bo", march(5), null, true, null),
            row(3L, "Cy", march(4), null, true, null));
  }

  @Test
  void historyAnswersAsOfATime() {
    String sql =
        """
        SELECT id, name FROM main.pets__history
        WHERE _valid_from <= TIMESTAMP '2024-03-02' AND (_valid_to > TIMESTAMP '2024-03-02' OR _valid_to IS NULL)
        """;
    assertThat(spark.query(sql)).containsExactlyInAnyOrder(row(1L, "Late"), row(2L, "Bo"));
  }

  @Test
  void changelogHoldsEveryRowReceived() {
    assertThat(spark.query("SELECT _op, _changed_at, id, name FROM main.pets__changes"))
        .containsExactlyInAnyOrder(
            row("load", march(1), 1L, "Ada"),
            row("load", march(1), 2L, "Bo"),
            row("update", march(3), 1L, "Ava"),
            row("delete", march(3), 2L, null),
            row("insert", march(4), 3L, "Cy"),
            row("update", march(2), 1L, "Late"),
            row("insert", march(4), 3L, "Cy"),
            row("insert", march(5), 2L, "Bo"));
  }

  /** Spark refuses a column that has the name of one of Iceberg's own, such as _file or _pos. */
  @ParameterizedTest
  @CsvSource({"pets, 3", "pets__history, 6", "pets__changes, 8"})
  void everyColumnCanBeRead(String table, int rows) {
    assertThat(spark.query("SELECT * FROM main." + table)).hasSize(rows);
  }

  private static Instant march(int day) {
    return Instant.parse("2024-03-%02dT00:00:00Z".formatted(day));
  }
}
