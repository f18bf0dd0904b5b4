package dev.varve.internal.pipeline.fold;

import static dev.varve.internal.pipeline.fold.Example.UNAVAILABLE;
import static dev.varve.internal.pipeline.fold.Example.delete;
import static dev.varve.internal.pipeline.fold.Example.truncate;
import static dev.varve.internal.pipeline.fold.Example.upsert;
import static org.assertj.core.api.Assertions.assertThat;

import dev.varve.internal.base.sql.InMemory;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** The fold's rules, by example. A change is written as its hour, its key and its values. */
class FoldTest {
  @RegisterExtension static final InMemory DUCKDB = new InMemory();

  private final Example table = new Example(DUCKDB.session());

  @Test
  void timeOrdersChangesWhateverOrderTheyCameIn() {
    table.changes(upsert(3, 1, "Cy"), upsert(1, 1, "Ann")).changes(upsert(2, 1, "Bo"));

    assertThat(table.states()).containsExactly("at 1: U 1 Ann", "at 2: U 1 Bo", "at 3: U 1 Cy");
  }

  @Test
  void aSequenceOverrulesTimeAndTimeNeverRunsBackwards() {
    table.changes(upsert(1, 1, "Bo").sequence(10), upsert(2, 1, "Ann").sequence(9));

    assertThat(table.states()).containsExactly("at 2: U 1 Bo");
  }

  @Test
  void aTieGoesToTheLaterFileNameAndThenToTheLaterRow() {
    table.file("b.csv", upsert(1, 1, "Bo"), upsert(1, 1, "Cy")).file("a.csv", upsert(1, 1, "Ann"));

    assertThat(table.states()).containsExactly("at 1: U 1 Cy");
  }

  @Test
  void aRepeatIsDroppedButAReturnToAnOldValueIsNot() {
    table.changes(
        upsert(1, 1, "Ann"), upsert(2, 1, "Ann"), upsert(3, 1, "Bo"), upsert(4, 1, "Ann"));

    assertThat(table.states()).containsExactly("at 1: U 1 Ann", "at 3: U 1 Bo", "at 4: U 1 Ann");
  }

  @Test
  void aDeleteCountsOnlyIfItsKeyIsLive() {
    table.changes(
        delete(1, 1), upsert(2, 1, "Ann"), delete(3, 1), delete(4, 1), upsert(5, 1, "Ann"));

    assertThat(table.states()).containsExactly("at 2: U 1 Ann", "at 3: D 1", "at 5: U 1 Ann");
  }

  @Test
  void aLoadDeletesTheLiveKeysThatItLacks() {
    table
        .load(10, Map.of(1, "Ann", 2, "Bo", 3, "Cy"))
        .changes(delete(15, 3))
        .load(20, Map.of(1, "Ann"));

    assertThat(table.states())
        .containsExactly(
            "at 10: U 1 Ann", "at 10: U 2 Bo", "at 20: I 2", "at 10: U 3 Cy", "at 15: D 3");
  }

  @Test
  void aChangeAfterALoadBringsAKeyBack() {
    table.changes(upsert(5, 2, "Bo")).load(10, Map.of(1, "Ann")).changes(upsert(15, 2, "Bo"));

    assertThat(table.states())
        .containsExactly("at 10: U 1 Ann", "at 5: U 2 Bo", "at 10: I 2", "at 15: U 2 Bo");
  }

  @Test
  void anUnavailableValueIsTheLastThatTheKeyHadEvenIfThatIsNull() {
    table.changes(
        upsert(1, 1, "Ann").note("long"),
        upsert(2, 1, "Bo").note(UNAVAILABLE),
        upsert(3, 1, "Bo").note(null),
        upsert(4, 1, "Cy").note(UNAVAILABLE));

    assertThat(table.states())
        .containsExactly("at 1: U 1 Ann long", "at 2: U 1 Bo long", "at 3: U 1 Bo", "at 4: U 1 Cy");
  }

  /** The versions hold 600 MB, and this DuckDB has 256 MB and cannot spill. */
  @Test
  void aLargeValueIsNotCopiedForEachVersionThatSharesIt() {
    List<Example.Row> rows = new ArrayList<>();
    for (int hour = 0; hour < 1000; hour++) {
      String note =
          hour == 0 ? "a".repeat(500_000) : hour == 800 ? "b".repeat(1_000_000) : UNAVAILABLE;
      rows.add(upsert(hour, 1, "name" + hour).note(note));
    }
    table.changes(rows.toArray(Example.Row[]::new));

    assertThat(table.versionsByNoteLength()).isEqualTo(Map.of(500_000L, 800L, 1_000_000L, 200L));
  }

  @Test
  void ofManyValuesTheLongOnesAreCutToBeShown() {
    List<Example.Row> rows = new ArrayList<>();
    for (int hour = 0; hour < 200; hour++) {
      String note = hour == 0 ? "a".repeat(1_000_000) : hour < 100 ? UNAVAILABLE : "note" + hour;
      rows.add(upsert(hour, 1, "Ann").note(note));
    }
    table.changes(rows.toArray(Example.Row[]::new));

    assertThat(table.shownNotes())
        .hasSize(101)
        .contains("note100", "note199")
        .filteredOn(note -> note.startsWith("a"))
        .singleElement()
        .matches(note -> note.length() < 200_000 && note.endsWith("a..."));
  }

  @Test
  void ledgerEntriesMaySumUpAnyNumberOfBatches() {
    table
        .afterBatches(25, upsert(1, 1, "Ann"))
        .changes(upsert(1, 1, "Bo"), upsert(2, 1, "Cy"))
        .afterBatches(200_000_000, upsert(3, 1, "Di"))
        .afterBatches(25, upsert(4, 1, "Ed"));

    assertThat(table.states())
        .containsExactly("at 1: U 1 Bo", "at 2: U 1 Cy", "at 3: U 1 Di", "at 4: U 1 Ed");
  }

  @Test
  void aDeleteForgetsTheValueThatWouldFillIn() {
    table.changes(
        upsert(1, 1, "Ann").note("long"), delete(2, 1), upsert(3, 1, "Bo").note(UNAVAILABLE));

    assertThat(table.states()).containsExactly("at 1: U 1 Ann long", "at 2: D 1", "at 3: U 1 Bo");
  }

  @Test
  void aKeyChangeDeletesTheOldKey() {
    table.changes(upsert(1, 1, "Ann"), upsert(2, 2, "Ann").formerly(1));

    assertThat(table.states()).containsExactly("at 1: U 1 Ann", "at 2: D 1", "at 2: U 2 Ann");
  }

  @Test
  void unavailableValuesFollowAChainOfKeyChanges() {
    table.changes(
        upsert(1, 1, "Ann").note("long"),
        upsert(2, 2, "Ann").note(UNAVAILABLE).formerly(1),
        upsert(3, 3, "Ann").note(UNAVAILABLE).formerly(2));

    assertThat(table.states())
        .containsExactly(
            "at 1: U 1 Ann long",
            "at 2: D 1",
            "at 2: U 2 Ann long",
            "at 3: D 2",
            "at 3: U 3 Ann long");
  }

  @Test
  void aLongChainHandsOnTheValueThatEachLinkLastHad() {
    List<Example.Row> rows = new ArrayList<>(List.of(upsert(0, 0, "Ann").note("first")));
    for (int id = 1; id <= 130; id++) {
      rows.add(upsert(id, id, "Ann").note(id == 100 ? "second" : UNAVAILABLE).formerly(id - 1));
    }
    table.changes(rows.toArray(Example.Row[]::new));

    assertThat(table.states())
        .filteredOn(state -> state.contains("U"))
        .containsExactlyElementsOf(
            IntStream.rangeClosed(0, 130)
                .mapToObj(
                    id -> "at %1$d: U %1$d Ann %2$s".formatted(id, id < 100 ? "first" : "second"))
                .toList());
  }

  @Test
  void aKeyThatComesBackTakesItsValueFromTheKeyBetween() {
    table.changes(
        upsert(1, 1, "Ann").note("long"),
        upsert(2, 2, "Ann").note(UNAVAILABLE).formerly(1),
        upsert(3, 2, "Bo").note(UNAVAILABLE),
        upsert(4, 1, "Cy").note(UNAVAILABLE).formerly(2),
        upsert(5, 7, "Di").note(UNAVAILABLE).formerly(6));

    assertThat(table.states()).contains("at 4: U 1 Cy long", "at 5: U 7 Di");
  }

  @Test
  void aTruncateEndsEveryKeyThatIsLive() {
    table.changes(upsert(1, 1, "Ann"), upsert(1, 2, "Bo"), truncate(2), upsert(3, 3, "Cy"));

    assertThat(table.states())
        .containsExactly("at 1: U 1 Ann", "at 2: T 1", "at 1: U 2 Bo", "at 2: T 2", "at 3: U 3 Cy");
  }

  @Test
  void aVersionLastsUntilTheNextStateAndSaysWhatEndedIt() {
    table
        .changes(upsert(1, 1, "Ann"), upsert(2, 1, "Bo"), delete(3, 1), upsert(4, 1, "Cy"))
        .load(10, Map.of(2, "Di"))
        .changes(truncate(15), upsert(16, 2, "Ed"));

    assertThat(table.versions())
        .containsExactly(
            "1 Ann from 1 to 2 update",
            "1 Bo from 2 to 3 delete",
            "1 Cy from 4 to 10 imputed",
            "2 Di from 10 to 15 truncate",
            "2 Ed from 16");
  }

  @Test
  void aRecordedDeleteShowsWhatWasDeleted() {
    table.settings("{'key': 'id', 'history': {'deletes': 'record'}}");
    table.changes(upsert(1, 1, "Ann"), delete(2, 1));

    assertThat(table.versions())
        .containsExactly("1 Ann from 1 to 2 delete", "1 Ann deleted from 2");
  }

  @Test
  void anIgnoredColumnBeginsNoVersionAndShowsItsLastValue() {
    table.settings("{'key': 'id', 'history': {'ignore': ['note']}}");
    table.changes(
        upsert(1, 1, "Ann").note("a"), upsert(2, 1, "Ann").note("b"), upsert(3, 1, "Bo").note("c"));

    assertThat(table.versions()).containsExactly("1 Ann b from 1 to 3 update", "1 Bo c from 3");
  }

  @Test
  void withoutAKeyEachRowStaysUntilATruncate() {
    table.settings("{}");
    table.changes(upsert(1, 1, "Ann"), upsert(2, 1, "Ann"), truncate(3), upsert(4, 1, "Bo"));

    assertThat(table.versions())
        .containsExactly("1 Ann from 1 to 3 truncate", "1 Ann from 2 to 3 truncate", "1 Bo from 4");
  }

  @Test
  void withoutAKeyTheFirstTruncateAfterARowEndsIt() {
    table.settings("{}");
    table.changes(
        truncate(1),
        upsert(1, 1, "Ann"),
        truncate(3),
        upsert(3, 1, "Bo"),
        truncate(5),
        truncate(6));

    assertThat(table.versions())
        .containsExactly("1 Ann from 1 to 3 truncate", "1 Bo from 3 to 5 truncate");
  }
}
