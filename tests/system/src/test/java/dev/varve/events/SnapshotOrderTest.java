package dev.varve.events;

import static dev.varve.events.Debezium.day;
import static dev.varve.events.Debezium.json;
import static org.assertj.core.api.Assertions.assertThat;

import dev.varve.RunOptions;
import dev.varve.testing.Story;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Snapshots whose clock is not the source's, and changes that share a position. Times are minutes.
 */
class SnapshotOrderTest extends Story {
  @BeforeEach
  void keyOnly() {
    table("key: id");
  }

  static String event(String op, int id, String value, int stamp, int captured, String source) {
    String row = "{'id':%d,'v':'%s'}".formatted(id, value);
    return json(
        "{'before':%s,'after':%s,'source':{'name':'db','db':'main','table':'items','ts_ms':%d,%s},'op':'%s','ts_ms':%d}"
            .formatted(
                op.equals("d") ? row : null,
                op.equals("d") ? null : row,
                minute(stamp),
                source,
                op,
                minute(captured) + 1));
  }

  static long minute(int minute) {
    return day(1) + minute * 60_000L;
  }

  private List<String> versions() {
    assertVerified();
    return query(
        "SELECT id, v, (epoch_ms(_valid_from) - %d) // 60000 FROM items__history"
            .formatted(day(1)));
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void changesFollowASnapshotThatIsStampedLaterWhicheverArrivesFirst(boolean snapshotFirst) {
    Runnable snapshot =
        () ->
            file(
                "z.json",
                event("r", 1, "old", 120, 0, "'snapshot':'first','scn':'5000'"),
                event("r", 2, "old", 120, 0, "'snapshot':'last','scn':'5000'"));
    Runnable changes =
        () ->
            file(
                "a.json",
                event("u", 1, "new", 5, 5, "'scn':'4900','commit_scn':'5201'"),
                event("c", 3, "new", 6, 6, "'scn':'5400','commit_scn':'5401'"));
    (snapshotFirst ? snapshot : changes).run();
    run();
    (snapshotFirst ? changes : snapshot).run();
    run();
    assertThat(versions()).containsExactly("1 | new | 5", "2 | old | 120", "3 | new | 6");
  }

  @ParameterizedTest
  @ValueSource(strings = {"whole", "partial"})
  void aSnapshotThatLacksALiveRowAsksWhetherItWasFiltered(String answer) {
    file("a.json", event("c", 1, "old", 0, 0, "'lsn':1"), event("c", 2, "old", 0, 0, "'lsn':2"));
    run();
    file(
        "b.json",
        event("r", 1, "new", 9, 9, "'snapshot':'first','lsn':9"),
        event("r", 3, "new", 9, 9, "'snapshot':'last','lsn':9"));
    assertThat(failingRun())
        .contains("lacks 1 of 2", "--accept-load main.items", "'snapshots: partial'");

    table("key: id, snapshots: " + answer);
    run();
    assertThat(mirror("id", "v"))
        .isEqualTo(
            answer.equals("whole")
                ? List.of("1 | new", "3 | new")
                : List.of("1 | new", "2 | old", "3 | new"));
  }

  @Test
  void eachSnapshotOfOneRunGetsItsOwnAnswer() {
    file(
        "a.json",
        event("c", 1, "old", 0, 0, "'lsn':1"),
        event("c", 2, "old", 0, 0, "'lsn':2"),
        event("r", 1, "new", 9, 9, "'snapshot':'first','lsn':9"),
        event("r", 3, "new", 9, 9, "'snapshot':'last','lsn':9"),
        event("r", 3, "newer", 30, 30, "'snapshot':'first','lsn':20"),
        event("r", 4, "newer", 30, 30, "'snapshot':'last','lsn':20"));
    assertThat(failingRun()).contains("add 2024-03-01T00:09:00Z to", "add 2024-03-01T00:30:00Z to");

    table("key: id, partial_snapshots: [2024-03-01T00:30:00Z]");
    assertThat(failingRun()).contains("00:09:00Z").doesNotContain("00:30:00Z");
    pipeline.run(RunOptions.defaults().withAcceptedLoads(List.of("main.items")));

    assertThat(mirror("id", "v")).containsExactly("1 | new", "3 | newer", "4 | newer");
    assertVerified();
  }

  @Test
  void lateInputThatASnapshotLacksRaisesTheQuestionToo() {
    file(
        "b.json",
        event("r", 1, "new", 9, 9, "'snapshot':'first','lsn':9"),
        event("r", 3, "new", 9, 9, "'snapshot':'last','lsn':9"));
    run();
    file("a.json", event("c", 2, "old", 0, 0, "'lsn':2"));
    assertThat(failingRun()).contains("lacks 1 row that late input", "varve rebuild main.items");

    table("key: id, partial_snapshots: [2024-03-01T00:09:00Z]");
    assertThat(failingRun()).contains("other settings for: partial_snapshots");
    sound(varve().rebuild(List.of("items")));
    run();

    assertThat(versions()).containsExactly("1 | new | 9", "2 | old | 0", "3 | new | 9");
  }

  @Test
  void aFormerServersHigherPositionsDoNotFollowASnapshotThatIsStampedEarly() {
    table("key: id, snapshots: whole");
    file(
        "a.json",
        event("c", 1, "old", 100, 100, "'server_id':1,'file':'b.412','pos':4"),
        event("c", 2, "old", 100, 100, "'server_id':1,'file':'b.412','pos':9"),
        event("r", 1, "new", 9, 129, "'snapshot':'first','file':'b.2','pos':4"),
        event("r", 3, "new", 9, 129, "'snapshot':'last','file':'b.2','pos':4"));
    run();

    assertThat(mirror("id", "v")).containsExactly("1 | new", "3 | new");
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aStatementThatRanForHoursFollowsWhatWasCommittedMeanwhile(boolean longOneFirst) {
    String place = "'server_id':1,'file':'b.7','pos':";
    Runnable meanwhile = () -> file("a.json", event("c", 1, "short", 90, 90, place + 400));
    Runnable longOne = () -> file("b.json", event("u", 1, "long", 0, 100, place + 900));
    (longOneFirst ? longOne : meanwhile).run();
    run();
    (longOneFirst ? meanwhile : longOne).run();
    run();
    assertThat(versions()).containsExactly("1 | long | 90");

    file("c.json", event("u", 1, "after a reset", 200, 200, place + 4));
    run();
    assertThat(mirror("id", "v")).containsExactly("1 | after a reset");
  }

  @Test
  void aFirstSnapshotThatWasBegunAgainAsksNothing() {
    file(
        "a.json",
        event("r", 1, "a", 0, 0, "'snapshot':'first','lsn':1"),
        event("r", 2, "a", 0, 0, "'snapshot':'true','lsn':1"));
    run();
    file(
        "b.json",
        event("r", 2, "b", 5, 5, "'snapshot':'first','lsn':9"),
        event("r", 3, "b", 5, 5, "'snapshot':'last','lsn':9"));
    run();
    assertThat(mirror("id", "v")).containsExactly("2 | b", "3 | b");
  }

  @Test
  void mongosSnapshotHasNeitherATimeNorAFirstRow() {
    table("snapshots: whole");
    file(
        "a.json",
        Debezium.document(1, "{'_id':1,'v':'old'}"),
        Debezium.document(1, "{'_id':2,'v':'old'}"));
    run();
    String row =
        json(
            "{'after':%s,'source':{'name':'db','ts_ms':0,'ord':-1,'snapshot':'%s','db':'main','collection':'items'},'op':'r','ts_ms':%d}");
    file("b.json", row.formatted(Debezium.quoted("{'_id':1,'v':'new'}"), "true", minute(9)));
    run();
    assertThat(mirror("_id", "v")).containsExactly("1 | new", "2 | old");
    file("c.json", row.formatted(Debezium.quoted("{'_id':3,'v':'new'}"), "last", minute(10)));
    run();
    assertThat(mirror("_id", "v")).containsExactly("1 | new", "3 | new");
  }

  @Test
  void aSnapshotAfterAFailoverOverridesOlderChangesWithHigherPositions() {
    table("key: id, snapshots: whole");
    file(
        "a.json",
        event("c", 1, "old", 0, 0, "'server_id':1,'file':'b.412','pos':4"),
        event("c", 2, "old", 0, 0, "'server_id':1,'file':'b.412','pos':9"),
        event("r", 1, "new", 9, 9, "'snapshot':'first','file':'b.2','pos':4"),
        event("r", 3, "new", 9, 9, "'snapshot':'last','file':'b.2','pos':4"));
    run();
    assertThat(mirror("id", "v")).containsExactly("1 | new", "3 | new");
  }

  @Test
  void withoutPositionsTheStreamDecides() {
    file(
        "a.json",
        event("r", 1, "old", 9, 9, "'snapshot':'first'"),
        event("r", 2, "old", 9, 9, "'snapshot':'last'"),
        event("u", 1, "new", 5, 9, "'snapshot':'false'"));
    run();
    assertThat(versions()).containsExactly("1 | new | 5", "2 | old | 9");
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void changesCapturedBeforeASnapshotDoNotFollowItByTheirFilesName(boolean whole) {
    table("key: id, snapshots: whole");
    file("f3a9.json", event("c", 1, "old", 0, 0, "'lsn':900"));
    run();
    String source = "'snapshot':'%s','lsn':5";
    file(
        "b1c0.json",
        event("r", 1, "new", 9, 9, source.formatted(whole ? "first" : "incremental")),
        event("r", 2, "new", 9, 9, source.formatted(whole ? "last" : "incremental")));
    run();

    assertThat(versions()).containsExactly("1 | new | 9", "1 | old | 0", "2 | new | 9");
  }

  @Test
  void aFormerConnectorsLateChangesGoByTheirTime() {
    table("key: id, snapshots: whole");
    file("a.json", event("c", 1, "old", 0, 0, "'lsn':900"));
    run();
    file(
        "b.json",
        event("r", 1, "new", 9, 9, "'snapshot':'first','lsn':5").replace(":\"db\"", ":\"next\""),
        event("r", 2, "new", 9, 9, "'snapshot':'last','lsn':5").replace(":\"db\"", ":\"next\""));
    pipeline.run(RunOptions.defaults().withAcceptedSources(List.of("main.items")));
    file("c.json", event("u", 1, "late", 5, 10, "'lsn':950"));
    run();

    assertThat(mirror("id", "v")).containsExactly("1 | new", "2 | new");
  }

  @Test
  void rowNumbersDecideWhereTheFilesNamesGiveAnImpossibleOrder() {
    String place = "'server_id':1,'file':'b.7','pos':400,'row':";
    file("a.json", event("u", 1, "b", 1, 1, place + 1), event("d", 2, "a", 1, 1, place + 3));
    file("b.json", event("c", 1, "a", 1, 1, place + 0), event("u", 2, "a", 1, 1, place + 2));
    run();

    assertThat(versions()).containsExactly("1 | b | 1");
  }

  @Test
  void keyChangesMayShareAnOffsetOfTheBinlog() {
    String move =
        json(
            "{'before':{'id':%d},'after':{'id':%d,'v':'%s','n':0},'source':{'name':'db','db':'main','table':'items','ts_ms':%d,'file':'b.7','pos':400,'row':%d},'op':'u'}");
    file(
        "a.json",
        event("c", 3, "b", 0, 0, "'file':'b.7','pos':4"),
        move.formatted(2, 1, "a", minute(1), 0),
        move.formatted(3, 2, "__debezium_unavailable_value", minute(1), 1));
    run();

    assertThat(versions()).containsExactly("1 | a | 1", "2 | b | 1", "3 | b | 0");
  }

  @Test
  void theFilesOfAnotherPartitionDoNotFollowASnapshotByTheirNames() {
    table("key: id, snapshots: whole");
    file("t+1+0000000000.json", event("c", 2, "old", 0, 0, "'lsn':900"));
    file(
        "t+0+0000000000.json",
        event("r", 1, "new", 9, 9, "'snapshot':'first','lsn':5"),
        event("r", 3, "new", 9, 9, "'snapshot':'last','lsn':5"));
    file("t+2+0000000000.json", event("c", 4, "new", 5, 10, "'lsn':7"));
    run();
    assertThat(mirror("id", "v")).containsExactly("1 | new", "3 | new", "4 | new");
  }

  @Test
  void changesAfterAFailoverFollowASnapshotThatIsStampedLater() {
    file(
        "a.json",
        event("r", 1, "old", 120, 0, "'snapshot':'first','file':'b.412','pos':4"),
        event("r", 2, "old", 120, 0, "'snapshot':'last','file':'b.412','pos':4"),
        event("u", 1, "new", 5, 5, "'server_id':2,'file':'b.1','pos':4"));
    run();
    assertThat(mirror("id", "v")).containsExactly("1 | new", "2 | old");
  }

  @Test
  void aTransactionThatWasOpenDuringPostgresSnapshotFollowsIt() {
    file(
        "a.json",
        event("r", 1, "old", 9, 9, "'snapshot':'first','lsn':500"),
        event("r", 2, "old", 9, 9, "'snapshot':'last','lsn':500"),
        event("u", 1, "new", 5, 10, "'lsn':400"));
    run();
    assertThat(mirror("id", "v")).containsExactly("1 | new", "2 | old");
  }

  @Test
  void anIncrementalSnapshotsRowLiesBetweenItsNeighboursInTheStream() {
    file("b.json", event("u", 1, "new", 3, 11, "'lsn':30"), event("t", 0, "", 4, 12, "'lsn':40"));
    file("c.json", event("c", 1, "again", 5, 13, "'lsn':50"));
    run();
    file(
        "a.json",
        event("r", 1, "old", 10, 10, "'snapshot':'incremental'"),
        event("r", 2, "old", 10, 10, "'snapshot':'incremental'"));
    run();
    assertThat(versions()).containsExactly("1 | again | 5", "1 | new | 3");
  }

  @Test
  void aSnapshotOnAClockThatIsBehindMakesNoFalseVersion() {
    file("b.json", event("r", 1, "b", 3, 3, "'snapshot':'incremental'"));
    run();
    file("a.json", event("c", 1, "a", 11, 1, "'lsn':10"), event("u", 1, "b", 12, 2, "'lsn':20"));
    run();
    assertThat(versions()).containsExactly("1 | a | 11", "1 | b | 12");
  }

  @Test
  void theChangesOfACompressedTransactionCountAsTheyWereSent() {
    String place = "'server_id':1,'file':'b.7','pos':400,'row':";
    file(
        "a.json",
        event("c", 1, "a", 1, 1, place + 1),
        event("u", 2, "a", 1, 1, place + 2),
        event("u", 3, "a", 1, 1, place + 0),
        event("u", 3, "b", 1, 1, place + 1));
    run();
    // The last is a copy.
    file(
        "b.json",
        event("u", 1, "b", 1, 1, place + 0),
        event("u", 2, "b", 1, 2, place + 0),
        event("u", 3, "a", 1, 3, place + 0));
    run();
    assertThat(versions()).containsExactly("1 | b | 1", "2 | b | 1", "3 | b | 1");
  }

  @Test
  void flattenedCopiesWithLaterTimesMoveNoVersion() {
    String change = json("{'id':1,'v':'%s','__op':'u','__commit_lsn':'2a:%s','__ts_ms':%d}");
    file(
        "items/a.json",
        change.formatted("a", "9", minute(1)),
        change.formatted("b", "a", minute(2)));
    run();
    file(
        "items/b.json",
        change.formatted("a", "9", minute(100)),
        change.formatted("b", "a", minute(101)));
    run();
    assertThat(versions()).containsExactly("1 | a | 1", "1 | b | 2");
  }
}
