package dev.varve.internal.state.loads;

import static dev.varve.internal.state.loads.Entries.MINUTE;
import static dev.varve.internal.state.loads.Entries.correcting;
import static dev.varve.internal.state.loads.Entries.entry;
import static dev.varve.internal.state.loads.Entries.file;
import static dev.varve.internal.state.loads.Entries.role;
import static dev.varve.internal.state.loads.Entries.stamped;
import static dev.varve.internal.state.loads.Entries.unread;
import static org.assertj.core.api.Assertions.assertThat;

import dev.varve.internal.state.ledger.InputStats;
import dev.varve.internal.state.ledger.LedgerEntry;
import dev.varve.internal.state.ledger.LoadPart;
import dev.varve.internal.state.ledger.LoadPart.Dating;
import dev.varve.internal.state.loads.LoadTimeline.Span;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Test;

class LoadTimelineTest {
  private static final String ONE = "t/LOAD00000001.csv";
  private static final String TWO = "t/LOAD00000002.csv";
  private static final long EARLY = 100 * MINUTE;
  private static final long LATE = 900 * MINUTE;
  private static final Duration OVERLAP = Duration.ofMinutes(10);

  @Test
  void loadsAreInOrderOfTimeNotOfArrival() {
    LoadTimeline timeline = of(stamped(1, ONE, 1, LATE), stamped(2, ONE, 2, EARLY));

    assertThat(inputs(timeline)).containsExactly(List.of(2L), List.of(1L));
    assertThat(timeline.loads()).extracting(Load::period).containsExactly(1, 2);
  }

  @Test
  void latePartJoinsTheLoadOfItsTime() {
    LoadTimeline timeline =
        of(stamped(1, ONE, 1, EARLY), stamped(2, ONE, 2, LATE), stamped(3, TWO, 2, EARLY + 1));

    assertThat(inputs(timeline)).containsExactly(List.of(1L, 3L), List.of(2L));
  }

  @Test
  void partOlderThanEveryFirstPartIsInNoLoad() {
    assertThat(of(stamped(1, ONE, 1, LATE), stamped(2, TWO, 1, EARLY)).loadOf(2)).isEmpty();
  }

  @Test
  void firstPartWithTheSameTimeIsACorrection() {
    assertThat(inputs(of(stamped(1, ONE, 1, EARLY), stamped(2, ONE, 2, EARLY))))
        .containsExactly(List.of(2L));
  }

  @Test
  void correctionTakesThePlaceOfItsPart() {
    LoadTimeline timeline =
        of(
            stamped(1, ONE, 1, EARLY),
            stamped(2, TWO, 1, EARLY),
            correcting(2, stamped(3, TWO, 1, EARLY)));

    assertThat(inputs(timeline)).containsExactly(List.of(1L, 3L));
  }

  @Test
  void segmentsAreOneLoadUntilOneIsWrittenAgain() {
    LoadTimeline timeline = of(segment(1, "a/", 0), segment(2, "b/", 50), segment(3, "a/", 100));

    assertThat(inputs(timeline)).containsExactly(List.of(1L, 2L), List.of(3L));
    assertThat(timeline.loads()).extracting(Load::whole).containsExactly(true, false);
    assertThat(timeline.loads().get(0).lateStarts())
        .containsExactly(Map.entry(2L, 50 * 60 * MINUTE));
  }

  @Test
  void newSegmentThatIsReadFirstBelongsToTheReload() {
    assertThat(
            inputs(
                of(
                    segment(1, "a/", 0),
                    segment(2, "b/", 1),
                    segment(3, "new/", 24),
                    segment(4, "a/", 25),
                    segment(5, "b/", 26))))
        .containsExactly(List.of(1L, 2L), List.of(3L, 4L, 5L));
  }

  @Test
  void datesAndTheWholeTableAreNoSegments() {
    LoadTimeline timeline =
        of(
            segment(1, "2024-03-01/", 0),
            segment(2, "2024/03/02/", 24),
            segment(3, "20240303_", 48),
            segment(4, "2024-03-04/p20240101/", 72),
            segment(5, "2024-03-04/p20240102/", 80),
            segment(6, "", 96));

    assertThat(inputs(timeline))
        .containsExactly(List.of(1L), List.of(2L), List.of(3L), List.of(4L, 5L), List.of(6L));
    assertThat(timeline.loads()).allMatch(Load::whole);
  }

  @Test
  void otherFirstPartsAreOneLoadIfNearInTimeAndWithoutACommonKey() {
    String beside = "t/B_LOAD00000001.csv";
    LedgerEntry first = stamped(1, ONE, 1, EARLY);
    LedgerEntry near = stamped(2, beside, 2, EARLY + 15 * MINUTE);
    LedgerEntry sharing =
        near.with(new LoadPart(role(beside, 2), EARLY + 1, Dating.ROWS, List.of(1L), false));

    assertThat(inputs(of(first, near))).containsExactly(List.of(1L, 2L));
    assertThat(of(first, stamped(2, beside, 2, EARLY + 16 * MINUTE)).loads()).hasSize(2);
    assertThat(of(first, sharing).loads()).hasSize(2);
  }

  @Test
  void loadIsNotWholeWhileAPartOrAKeyIsUnreadable() {
    LedgerEntry first = stamped(1, ONE, 1, EARLY);
    LedgerEntry withoutKey = entry(2, file(TWO, 0), role(TWO, 1), EARLY, Dating.ROWS, 1);

    assertThat(of(first, unread(2, TWO, 1)).loads()).extracting(Load::whole).containsExactly(false);
    assertThat(of(first, withoutKey).loads()).extracting(Load::whole).containsExactly(false);
    assertThat(of(first, unread(2, TWO, 1), stamped(3, TWO, 1, EARLY)).loads())
        .extracting(Load::whole)
        .containsExactly(true);
  }

  @Test
  void changesWithinTheOverlapFollowALoadOnlyIfTheirInputEndsAfterIt() {
    LoadTimeline timeline = of(stamped(1, ONE, 1, EARLY));
    long from = EARLY - 10 * MINUTE;

    assertThat(timeline.spans(changes(0, EARLY + 1), OVERLAP))
        .containsExactly(new Span(from, Long.MAX_VALUE, 1), new Span(Long.MIN_VALUE, from, 0));
    assertThat(timeline.spans(changes(0, EARLY - 1), OVERLAP))
        .containsExactly(new Span(Long.MIN_VALUE, Long.MAX_VALUE, 0));
  }

  @Test
  void onlyALaterLoadContinuesATimeline() {
    LedgerEntry first = stamped(1, ONE, 1, EARLY);
    LoadTimeline before = of(first);

    assertThat(of(first, stamped(2, ONE, 2, LATE)).continues(before, 1)).isTrue();
    assertThat(of(first, stamped(2, ONE, 2, 0)).continues(before, 1)).isFalse();
    assertThat(of(first, stamped(2, TWO, 1, EARLY)).continues(before, 1)).isFalse();
  }

  private static LedgerEntry segment(long id, String lane, long hour) {
    return stamped(id, "t/" + lane + "LOAD00000001.csv", id, hour * 60 * MINUTE);
  }

  private static LoadTimeline of(LedgerEntry... entries) {
    return LoadTimeline.of(List.of(entries));
  }

  private static List<List<Long>> inputs(LoadTimeline timeline) {
    return timeline.loads().stream().map(load -> LedgerEntry.ids(load.parts())).toList();
  }

  private static InputStats changes(long earliest, long latest) {
    return new InputStats(2, 0, 0, true, 0, earliest, latest, latest, null, List.of(), Set.of());
  }
}
