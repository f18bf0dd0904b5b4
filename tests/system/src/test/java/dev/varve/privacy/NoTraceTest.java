package dev.varve.privacy;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.varve.faults.ChildRun;
import dev.varve.testing.Command;
import dev.varve.testing.Folders;
import dev.varve.testing.Hashes;
import dev.varve.testing.Story;
import dev.varve.testing.Traces;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** What the commands print, log and leave behind. Whatever is hidden has "secret" in it. */
@Tag("slow")
class NoTraceTest extends Story {
  private static final String SECRET = "secret";
  private static final String HEADER = "id,email,born,land,nino";

  @BeforeEach
  void people() {
    pipeline.hashKey(Hashes.KEY);
    table(
        "key: id, time: ts, where: land = 'GB', compute: {born: year(born)}, hash_columns: [id,"
            + " email], exclude_columns: [nino, land]");
    file(
        "items/a.csv",
        "Op,ts," + HEADER,
        "I,2024-03-01,secret1,secret@a,1990-05-17,GB,secret",
        "I,2024-03-01,secret2,secret@b,1991-05-17,GB,secret",
        "I,2024-03-01,secret3,secret@c,1992-05-17,FR,secret");
  }

  @AfterEach
  void lakeHasNothingHidden() {
    assertThat(Traces.of(SECRET, pipeline.lakeFolder())).isEmpty();
  }

  @Test
  void exportIsComparedAsTheSettingsLeaveIt() {
    run();
    Path export = folder.resolve("export.csv");
    String first = HEADER + "\nsecret1,secret@a,1990-01-01,GB,secret9\n";

    Folders.write(
        export, first + "secret2,secret@b,1991-05-17,GB,\nsecret3,secret,secret,FR,secret\n");
    assertThat(command(0, "verify", "items", "--against", export)).doesNotContain("Not compared");

    Folders.write(
        export,
        first
            + "secret2,secret@x,1991-05-17,GB,\n"
            + "secret3,,1992-01-01,GB,\n"
            + "secret4,,secret,GB,\n"
            + "secret,secret\n");
    assertThat(command(1, "verify", "items", "--against", export))
        .contains(
            Hashes.of("secret@x"),
            "id=" + Hashes.of("secret3"),
            "2 rows that cannot be read",
            "compute.born fails");

    Folders.write(export, "id,email\nsecret1,secret@a\n");
    assertThat(command(1, "verify", "items", "--against", export)).contains("no column 'land'");
  }

  @Test
  void otherCommandsShowNothingHidden() {
    file(
        "items/b.csv",
        "Op,ts," + HEADER,
        "I,2024-03-02,secret4,secret@d,secret,GB,secret",
        "secret,secret");
    assertThat(command(3, "run", "--dry-run")).contains("2 rejected");
    command(3, "run");
    Path old = folder.resolve("old.csv");
    Folders.write(
        old,
        HEADER
            + ",f,t\nsecret1,secret@old,1989-01-01,GB,secret,2020-01-01,2021-01-01\n"
            + "secret3,secret@c,1992-01-01,FR,secret,2020-01-01,2021-01-01\n");
    command(0, "import", "items", old, "--valid-from", "f", "--valid-to", "t");

    assertThat(query("select born from items__history where email = keyed_hash('secret@old')"))
        .containsExactly("1989");
    assertThat(query("select count(*) from items__history")).containsExactly("3");
    command(0, "dbt", "-o", folder.resolve("sources.yml"));
    assertThat(folder.resolve("sources.yml"))
        .content()
        .contains("email")
        .doesNotContain("nino", SECRET);
    command(0, "verify");
    command(0, "query", "from varve.runs");
    command(0, "report", "-o", folder.resolve("report.html"));
    assertThat(folder.resolve("report.html")).content().contains("items").doesNotContain(SECRET);
    pipeline.hashKey("another");
    assertThat(command(1, "query", "select keyed_hash('a')")).contains("another lake.hash_key");
  }

  @Test
  void killedRunLeavesNothingOnceTheNextHasRunAndNoLogQuotesBadInput() throws Exception {
    file("items/headless.csv", "secret,secret,secret@a", "secret,b,c");
    parquet(
        "items/c.parquet",
        "SELECT 'I' AS Op, 'a' AS id, 'GB' AS land, 'secretXX' AS nino, 'secretXX' AS email");
    damage(pipeline.sourceFolder().resolve("items/c.parquet"));
    file(
        "items/events.json",
        IntStream.range(0, 20_000)
            .mapToObj(
                i ->
                    "{\"id\":\"secret%d\",\"land\":\"GB\",\"nino\":%s}"
                        .formatted(i, i == 7 ? "secret" : "\"secret\""))
            .toArray(String[]::new));
    Path scratch = pipeline.lakeFolder().resolve(".scratch");

    try (ChildRun killed = ChildRun.start(pipeline)) {
      while (!hasDecodedRows(scratch)) {
        assertThat(killed.isAlive()).isTrue();
        Thread.sleep(3);
      }
    }
    assertThat(hasDecodedRows(scratch)).isTrue();
    try (ChildRun next = ChildRun.tracing(pipeline, Map.of())) {
      assertThat(next.await().output())
          .contains(
              "SELECT",
              "headless.csv: its first line does not name the key",
              "c.parquet: it is damaged")
          .doesNotContain(SECRET);
    }
    assertThat(scratch).isEmptyDirectory();
  }

  /** Makes a text invalid, which DuckDB reports by quoting it. */
  private static void damage(Path file) throws IOException {
    String bytes = Files.readString(file, ISO_8859_1);
    assertThat(bytes).contains("secretXX");
    Files.writeString(file, bytes.replace("secretXX", "secret\u00ff\u00ff"), ISO_8859_1);
  }

  private static boolean hasDecodedRows(Path scratch) {
    try (Stream<Path> files = Files.walk(scratch)) {
      return files.anyMatch(file -> file.toString().endsWith(".parquet"));
    } catch (IOException | UncheckedIOException changing) {
      return false;
    }
  }

  @CanIgnoreReturnValue
  private String command(int status, Object... arguments) {
    Command done =
        Command.varve(
            Stream.concat(Stream.of(arguments), Stream.of("-c", pipeline.settingsFile()))
                .toArray());
    String told = done.out() + done.err();
    assertThat(done.status()).as(told).isEqualTo(status);
    assertThat(told).doesNotContain(SECRET);
    return told;
  }
}
