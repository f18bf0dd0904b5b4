package dev.varve.upkeep;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.varve.QueryOptions;
import dev.varve.testing.Command;
import dev.varve.testing.Folders;
import dev.varve.testing.Format;
import dev.varve.testing.Pipeline;
import dev.varve.testing.Story;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Instant;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** Lakes that are moved, copied, or restored from a backup. */
@Tag("slow")
class MoveTest extends Story {
  private static final String HEADER = "Op,ts,id,v";
  private static final String SETTINGS = "defaults: {key: id, time: ts, rewrite_below: 1, %s}";
  private static final List<String> TABLES =
      List.of("main.items", "main.items__history", "main.items__changes");

  private Instant afterFirstRun;

  @ParameterizedTest
  @CsvSource({
    "ICEBERG, write_mode: position_deletes",
    "ICEBERG, write_mode: deletion_vectors",
    "DELTA, write_mode: deletion_vectors",
    "DELTA, 'properties: {delta.compatibility.symlinkFormatManifest.enabled: true}'",
    "HUDI, partition_by: [v]"
  })
  void aCopyWithItsSourceGoesOnByItself(Format format, String setting) throws IOException {
    Path original = fill(format, setting);
    assertThat(pipeline.tables().deadRows("main.items") > 0).isEqualTo(setting.contains("mode"));
    List<List<List<String>>> commits = commits();
    Map<Path, Integer> untouched = hashes(original);
    Path copy = folder.resolve("a copy's place");
    copy(original, copy, file -> true);
    pipeline = Pipeline.in(copy, format).settings(SETTINGS.formatted(setting));

    if (format == Format.ICEBERG) {
      Map<Path, Integer> before = hashes(copy);
      for (String command :
          List.of("run", "maintain", "erase items id=1 --yes", "drop items --yes", "status")) {
        assertThat(command(command))
            .returns(1, Command::status)
            .satisfies(done -> assertThat(done.err()).contains("copied", "'varve recover'"));
      }
      assertThat(hashes(copy)).isEqualTo(before);
    }
    assertThat(command("recover").status()).isZero();
    assertThat(command("recover").out()).startsWith("Nothing to recover");

    assertThat(hashes(original)).isEqualTo(untouched);
    Folders.delete(original);
    assertThat(commits()).isEqualTo(commits);
    assertThat(query("select distinct v from items", QueryOptions.atCommit(afterFirstRun)))
        .containsExactly("a", "b", "c", "secret");
    assertNoFileHolds(original.toString());

    file("items/c.csv", HEADER, "U,2024-03-03,4,y");
    assertThat(run().rowsLogged()).isOne();
    varve().erase("items", List.of(Map.of("id", "2")));
    assertThat(mirror("id", "v")).hasSize(37).contains("1 | x", "4 | y", "5 | c");
    assertNoFileHolds("secret");
    assertVerified();
  }

  @Test
  void aCopyThatLacksItsCatalogOrATableIsRecoveredToo() throws IOException {
    Path original = fill(Format.ICEBERG, "");
    for (String missing : List.of("catalog.db", "/items__history/")) {
      // The original lies within this lake, and is still no part of it.
      Path copy = missing.equals("catalog.db") ? folder.resolve("copy") : folder;
      copy(original.resolve("lake"), copy, file -> !file.toString().contains(missing));

      assertThat(Command.varve("query", "--lake", copy, "from items").err()).contains("copied");
      assertThat(Command.varve("recover", "--lake", copy).status()).isZero();

      assertThat(Format.ICEBERG.tables(copy).lines("main.items", "v"))
          .hasSize(38)
          .containsOnly("c", "secret", "x");
      assertThat(Format.ICEBERG.tables(copy).exists("main.items__history"))
          .isEqualTo(missing.equals("catalog.db"));
    }
  }

  /** In the order that docs/how-to/backup.md gives, with a run after each step. */
  @ParameterizedTest
  @EnumSource
  void aBackupBesideARunningJobCanBeRestored(Format format) throws IOException {
    Path lake = fill(format, "").resolve("lake");
    Path backup = folder.resolve("backup");
    Predicate<String> isLog =
        path -> path.matches("[^/]+/[^/]+/(metadata|_delta_log|\\.hoodie)/.*");
    Predicate<String> isChangelog = path -> path.contains("__changes/");
    Predicate<String> isOwn = path -> path.startsWith("varve/");
    int id = 10;
    for (Predicate<String> step :
        List.of(
            isLog.and(isChangelog.or(isOwn).negate()),
            isLog.and(isChangelog),
            isLog.and(isOwn),
            isLog.negate().and(path -> !path.equals("catalog.db")))) {
      copy(lake, backup, file -> step.test(lake.relativize(file).toString()));
      file("items/" + ++id + ".csv", HEADER, "U,2024-03-" + id + ",1,v" + id);
      run();
    }
    List<String> history = history("id", "v");

    Folders.delete(lake);
    Files.move(backup, lake);
    assertThat(command("recover").status()).isZero();
    assertThat(run().rowsLogged()).isEqualTo(3);

    assertThat(history("id", "v")).isEqualTo(history);
    assertVerified();
  }

  /** Returns the folder with the source, the lake and the settings. */
  private Path fill(Format format, String setting) {
    Path original = folder.resolve("original");
    pipeline = Pipeline.in(original, format).settings(SETTINGS.formatted(setting));
    file(
        "items/LOAD00000001.csv",
        "ts,id,v\n2024-03-01,1,a\n2024-03-01,2,secret\n2024-03-01,3,b",
        // A file with a large share of dead rows would be written again.
        IntStream.range(4, 40).mapToObj(id -> "2024-03-01," + id + ",c").collect(joining("\n")));
    run();
    afterFirstRun = Instant.now();
    file("items/b.csv", HEADER, "U,2024-03-02,1,x", "D,2024-03-02,3,");
    run();
    return original;
  }

  /** As most tools do, it gives each file a new time. */
  private static void copy(Path from, Path to, Predicate<Path> chosen) throws IOException {
    for (Path file : Disk.files(from).stream().filter(chosen).toList()) {
      Path target = to.resolve(from.relativize(file));
      Folders.create(target.getParent());
      Files.setLastModifiedTime(Files.copy(file, target), FileTime.from(Instant.now()));
    }
  }

  private List<List<List<String>>> commits() {
    return TABLES.stream()
        .map(
            table ->
                pipeline.tables().rowsAtEachCommit(table).stream()
                    .map(rows -> rows.stream().map(row -> row.line("id", "v")).sorted().toList())
                    .toList())
        .toList();
  }

  /** The changelog's marker names the source's folder, which is not the lake's. */
  private void assertNoFileHolds(String text) {
    assertThat(Disk.files(pipeline.lakeFolder()))
        .filteredOn(file -> !file.endsWith("catalog.db"))
        .noneMatch(
            file -> dev.varve.repair.Disk.contents(file).replace(text + "/raw", "").contains(text));
  }

  private static Map<Path, Integer> hashes(Path folder) throws IOException {
    Map<Path, Integer> hashes = new TreeMap<>();
    for (Path file : Disk.files(folder)) {
      hashes.put(file, Arrays.hashCode(Files.readAllBytes(file)));
    }
    return hashes;
  }

  private Command command(String words) {
    return Command.varve(
        Stream.concat(Stream.of(words.split(" ", -1)), Stream.of("-c", pipeline.settingsFile()))
            .toArray());
  }
}
