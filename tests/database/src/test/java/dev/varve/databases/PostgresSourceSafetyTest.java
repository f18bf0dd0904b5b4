package dev.varve.databases;

import static org.assertj.core.api.Assertions.assertThat;

import dev.varve.RetainedLog;
import dev.varve.StatusOptions;
import dev.varve.localdatabases.LocalPostgres;
import java.io.IOException;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What Varve does to the database, and what it does when the database has moved on without it. */
class PostgresSourceSafetyTest extends PostgresTest {
  @Test
  void tablesWithoutReplicaIdentityStayWritable() {
    createItems();
    database.execute(
        "CREATE TABLE visits (page text)",
        "CREATE TABLE deferred (id int PRIMARY KEY DEFERRABLE)",
        "CREATE TABLE blind (id int PRIMARY KEY)",
        "ALTER TABLE blind REPLICA IDENTITY NOTHING",
        "INSERT INTO visits VALUES ('home'); INSERT INTO deferred VALUES (1); INSERT INTO blind"
            + " VALUES (1)");
    String writes =
        "UPDATE visits SET page = page; UPDATE deferred SET id = id; UPDATE blind SET id = id";

    assertThat(job.expect(1, "run"))
        .contains("It has no primary key", "ALTER TABLE public.blind REPLICA IDENTITY FULL;");
    assertItemsAreMirrored();
    database.execute(writes);

    job.configure("tables: {visits: {mode: append}, deferred: {mode: replace}}\nexclude: [blind]");
    job.run();
    database.execute(writes, "INSERT INTO visits VALUES ('home'); UPDATE deferred SET id = 2");
    job.run();
    assertThat(job.lines("public.visits", "page")).containsExactly("home", "home");
    assertThat(job.lines("public.deferred", "id")).containsExactly("2");

    database.execute("ALTER TABLE items DROP CONSTRAINT items_pkey");
    job.expect(1, "run");
    database.execute("UPDATE items SET name = name");

    job.expect(0, "detach");
    job.expect(1, "run");
    assertThat(job.lines("public.visits", "page")).containsExactly("home", "home");
  }

  @Test
  void idleTablesHoldNoLogBackAndDetachLeavesNothing() {
    createItems();
    job.run();
    server
        .newDatabase()
        .execute("CREATE TABLE other AS SELECT repeat('x', 100) FROM generate_series(1, 30000)");
    assertThat(retained().unreadBytes()).isGreaterThan(3 << 20);
    assertThat(job.expect(0, "status"))
        .containsPattern("Slot varve_\\w+: the database retains .* MB");

    assertThat(job.run()).doesNotContain("Copied it again");
    assertThat(retained().unreadBytes()).isLessThan(1 << 20);
    assertThat(job.run()).doesNotContain("Copied it again");

    assertThat(job.expect(0, "detach")).contains("Removed the replication slot");
    assertThat(slots("slot_name")).isEmpty();
    assertThat(database.lines("SELECT pubname FROM pg_publication")).isEmpty();
    assertThat(retained().problem()).contains("does not exist");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "SELECT pg_drop_replication_slot('%s')",
        "SELECT pg_replication_slot_advance('%s', pg_current_wal_lsn())",
        "DROP PUBLICATION %s"
      })
  void gapInTheLogLeadsToFreshLoad(String mishap) {
    createItems();
    job.run();
    database.execute("DELETE FROM items WHERE id = 1", mishap.formatted(slots("slot_name").get(0)));

    assertRecovers();
  }

  @Test
  void expiredLogLeadsToFreshLoad() throws IOException {
    try (LocalPostgres tight =
        new LocalPostgres(
            LocalPostgres.installed().orElseThrow(),
            "fsync = off",
            "max_slot_wal_keep_size = 1MB")) {
      database = tight.newDatabase();
      job = new Job(folder, database);
      createItems();
      job.run();
      for (int i = 0; i < 3; i++) {
        database.execute("DELETE FROM items WHERE id = 1", "SELECT pg_switch_wal()", "CHECKPOINT");
      }
      assertThat(retained().problem()).contains("removed log that it needed");

      assertRecovers();
    }
  }

  @Test
  void tableThatWasExcludedForAWhileIsCopiedAgain() {
    createItems();
    database.execute("CREATE TABLE other (id int PRIMARY KEY)");
    job.run();
    job.configure("exclude: [items]");
    database.execute("DELETE FROM items WHERE id = 1");
    job.run();
    job.configure("");

    assertRecovers();
  }

  @Test
  void changesOfTableThatIsPassedOverOrStoppedAreNotAcknowledged() {
    createItems();
    database.execute("CREATE TABLE other (id int PRIMARY KEY)");
    job.run();
    List<String> before = slots("confirmed_flush_lsn");
    database.execute(
        "ALTER TABLE items ADD COLUMN size int",
        "UPDATE items SET name = 'screw' WHERE id = 1",
        "INSERT INTO other VALUES (1)");

    job.expect(0, "run", "--table", "other");
    job.configure("defaults: {schema: strict}");
    job.expect(1, "run");
    assertThat(slots("confirmed_flush_lsn")).isEqualTo(before);

    job.configure("");
    assertThat(job.run()).doesNotContain("Copied it again");
    assertItemsAreMirrored();
    assertThat(job.lines("public.other__changes", "id")).containsExactly("1");
    assertThat(slots("confirmed_flush_lsn")).isNotEqualTo(before);
  }

  private void assertRecovers() {
    assertThat(job.run()).contains("Copied it again");
    database.execute("UPDATE items SET name = 'rivet' WHERE id = 2");
    assertThat(job.run()).doesNotContain("Copied it again");
    assertThat(job.lines("public.items__history", "id", "name", "_ended_by"))
        .containsExactly(
            "1 | bolt | imputed", "2 | nut | update", "2 | rivet | NULL", "3 | washer | NULL");
  }

  private RetainedLog retained() {
    return job.api().status(StatusOptions.defaults()).retainedLog();
  }
}
