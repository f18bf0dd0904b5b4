package dev.varve.databases;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

/** The privacy settings on a copy, on the log, and in verify --source. */
class PostgresPrivacyTest extends PostgresTest {
  @Test
  void userWhoMayNotReadAnExcludedColumnCopiesAndFollows() {
    database.execute(
        "CREATE TABLE items (id int PRIMARY KEY, name text, nino text)",
        "INSERT INTO items VALUES (1, 'bolt', 'secret'), (2, 'nut', 'secret')",
        "CREATE ROLE discreet LOGIN REPLICATION PASSWORD 'p'",
        "GRANT CREATE ON DATABASE " + database.value("SELECT current_database()") + " TO discreet");
    job = new Job(folder, database.url(), "discreet", "p");
    job.configure("defaults: {exclude_columns: [nino]}");

    String grant = "GRANT SELECT (\"id\", \"name\") ON \"public\".\"items\" TO discreet;";
    assertThat(job.expect(1, "run", "--dry-run")).contains(grant);
    database.execute(grant);
    String told = job.expect(1, "run");
    database.execute(told.replaceFirst("(?s).*(ALTER PUBLICATION [^;]*;).*", "$1"));
    assertThat(job.run()).doesNotContain("matches no column");
    database.execute(
        "ALTER TABLE items ALTER nino TYPE bytea USING nino::bytea",
        "ALTER TABLE items ALTER nino TYPE text USING 'secret'",
        "UPDATE items SET name = 'pin', nino = 'secret2' WHERE id = 1");

    assertThat(job.run()).doesNotContain("Copied it again");
    assertItemsAreMirrored();
    job.verifyExactly();
    assertThat(job.tracesOf("secret")).isEmpty();
    assertThat(database.lines("SELECT prattrs, prqual FROM pg_publication_rel"))
        .containsExactly("NULL | NULL");
  }

  @Test
  void copyAndLogAreHashedComputedAndFilteredAlike() {
    database.execute(
        "CREATE TABLE people (email text PRIMARY KEY, pay numeric, born date, land text, card"
            + " jsonb, bio text)",
        "ALTER TABLE people ALTER bio SET STORAGE EXTERNAL",
        """
        INSERT INTO people SELECT 'Secret' || n, 1.50, '1990-05-17', land, '{"pin": "secret", "kind": 1}',
          repeat('secret', 2000) FROM (VALUES (1, 'GB'), (2, 'GB'), (3, 'FR'), (4, 'GB')) v(n, land)\
        """);
    job.configure(
        "defaults: {where: land = 'GB', compute: {email: lower(email), born: year(born)},"
            + " hash_columns: [email, pay, bio], exclude_columns: [land, card.pin]}");
    StringBuilder told = new StringBuilder(job.run());
    database.execute(
        "UPDATE people SET born = '1991-01-01', pay = 1.5 WHERE email = 'Secret1'",
        "UPDATE people SET land = 'FR' WHERE email = 'Secret2'",
        "DELETE FROM people WHERE email = 'Secret4'",
        "INSERT INTO people VALUES ('Secret5', 1.500, '1992-01-01', 'GB', '{\"pin\": \"secret\"}',"
            + " 'secret')");
    assertThat(job.expect(0, "verify", "--source")).contains("but for 4 rows in flight");
    told.append(job.run());

    assertThat(
            job.expect(
                0,
                "query",
                "select string_agg(concat_ws(' ', born, card, email = keyed_hash('secret1'), pay ="
                    + " keyed_hash(1.5), bio = keyed_hash(repeat('secret', 2000))), ', ' order by"
                    + " born) from people"))
        .contains("1991 {\"kind\":1} true true true, 1992 {} false true false");
    job.verifyExactly();

    assertThat(told).doesNotContainIgnoringCase("secret");
    assertThat(job.tracesOf("ecret")).isEmpty();
  }
}
