package dev.varve.upkeep;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.varve.RunOptions;
import dev.varve.Settings;
import dev.varve.Varve;
import dev.varve.Watch;
import dev.varve.testing.Command;
import dev.varve.testing.Folders;
import dev.varve.testing.Format;
import dev.varve.testing.Pipeline;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** A lake whose catalog is lost, damaged or outdated. Each source file is gone once it is taken. */
@Tag("slow")
class RecoverTest {
  private static final String SETTINGS = "defaults: {key: [id], time: ts}";

  @TempDir Path folder;
  private Pipeline pipeline;
  private Path catalog;
  private int day;

  @BeforeEach
  void makeLake() {
    pipeline = Pipeline.in(folder).settings(SETTINGS);
    catalog = pipeline.lakeFolder().resolve("catalog.db");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "lost",
        "empty",
        "no database",
        "half overwritten",
        "one run behind",
        "three runs behind"
      })
  void nothingIsWrittenUntilTheCatalogIsRecovered(String harm) throws IOException {
    take(1);
    byte[] threeBehind = Files.readAllBytes(catalog);
    take(2);
    take(3);
    byte[] oneBehind = Files.readAllBytes(catalog);
    take(4);
    byte[] overwritten = Files.readAllBytes(catalog);
    Arrays.fill(overwritten, 4096, overwritten.length, (byte) 7);
    switch (harm) {
      case "lost" -> Files.delete(catalog);
      case "empty" -> Files.write(catalog, new byte[0]);
      case "no database" -> Files.writeString(catalog, "not SQLite\n".repeat(100));
      case "half overwritten" -> Files.write(catalog, overwritten);
      case "one run behind" -> Files.write(catalog, oneBehind);
      default -> Files.write(catalog, threeBehind);
    }
    offer(5);
    Disk.age(pipeline.lakeFolder());
    List<Path> before = tableFiles();

    for (String command :
        List.of("run", "maintain", "rebuild items", "retry", "erase items id=1 --yes", "status")) {
      Command refused = varve(command);
      assertThat(refused.status()).as(command).isOne();
      assertThat(refused.err()).as(command).contains("'varve recover'");
    }
    assertThat(tableFiles()).isEqualTo(before);

    assertThat(succeed("recover").out()).contains("main.items__changes: ");
    succeed("run");
    succeed("maintain");
    assertHolds(1, 2, 3, 4, 5);
    assertThat(succeed("recover").out()).startsWith("Nothing to recover");
  }

  @Test
  void aCatalogFromBeforeAnErasureDoesNotBringTheKeyBack() throws IOException {
    take(1);
    take(2);
    byte[] older = Files.readAllBytes(catalog);
    succeed("erase items id=1 --yes");
    Files.write(catalog, older);

    assertThat(varve("run").err()).contains("'varve recover'");
    succeed("recover");
    take(1);

    assertHolds(2);
  }

  @Test
  void aCatalogFromBeforeUpkeepIsNoticed() throws IOException {
    pipeline.settings("defaults: {key: [id], time: ts, upkeep: {when: manual, keep_commits: 1}}");
    take(1);
    take(2);
    byte[] older = Files.readAllBytes(catalog);
    succeed("maintain");
    Files.write(catalog, older);

    assertThat(varve("run").err()).contains("'varve recover'");
    succeed("recover");

    assertHolds(1, 2);
  }

  @Test
  void aWatchNoticesThatItsCatalogWasReplaced() throws IOException {
    take(1);
    byte[] older = Files.readAllBytes(catalog);
    take(2);
    Queue<List<String>> problems = new ConcurrentLinkedQueue<>();
    Varve varve = Varve.open(Settings.load(pipeline.settingsFile()).with("interval", "1s"));
    try (Watch unused =
        varve.watch(RunOptions.defaults(), round -> problems.add(round.problems()))) {
      await().until(() -> !problems.isEmpty());
      Files.write(catalog, older);
      offer(3);
      await().until(() -> problems.toString().contains("'varve recover'"));
    }
    succeed("recover");
    succeed("run");

    assertHolds(1, 2, 3);
  }

  @Test
  void aCommitThatTheCatalogRefusedIsNotTakenForOneThatItForgot() throws SQLException, IOException {
    take(1);
    inCatalog(
        "CREATE TRIGGER refuse BEFORE UPDATE ON iceberg_tables WHEN old.table_name ="
            + " 'items__changes' BEGIN SELECT RAISE(FAIL, 'outage'); END");
    offer(2);
    assertThat(varve("run").err()).contains("Cannot commit to main.items__changes");
    inCatalog("DROP TRIGGER refuse");

    assertThat(succeed("recover").out()).startsWith("Nothing to recover");
    pipeline.remove("items");
    take(3);
    Files.delete(catalog);
    succeed("recover");

    assertHolds(1, 3);
    Disk.age(pipeline.lakeFolder());
    assertThat(succeed("maintain").err()).containsPattern("items__changes: .*removed \\d+ orphan");
    assertThat(tableFiles()).noneMatch(file -> file.toString().endsWith(".pending"));
    assertHolds(1, 3);
  }

  @Test
  void aDroppedMirrorIsMadeAgainAndItsFilesAreKept() throws SQLException {
    take(1);
    take(2);
    inCatalog("DELETE FROM iceberg_tables WHERE table_name = 'items'");
    List<Path> dropped = Disk.files(pipeline.lakeFolder().resolve("main/items"));

    take(3);
    Disk.age(pipeline.lakeFolder());
    succeed("maintain");

    assertHolds(1, 2, 3);
    assertThat(dropped).allMatch(Files::exists);
  }

  @Test
  void anErasureNamesWhatAnEarlierTableHasLeftInTheFolder() throws SQLException, IOException {
    take(1);
    inCatalog("DELETE FROM iceberg_tables WHERE table_name = 'items'");
    List<Path> dropped = Disk.files(pipeline.lakeFolder().resolve("main/items"));
    take(2);

    Command refused = varve("erase items id=1 --yes");
    assertThat(refused.status()).isOne();
    assertThat(dropped).allMatch(Files::exists);
    for (Path file : dropped) {
      if (refused.err().contains(file.getFileName().toString())) {
        Files.delete(file);
      }
    }
    succeed("erase items --yes");

    assertThat(dropped).noneMatch(Files::exists);
    assertHolds(2);
  }

  @Test
  void anErasureWaitsForAMirrorThatTheCatalogHasLost() throws SQLException {
    take(1);
    take(2);
    inCatalog("DELETE FROM iceberg_tables WHERE table_name = 'items'");

    Command refused = varve("erase items id=1 --yes");
    assertThat(refused.status()).isOne();
    assertThat(refused.err()).contains("does not list [main.items]", "'varve recover'");
    succeed("recover");
    succeed("run");

    assertHolds(2);
  }

  @Test
  void theLatestOfTwoTablesInAFolderIsRecoveredAndARenamedOneIsNotListedTwice()
      throws SQLException {
    take(1);
    take(2);
    inCatalog("UPDATE iceberg_tables SET table_name = 'kept' WHERE table_name = 'items'");
    assertThat(succeed("recover").out()).startsWith("Nothing to recover");
    take(3);
    inCatalog("DELETE FROM iceberg_tables");

    succeed("recover");

    assertHolds(1, 2, 3);
  }

  @Test
  void aDroppedChangelogCanBeBroughtBack() throws SQLException {
    take(1);
    inCatalog("DELETE FROM iceberg_tables WHERE table_name = 'items__changes'");
    offer(2);

    assertThat(varve("run").err()).contains("main.items__changes", "'varve drop'");
    assertThat(succeed("recover --json").out())
        .isEqualToIgnoringNewLines(
            "{\"added\":[\"main.items__changes\"],\"updated\":[],\"moved\":[],\"notes\":[]}");
    succeed("run");

    assertHolds(1, 2);
  }

  @ParameterizedTest
  @EnumSource(names = {"DELTA", "HUDI"})
  void aLostLogCostsNoFileAndNoHistory(Format format) {
    pipeline = Pipeline.in(folder, format).settings(SETTINGS);
    take(1);
    assertThat(succeed("recover").out()).startsWith("Nothing to recover");
    String log = format == Format.DELTA ? "_delta_log" : ".hoodie";
    Folders.delete(pipeline.lakeFolder().resolve("main/items__changes/" + log));
    offer(2);

    assertThat(varve("run").err()).contains("the changelog that it was made from is gone");
    assertThat(pipeline.tables().lines("main.items__history", "id")).containsExactly("1");

    Folders.delete(pipeline.lakeFolder().resolve("main/items/" + log));
    Folders.delete(pipeline.lakeFolder().resolve("main/items__history/" + log));
    List<Path> old = Disk.files(pipeline.lakeFolder().resolve("main"));
    varve("run");
    Disk.age(pipeline.lakeFolder());
    succeed("maintain");
    assertThat(old).isNotEmpty().allMatch(Files::exists);
  }

  @Test
  void aFolderWithoutALakeIsLeftAlone() {
    Command refused = varve("recover");

    assertThat(refused.status()).isEqualTo(2);
    assertThat(refused.err()).contains("There are no tables in");
    assertThat(pipeline.lakeFolder()).doesNotExist();
  }

  private void offer(int id) {
    day++;
    pipeline.write("items/" + day + ".csv", "Op,ts,id\nI,2024-03-0" + day + "," + id + "\n");
  }

  private void take(int id) {
    offer(id);
    succeed("run");
    pipeline.remove("items");
  }

  private void assertHolds(Integer... ids) {
    for (String table : List.of("main.items", "main.items__history", "main.items__changes")) {
      assertThat(pipeline.tables().lines(table, "id"))
          .as(table)
          .isEqualTo(Stream.of(ids).map(String::valueOf).toList());
    }
    succeed("verify");
  }

  private List<Path> tableFiles() {
    return Stream.of("main", "varve")
        .flatMap(name -> Disk.files(pipeline.lakeFolder().resolve(name)).stream())
        .toList();
  }

  private void inCatalog(String sql) throws SQLException {
    try (var connection = DriverManager.getConnection("jdbc:sqlite:" + catalog);
        var statement = connection.createStatement()) {
      statement.execute(sql);
    }
  }

  private Command succeed(String command) {
    Command done = varve(command);
    assertThat(done.status()).as("%s: %s", command, done).isZero();
    return done;
  }

  private Command varve(String command) {
    List<Object> words = new ArrayList<>(List.of(command.split(" ")));
    words.addAll(List.of("-c", pipeline.settingsFile()));
    return Command.varve(words.toArray());
  }
}
