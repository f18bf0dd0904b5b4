package dev.varve.files;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.varve.RetractOptions;
import dev.varve.RunOptions;
import dev.varve.TableReport;
import dev.varve.testing.Story;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.attribute.FileTime;
import java.time.Instant;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What DMS does to a table's folder besides a tidy load: segments, old stamps and truncates. */
class DmsLoadsTest extends Story {
  private static final RunOptions ACCEPT =
      RunOptions.defaults().withAcceptedLoads(List.of("items"));
  private static final RunOptions TRUNCATED = RunOptions.defaults().withTruncated(List.of("items"));
  private static final String FIRST = "items/LOAD00000001.csv";
  private static final String SECOND = "items/LOAD00000002.csv";
  private static final String P1 = "items/P1_LOAD00000001.csv";
  private static final String P2 = "items/P2_LOAD00000001.csv";
  private static final String ROWS = "ts,id,name";
  private static final String CHANGES = "Op,ts,id,name";

  @Test
  void abandonedLoadIsHeldUntilItsPartsComeOrTheLimitAllowsIt() {
    keys(1, "2024-03-01", 0, 1000);
    run();
    keys(1, "2024-03-02", 0, 550);
    assertThat(failingRun()).contains("delete 450 of 1000", "max_deletes is 20%");
    keys(3, "2024-03-02", 700, 1000);
    assertThat(failingRun()).contains("lacks items/LOAD00000002", "delete 150 of 1000");
    keys(2, "2024-03-02", 550, 695);
    table("key: id, time: ts, max_deletes: 4");
    assertThat(failingRun()).contains("delete 5 of 1000", "max_deletes is 4");
    table("key: id, time: ts, max_deletes: 5");
    assertThat(run().keys().imputed()).isEqualTo(5);
  }

  @Test
  void aSegmentLeftOverFromBeforeAChangeFileIsNoPartOfTheNextLoad() {
    file(P2, ROWS, "2024-03-01,2,gone");
    file("items/20240301-120000000.csv", CHANGES, "U,2024-03-01 11:59,2,changed");
    file(P1, ROWS, "2024-03-02,1,new");
    run();
    assertThat(history("name")).containsExactly("changed | 1..", "gone | 1..1", "new | 2..");

    file("items/20240304-000100000.csv", CHANGES, "I,2024-03-04,3,later");
    assertThat(failingRun()).contains("has not written", "P2_LOAD");
    sound(pipeline.run(ACCEPT));
    assertThat(mirror("id")).containsExactly("1", "3");
  }

  @Test
  void changesBetweenTheStartsOfSegmentsKeepTheirPlaces() {
    file(P1, ROWS, "2024-03-01,1,a");
    file(P2, ROWS, "2024-03-01,2,a", "2024-03-01,3,a", "2024-03-01,4,a");
    run();
    file(P1, ROWS, "2024-03-05 00:00,1,a");
    run();
    assertThat(mirror("id")).containsExactly("1", "2", "3", "4");
    file(P2, ROWS, "2024-03-05 06:00,2,c", "2024-03-05 06:00,6,new");
    run();
    file(
        "items/20240305-070000000.csv",
        CHANGES,
        "U,2024-03-05 01:00,1,b",
        "U,2024-03-05 02:00,2,b",
        "U,2024-03-05 03:00,2,c",
        "U,2024-03-05 03:00,3,b",
        "D,2024-03-05 04:00,3,",
        "I,2024-03-05 04:00,5,new",
        "I,2024-03-05 05:00,6,new");
    run();
    assertThat(
            query(
                "select id, name, strftime(_valid_from, '%d %H'), strftime(_valid_to, '%d %H'),"
                    + " _ended_by from items__history order by 1, 3"))
        .containsExactly(
            "1 | a | 01 00 | 05 01 | update",
            "1 | b | 05 01 | NULL | NULL",
            "2 | a | 01 00 | 05 02 | update",
            "2 | b | 05 02 | 05 03 | update",
            "2 | c | 05 03 | NULL | NULL",
            "3 | a | 01 00 | 05 03 | update",
            "3 | b | 05 03 | 05 04 | delete",
            "4 | a | 01 00 | 05 00 | imputed",
            "5 | new | 05 04 | NULL | NULL",
            "6 | new | 05 05 | NULL | NULL");
    assertVerified();
  }

  @Test
  void aFileOfTransactionsBetweenSegmentsEndsTheLoad() {
    table("key: id, time: ts, columns: [ts, id, name]");
    file(P2, "2024-03-01,2,old");
    file("CDC_TXN-20240301120000000.csv", "U,items,main,2024-03-01 11:59,2,changed");
    file(P1, "2024-03-02,1,new");
    assertThat(run().notes()).anyMatch(note -> note.contains("written items/P2_LOAD* again"));
  }

  @Test
  void aChangeFileBetweenSegmentsWithoutTimesEndsTheLoad() throws IOException {
    table("key: id");
    written(P2, "01T00:00", "id,name", "2,old");
    written("items/20240301-120000000.csv", "01T12:00", "Op,id,name", "U,2,changed");
    written(P1, "02T00:00", "id,name", "1,new");
    assertThat(run().notes()).anyMatch(note -> note.contains("written items/P2_LOAD* again"));
  }

  @Test
  void otherRowsUnderTheOldStampAreAskedAboutThoughNoChangeWasSeen() throws IOException {
    written(FIRST, "01T00:01", ROWS, "2024-03-01,1,a");
    run();
    written(FIRST, "02T00:01", ROWS, "2024-03-01,1,b");

    assertThat(failingRun()).contains("--accept-load");

    sound(pipeline.run(ACCEPT));
    assertThat(history("name")).containsExactly("a | 1..2", "b | 2..");
  }

  @Test
  void aSegmentWrittenDaysBeforeTheOthersIsAskedAbout() throws IOException {
    table("key: id");
    written(P2, "01T00:00", "id,name", "2,gone");
    written(P1, "03T00:00", "id,name", "1,new");

    assertThat(failingRun()).contains("--accept-load", "varve retract main.items " + P2);

    retract(P2, List.of(), false);
    run();
    assertThat(mirror("id")).containsExactly("1");
  }

  @Test
  void aNewSegmentWithoutTimesBelongsToTheReloadThatItCameWith() throws IOException {
    table("key: id");
    written(P2, "01T00:00", "id,name", "1,a");
    run();
    written(P1, "02T00:00", "id,name", "2,b");
    written(P2, "02T00:01", "id,name", "3,b");
    run();
    assertThat(mirror("id")).containsExactly("2", "3");
  }

  @Test
  void aSegmentThatAFirstRunMetBesideOlderOnesMovesToItsOwnLoad() throws IOException {
    written(P2, "01T00:01", ROWS, "2024-03-01 00:00,2,a", "2024-03-01 00:00,4,a");
    written("items/20240301-001000000.csv", "01T00:10", CHANGES, "U,2024-03-01 00:09,2,b");
    written(P1, "01T03:01", ROWS, "2024-03-01 03:00,1,a");
    run();
    written(P2, "01T03:03", ROWS, "2024-03-01 03:02,2,b");
    run();
    assertThat(mirror("id", "name")).containsExactly("1 | a", "2 | b");
  }

  @Test
  void aKeyThatIsDeletedAndInsertedAtOnceBeforeTheLastSegmentStays() {
    file(P1, ROWS, "2024-03-01 00:00,1,a");
    file(P2, ROWS, "2024-03-01 06:00,2,a");
    file(
        "items/20240301-070000000.csv",
        CHANGES,
        "I,2024-03-01 01:00,3,a",
        "D,2024-03-01 02:00,3,",
        "I,2024-03-01 02:00,3,b");
    run();
    assertThat(mirror("id", "name")).containsExactly("1 | a", "2 | a", "3 | b");
  }

  @Test
  void aFileOfTransactionsThatIsNamedInAnotherZoneStillFollowsTheLoad() throws IOException {
    table("key: id, time: ts, time_zone: Europe/Berlin, columns: [ts, id, name]");
    written(FIRST, "01T12:00", "2024-03-01 13:00,1,loaded");
    written("CDC_TXN-20240301120100000.csv", "01T12:01", "U,items,main,2024-03-01 12:59,1,changed");
    run();
    assertThat(mirror("name")).containsExactly("changed");
  }

  @Test
  void partsOfALoadThatNoRunSawDoNotJoinTheOneTheyOverwrote() {
    file(FIRST, ROWS, "2024-03-01,1,a");
    file(SECOND, ROWS, "2024-03-01,2,a");
    run();
    file(SECOND, ROWS, "2024-03-02,2,b");
    file("items/LOAD00000003.csv", ROWS, "2024-03-02,3,b");
    file(FIRST, ROWS, "2024-03-03,1,c");
    assertThat(run().notes()).anyMatch(note -> note.contains("left over"));
    assertThat(history("id", "name"))
        .containsExactly("1 | a | 1..3", "1 | c | 3..", "2 | a | 1..3");
    assertVerified();
  }

  @Test
  void aLatePartThatClashesWithAnOlderLoadMayBeLeftOver() {
    file(FIRST, ROWS, "2024-03-01,1,a");
    run();
    file(SECOND, ROWS, "2024-03-02,1,b");
    file(FIRST, ROWS, "2024-03-03,1,c");
    assertThat(failingRun()).contains("left over", "varve retract main.items " + SECOND + "'");
    retract(SECOND, List.of(), false);
    run();
    assertThat(history("name")).containsExactly("a | 1..3", "c | 3..");
  }

  @Test
  void segmentThatIsNotWrittenAgainWithinADayIsAskedAbout() {
    file(P1, ROWS, "2024-03-01,1,a");
    file(P2, ROWS, "2024-03-01,2,a");
    run();
    file(P1, ROWS, "2024-03-05,1,b");
    assertThat(run().notes())
        .anyMatch(note -> note.contains("until it has written items/P2_LOAD* again"));
    file("items/20240307-000000000.csv", CHANGES, "I,2024-03-07,3,c");
    assertThat(failingRun())
        .contains("items/P2_LOAD*", "--accept-load main.items", "varve retract main.items " + P1);
    sound(pipeline.run(ACCEPT));
    assertThat(history("id", "name"))
        .containsExactly("1 | a | 1..5", "1 | b | 5..", "2 | a | 1..5", "3 | c | 7..");
    file(P1, ROWS, "2024-03-09,1,b");
    run();
    assertThat(mirror("id")).containsExactly("1");
    assertVerified();
  }

  @Test
  void segmentsMayShareAFewKeysButNotMost() {
    file("items/a_LOAD00000001.csv", ROWS, "2024-03-01,1,a", "2024-03-01,2,a", "2024-03-01,3,a");
    file("items/b_LOAD00000001.csv", ROWS, "2024-03-01 02:00,3,moved", "2024-03-01 02:00,4,a");
    run();
    assertThat(mirror("id", "name")).containsExactly("1 | a", "2 | a", "3 | moved", "4 | a");
    file("items/c_LOAD00000001.csv", ROWS, "2024-03-09,1,a", "2024-03-09,2,b");
    assertThat(failingRun()).contains("share 2 keys", "'loads'", "--accept-load main.items");
    table("key: id, time: ts, loads: 'c_*'");
    run();
    assertThat(mirror("id", "name")).containsExactly("1 | a", "2 | b");
  }

  @ParameterizedTest
  @ValueSource(strings = {"0123", "3210", "2031"})
  void segmentsWithOneCounterAreOneLoadInAnyOrder(String order) {
    List<Runnable> parts =
        List.of(
            () -> file(part("S1", 1), ROWS, "2024-03-01 00:01,1,a"),
            () -> file(part("S2", 2), ROWS, "2024-03-01 00:00,2,a"),
            () -> file(part("S2", 3), ROWS, "2024-03-01 00:02,3,a"),
            () -> file(part("S3", 4), ROWS, "2024-03-03 00:00,4,a"));
    for (int i = 0; i < order.length(); i++) {
      parts.get(order.charAt(i) - '0').run();
      pipeline.run();
    }
    assertThat(history("id")).containsExactly("1 | 1..", "2 | 1..", "3 | 1..", "4 | 1..");
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void reloadWithOneCounterMayNumberItsSegmentsOtherwise(boolean emptied) {
    file(part("S1", 1), ROWS, "2024-03-01,1,a");
    file(part("S1", 2), ROWS, "2024-03-01,2,a");
    file(part("S2", 3), ROWS, "2024-03-01,3,a", "2024-03-01,4,a", "2024-03-01,5,a");
    run();
    if (emptied) {
      pipeline.remove("items");
    }
    file(part("S1", 2), ROWS, "2024-03-05,1,b");
    run();
    file(part("S2", 1), ROWS, "2024-03-05,3,b", "2024-03-05,4,a");
    run();
    assertThat(mirror("id", "name")).containsExactly("1 | b", "3 | b", "4 | a");
    if (emptied) {
      pipeline.remove("items");
    }
    file(part("S1", 1), ROWS, "2024-03-09,1,c");
    assertThat(run().keys().imputed()).isZero();
    file(part("S2", 2), ROWS, "2024-03-09 05:00,3,b");
    run();
    assertThat(history("id", "name"))
        .containsExactly(
            "1 | a | 1..5",
            "1 | b | 5..9",
            "1 | c | 9..",
            "2 | a | 1..5",
            "3 | a | 1..5",
            "3 | b | 5..",
            "4 | a | 1..9",
            "5 | a | 1..5");
    assertVerified();
  }

  @Test
  void reloadWithOneCounterNeedsNoTimes() throws IOException {
    table("key: id");
    written(part("S1", 1), "01T00:00", "id,name", "1,a");
    written(part("S2", 2), "01T00:01", "id,name", "2,a", "3,a", "4,a");
    run();
    written(part("S1", 1), "05T00:00", "id,name", "1,a");
    written(part("S2", 2), "05T00:01", "id,name", "2,b", "3,a");
    run();
    assertThat(mirror("id", "name")).containsExactly("1 | a", "2 | b", "3 | a");
    written(part("S2", 1), "09T00:00", "id,name", "2,c");
    written(part("S1", 2), "09T00:01", "id,name", "1,c");
    run();
    assertThat(mirror("id", "name")).containsExactly("1 | c", "2 | c");
  }

  @Test
  void guardLooksForANumberInAllSegmentsThatShareACounter() {
    table("key: id, time: ts, max_deletes: 50%");
    keys(part("S1", 1), "2024-03-01", 0, 500);
    keys(part("S2", 2), "2024-03-01", 500, 1000);
    run();
    keys(part("S1", 1), "2024-03-02", 0, 200);
    keys(part("S2", 2), "2024-03-02", 500, 900);
    keys(part("S1", 4), "2024-03-02", 300, 400);
    assertThat(failingRun()).contains("lacks items/S1_LOAD00000003");
    keys(part("S2", 3), "2024-03-02", 900, 1000);
    assertThat(run().keys().imputed()).isEqualTo(200);
  }

  @Test
  void segmentThatCountsForItselfWaitsForItsOwnFirstPart() {
    file(part("S1", 1), ROWS, "2024-03-01,1,a");
    file(part("S1", 2), ROWS, "2024-03-01,2,a");
    file(part("S2", 2), ROWS, "2024-03-01,4,a");
    file(part("S3", 3), ROWS, "2024-03-01,6,a");
    assertThat(run().notes()).contains(part("S2", 2) + " waits for the first part of its load.");
    file(part("S2", 1), ROWS, "2024-03-01,3,a");
    file(part("S3", 1), ROWS, "2024-03-01,5,a");
    run();
    assertThat(mirror("id")).containsExactly("1", "2", "3", "4", "5", "6");
  }

  @Test
  void segmentsWithNewNamesAreANewLoadOnceTheOldFilesAreGone() {
    file(P1, ROWS, "2024-03-01,1,a", "2024-03-01,2,a");
    file(P2, ROWS, "2024-03-01,3,a");
    run();
    file(part("P3", 1), ROWS, "2024-03-05 01:00,1,b", "2024-03-05 01:00,2,a");
    assertThat(failingRun()).contains("share 2 keys", "remove the old load's files");
    pipeline.remove(P1).remove(P2);
    run();
    file(part("P4", 1), ROWS, "2024-03-05 00:00,4,a");
    assertThat(run().notes()).noneMatch(note -> note.contains("until it has written"));
    assertThat(history("id", "name"))
        .containsExactly(
            "1 | a | 1..5", "1 | b | 5..", "2 | a | 1..", "3 | a | 1..5", "4 | a | 5..");
    assertVerified();
  }

  @Test
  void segmentsThatAreClearedAwayAsTheyAreTakenStayOneLoad() {
    table("key: id, time: ts, vanished: ignore");
    file(P1, ROWS, "2024-03-01,1,a");
    run();
    pipeline.remove(P1);
    file(P2, ROWS, "2024-03-01 03:00,2,a");
    run();
    assertThat(mirror("id")).containsExactly("1", "2");
  }

  @Test
  void foldersWithMostlyTheSameRowsAreAskedAboutInATableWithoutAKey() {
    pipeline.settings("tables: {main.items: {path: raw/items, mode: replace, time: ts}}");
    file("items/run1/LOAD00000001.csv", ROWS, "2024-03-01,1,a", "2024-03-01,2,a", "2024-03-01,3,a");
    run();
    file("items/run2/LOAD00000001.csv", ROWS, "2024-03-05,1,a", "2024-03-05,2,a", "2024-03-05,3,b");
    assertThat(failingRun()).contains("share 2 rows", "'loads'");
    pipeline.settings(
        "tables: {main.items: {path: raw/items, mode: replace, time: ts, loads: 'run*'}}");
    varve().rebuild(List.of("items"));
    run();
    assertThat(mirror("id", "name")).containsExactly("1 | a", "2 | a", "3 | b");
  }

  @Test
  void segmentsOfATableWithoutAKeyMayHaveSomeEqualRows() {
    table("mode: replace, time: ts");
    keys(P1, "2024-03-01", 0, 100);
    keys(P2, "2024-03-01", 70, 170);
    run();
    assertThat(mirror("id")).hasSize(200);
  }

  @Test
  void reloadWithTheOldStampTakesThePartsThatItWroteAndIsAskedAboutEachTime() throws IOException {
    written(FIRST, "01T00:05", ROWS, "2024-03-01,1,a");
    written(SECOND, "01T00:06", ROWS, "2024-03-01,2,a");
    written("items/LOAD00000003.csv", "01T00:07", ROWS, "2024-03-01,3,a");
    written("items/20240305-000100000.csv", "05T00:01", CHANGES, "U,2024-03-05,1,b");
    run();
    written(FIRST, "10T00:00", ROWS, "2024-03-01,1,c");
    assertThat(failingRun()).contains("--accept-load main.items", "--batch 1");
    sound(pipeline.run(ACCEPT));
    written(SECOND, "10T00:01", ROWS, "2024-03-01,2,a");
    run();
    assertThat(history("id", "name"))
        .containsExactly(
            "1 | a | 1..5", "1 | b | 5..10", "1 | c | 10..", "2 | a | 1..", "3 | a | 1..10");

    pipeline.remove("items");
    written(FIRST, "20T00:00", ROWS, "2024-03-01,1,a");
    assertThat(failingRun()).contains("--accept-load main.items");
    sound(pipeline.run(ACCEPT));
    assertThat(mirror("id", "name")).containsExactly("1 | a");
    assertThat(run().notes()).isEmpty();
    assertVerified();
  }

  @Test
  void reloadWithTheOldStampIsNoticedIfItOnlyAddsRowsOrAltersALaterPart() throws IOException {
    written(FIRST, "01T00:05", ROWS, "2024-03-01,1,a");
    written(SECOND, "01T00:06", ROWS, "2024-03-01,2,a");
    written("items/20240305-000100000.csv", "05T00:01", CHANGES, "U,2024-03-05,2,b");
    run();
    written(FIRST, "10T00:00", ROWS, "2024-03-01,1,a", "2024-03-01,3,a");
    assertThat(failingRun()).contains("--accept-load main.items");
    written(FIRST, "10T00:00", ROWS, "2024-03-01,1,a");
    written(SECOND, "10T00:01", ROWS, "2024-03-01,2,c");
    assertThat(failingRun()).contains("--accept-load main.items");
    sound(pipeline.run(ACCEPT));
    assertThat(history("id", "name"))
        .containsExactly("1 | a | 1..", "2 | a | 1..5", "2 | b | 5..10", "2 | c | 10..");
  }

  @Test
  void retractingTheOldFirstPartMakesTheNewOneACorrection() throws IOException {
    written(FIRST, "01T00:05", ROWS, "2024-03-01,1,typo");
    written(SECOND, "01T00:06", ROWS, "2024-03-01,2,a");
    written("items/20240305-000100000.csv", "05T00:01", CHANGES, "U,2024-03-05,1,b");
    run();
    written(FIRST, "10T00:00", ROWS, "2024-03-01,1,a");
    assertThat(failingRun())
        .contains(
            "'varve retract main.items "
                + FIRST
                + " --batch 1' and then 'varve retract main.items "
                + SECOND
                + " --undo'");
    retract(FIRST, List.of(1L), false);
    retract(SECOND, List.of(), true);
    run();
    assertThat(history("id", "name")).containsExactly("1 | a | 1..5", "1 | b | 5..", "2 | a | 1..");
  }

  @Test
  void reloadWithTheOldStampIsAskedAboutIfItsChangesWereNeverSeen() throws IOException {
    written(FIRST, "01T00:05", ROWS, "2024-03-01,1,a");
    written(SECOND, "01T00:06", ROWS, "2024-03-01,2,a");
    run();
    pipeline.remove("items");
    written(FIRST, "10T00:00", ROWS, "2024-03-01,1,c");
    assertThat(failingRun()).contains("--accept-load main.items");
    sound(pipeline.run(ACCEPT));
    assertThat(mirror("id", "name")).containsExactly("1 | c");
  }

  @Test
  void firstRunNoticesALoadThatWasWrittenAfterNewerChanges() throws IOException {
    written("items/20240305-000100000.csv", "05T00:01", CHANGES, "U,2024-03-05,1,b");
    written(FIRST, "10T00:00", ROWS, "2024-03-01,1,c");
    assertThat(failingRun())
        .contains("--accept-load main.items", "load_time: 2024-03-01T00:00:00Z");
    sound(pipeline.run(ACCEPT));
    assertThat(history("name")).containsExactly("b | 5..10", "c | 10..");
  }

  @Test
  void firstRunGoesByTheNameOfAChangeFileWhoseRowsAreOlderThanTheStamp() throws IOException {
    written("items/20240301-120200000.csv", "01T12:02", CHANGES, "U,2024-03-01 11:59,1,b");
    written(FIRST, "10T00:00", ROWS, "2024-03-01 12:00,1,c");
    assertThat(failingRun()).contains("--accept-load main.items");
  }

  @Test
  void segmentsWithTheOldStampAreAskedAboutOnce() throws IOException {
    written(P1, "01T00:05", ROWS, "2024-03-01,1,a");
    written(P2, "01T03:00", ROWS, "2024-03-01,2,a");
    written("items/20240305-000100000.csv", "05T00:01", CHANGES, "I,2024-03-05,3,b");
    run();
    written(P1, "10T00:00", ROWS, "2024-03-01,1,c");
    assertThat(failingRun()).contains("--accept-load main.items");
    sound(pipeline.run(ACCEPT));
    written(P2, "10T03:00", ROWS, "2024-03-01,2,a");
    run();
    assertThat(history("id", "name"))
        .containsExactly("1 | a | 1..10", "1 | c | 10..", "2 | a | 1..", "3 | b | 5..10");
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void newSegmentWithTheOldStampIsDatedWithTheOthers(boolean inLaterRun) throws IOException {
    written(P1, "01T00:05", ROWS, "2024-03-01,1,a");
    written(P2, "01T00:06", ROWS, "2024-03-01,2,a");
    run();
    written(P1, "10T00:00", ROWS, "2024-03-01,1,b");
    written(P2, "10T00:01", ROWS, "2024-03-01,2,b");
    if (inLaterRun) {
      sound(pipeline.run(ACCEPT));
    }
    written(part("P3", 1), "10T00:02", ROWS, "2024-03-01,3,b");
    sound(pipeline.run(inLaterRun ? RunOptions.defaults() : ACCEPT));
    assertThat(history("id", "name"))
        .containsExactly(
            "1 | a | 1..10", "1 | b | 10..", "2 | a | 1..10", "2 | b | 10..", "3 | b | 10..");
  }

  @Test
  void newSegmentWithTheOldStampBeginsALoadIfChangesLieBetween() throws IOException {
    written(P1, "01T00:05", ROWS, "2024-03-01,1,a");
    written("items/20240305-000100000.csv", "05T00:01", CHANGES, "I,2024-03-05,3,b");
    written(P2, "10T00:00", ROWS, "2024-03-01,2,c");
    written("items/20240312-000100000.csv", "12T00:01", CHANGES, "I,2024-03-12,4,d");
    assertThat(failingRun()).contains(P2 + " is stamped");
    assertThat(pipeline.run(ACCEPT).tables().get(0).problems())
        .anyMatch(problem -> problem.contains("has not written items/P1_LOAD* again"));
    sound(pipeline.run(ACCEPT));
    assertThat(history("id")).containsExactly("1 | 1..10", "2 | 10..", "3 | 5..10", "4 | 12..");
    assertVerified();
  }

  @Test
  void brokenReloadWithTheOldStampCanBeSkipped() throws IOException {
    written(FIRST, "01T00:05", ROWS, "2024-03-01,1,a");
    written(SECOND, "01T00:06", ROWS, "2024-03-01,2,a");
    run();
    written(FIRST, "10T00:00", ROWS, "2024-03-01,1,b");
    assertThat(failingRun())
        .contains(
            "It has 1 row so far, and the load before had 2.",
            "To skip it, run 'varve retract main.items " + FIRST + "'");
    retract(FIRST, List.of(), false);
    run();
    assertThat(mirror("id", "name")).containsExactly("1 | a", "2 | a");
  }

  @Test
  void acceptingOneLoadDoesNotAcceptTheNext() {
    table("key: id, time: ts, loads: 'export_*', max_deletes: 1");
    keys("items/export_2024-03-01.csv", "2024-03-01", 1, 6);
    keys("items/export_2024-03-02.csv", "2024-03-02", 1, 4);
    file("items/export_2024-03-03.csv", "ts,id");
    assertThat(failingRun()).contains("02.csv would delete 2 of 5", "03.csv is empty");
    assertThat(pipeline.run(ACCEPT).tables().get(0).problems())
        .singleElement()
        .asString()
        .startsWith("The load items/export_2024-03-03.csv is empty");
    assertThat(mirror("id")).containsExactly("1", "2", "3");
    sound(pipeline.run(ACCEPT));
    assertThat(mirror("id")).isEmpty();
  }

  @Test
  void firstRunNoticesPartsThatAReloadWithTheOldStampLeftOver() throws IOException {
    written(FIRST, "02T00:00", ROWS, "2024-03-01,1,b");
    written(SECOND, "01T00:06", ROWS, "2024-03-01,2,a");
    assertThat(failingRun()).contains("--accept-load main.items");
    sound(pipeline.run(ACCEPT));
    assertThat(history("id", "name")).containsExactly("1 | b | 2..");
  }

  @Test
  void loadWithTheOldStampHasTheColumnsOfTheDayItWasWritten() throws IOException {
    table(
        "key: id, time: ts, columns: {ts: null, id: int, name: string}, earlier_columns:"
            + " {'2024-03-04': {ts: null, id: int, city: string, name: string}}");
    written("items/20240305-000100000.csv", "05T00:01", "I,2024-03-05,1,a");
    written(FIRST, "10T00:00", "2024-03-01,1,b");
    written(SECOND, "10T00:01", "2024-03-01,2,b");
    sound(pipeline.run(ACCEPT));
    written("items/LOAD00000003.csv", "10T00:02", "2024-03-01,3,b");
    run();
    assertThat(mirror("id", "name")).containsExactly("1 | b", "2 | b", "3 | b");
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void partWithoutTimesThatIsADayOlderThanItsFirstPartIsLeftOver(boolean firstRun)
      throws IOException {
    table("key: id");
    if (!firstRun) {
      written(FIRST, "01T00:00", "id,name", "1,a");
      run();
    }
    written(SECOND, "01T00:01", "id,name", "2,a");
    written(FIRST, "02T00:00", "id,name", "1,b");
    run();
    written(SECOND, "02T00:01", "id,name", "3,b");
    run();
    assertThat(mirror("id", "name")).containsExactly("1 | b", "3 | b");
    varve().rebuild(List.of("items"));
    assertThat(mirror("id", "name")).containsExactly("1 | b", "3 | b");
  }

  @Test
  void changeFilesThatAReloadRemovedStillVouchForItsModificationTime() throws IOException {
    table("key: id");
    written(FIRST, "01T00:00", "id,name", "1,a");
    written("items/20240302-000000000.csv", "02T00:00", "Op,id,name", "U,1,b");
    run();
    pipeline.remove("items");
    written(FIRST, "09T00:00", "id,name", "1,c");
    run();
    assertThat(history("name")).containsExactly("a | 1..2", "b | 2..9", "c | 9..");
  }

  @Test
  void truncateMovesAheadOfTheNextChangeAndCanBeRetracted() {
    table("key: id, time: ts, sequence: seq");
    file(FIRST, ROWS, "2024-03-01,1,a");
    file("items/20240302-000000000.csv", "Op,ts,seq,id,name", "I,2024-03-02,1,2,a");
    run();
    pipeline.remove("items");
    assertThat(failingRun()).contains("--truncated main.items", "vanished: ignore");
    assertThat(sound(pipeline.run(TRUNCATED)).keys().deleted()).isEqualTo(2);
    file("items/20240310-120000000.csv", "Op,ts,seq,id,name", "I,2024-03-10 12:00,2,1,b");
    run();
    pipeline.remove("items");
    file("items/20240320-120000000.csv", "Op,ts,seq,id,name", "I,2024-03-20 12:00,3,3,c");
    assertThat(failingRun()).contains("--truncated main.items");
    sound(pipeline.run(TRUNCATED));
    assertThat(history("id", "name", "_ended_by"))
        .containsExactly(
            "1 | a | truncate | 1..10",
            "1 | b | truncate | 10..20",
            "2 | a | truncate | 2..10",
            "3 | c | NULL | 20..");
    assertVerified();

    retract("items/TRUNCATE", List.of(), false);
    assertThat(run().notes()).isEmpty();
    assertThat(mirror("id", "name")).containsExactly("1 | b", "3 | c");
  }

  @Test
  void truncateEndsTheRowsOfATableWithoutAKeyAndTheSameLoadBringsThemBack() {
    table("mode: append");
    file(FIRST, "id,name", "1,a");
    run();
    pipeline.remove("items");
    sound(pipeline.run(TRUNCATED));
    assertThat(query("select name, _ended_by from items__history")).containsExactly("a | truncate");
    file(FIRST, "id,name", "1,a");
    run();
    assertThat(mirror("name")).containsExactly("a");
    assertVerified();
  }

  @Test
  void filesThatExpireOrAreClearedAwayAreNoTruncate() {
    pipeline.settings("defaults: {key: id, time: ts}");
    file("items/20240302-000000000.csv", CHANGES, "I,2024-03-02,1,a");
    for (int day : List.of(1, 2, 4)) {
      file(
          "other/2024030%d-000000000.csv".formatted(day),
          CHANGES,
          "I,2024-03-0%1$d,%1$d,a".formatted(day));
    }
    pipeline.run();
    pipeline.remove("items");
    assertThat(pipeline.run().tables()).anyMatch(TableReport::stopped);
    pipeline.remove("other/20240301-000000000.csv").remove("other/20240302-000000000.csv");
    assertThat(pipeline.run().tables()).noneMatch(TableReport::stopped);

    pipeline.remove("other").settings("defaults: {key: id, time: ts, vanished: ignore}");
    assertThat(pipeline.run().tables())
        .allMatch(table -> !table.stopped() && table.notes().isEmpty());
    assertThat(mirror("id")).containsExactly("1");
  }

  @Test
  void reloadIntoAnEmptiedFolderIsNotReportedAsALoss() {
    file(FIRST, ROWS, "2024-03-01,1,a");
    file(SECOND, ROWS, "2024-03-01,2,a");
    file("items/20240302-000000000.csv", CHANGES, "I,2024-03-02,3,a");
    run();
    pipeline.remove("items");
    file(FIRST, ROWS, "2024-03-05,1,a");
    assertThat(run().notes()).noneMatch(note -> note.contains("vanished"));
    file("items/20240306-000000000.csv", CHANGES, "I,2024-03-06,4,a");
    assertThat(run().notes()).isEmpty();
    pipeline.remove("items/20240306-000000000.csv");
    assertThat(run().notes())
        .anyMatch(note -> note.contains("vanished from the source (items/20240306-000000000.csv)"));
  }

  private void retract(String path, List<Long> batches, boolean undo) {
    varve()
        .retract(
            "items", new RetractOptions(List.of(path), batches, List.of(), false, undo, false));
  }

  private static String part(String segment, int number) {
    return "items/%s_LOAD%08X.csv".formatted(segment, number);
  }

  private void keys(int part, String day, int from, int to) {
    keys("items/LOAD%08X.csv".formatted(part), day, from, to);
  }

  private void keys(String path, String day, int from, int to) {
    pipeline.write(
        path,
        IntStream.range(from, to)
            .mapToObj(id -> day + "," + id)
            .collect(joining("\n", "ts,id\n", "\n")));
  }

  /** Takes a day of March 2024 with a time, such as {@code 05T10:00}. */
  private void written(String path, String time, String... lines) throws IOException {
    file(path, lines);
    Files.setLastModifiedTime(
        pipeline.sourceFolder().resolve(path),
        FileTime.from(Instant.parse("2024-03-" + time + ":00Z")));
  }
}
