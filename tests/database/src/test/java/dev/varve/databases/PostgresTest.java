package dev.varve.databases;

import static org.assertj.core.api.Assertions.assertThat;

import dev.varve.localdatabases.LocalPostgres;
import dev.varve.localdatabases.SqlDatabase;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.TestInfo;
import org.junit.jupiter.api.io.TempDir;

/** Gives each test an empty database, and a lake to read it into. */
abstract class PostgresTest {
  @TempDir Path folder;
  LocalPostgres server;
  SqlDatabase database;
  Job job;

  @BeforeEach
  void createDatabase(TestInfo test) throws IOException {
    server = Servers.postgres(test.getTestClass().orElseThrow());
    database = server.newDatabase();
    job = new Job(folder, database);
  }

  void createItems() {
    database.execute(
        "CREATE TABLE items (id int PRIMARY KEY, name text)",
        "INSERT INTO items VALUES (1, 'bolt'), (2, 'nut'), (3, 'washer')");
  }

  void assertItemsAreMirrored() {
    assertThat(job.lines("public.items", "id", "name"))
        .isEqualTo(database.lines("SELECT id, name FROM items"));
  }

  /** A column of this database's slots. */
  List<String> slots(String column) {
    return database.lines(
        "SELECT " + column + " FROM pg_replication_slots WHERE database = current_database()");
  }
}
