package dev.varve.databases;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.varve.RunOptions;
import dev.varve.Watch;
import dev.varve.localdatabases.LocalMySql;
import dev.varve.localdatabases.SqlDatabase;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.regex.Pattern;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.io.TempDir;

/** What must hold of MariaDB and MySQL alike. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
abstract class BinlogTest {
  private LocalMySql server;
  private SqlDatabase database;
  private Job job;
  private String items;

  abstract LocalMySql start() throws IOException;

  @BeforeEach
  void createItems(@TempDir Path folder) throws IOException {
    server = server == null ? start() : server;
    database = server.newDatabase();
    job = new Job(folder, database);
    items = database.value("SELECT database()") + ".items";
    database.execute(
        "CREATE TABLE items (id int AUTO_INCREMENT PRIMARY KEY, name varchar(20) DEFAULT 'none')",
        "INSERT INTO items VALUES (1, 'bolt'), (2, 'nut'), (3, 'washer')");
  }

  @AfterAll
  void stop() {
    if (server != null) {
      server.close();
    }
  }

  @Test
  void copiesThenFollowsEachChangeOnce() {
    database.execute(
        "CREATE TABLE kinds (id bigint unsigned PRIMARY KEY, price decimal(30,4), at datetime(6),"
            + " stamp timestamp(3) NULL, day date, size enum('s', 'l'), data blob, flag tinyint(1),"
            + " ratio double)");
    job.run();
    database.execute(
        "INSERT INTO kinds VALUES (18446744073709551615, 1.5, '2024-02-29 10:00:00.000001',"
            + " '2024-01-01', '0069-01-01', 'l', x'00ff', 1, 0.1)",
        "BEGIN",
        "UPDATE items SET id = 12 WHERE id = 2",
        "UPDATE items SET name = NULL WHERE id = 1",
        "INSERT INTO items (name) VALUES ('ü😀')",
        "COMMIT",
        "DELETE FROM items WHERE id = 3");
    assertThat(job.expect(0, "verify", "--source", "items")).contains("in flight");
    job.configure("tuning: {batch_events: 1}");
    job.run();
    job.run();

    assertItemsAreMirrored();
    assertThat(job.lines(items + "__changes", "_batch"))
        .as("a batch for the copy, and one for each transaction")
        .containsExactly("1", "1", "1", "2", "2", "2", "2", "3");
    assertThat(job.lines(items + "__changes", "_op"))
        .containsExactly("delete", "delete", "insert", "insert", "load", "load", "load", "update");
    assertThat(
            job.lines(items.replace("items", "kinds"), "id", "price", "at", "day", "size", "data"))
        .containsExactly(
            "18446744073709551615 | 1.5000 | 2024-02-29T10:00:00.000001 | 0069-01-01 | l | 00ff");
    job.verifyExactly();

    database.execute("SET sql_log_bin = 0", "UPDATE items SET name = 'unseen' WHERE id = 12");
    assertThat(job.expect(1, "verify", "--source", "items"))
        .containsSubsequence("id=12", "unseen", "nut");

    database.execute("TRUNCATE items", "INSERT INTO items VALUES (7, 'pin')");
    assertThat(job.run()).doesNotContain("Copied it again");
    assertItemsAreMirrored();
  }

  @Test
  void alteredTableAndExpiredLogLeadToFreshLoads() {
    database.execute("CREATE TABLE idle (id int PRIMARY KEY)", "INSERT INTO idle VALUES (1)");
    job.run();
    database.execute(
        "UPDATE items SET name = 'screw' WHERE id = 1",
        "ALTER TABLE items ADD stock int DEFAULT 5 FIRST");
    assertThat(job.run()).containsOnlyOnce("Copied it again");
    database.execute("UPDATE items SET stock = 4 WHERE id = 2", "FLUSH BINARY LOGS");
    assertThat(job.run()).doesNotContain("Copied it again");
    assertThat(job.lines(items, "id", "stock")).containsExactly("1 | 5", "2 | 4", "3 | 5");

    purgeOldLogs();
    assertThat(job.run()).doesNotContain("Copied it again");

    database.execute("DELETE FROM items WHERE id = 3", "FLUSH BINARY LOGS");
    purgeOldLogs();
    assertThat(job.run()).contains("the log no longer reaches back");
    assertItemsAreMirrored();
    assertThat(job.lines(items + "__history", "id", "name", "_ended_by"))
        .contains("1 | bolt | update", "3 | washer | imputed");

    database.execute(
        "CREATE TABLE twin LIKE items",
        "INSERT INTO twin SELECT * FROM items WHERE id = 1",
        "RENAME TABLE items TO old, twin TO items",
        "DROP TABLE old");
    job.run();
    assertItemsAreMirrored();
  }

  @Test
  void watchFollowsAndKillsDoubleNothing() throws Exception {
    job.configure("interval: 200ms\nmetrics: 'off'");
    job.run();
    Process killed = job.start("run", "--watch");
    int inserted = 0;
    try {
      while (inserted == 0 || job.lines(items, "id").size() == 3) {
        assertThat(killed.isAlive()).isTrue();
        database.execute("INSERT INTO items (name) VALUES ('pin'), ('peg')");
        inserted += 2;
        Thread.sleep(300);
      }
    } finally {
      killed.destroyForcibly().waitFor();
    }
    int all = 3 + inserted + 1;
    try (Watch watch = job.api().watch(RunOptions.defaults(), report -> {})) {
      database.execute("INSERT INTO items (name) VALUES ('last')");
      await().atMost(Duration.ofMinutes(2)).until(() -> job.lines(items, "id").size() == all);
    }
    assertItemsAreMirrored();
    assertThat(job.lines(items + "__changes", "id")).hasSize(all);
  }

  @Test
  void dryRunPrintsTheStatementsThatMendTheServer(@TempDir Path folder) {
    database.execute(
        "CREATE USER reader IDENTIFIED BY 'hunter2'",
        "GRANT SELECT ON " + items + " TO reader",
        "SET GLOBAL binlog_row_image = MINIMAL");
    job = new Job(folder, database.url(), "reader", "hunter2");
    String output = job.command("run", "--dry-run").output();
    Pattern.compile("(SET GLOBAL|GRANT) [^;]*;")
        .matcher(output)
        .results()
        .forEach(statement -> database.execute(statement.group()));

    assertThat(output)
        .contains("SET GLOBAL binlog_row_image = 'FULL';", "GRANT RELOAD, REPLICATION SLAVE")
        .doesNotContain("hunter2");
    job.run();
    database.execute("DELETE FROM items WHERE id = 1");
    job.run();
    assertItemsAreMirrored();
  }

  @Test
  void userWhoMayNotReadAnExcludedColumnCopiesAndFollows(@TempDir Path folder) {
    database.execute(
        "ALTER TABLE items ADD nino varchar(20) AFTER id, ADD email varchar(20)",
        "UPDATE items SET nino = 'secret', email = 'secret@a'",
        "CREATE USER discreet IDENTIFIED BY 'hunter2'",
        "GRANT RELOAD, REPLICATION SLAVE, REPLICATION CLIENT ON *.* TO discreet",
        "GRANT SELECT (id, name, email), REFERENCES ON " + items + " TO discreet");
    job = new Job(folder, database.url(), "discreet", "hunter2");
    job.configure(
        "defaults: {exclude_columns: [nino], hash_columns: [email], where: name <> 'nut'}");
    assertThat(job.run()).doesNotContain("matches no column");
    database.execute(
        "UPDATE items SET name = 'pin', nino = 'secret2' WHERE id = 2",
        "UPDATE items SET name = 'nut' WHERE id = 3");
    job.run();

    assertThat(job.lines(items, "id", "name")).containsExactly("1 | bolt", "2 | pin");
    job.verifyExactly();
    database.execute("SET sql_log_bin = 0", "UPDATE items SET email = 'secret@b' WHERE id = 1");
    assertThat(job.expect(1, "verify", "--source"))
        .contains("id=1", "email")
        .doesNotContain("secret");

    database.execute(
        "SET sql_log_bin = 1, binlog_format = STATEMENT", "UPDATE items SET nino = 'secret3'");
    assertThat(job.command("run").output()).doesNotContain("secret");
    assertThat(job.tracesOf("secret")).isEmpty();
  }

  /** A file stays while a reader that has gone is not noticed yet, or until a checkpoint. */
  private void purgeOldLogs() {
    await()
        .atMost(Duration.ofMinutes(1))
        .until(
            () -> {
              List<String> files = database.lines("SHOW BINARY LOGS");
              String newest = files.get(files.size() - 1).split(" ", -1)[0];
              database.execute("FLUSH ENGINE LOGS", "PURGE BINARY LOGS TO '" + newest + "'");
              return files.size() == 1;
            });
  }

  private void assertItemsAreMirrored() {
    assertThat(job.lines(items, "id", "name"))
        .isEqualTo(database.lines("SELECT id, name FROM items"));
  }
}
