package dev.varve.databases;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.varve.database.capture.Jdbc;
import dev.varve.internal.base.sql.Sql;
import java.sql.Connection;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

class PostgresChangesTest extends PostgresTest {
  @Test
  void copiesThenFollowsEachChangeOnce() {
    createItems();
    job.run();
    database.execute(
        "UPDATE items SET name = 'screw' WHERE id = 1",
        "UPDATE items SET name = 'nail' WHERE id = 1",
        "DELETE FROM items WHERE id = 2",
        "INSERT INTO items VALUES (4, NULL)",
        "BEGIN; DELETE FROM items; ROLLBACK");
    job.configure("tuning: {batch_events: 2}");
    job.run();
    job.run();

    assertItemsAreMirrored();
    assertThat(job.lines("public.items__changes", "id", "_op"))
        .containsExactly(
            "1 | load",
            "1 | update",
            "1 | update",
            "2 | delete",
            "2 | load",
            "3 | load",
            "4 | insert");
    assertThat(job.lines("public.items__history", "id", "name", "_ended_by"))
        .containsExactly(
            "1 | bolt | update",
            "1 | nail | NULL",
            "1 | screw | update",
            "2 | nut | delete",
            "3 | washer | NULL",
            "4 | NULL | NULL");
  }

  @Test
  void keepsUnchangedLargeValuesThroughKeyChangesAndTruncates() {
    String large = "(SELECT string_agg(md5(n::text), '') FROM generate_series(1, 2000) n)";
    database.execute(
        "CREATE TABLE notes (id int PRIMARY KEY, seen int NOT NULL DEFAULT 7, body text, data"
            + " bytea, sizes numeric[])",
        "INSERT INTO notes SELECT n, 0, %1$s, %1$s::bytea, ARRAY(SELECT round(random()::numeric, 9) FROM generate_series(1, 3000)) FROM generate_series(1, 2) n"
            .formatted(large));
    job.run();
    database.execute("UPDATE notes SET seen = 1", "UPDATE notes SET id = 12 WHERE id = 2");
    job.run();

    assertThat(job.lines("public.notes", "id", "seen", "body"))
        .isEqualTo(database.lines("SELECT id, seen, body FROM notes"));
    assertThat(job.lines("public.notes__changes", "_unavailable")).contains("[body, data, sizes]");
    job.verifyExactly();

    database.execute("TRUNCATE notes", "INSERT INTO notes (id) VALUES (5)");
    assertThat(job.run()).doesNotContain("Copied it again");
    assertThat(job.lines("public.notes", "id", "seen")).containsExactly("5 | 7");
    assertThat(job.lines("public.notes__history", "id", "_ended_by"))
        .contains("1 | truncate", "12 | truncate", "2 | delete");
  }

  @Test
  void followsPartitionsAndNoticesThoseThatComeOrGoWithRows() {
    database.execute(
        "CREATE TABLE items (id int PRIMARY KEY, name text) PARTITION BY RANGE (id)",
        "CREATE TABLE low PARTITION OF items FOR VALUES FROM (0) TO (10)",
        "CREATE TABLE high PARTITION OF items FOR VALUES FROM (10) TO (20)",
        "INSERT INTO items VALUES (1, 'bolt'), (2, 'nut'), (11, 'washer')");
    job.run();
    database.execute(
        "CREATE TABLE higher PARTITION OF items FOR VALUES FROM (20) TO (30)",
        "UPDATE items SET id = 22 WHERE id = 2");
    assertThat(job.run()).doesNotContain("Copied it again", "public.low");
    assertItemsAreMirrored();

    database.execute("TRUNCATE low");
    assertThat(job.run()).contains("a partition has been truncated");
    assertItemsAreMirrored();

    database.execute(
        "CREATE TABLE filled (name text, id int PRIMARY KEY)",
        "INSERT INTO filled VALUES ('pin', 31)",
        "ALTER TABLE items ATTACH PARTITION filled FOR VALUES FROM (30) TO (40)");
    assertThat(job.run()).contains("attached with rows");
    assertItemsAreMirrored();
  }

  @Test
  void followsDdlAndCopiesAgainOnlyWhenOldRowsChange() {
    createItems();
    database.execute("CREATE TYPE mood AS ENUM ('good', 'bad')");
    job.run();
    database.execute(
        "UPDATE items SET name = 'screw' WHERE id = 1",
        "ALTER TABLE items ADD COLUMN mood mood",
        "UPDATE items SET mood = 'good' WHERE id = 2");
    assertThat(job.run()).contains("Added the column 'mood'").doesNotContain("Copied it again");

    for (String statement :
        List.of(
            "ALTER TABLE items ADD COLUMN stock int DEFAULT 5",
            "ALTER TABLE items ALTER COLUMN name TYPE text USING upper(name)",
            "ALTER TYPE mood RENAME VALUE 'good' TO 'fine'")) {
      database.execute("UPDATE items SET name = name || '!' WHERE id = 3", statement);
      assertThat(job.run()).as(statement).contains("Copied it again");
      assertThat(job.lines("public.items", "id", "name", "mood", "stock"))
          .isEqualTo(database.lines("SELECT id, name, mood, stock FROM items"));
    }
    assertThat(job.lines("public.items__changes", "id", "_op"))
        .filteredOn("3 | update"::equals)
        .hasSize(3);

    database.execute("ALTER TABLE items DROP COLUMN stock", "DELETE FROM items WHERE id = 1");
    assertThat(job.run()).doesNotContain("Copied it again");
    job.verifyExactly();

    database.execute("DELETE FROM items WHERE id = 2", "ALTER TABLE items RENAME TO parts");
    assertThat(job.run()).contains("no longer in the database");
    assertThat(job.lines("public.items", "id")).containsExactly("3");
    assertThat(job.lines("public.parts", "id")).containsExactly("3");
  }

  @Test
  void copyWaitsForWriterFromBeforeThePublication() throws Exception {
    createItems();
    job.run();
    database.execute("CREATE TABLE late (id int PRIMARY KEY)");
    try (Connection writer = database.connect()) {
      writer.setAutoCommit(false);
      new Jdbc(writer).execute(Sql.of("INSERT INTO late VALUES (1)"));
      CompletableFuture<String> run = CompletableFuture.supplyAsync(job::run);
      await()
          .atMost(Duration.ofMinutes(1))
          .until(
              () ->
                  !database
                      .lines(
                          "SELECT FROM pg_stat_activity WHERE application_name = 'varve' AND"
                              + " query LIKE '%pg_locks%'")
                      .isEmpty());
      writer.commit();
      run.join();
    }
    job.run();
    assertThat(job.lines("public.late__changes", "id", "_op")).containsExactly("1 | load");
  }

  @Test
  void takesNamesThatNeedQuotingAndOtherReplicaIdentities() {
    String table = "\"My Shop\".\"It's, odd\"";
    database.execute(
        "CREATE SCHEMA \"My Shop\"",
        "CREATE TABLE %s (op text NOT NULL UNIQUE, \"BI_op\" int, \"a?b\" int, twice int GENERATED ALWAYS AS (\"a?b\" * 2) STORED)"
            .formatted(table),
        "ALTER TABLE %s REPLICA IDENTITY USING INDEX \"It's, odd_op_key\"".formatted(table),
        "INSERT INTO %s VALUES ('I', 1, 1), ('D', 2, 2)".formatted(table),
        "CREATE TABLE whole (code text, amount int)",
        "ALTER TABLE whole REPLICA IDENTITY FULL",
        "INSERT INTO whole VALUES ('a', 1)");
    job.configure("tables: {whole: {key: [code]}}");
    assertThat(job.run()).contains("Left out the generated column 'twice'");
    database.execute(
        "UPDATE %s SET op = 'U' WHERE op = 'I'".formatted(table), "UPDATE whole SET code = 'b'");
    job.run();

    assertThat(job.lines("My Shop.It's, odd", "op", "BI_op", "a?b"))
        .containsExactly("D | 2 | 2", "U | 1 | 1");
    assertThat(job.lines("public.whole", "code")).containsExactly("b");
    job.verifyExactly();
  }
}
