package dev.varve.releases;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.varve.localdatabases.LocalPostgres;
import dev.varve.localdatabases.SqlDatabase;
import dev.varve.localkafka.LocalKafka;
import dev.varve.streams.SharedBroker;
import dev.varve.streams.Topics;
import dev.varve.testing.Command;
import dev.varve.testing.EveryFormat;
import dev.varve.testing.Format;
import dev.varve.testing.FreshLake;
import dev.varve.testing.Hashes;
import dev.varve.testing.Installed;
import dev.varve.testing.Pipeline;
import dev.varve.testing.Traces;
import dev.varve.upkeep.Disk;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.Parameter;

/**
 * Release 0.1.0, as it was built from its own commit, begins a lake, and today's code carries on.
 */
@EveryFormat
@ExtendWith(SharedBroker.class)
@Tag("slow")
class FormatOneTest {
  private static final String PEOPLE =
      "tables: {main.people: {key: [id], time: ts, columns: {age: %s}}}";

  @Parameter Format format;
  @TempDir Path folder;
  private String release;
  private Pipeline pipeline;

  @BeforeEach
  void findRelease() {
    release = Installed.variable("VARVE_FORMAT_1", "install-releases");
    pipeline = Pipeline.in(folder, format);
  }

  @Test
  void filesWithTheirLoadsRejectsAndErasures() throws Exception {
    pipeline
        .settings(PEOPLE.formatted("int"))
        .write(
            "people/LOAD00000001.csv",
            "ts,id,name,age\n2024-03-01,1,Ada,36\n2024-03-01,2,Bo,41\n2024-03-01,3,Cy,7\n")
        .write(
            "people/20240303-000000000.csv",
            "Op,ts,id,name,age\nU,2024-03-03,1,Ada L,36\nI,2024-03-03,4,Di,3000000000\n");
    released(3, "run");
    released(0, "erase", "people", "id=2", "--yes");

    assertThat(today(0, "status")).contains("main.people");
    today(0, "run");
    assertThat(lines("main.people__changes", "id")).containsExactly("1", "1", "3");

    pipeline
        .settings(PEOPLE.formatted("long"))
        .write(
            "people/late.csv",
            "Op,ts,id,name,age\nU,2024-03-02,1,Ada K,36\nU,2024-03-04,2,Bo,42\n");
    today(0, "run");
    today(0, "retry");
    pipeline.write(
        "people/LOAD00000001.csv",
        "ts,id,name,age\n2024-03-09,1,Ada L,36\n2024-03-09,2,Bo,42\n2024-03-09,4,Di,3000000000\n");
    today(0, "run");

    assertThat(lines("main.people", "id", "name", "age"))
        .containsExactly("1 | Ada L | 36", "4 | Di | 3000000000");
    assertThat(lines("main.people__history", "id", "name", "_is_current"))
        .containsExactly(
            "1 | Ada K | false",
            "1 | Ada L | true",
            "1 | Ada | false",
            "3 | Cy | false",
            "4 | Di | true");
    assertThat(lines("varve.rejects", "row")).isEmpty();
    assertThat(today(0, "explain", "people", "id=3")).contains("LOAD00000001.csv", "imputed");
    assertSoundAfterUpkeep();
  }

  @Test
  void aTypeGoesBackAndAZoneIsCorrectedAsFarAsTheSourceShows() throws Exception {
    String people = "defaults: {key: id, time: ts, time_zone: '%s', columns: {seen: timestamptz}}";
    String header = "Op,ts,id,n,seen\n";
    pipeline
        .settings(people.formatted("+01:00"))
        .write("people/local.csv", header + "I,2024-03-01 10:00:00,1,10,2024-01-01 10:00:00\n")
        .write("people/instant.csv", header + "I,2024-03-01T10:00:00Z,2,20,\n")
        .write("people/gone.csv", header + "I,2024-03-01 10:00:00,3,30,2024-01-01 10:00:00\n")
        .write("people/test.csv", header + "U,2024-03-02 10:00:00,1,n/a,\n");
    released(0, "run");
    pipeline.remove("people/gone.csv");
    String rows =
        "select id, typeof(n), hour(_valid_from), hour(seen) from people__history order by id, 3";

    today(0, "retract", "people", "people/test.csv", "--yes");
    assertThat(today(0, "query", "--output", "csv", rows))
        .endsWith("1,BIGINT,9,9\n2,BIGINT,10,\n3,BIGINT,9,9\n");

    pipeline.settings(people.formatted("+03:00"));
    assertThat(today(1, "run")).contains("time_zone", "varve rebuild");
    assertThat(Command.varve(withSettings("rebuild", "people").toArray()).err())
        .contains("1 input: people/gone.csv");
    assertThat(today(0, "query", "--output", "csv", rows))
        .endsWith("1,BIGINT,7,7\n2,BIGINT,10,\n3,BIGINT,9,7\n");

    today(0, "retract", "people", "people/test.csv", "--undo", "--yes");
    assertThat(today(0, "query", "--output", "csv", rows)).contains("1,VARCHAR,7,\n");
    today(0, "verify");
  }

  @Test
  void aPurgeReachesItsRowsAndRejectsAndKeepsItsErasures() throws Exception {
    String header = "Op,ts,id,email,nino,n\n";
    pipeline
        .settings("defaults: {key: id, time: ts}")
        .write(
            "people/a.csv",
            header
                + "I,2024-03-01,planted1,planted2,planted3,1.50\n"
                + "U,2024-03-02,planted1,planted2,planted4,1.50\n"
                + "I,2024-03-01,planted5,planted,planted,2\n"
                + "I,never,planted6,planted,planted,3\n"
                + "I,planted\n");
    released(3, "run");
    released(0, "erase", "people", "id=planted5", "--yes");
    pipeline
        .hashKey(Hashes.KEY)
        .settings(
            "defaults: {key: id, time: ts, exclude_columns: nino, hash_columns: [id, email, n]}");

    assertThat(today(1, "run")).contains("'nino'", "--yes");
    today(0, "rebuild", "people", "--yes");
    pipeline.write("people/b.csv", header + "U,2024-03-03,planted5,planted,planted,2\n");
    today(0, "run");

    assertThat(lines("main.people__history", "id", "n"))
        .containsExactly(Hashes.of("planted1") + " | " + Hashes.of("1.5"));
    assertThat(lines("varve.rejects", "row")).hasSize(2);
    assertThat(Traces.of("planted", pipeline.lakeFolder())).isEmpty();
    today(0, "verify");
  }

  @Test
  void aFileThatWasReadOnAsItGrew() throws Exception {
    String cut = "Op,ts,id,age\nI,2024-03-01,1,5\nI,2024-03-01,2,6";
    pipeline.settings(PEOPLE.formatted("int")).write("people/a.csv", cut);
    released(0, "run");
    pipeline.write("people/a.csv", cut + "0\n");
    released(0, "run");

    pipeline.write("people/a.csv", cut + "0\nI,2024-03-02,3,7\n");
    today(0, "run");

    FreshLake.assertSame(pipeline, "main.people");
  }

  @Test
  void aTimeFormatIsCorrectedFromTheSource() throws Exception {
    assumeTrue(format == Format.ICEBERG, "The format has no bearing on it");
    String people = "defaults: {key: id, time: ts, time_format: '%s'}";
    pipeline
        .settings(people.formatted("%m/%d/%Y"))
        .write("people/a.csv", "Op,ts,id\nI,01/02/2024,1\nI,13/02/2024,2\n");
    released(0, "run");

    pipeline.settings(people.formatted("%d/%m/%Y"));
    today(0, "rebuild", "people");

    assertThat(lines("main.people__history", "id", "_valid_from"))
        .containsExactly("1 | 2024-02-01T00:00:00Z", "2 | 2024-02-13T00:00:00Z");
  }

  @Test
  void aLakeIsMovedAndItsTableDropped() throws Exception {
    assumeTrue(format == Format.ICEBERG, "The paths of the other formats are relative");
    String settings = "defaults: {key: id, time: ts, rewrite_below: 1}";
    pipeline
        .settings(settings)
        .write("people/a.csv", "ts,id,age\n2024-03-01,1,5\n2024-03-01,2,6\n2024-03-01,3,7\n");
    released(0, "run");
    pipeline.write("people/b.csv", "ts,id,age\n2024-03-02,1,8\n");
    released(0, "run");
    Path old = pipeline.lakeFolder();
    pipeline = Pipeline.in(folder.resolve("moved"), format).settings(settings);
    Files.move(old, pipeline.lakeFolder());

    today(0, "recover");
    pipeline.write("people/c.csv", "ts,id,age\n2024-03-03,2,9\n");
    today(0, "run");

    assertThat(lines("main.people", "id", "age")).containsExactly("1 | 8", "2 | 9", "3 | 7");
    assertSoundAfterUpkeep();
    today(0, "drop", "people", "--yes");
    assertThat(Disk.files(pipeline.lakeFolder().resolve("main"))).isEmpty();
  }

  @Test
  void eventsWithPartialUpdates() throws Exception {
    pipeline.write(
        "events/1.json",
        document("c", 1, "'after':'{^_id^:1,^name^:^bolt^,^size^:{^mm^:4}}'")
            + document("u", 3, update("{^size.mm^:5}")));
    released(0, "run");

    pipeline.write("events/2.json", document("u", 2, update("{^name^:^nut^}")));
    today(0, "run");

    assertThat(
            today(
                0,
                "query",
                "--output",
                "csv",
                "select name, size.mm from parts__history order by _valid_from"))
        .isEqualTo("name,mm\nbolt,4\nnut,4\nnut,5\n");
    assertThat(lines("shop.parts", "_id", "name")).containsExactly("1 | nut");
    assertSoundAfterUpkeep();
  }

  @Test
  void kafkaFromItsOffsets(LocalKafka kafka) throws Exception {
    Topics topics = new Topics(kafka);
    String topic = topics.create("shop.items", 2);
    pipeline.source(topics.source());
    send(topics, topic, 1, "bolt", 1);
    send(topics, topic, 2, "nut", 2);
    released(0, "run");

    send(topics, topic, 1, "screw", 3);
    today(0, "run");

    assertThat(lines("shop.items", "id", "name")).containsExactly("1 | screw", "2 | nut");
    assertThat(lines("shop.items__changes", "_topic_partition", "_offset"))
        .containsExactly("0 | 0", "1 | 0", "1 | 1");
    assertSoundAfterUpkeep();
  }

  @Test
  void aDatabaseFromItsPosition() throws Exception {
    Path programs = Installed.require(LocalPostgres.installed(), "PostgreSQL", "install-databases");
    try (LocalPostgres server = new LocalPostgres(programs, "fsync = off")) {
      SqlDatabase database = server.newDatabase();
      pipeline.source(
          "{database: {url: '%s', user: '%s', password: '%s'}}"
              .formatted(database.url(), database.user(), database.password()));
      database.execute(
          "CREATE TABLE items (id int PRIMARY KEY, name text)",
          "INSERT INTO items VALUES (1, 'bolt'), (2, 'nut')");
      released(0, "run");
      database.execute("UPDATE items SET name = 'screw' WHERE id = 1");
      released(0, "run");

      database.execute("DELETE FROM items WHERE id = 2", "INSERT INTO items VALUES (3, 'washer')");
      today(0, "run");

      assertThat(lines("public.items", "id", "name"))
          .isEqualTo(database.lines("SELECT id, name FROM items"));
      assertThat(lines("public.items__changes", "id", "_op"))
          .as("no second copy, and no change twice")
          .containsExactly("1 | load", "1 | update", "2 | delete", "2 | load", "3 | insert");
      assertSoundAfterUpkeep();
    }
  }

  @Test
  void aCatalogThatWasOutdatedBeforeTheUpgrade() throws Exception {
    takeTwoFilesAndPutTheCatalogBack();

    assertThat(today(1, "run")).contains("'varve recover'");
    today(0, "recover");

    assertThat(lines("main.people", "id")).containsExactly("1", "2");
    assertSoundAfterUpkeep();
  }

  @Test
  void commitsThatWereAbandonedBeforeTheUpgradeAreKeptAndNamed() throws Exception {
    takeTwoFilesAndPutTheCatalogBack();
    pipeline.write("people/c.csv", "Op,ts,id,age\nI,2024-03-03,3,7\n");
    released(0, "run");
    Path changelog = pipeline.lakeFolder().resolve("main/people__changes");
    List<Path> files = Disk.files(changelog);
    Disk.age(pipeline.lakeFolder());

    assertSoundAfterUpkeep();

    assertThat(files).allMatch(Files::exists);
    assertThat(today(0, "recover")).contains("main.people__changes: its folder also holds commits");
  }

  /** The catalog then knows only of the first, and the second is gone from the source. */
  private void takeTwoFilesAndPutTheCatalogBack() throws Exception {
    assumeTrue(format == Format.ICEBERG, "The other formats have no catalog");
    Path catalog = pipeline.lakeFolder().resolve("catalog.db");
    pipeline
        .settings(PEOPLE.formatted("int"))
        .write("people/a.csv", "Op,ts,id,age\nI,2024-03-01,1,5\n");
    released(0, "run");
    byte[] older = Files.readAllBytes(catalog);
    pipeline.write("people/b.csv", "Op,ts,id,age\nI,2024-03-02,2,6\n");
    released(0, "run");
    pipeline.remove("people/b.csv");
    Files.write(catalog, older);
  }

  private void assertSoundAfterUpkeep() {
    today(0, "verify");
    today(0, "maintain");
    today(0, "verify");
  }

  private static void send(Topics topics, String topic, int id, String name, int lsn) {
    String value =
        "{'op':'u','before':null,'after':{'id':%d,'name':'%s'},'source':{'name':'db','schema':'shop','table':'items','ts_ms':%d,'lsn':%d}}"
            .formatted(id, name, day(lsn), lsn);
    topics.send(List.of(Topics.message(topic, id % 2, "{\"id\":" + id + "}", json(value))));
  }

  private static String document(String op, int day, String body) {
    return json(
        "{'id':'1'}\t{%s,'op':'%s','source':{'connector':'mongodb','name':'db','db':'shop','collection':'parts','ts_ms':%d,'ord':1}}\n"
            .formatted(body, op, day(day)));
  }

  private static String update(String fields) {
    return "'after':null,'updateDescription':{'updatedFields':'" + fields + "'}";
  }

  /** A single quote stands for JSON's, and a caret for one within a string. */
  private static String json(String text) {
    return text.replace('\'', '"').replace("^", "\\\"");
  }

  private static long day(int day) {
    return 1_709_251_200_000L + day * 86_400_000L;
  }

  private List<String> lines(String table, String... columns) {
    return pipeline.tables().lines(table, columns);
  }

  private String today(int status, String... arguments) {
    Command done = Command.varve(withSettings(arguments).toArray());
    assertThat(done.status()).as("%s", done).isEqualTo(status);
    return done.out() + (status == 0 ? "" : done.err());
  }

  private void released(int status, String... arguments) throws IOException, InterruptedException {
    List<String> command = new ArrayList<>(withSettings(arguments));
    command.add(0, release);
    Process process = new ProcessBuilder(command).redirectErrorStream(true).start();
    String output = new String(process.getInputStream().readAllBytes(), UTF_8);
    assertThat(process.waitFor()).as(output).isEqualTo(status);
  }

  private List<String> withSettings(String... arguments) {
    return Stream.concat(Stream.of(arguments), Stream.of("-c", pipeline.settingsFile().toString()))
        .toList();
  }
}
