package dev.varve.files;

import static org.assertj.core.api.Assertions.assertThat;

import dev.varve.KeyCounts;
import dev.varve.QueryOptions;
import dev.varve.RunOptions;
import dev.varve.testing.Story;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.attribute.FileTime;
import java.time.Instant;
import java.util.List;
import org.junit.jupiter.api.Test;

/** The rules of full loads that the model leaves out: undated loads, exports, stops and no key. */
class LoadsTest extends Story {
  @Test
  void undatedReloadFollowsTheNewestChange() {
    table("key: id, columns: [id, name]");
    file("items/LOAD00000001.csv", "1,a", "2,b");
    file("items/20240302-000000000.csv", "U,1,changed", "I,3,c");
    assertThat(run().notes()).anyMatch(note -> note.contains("1970-01-01"));
    file("items/LOAD00000001.csv", "1,reloaded", "3,c");

    assertThat(run().keys()).isEqualTo(new KeyCounts(0, 1, 0, 1, 1));
    assertThat(mirror("id", "name")).containsExactly("1 | reloaded", "3 | c");
    assertThat(query("select _valid_to from items__history where id = 2"))
        .containsExactly("2024-03-02 00:00:00.000001+00");
  }

  @Test
  void modificationTimeDatesALoadOnlyBesideChangesWhoseClocksAgree() throws IOException {
    table("key: id, columns: [id, name]");
    file("items/LOAD00000001.csv", "1,loaded");
    file("items/20240302-000000000.csv", "U,1,older");
    touch("items/LOAD00000001.csv", "2024-03-05T00:00:00Z");
    touch("items/20240302-000000000.csv", "2024-03-02T00:01:00Z");
    run();

    assertThat(history("name")).containsExactly("loaded | 5..", "older | 2..5");
  }

  @Test
  void loadTimeOverridesButCannotDateTwoLoads() {
    table("key: id, load_time: 2024-03-07");
    file("items/LOAD00000001.csv", "id,name", "1,a");
    run();
    assertThat(history("name")).containsExactly("a | 7..");

    file("items/LOAD00000001.csv", "id,name", "1,b");
    assertThat(failingRun()).contains("load_time");
  }

  @Test
  void undatedPartCountsOnlyIfItWasWrittenAgain() throws IOException {
    table("key: id");
    file("items/LOAD00000001.csv", "id,name", "1,a");
    file("items/LOAD00000002.csv", "id,name", "2,b");
    file("items/LOAD00000003.csv", "id,name", "3,c");
    run();
    file("items/LOAD00000001.csv", "id,name", "1,new");
    touch("items/LOAD00000002.csv", "2031-01-01T00:00:00Z");
    run();

    assertThat(mirror("id", "name")).containsExactly("1 | new", "2 | b");
  }

  @Test
  void reloadWhoseFirstPartIsUnchangedIsStillOne() throws IOException {
    table("key: id");
    file("items/LOAD00000001.csv", "id,name", "1,a");
    file("items/LOAD00000002.csv", "id,name", "2,b", "3,c");
    run();
    file("items/LOAD00000002.csv", "id,name", "2,new");
    assertThat(run().notes()).anyMatch(note -> note.contains("waits"));
    touch("items/LOAD00000001.csv", "2031-01-01T00:00:00Z");
    run();

    assertThat(mirror("id", "name")).containsExactly("1 | a", "2 | new");
  }

  @Test
  void undatedSegmentsThatArriveApartAreOneLoad() {
    pipeline.settings("tables: {items: {key: id}}");
    file("items/p1/LOAD00000001.csv", "id", "1");
    run();
    file("items/p2/LOAD00000001.csv", "id", "2");
    run();
    assertThat(mirror("id")).containsExactly("1", "2");

    file("items/p1/LOAD00000001.csv", "id", "3");
    run();
    assertThat(mirror("id")).containsExactly("1", "2", "3");
    file("items/p2/LOAD00000001.csv", "id", "2");
    run();
    assertThat(mirror("id")).containsExactly("2", "3");
  }

  @Test
  void dailyExportsAreLoadsInWhateverOrderTheyCome() {
    table("key: id, loads: 'export_*'");
    file("items/export_2024-03-03/part-0.csv", "id,name", "1,b");
    file("items/export_2024-03-03/part-1.csv", "id,name", "3,c");
    run();
    file("items/export_20240301.csv", "id,name", "1,a", "2,gone");
    run();

    assertThat(history("id", "name"))
        .containsExactly("1 | a | 1..3", "1 | b | 3..", "2 | gone | 1..3", "3 | c | 3..");
    assertThat(
            query("select id from items", QueryOptions.asOf(Instant.parse("2024-03-02T00:00:00Z"))))
        .containsExactly("1", "2");
  }

  @Test
  void reloadWaitsToSettleWhileChangesGoOn() {
    table("key: id, time: ts, settle: 1h");
    file("items/LOAD00000001.csv", "ts,id", "2024-03-01,1", "2024-03-01,2");
    run();
    file("items/LOAD00000001.csv", "ts,id", "2024-03-05,1");
    file("items/a.csv", "Op,ts,id", "I,2024-03-06,3");
    run();
    assertThat(mirror("id")).containsExactly("1", "2", "3");

    file("items/_SUCCESS");
    run();
    assertThat(mirror("id")).containsExactly("1", "3");
  }

  @Test
  void unreadablePartHoldsDeletesBackUntilItIsMended() {
    file("items/LOAD00000001.csv", "ts,id", "2024-03-01,1", "2024-03-01,2", "2024-03-01,3");
    run();
    file("items/LOAD00000001.csv", "ts,id", "2024-03-05,1");
    file("items/LOAD00000002.csv", "ts,id", "2024-03-05,\"2");
    assertThat(failingRun()).contains("LOAD00000002.csv");
    assertThat(failingRun()).contains("LOAD00000002.csv");
    assertThat(mirror("id")).containsExactly("1", "2", "3");

    file("items/LOAD00000002.csv", "ts,id", "2024-03-05,2");
    run();
    assertThat(mirror("id")).containsExactly("1", "2");
  }

  @Test
  void partThatComesAheadOfItsLoadMendsNothing() {
    file("items/LOAD00000001.csv", "ts,id,name", "2024-03-01,1,bolt");
    file("items/LOAD00000002.csv", "ts,id,name", "2024-03-01,2,nut", "soon,3,cog");
    pipeline.run();

    file("items/LOAD00000002.csv", "ts,id,name", "2024-03-05,2,screw");
    run();
    assertThat(mirror("name")).containsExactly("bolt", "nut");

    file("items/LOAD00000001.csv", "ts,id,name", "2024-03-05,1,bolt");
    run();
    assertThat(mirror("name")).containsExactly("bolt", "screw");
    assertThat(pipeline.lake().lines("main.items__history", "name"))
        .containsExactly("bolt", "nut", "screw");
  }

  @Test
  void partWithoutTimesThatComesAheadStillJoinsItsLoad() {
    file("items/LOAD00000001.csv", "id,name", "1,bolt");
    file("items/LOAD00000002.csv", "id,name", "2,nut", ",cog");
    pipeline.run();
    file("items/LOAD00000002.csv", "id,name", "2,screw");
    run();

    file("items/LOAD00000001.csv", "id,name", "1,pin");
    run();

    assertThat(mirror("name")).containsExactly("pin", "screw");
  }

  @Test
  void unreadableSegmentHoldsItsNeighboursDeletesBack() {
    file("items/S1_LOAD00000001.csv", "ts,id", "2024-03-01,1");
    file("items/S2_LOAD00000001.csv", "ts,id", "2024-03-01,2");
    run();
    file("items/S1_LOAD00000001.csv", "ts,id", "2024-03-05,1");
    file("items/S2_LOAD00000001.csv", "ts,id", "2024-03-05,\"2");

    assertThat(failingRun()).contains("S2_LOAD00000001.csv");
    assertThat(mirror("id")).containsExactly("1", "2");
  }

  @Test
  void emptyReloadIsHeldUntilAccepted() {
    file("items/LOAD00000001.csv", "ts,id", "2024-03-01,1");
    run();
    file("items/LOAD00000001.csv", "ts,id");
    assertThat(failingRun()).contains("is empty", "--accept-load main.items");
    assertThat(pipeline.lake().rows("main.items__changes")).hasSize(1);

    sound(pipeline.run(RunOptions.defaults().withAcceptedLoads(List.of("items"))));
    assertThat(mirror("id")).isEmpty();
  }

  @Test
  void guardCountsWhatChangesHaveDeletedAlready() {
    parquet(
        "items/LOAD00000001.parquet",
        "SELECT TIMESTAMP '2024-03-01' AS ts, range AS id FROM range(300)");
    run();
    parquet(
        "items/a.parquet",
        "SELECT 'D' AS Op, TIMESTAMP '2024-03-02' AS ts, range AS id FROM range(10, 300)");
    parquet(
        "items/LOAD00000001.parquet",
        "SELECT TIMESTAMP '2024-03-03' AS ts, range AS id FROM range(9)");

    assertThat(run().keys()).isEqualTo(new KeyCounts(0, 0, 290, 1, 9));
  }

  @Test
  void confirmedRowIsNotWrittenAgain() {
    file("items/LOAD00000001.csv", "ts,id,name", "2024-03-01,1,a", "2024-03-01,2,b");
    run();
    String applied =
        "select _applied_at from items where id = 1 union all select _applied_at from"
            + " items__history where id = 1";
    List<String> before = query(applied);
    file("items/LOAD00000001.csv", "ts,id,name", "2024-03-02,1,a", "2024-03-02,2,c");
    run();

    assertThat(query(applied)).isEqualTo(before);
  }

  @Test
  void differentRowsUnderOneKeyStopUnlessTheLatestIsToWin() {
    file("items/LOAD00000001.csv", "ts,id,name", "2024-03-01,1,a");
    file("items/LOAD00000002.csv", "ts,id,name", "2024-03-01,1,b");
    assertThat(failingRun()).contains("id=1", "LOAD00000001.csv row 2", "LOAD00000002.csv row 2");

    table("key: id, time: ts, duplicates: latest");
    run();
    assertThat(mirror("name")).containsExactly("b");
  }

  @Test
  void loadStampedOverMonthsPointsToRowTime() {
    file("items/LOAD00000001.csv", "ts,id", "2024-01-03,1", "2024-03-09,2");
    assertThat(failingRun()).contains("row_time");

    table("key: id, row_time: ts, load_time: 2024-04-01");
    run();
    assertThat(history("id")).containsExactly("1 | 3..", "2 | 9..");
  }

  @Test
  void appendKeepsEveryRow() {
    table("mode: append, time: ts");
    file("items/LOAD00000001.csv", "ts,name", "2024-03-01,a", "2024-03-01,a");
    run();
    file("items/b.csv", "Op,ts,name", "I,2024-03-02,a", "D,2024-03-02,a");

    assertThat(run().rowsRejected()).isEqualTo(1);
    assertThat(history("name")).containsExactly("a | 1..", "a | 1..", "a | 2..");
    assertVerified();
  }

  @Test
  void replaceKeepsTheLatestLoadAndWhatFollowsIt() {
    table("mode: replace, loads: '*_all.csv'");
    file("items/20240301_all.csv", "name", "a", "b");
    run();
    file("items/20240305_all.csv", "name", "c", "c");
    file("items/20240306.csv", "name", "d");
    run();
    file("items/20240302.csv", "name", "late");
    file("items/20240303_all.csv", "name", "older");
    run();

    assertThat(mirror("name")).containsExactly("c", "c", "d");
    assertThat(history("name"))
        .containsExactly(
            "a | 1..3", "b | 1..3", "c | 5..", "c | 5..", "d | 6..", "late | 2..3", "older | 3..5");
    assertVerified();
  }

  private void touch(String path, String time) throws IOException {
    Files.setLastModifiedTime(
        pipeline.sourceFolder().resolve(path), FileTime.from(Instant.parse(time)));
  }
}
