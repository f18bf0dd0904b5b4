package dev.varve.upkeep;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.varve.DropOptions;
import dev.varve.ExitStatus;
import dev.varve.MaintainOptions;
import dev.varve.MaintainReport;
import dev.varve.QueryOptions;
import dev.varve.RetractOptions;
import dev.varve.testing.Format;
import dev.varve.testing.Horizons;
import dev.varve.testing.Pipeline;
import dev.varve.testing.Story;
import dev.varve.testing.Traces;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** keep_history, for tables of files. Values that are to expire have "secret" in them. */
class RetentionTest extends Story {
  private static final String HEADER = "Op,ts,id,v,w,BI_id";
  private static final String GAP = "__debezium_unavailable_value";
  private static final String KEEP = "key: id, time: ts, keep_history: 7y";
  private static final String MANUAL = KEEP + ", upkeep: {when: manual}";
  private final LocalDate recently = LocalDate.now(ZoneOffset.UTC).minusDays(3);

  private static final String[] OLD = {
    HEADER,
    "I,2001-01-01,1,secret,long,",
    "U,2002-01-01,1,live," + GAP + ",",
    "I,2001-01-01,secret-2,secret,secret,",
    "D,2002-01-01,secret-2,secret,,",
    "I,2001-01-01,secret-3,secret,moved,",
    "U,2003-01-01,4,four," + GAP + ",secret-3",
    "I,2001-01-01,5,ended lately,,"
  };

  @ParameterizedTest
  @EnumSource
  @Tag("slow")
  void expiredValuesLeaveEveryFileAndLiveRowsKeepTheirDates(Format format) {
    pipeline = Pipeline.in(folder, format);
    table(
        MANUAL
            + ", rewrite_below: 0"
            + format.markingModes().stream()
                .findFirst()
                .map(mode -> ", write_mode: " + mode)
                .orElse(""));
    file(
        "items/a.csv",
        Stream.of(OLD).filter(line -> !line.matches("[UD],.*")).toArray(String[]::new));
    run();
    file(
        "items/b.csv", Stream.of(OLD).filter(line -> !line.startsWith("I")).toArray(String[]::new));
    file(
        "items/c.csv",
        HEADER,
        "U,2001-06-01,,secret,,",
        "U," + recently + ",5,new,,",
        "U," + recently + ",,recent,,");
    run();
    assertThat(Traces.of("secret", pipeline.lakeFolder())).isNotEmpty();

    MaintainReport dry = varve().maintain(new MaintainOptions(true, List.of()));
    assertThat(query("select count(*) from items__history")).containsExactly("7");
    MaintainReport report = maintain();

    assertThat(Stream.of(dry, report))
        .allSatisfy(
            each ->
                assertThat(each.expiries())
                    .map(e -> List.of(e.versions(), e.changes(), e.rejects()))
                    .containsExactly(List.of(3L, 4L, 1L)));
    assertThat(Traces.of("secret", pipeline.lakeFolder())).isEmpty();
    List<String> kept =
        List.of(
            "1 | live | long | 2002-01-01T00:00:00Z",
            "4 | four | moved | 2003-01-01T00:00:00Z",
            "5 | ended lately | NULL | 2001-01-01T00:00:00Z",
            "5 | new | NULL | " + recently + "T00:00:00Z");
    assertThat(versions()).isEqualTo(kept);
    assertThat(query("select row from varve.rejects")).containsExactly("4");
    assertVerified();
    sound(varve().rebuild(List.of("items")));
    assertThat(versions()).isEqualTo(kept);
    assertThat(varve().explain("items", Map.of("id", "4")).row()).containsEntry("w", "moved");
    varve().erase("items", List.of(Map.of("id", "1")));
    assertThat(versions()).isEqualTo(kept.subList(1, 4));
    assertVerified();
  }

  @Test
  void oldInputRevivesNothingAndALaterInsertWorks() {
    table(KEEP);
    file("items/a.csv", OLD);
    assertThat(run().notes())
        .anyMatch(note -> note.startsWith("By keep_history, removed 3 versions, 4 changes"));
    List<String> kept = versions();

    file(
        "items/again.csv",
        Stream.of(OLD).filter(line -> !line.matches("[UD],.*|.*,5,.*")).toArray(String[]::new));
    assertThat(run().notes()).anyMatch(note -> note.contains("dropped 3 rows from before"));
    assertThat(versions()).isEqualTo(kept);
    assertThat(Traces.of("secret", pipeline.lakeFolder())).isEmpty();

    file("items/later.csv", HEADER, "I,2002-01-02,secret-2,back,,");
    run();
    assertThat(mirror("id", "v")).contains("secret-2 | back");
    assertVerified();
  }

  @Test
  @Tag("slow")
  void aSequenceTellsOldInputThatHasANewTime() {
    table("key: id, sequence: seq, keep_history: 7y");
    file("items/20010101-000000000.csv", "Op,seq,id,v", "I,1,1,a", "I,2,2,b");
    file("items/20020101-000000000.csv", "Op,seq,id,v", "D,3,1,", "D,4,2,");
    run();

    file("items/again.csv", "Op,seq,id,v", "I,1,1,a", "I,5,2,c");
    run();

    assertThat(mirror("id", "v")).containsExactly("2 | c");
  }

  @Test
  @Tag("slow")
  void aLateKeyChangeStillEndsItsOldKey() {
    file("items/a.csv", HEADER, "I,2024-03-01,1,a,,", "U,2024-03-05,2,b,,", "U,2024-03-06,2,c,,");
    run();
    Horizons.apply(pipeline, 9);

    file("items/late.csv", HEADER, "U,2024-03-02,2,secret,,1");
    run();

    assertThat(mirror("id", "v")).containsExactly("2 | c");
    assertThat(Traces.of("secret", pipeline.lakeFolder())).isEmpty();
    assertVerified();
  }

  @Test
  @Tag("slow")
  void nothingIsWrittenWhereNothingHasExpired() {
    table(KEEP);
    file("items/a.csv", HEADER, "I,2001-01-01,1,a,,", "U," + recently + ",1,b,,");
    run();
    Supplier<List<Path>> files = () -> Disk.files(pipeline.lakeFolder().resolve("main"));
    maintain();
    List<Path> before = files.get();

    run();

    assertThat(maintain().expiries()).isEmpty();
    assertThat(files.get()).isEqualTo(before);
    assertThat(pipeline.tables().exists("varve.expiries")).isFalse();
    assertThat(pipeline.tables().rowsAtEachCommit("main.items__history")).hasSize(1);
    assertThat(mirror("v")).containsExactly("b");
  }

  @Test
  @Tag("slow")
  void whatIsGoneCannotBeAskedForOrTakenBack() {
    table(KEEP);
    file("items/a.csv", OLD);
    file("items/b.csv", HEADER, "U," + recently + ",1,wrong," + GAP + ",");
    run();
    Supplier<List<String>> past =
        () ->
            query("select 1 from items", QueryOptions.asOf(Instant.parse("2001-06-01T00:00:00Z")));

    assertThatThrownBy(past::get).hasMessageContainingAll("keep_history", "horizon");
    assertThat(
            query(
                "select v from items where id = '1'",
                QueryOptions.asOf(Instant.now().minus(Duration.ofDays(9)))))
        .containsExactly("live");
    assertThat(problems(varve().retract("items", RetractOptions.of("items/a.csv"))))
        .contains("items/a.csv can no longer be taken back");
    sound(varve().retract("items", RetractOptions.of("items/b.csv")));
    assertThat(mirror("id", "v", "w")).contains("1 | live | long");

    table("key: id, time: ts");
    assertThat(run().notes()).anyMatch(note -> note.contains("are gone, and stay gone"));
    assertThatThrownBy(past::get).hasMessageContaining("keep_history");

    varve().drop("items", DropOptions.defaults());
    assertThat(pipeline.tables().rows("varve.expiries")).isEmpty();
  }

  @Test
  @Tag("slow")
  void maintainGoesByTheSettingsFileWhereItIsTheTables() {
    table(MANUAL);
    file("items/a.csv", OLD);
    run();

    table("key: id, time: ts");
    assertThat(maintain().expiries()).isEmpty();
    table("key: id, time: ts, keep_history: 1d");
    assertThat(maintain().expiries()).hasSize(1);
  }

  @Test
  @Tag("slow")
  void theHashOfARemovedKeyNeedsTheLakesKey() throws IOException {
    table(KEEP);
    String plain = Files.readString(pipeline.settingsFile());
    String keyed =
        plain.replace("path: lake", "path: lake, hash_key: 'a long and well kept phrase'");
    Files.writeString(pipeline.settingsFile(), keyed);
    file("items/a.csv", OLD);
    run();
    assertThat(
            query(
                "select count(*), count(*) filter (hash = sha256(salt || '[\"secret-2\"]')),"
                    + " count(hash_key) from varve.expiries where kind = 'key'"))
        .containsExactly("3 | 0 | 3");

    file("items/again.csv", HEADER, OLD[3]);
    Files.writeString(pipeline.settingsFile(), plain);
    assertThat(failingRun()).contains("lake.hash_key");
    Files.writeString(pipeline.settingsFile(), keyed);
    run();

    assertThat(mirror("id")).containsExactly("1", "4", "5");
  }

  @Test
  @Tag("slow")
  void aRowThatWentBackToItsValuesStaysInTheLoadsThatRepeatIt() {
    table("key: id, time: ts, loads: 'export_*'");
    for (int day : List.of(1, 4, 6, 12)) {
      file(
          "items/export_202403%02d.csv".formatted(day),
          "id,v",
          "1,a",
          day == 1 ? "2,secret" : "2,b",
          "3,c");
    }
    file("items/changes.csv", "Op,ts,id,v", "U,2024-03-02,1,secret");
    run();

    Horizons.apply(pipeline, 9);
    file("items/export_20240314.csv", "id,v", "1,a", "2,b", "3,c");
    run();

    assertThat(history("id", "v")).containsExactly("1 | a | 4..", "2 | b | 4..", "3 | c | 1..");
    assertThat(Traces.of("secret", pipeline.lakeFolder())).isEmpty();
    assertVerified();
  }

  @Test
  @Tag("slow")
  void aLoadsRejectStaysWhileItKeepsARowAlive() {
    table("key: id, time: ts, columns: {n: int}");
    file("items/LOAD00000001.csv", "ts,id,n", "2024-03-01,1,1", "2024-03-01,2,secret");
    run();
    file("items/LOAD00000001.csv", "ts,id,n", "2024-03-03,1,bad", "2024-03-03,2,2");
    run();

    assertThat(Horizons.apply(pipeline, 9).rejects()).isEqualTo(1);

    sound(varve().rebuild(List.of("items")));
    assertThat(history("id", "n")).containsExactly("1 | 1 | 1..", "2 | 2 | 3..");
    assertThat(Traces.of("secret", pipeline.lakeFolder())).isEmpty();
  }

  @Test
  @Tag("slow")
  void aPartialUpdateOfAnErasedRowIsStillKnownAfterThatRowHasExpired() {
    file(
        "items/a.csv",
        HEADER,
        "I,2024-03-01,1,bob,a,",
        "U,2024-03-02,1,ann,b,",
        "U,2024-03-03,2," + GAP + ",c,");
    run();
    varve().erase("items", List.of(Map.of("v", "ann")));
    Horizons.apply(pipeline, 9);

    file("items/b.csv", HEADER, "U,2024-03-12,1," + GAP + ",secret,");
    run();

    assertThat(Traces.of("secret", pipeline.lakeFolder())).isEmpty();
    assertVerified();
  }

  @ParameterizedTest
  @ValueSource(strings = {"6m", "12h", "0d", "7", "1.5y", "-1d", "soon"})
  void aPeriodThatIsTooShortOrUnclearIsRefused(String period) {
    table("key: id, keep_history: " + period);

    assertThatThrownBy(pipeline::run).hasMessageContainingAll("keep_history", "18mo");
  }

  private MaintainReport maintain() {
    MaintainReport report = varve().maintain(MaintainOptions.defaults());
    assertThat(report.exitStatus()).as("%s", report).isEqualTo(ExitStatus.DONE);
    return report;
  }

  private List<String> versions() {
    return pipeline.tables().lines("main.items__history", "id", "v", "w", "_valid_from");
  }
}
