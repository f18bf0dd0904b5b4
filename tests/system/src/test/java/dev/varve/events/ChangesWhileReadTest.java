package dev.varve.events;

import static dev.varve.events.Debezium.day;
import static dev.varve.events.Debezium.json;
import static dev.varve.events.SnapshotOrderTest.event;
import static dev.varve.events.SnapshotOrderTest.minute;
import static org.assertj.core.api.Assertions.assertThat;

import dev.varve.testing.Story;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Snapshots that are newer than the changes which follow them. Times are minutes. */
class ChangesWhileReadTest extends Story {
  private static final String UNAVAILABLE = "__debezium_unavailable_value";

  @BeforeEach
  void keyOnly() {
    table("key: id");
  }

  private List<String> versions(String columns) {
    assertVerified();
    return query(
        "SELECT %s, (epoch_ms(_valid_from) - %d) // 60000, _ended_by FROM items__history"
            .formatted(columns, day(1)));
  }

  @Test
  void aTableMayHaveNothingButItsKey() {
    table("key: [id, v]");
    file(
        "a.json",
        event("r", 1, "a", 10, 15, "'snapshot':'first','lsn':5"),
        event("r", 2, "a", 10, 15, "'snapshot':'last','lsn':5"),
        event("c", 2, "a", 13, 16, "'lsn':8"),
        event("c", 3, "a", 14, 16, "'lsn':9"));
    run();

    assertThat(versions("id")).containsExactly("1 | 10 | NULL", "2 | 13 | NULL", "3 | 14 | NULL");
  }

  @ParameterizedTest
  @ValueSource(strings = {"ask", "partial"})
  void aRowBeginsWithTheChangeThatItsSnapshotHasSeen(String snapshots) {
    table("key: id, snapshots: " + snapshots);
    file(
        "a.json",
        event("c", 1, "a", 0, 0, "'lsn':1"),
        event("c", 3, "a", 0, 0, "'lsn':2"),
        event("r", 1, "c", 10, 15, "'snapshot':'first','lsn':5"),
        event("r", 2, "a", 10, 15, "'snapshot':'true','lsn':5"),
        event("r", 3, "missed", 10, 15, "'snapshot':'last','lsn':5"));
    run();
    file(
        "b.json",
        event("u", 1, "b", 11, 16, "'lsn':6"),
        event("u", 1, "c", 12, 16, "'lsn':7"),
        event("c", 2, "a", 13, 16, "'lsn':8"),
        event("u", 3, "b", 14, 16, "'lsn':9"),
        event("u", 3, "missed", 17, 17, "'lsn':10"));
    run();

    assertThat(versions("id, v"))
        .containsExactly(
            "1 | a | 0 | update",
            "1 | b | 11 | update",
            "1 | c | 12 | NULL",
            "2 | a | 13 | NULL",
            "3 | a | 0 | update",
            "3 | b | 14 | update",
            "3 | missed | 10 | update",
            "3 | missed | 17 | NULL");
  }

  @Test
  void aKeyThatASnapshotLacksWasLiveIfItIsUpdatedOrDeletedMeanwhile() {
    file("a.json", event("c", 1, "a", 0, 0, "'lsn':1"), event("c", 2, "a", 0, 0, "'lsn':2"));
    run();
    file(
        "b.json",
        event("r", 3, "a", 10, 15, "'snapshot':'first','lsn':5"),
        event("r", 4, "a", 10, 15, "'snapshot':'last','lsn':5"),
        event("u", 1, UNAVAILABLE, 10, 16, "'lsn':6"),
        event("d", 2, "a", 12, 16, "'lsn':7"));
    run();

    assertThat(versions("id, v"))
        .containsExactly(
            "1 | a | 0 | NULL", "2 | a | 0 | delete", "3 | a | 10 | NULL", "4 | a | 10 | NULL");
  }

  @Test
  void aLaterTruncateDoesNotShowThatAKeyWasLive() {
    table("key: id, snapshots: whole");
    file(
        "a.json",
        event("c", 1, "a", 0, 0, "'lsn':1"),
        event("r", 2, "a", 10, 10, "'snapshot':'first','lsn':5"),
        event("r", 3, "a", 10, 10, "'snapshot':'last','lsn':5"),
        event("t", 0, "", 12, 12, "'lsn':6"));
    run();

    assertThat(versions("id"))
        .containsExactly("1 | 0 | imputed", "2 | 10 | truncate", "3 | 10 | truncate");
  }

  @Test
  void aClockThatIsBehindIsAllowedForThoughTheChangeIsSentAgain() {
    file(
        "a.json",
        event("r", 1, "a", 10, 10, "'snapshot':'first','lsn':5"),
        event("r", 2, "a", 10, 10, "'snapshot':'last','lsn':5"),
        event("c", 2, "a", 14, 11, "'lsn':6"),
        event("c", 2, "a", 14, 60, "'lsn':6"));
    run();

    assertThat(versions("id")).containsExactly("1 | 10 | NULL", "2 | 14 | NULL");
  }

  @Test
  void rowsThatSwapTheirKeysBeforeTheyAreReadKeepTheirLargeValues() {
    String row =
        json(
            "{'before':%s,'after':{'id':%d,'v':'%s','big':'%s'},'op':'%s','source':{'name':'db','db':'main','table':'items','ts_ms':%d,'lsn':%d,'snapshot':'%s'}}");
    file(
        "a.json",
        row.formatted(null, 1, "a", "A", "c", minute(0), 1, "false"),
        row.formatted(null, 2, "b", "B", "c", minute(0), 2, "false"),
        row.formatted(null, 1, "b", "B", "r", minute(10), 5, "first"),
        row.formatted(null, 2, "a", "A", "r", minute(10), 5, "last"),
        row.formatted(json("{'id':1}"), 2, "a", UNAVAILABLE, "u", minute(9), 6, "false"),
        row.formatted(json("{'id':2}"), 1, "b", UNAVAILABLE, "u", minute(9), 7, "false"));
    run();

    assertThat(mirror("id", "v", "big")).containsExactly("1 | b | B", "2 | a | A");
  }

  @Test
  void partialUpdatesThatASnapshotHasSeenApplyToTheDocumentBeforeIt() {
    table("key: _id");
    String update = "\"after\":null,\"updateDescription\":{\"updatedFields\":%s}";
    file(
        "a.json",
        mongo("c", 0, 0, "false", after("{'_id':1,'a':0,'b':0}")),
        mongo("r", 10, 15, "last", after("{'_id':1,'a':1,'b':1}")),
        mongo("u", 11, 16, "false", update.formatted(Debezium.quoted("{'a':1}"))),
        mongo("u", 12, 16, "false", update.formatted(Debezium.quoted("{'b':1}"))));
    run();

    assertThat(versions("a, b"))
        .containsExactly("0 | 0 | 0 | update", "1 | 0 | 11 | update", "1 | 1 | 12 | NULL");
  }

  @Test
  void mongosSnapshotsInOneMinuteDifferByTheirPositions() {
    table("key: _id");
    file(
        "a.json",
        mongo("r", 9, 11, "true", after("{'_id':1,'a':0}")),
        mongo("r", 10, 12, "last", after("{'_id':1,'a':1}")));
    run();

    assertThat(versions("a")).containsExactly("0 | 11 | update", "1 | 12 | NULL");
  }

  private static String after(String document) {
    return "\"after\":" + Debezium.quoted(document);
  }

  private static String mongo(String op, int stamp, int captured, String marker, String body) {
    return Debezium.key("1")
        + json("{%s,'source':{'name':'db','ts_ms':%d,'ord':1,'snapshot':'%s','db':'main','collection':'items'},'op':'%s','ts_ms':%d}")
            .formatted(body, minute(stamp), marker, op, minute(captured));
  }
}
