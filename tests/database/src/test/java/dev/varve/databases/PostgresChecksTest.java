package dev.varve.databases;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.varve.localdatabases.LocalPostgres;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The dry run, passwords, and verify --source. */
class PostgresChecksTest extends PostgresTest {
  private static final Pattern STATEMENT =
      Pattern.compile("(ALTER ROLE|ALTER SYSTEM|GRANT) [^;]*;");

  @Test
  void dryRunPrintsTheStatementsThatMendTheServer() throws IOException {
    try (LocalPostgres plain =
        new LocalPostgres(
            LocalPostgres.installed().orElseThrow(), "fsync = off", "wal_level = replica")) {
      database = plain.newDatabase();
      database.execute(
          "CREATE ROLE reader LOGIN PASSWORD 'p@ss word%'",
          "CREATE ROLE app",
          "CREATE TABLE items (id int PRIMARY KEY, name text)",
          "INSERT INTO items VALUES (1, 'bolt')",
          "ALTER TABLE items OWNER TO app");
      job = new Job(folder, database.url(), "reader", "p@ss word%");

      assertThat(mend(job.expect(1, "run", "--dry-run")))
          .contains(
              "ALTER SYSTEM SET wal_level = logical;",
              "ALTER ROLE reader REPLICATION;",
              "GRANT CREATE ON DATABASE shop1 TO reader;",
              "GRANT SELECT ON \"public\".\"items\" TO reader;");
      plain.stop();
      plain.start();
      assertThat(mend(job.expect(1, "run", "--dry-run"))).containsExactly("GRANT app TO reader;");
      assertThat(job.expect(0, "run", "--dry-run")).contains("A run would copy it");
      assertThat(slots("slot_name")).isEmpty();
      assertThat(database.lines("SELECT pubname FROM pg_publication")).isEmpty();
      assertThat(job.lake()).doesNotExist();

      job.run();
      database.execute("UPDATE items SET name = 'nut'");
      job.run();
      job.verifyExactly();
      try (Stream<Path> files = Files.walk(job.lake())) {
        assertThat(files.filter(Files::isRegularFile))
            .allSatisfy(
                file ->
                    assertThat(new String(Files.readAllBytes(file), UTF_8)).doesNotContain("p@ss"));
      }
    }
  }

  @Test
  void failuresNameTheCauseAndNoPassword() {
    String withPassword = database.url().replace("//", "//postgres:hunter2@");
    assertThat(new Job(folder, withPassword, "", "").expect(1, "run"))
        .contains("Cannot read " + database.url(), "password authentication failed")
        .doesNotContain("hunter2");
    assertThat(new Job(folder, "postgresql://me:hunter2@127.0.0.1", "", "").expect(2, "run"))
        .contains("must name a server and a database")
        .doesNotContain("hunter2");
    assertThat(new Job(folder, database.url(), "me", "${VARVE_NO_SUCH}").expect(2, "run"))
        .contains("environment variable VARVE_NO_SUCH");
  }

  @ParameterizedTest
  @ValueSource(strings = {"int", "text"})
  void verifyNamesRowsThatDifferButNoneInFlight(String keyType) {
    database.execute(
        "CREATE TABLE items (id " + keyType + " PRIMARY KEY, name text)",
        "INSERT INTO items SELECT n, 'item ' || n FROM generate_series(1, 5000) n");
    job.run();
    database.execute(
        "UPDATE items SET name = 'changed' WHERE id = '10'",
        "UPDATE items SET id = '9000' WHERE id = '2500'",
        "DELETE FROM items WHERE id = '4999'");
    assertThat(job.expect(0, "verify", "--source")).contains("but for 4 rows in flight");

    String publication = slots("slot_name").get(0);
    database.execute(
        "ALTER PUBLICATION " + publication + " SET (publish = '')",
        "UPDATE items SET name = 'unseen' WHERE id = '1234'",
        "DELETE FROM items WHERE id = '3000'",
        "INSERT INTO items VALUES ('7000', 'unseen')",
        "ALTER PUBLICATION " + publication + " SET (publish = 'insert, update, delete, truncate')");
    assertThat(job.expect(1, "verify", "--source"))
        .containsSubsequence("lacks 1 row found in the database", "id=7000")
        .containsSubsequence("has 1 row not found in the database", "id=3000")
        .containsSubsequence("has 1 row with other values", "id=1234", "unseen", "item 1234");
    assertThat(slots("slot_name")).containsExactly(publication);
  }

  private List<String> mend(String output) {
    List<String> statements =
        STATEMENT.matcher(output).results().map(found -> found.group()).toList();
    statements.forEach(database::execute);
    return statements;
  }
}
