package dev.varve.databases;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.varve.localdatabases.SqlDatabase;
import java.io.IOException;
import java.util.List;
import org.junit.jupiter.api.Test;

class PostgresOriginsTest extends PostgresTest {
  private static final String MERGED = "tables: {shop.items: {from: ['*.public.items']}}";

  @Test
  void aSecondDatabaseStopsTheTableUntilItIsAccepted() throws IOException {
    createItems();
    job.run();
    SqlDatabase other = otherDatabase();

    assertThat(new Job(folder, other).expect(1, "run"))
        .contains("two origins", "--accept-source public.items");
    assertItemsAreMirrored();

    job.expect(0, "run", "--accept-source", "items");
    assertThat(job.lines("public.items", "id", "name")).containsExactly("1 | other");
    assertThat(new Job(folder, database).expect(1, "run")).contains("two origins");
  }

  @Test
  void twoDatabasesAreShardsOfOneTable() throws IOException {
    createItems();
    job.run();
    database.execute("UPDATE items SET name = 'screw' WHERE id = 1");
    SqlDatabase other = otherDatabase();
    assertThat(runMerged(database))
        .contains("takes over the rows of public.items")
        .doesNotContain("Copied it again");
    runMerged(other);
    database.execute("DELETE FROM items WHERE id = 2");
    other.execute("TRUNCATE items", "INSERT INTO items VALUES (7, 'new')");
    runMerged(database);
    runMerged(other);

    assertThat(job.lines("shop.items", "id", "name"))
        .containsExactly("1 | screw", "3 | washer", "7 | new");
    assertThat(job.lines("shop.items__history", "name")).contains("bolt", "nut", "other");
    job.expect(0, "verify");
  }

  @Test
  void schemasAreMergedAndATableIsRenamed() {
    createItems();
    for (String schema : List.of("t1", "t2")) {
      database.execute(
          "CREATE SCHEMA " + schema,
          "CREATE TABLE %s.users (id int PRIMARY KEY)".formatted(schema),
          "INSERT INTO %s.users VALUES (1)".formatted(schema));
    }
    String name = database.lines("SELECT current_database()").get(0);
    job.configure(
        "tables: {app.users: {from: ['*.t?.users']}, app.parts: {from: [%s.public.items]}}"
            .formatted(name));
    job.run();
    database.execute(
        "INSERT INTO t1.users VALUES (2)",
        "DELETE FROM t2.users",
        "DELETE FROM items WHERE id = 1");
    job.run();

    assertThat(job.lines("app.users", "_shard", "id"))
        .containsExactly(name + ".t1 | 1", name + ".t1 | 2");
    assertThat(job.lines("app.parts", "id")).containsExactly("2", "3");
    assertThat(job.expect(0, "verify", "--source"))
        .contains(
            "Compared with the database.",
            "Compared the shard %s.t2 with the database.".formatted(name))
        .doesNotContain("in flight");

    String publication = database.lines("SELECT pubname FROM pg_publication ORDER BY 1").get(0);
    database.execute(
        "ALTER PUBLICATION " + publication + " SET (publish = '')",
        "INSERT INTO t2.users VALUES (2)",
        "ALTER PUBLICATION " + publication + " SET (publish = 'insert, update, delete, truncate')");
    assertThat(job.expect(1, "verify", "--source"))
        .containsSubsequence("lacks 1 row found in the database", name + ".t2", "id=2");
  }

  private SqlDatabase otherDatabase() throws IOException {
    SqlDatabase other = server.newDatabase();
    other.execute(
        "CREATE TABLE items (id int PRIMARY KEY, name text)",
        "INSERT INTO items VALUES (1, 'other')");
    return other;
  }

  /** All the jobs of a test share one settings file, which this writes. */
  @CanIgnoreReturnValue
  private String runMerged(SqlDatabase source) {
    Job own = new Job(folder, source);
    own.configure(MERGED);
    return own.run();
  }
}
