package dev.varve.files;

import static org.assertj.core.api.Assertions.assertThat;

import dev.varve.Erasure;
import dev.varve.Explanation;
import dev.varve.Explanation.Fate;
import dev.varve.Explanation.Step;
import dev.varve.KeyCounts;
import dev.varve.RetractOptions;
import dev.varve.TableReport;
import dev.varve.testing.Story;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** The changelog stores a row once, however many loads repeat it. */
class RepeatedLoadsTest extends Story {
  @BeforeEach
  void takeExportsAsLoads() {
    table("key: id, time: ts, loads: 'export_*'");
  }

  @Test
  void aReloadStoresOnlyWhatDiffers() {
    load(1, "1,a", "2,b", "3,c");
    run();
    load(2, "4,d", "2,B", "1,a");

    TableReport report = run();

    assertThat(report.keys()).isEqualTo(new KeyCounts(1, 1, 0, 1, 1));
    assertThat(report.rowsLogged()).isEqualTo(3);
    assertThat(report.notes()).anyMatch(note -> note.contains("had 1 of these rows"));
    assertThat(stored()).containsExactly("1 | a", "2 | B", "2 | b", "3 | c", "4 | d");
    assertThat(history("id", "v"))
        .containsExactly(
            "1 | a | 1..", "2 | B | 2..", "2 | b | 1..2", "3 | c | 1..2", "4 | d | 2..");
    assertVerified();
  }

  @Test
  void aLateChangeEndsAtTheNextLoadThatRepeatedTheRow() {
    IntStream.of(1, 3, 5, 7).forEach(day -> load(day, "1,a"));
    run();
    file("items/late.csv", "Op,ts,id,v", "U,2024-03-04,1,late");
    run();

    assertThat(stored()).containsExactly("1 | a", "1 | late");
    assertThat(history("v")).containsExactly("a | 1..4", "a | 5..", "late | 4..5");
    assertVerified();
  }

  @Test
  void aChangeDuringALoadThatRepeatedTheRowIsNoEarlierThanThatLoad() {
    IntStream.of(1, 3, 5).forEach(day -> load(day, "1,a"));
    run();
    file("items/20240303-000500000.csv", "Op,ts,id,v", "U,2024-03-02 23:55,1,during");
    run();

    assertThat(history("v")).containsExactly("a | 1..3", "a | 5..", "during | 3..5");
  }

  @Test
  void rowsOutlastTheRetractionOfTheLoadThatStoredThem() {
    file("items/export_20240301.csv", "id,v,extra", "1,a,", "2,b,x");
    load(2, "1,a", "2,b");
    load(3, "1,a", "2,b");
    run();

    sound(varve().retract("items", RetractOptions.of("items/export_20240301.csv")));

    assertThat(history("id", "v")).containsExactly("1 | a | 2..", "2 | b | 2..");
    assertThat(pipeline.lake().types("main.items")).doesNotContainKey("extra");
    assertVerified();

    sound(varve().retract("items", RetractOptions.of("items/export_20240301.csv").withUndo(true)));

    assertThat(history("id", "extra"))
        .containsExactly("1 | NULL | 1..", "2 | NULL | 2..", "2 | x | 1..2");
    assertVerified();
  }

  @Test
  void aBatchThatStoredNothingCanBeRetracted() {
    load(1, "1,a", "2,b");
    run();
    load(2, "1,a");
    run();

    TableReport report =
        sound(varve().retract("items", RetractOptions.of().withBatches(List.of(2L))));

    assertThat(report.notes()).anyMatch(note -> note.contains("Retracted 1 row"));
    assertThat(mirror("id")).containsExactly("1", "2");
  }

  @Test
  void aValueThatIsSpeltOtherwiseIsStored() {
    load(1, "1,1.5", "2,2.25");
    load(2, "1,1.50", "2,2.25");
    run();
    load(3, "1,1.50", "2,n/a");
    run();

    assertThat(history("id", "v"))
        .containsExactly("1 | 1.5 | 1..2", "1 | 1.50 | 2..", "2 | 2.25 | 1..3", "2 | n/a | 3..");
  }

  @Test
  void stampsOfRepeatedRowsAreReadAgainInAnotherZone() {
    file("items/LOAD00000001.csv", "ts,id,v", "1.3.2024 10:00,1,a", "1.3.2024 10:01,2,b");
    run();
    file("items/LOAD00000001.csv", "ts,id,v", "2.3.2024 10:00,1,a");
    run();
    table("key: id, time: ts, loads: 'export_*', time_zone: Europe/Berlin");
    sound(varve().rebuild(List.of("items")));

    assertThat(query("select _valid_to from items__history where id = 2"))
        .containsExactly("2024-03-02 09:00:00+00");
    assertThat(stored()).containsExactly("1 | a", "2 | b");
  }

  @Test
  void aKeyThatAReloadHasTwiceIsNoticedBesideARepeatedRow() {
    load(1, "1,a", "2,b");
    run();
    load(2, "1,other", "1,a", "2,b");
    assertThat(failingRun()).contains("different rows under one key", "id=1");

    table("key: id, time: ts, loads: 'export_*', duplicates: latest");
    run();
    assertThat(history("id", "v")).containsExactly("1 | a | 1..", "2 | b | 1..");
  }

  @Test
  void explainSumsUpTheConfirmations() {
    IntStream.rangeClosed(1, 6).forEach(day -> load(day, "1," + (day < 5 ? "a" : "b")));
    run();

    List<Step> steps = varve().explain("items", Map.of("id", "1")).steps();

    assertThat(steps)
        .extracting(Step::fate)
        .containsExactly(Fate.OPENED, Fate.UNCHANGED, Fate.OPENED, Fate.UNCHANGED);
    assertThat(steps.get(1).time()).isEqualTo("2024-03-02T00:00:00Z");
    assertThat(steps.get(1).confirmations())
        .isEqualTo(new Explanation.Confirmations(3, Instant.parse("2024-03-04T00:00:00Z")));
    assertThat(steps.get(3).origin()).contains("export_20240306.csv");
  }

  @Test
  void anErasureNamesTheFilesThatOnlyRepeatedTheKey() {
    load(1, "1,a", "2,b");
    load(2, "1,a", "2,b");
    load(3, "2,b");
    run();

    Erasure erasure = varve().erase("items", List.of(Map.of("id", "1")));

    assertThat(erasure.sources())
        .containsExactly("items/export_20240301.csv", "items/export_20240302.csv");
    load(4, "1,a", "2,b");
    run();
    sound(varve().rebuild(List.of("items")));
    assertThat(history("id", "v")).containsExactly("2 | b | 1..");
    assertVerified();
  }

  @Test
  void anErasureKeepsTheRowsOfAShorterFileThatALaterLoadRepeats() {
    load(1, "1,a", "2,b");
    load(2, "1,a", "2,b");
    run();
    load(1, "1,a", "2,b", "3,c");
    run();

    varve().erase("items", List.of(Map.of("id", "2")));
    sound(varve().rebuild(List.of("items")));

    assertThat(history("id", "v")).containsExactly("1 | a | 1..", "3 | c | 1..2");
    assertVerified();
  }

  @Test
  void rowsThatWereStoredOnceAllStayWhenTheTableBecomesAppendOnly() {
    table("mode: replace, loads: 'export_*'");
    IntStream.rangeClosed(1, 3).forEach(day -> load(day, "1,a", "1,a"));
    run();
    assertThat(stored()).hasSize(2);

    table("mode: append, loads: 'export_*'");
    sound(varve().rebuild(List.of("items")));
    assertThat(mirror("id")).hasSize(6);
  }

  @Test
  void rebuildShedsTheRepeatsThatWereStored() {
    table("mode: append, loads: 'export_*'");
    IntStream.rangeClosed(1, 5).forEach(day -> load(day, "1,a", "2,b" + day / 4));
    run();
    assertThat(stored()).hasSize(10);

    table("key: id, loads: 'export_*'");
    sound(varve().rebuild(List.of("items")));

    assertThat(stored()).containsExactly("1 | a", "2 | b0", "2 | b1");
    assertThat(history("v")).containsExactly("a | 1..", "b0 | 1..4", "b1 | 4..");
    assertVerified();
  }

  private void load(int day, String... rows) {
    file(
        "items/export_202403%02d.csv".formatted(day),
        Stream.concat(Stream.of("id,v"), Stream.of(rows)).toArray(String[]::new));
  }

  private List<String> stored() {
    return pipeline.tables().lines("main.items__changes", "id", "v");
  }
}
