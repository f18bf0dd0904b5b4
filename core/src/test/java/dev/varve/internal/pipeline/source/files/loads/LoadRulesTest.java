package dev.varve.internal.pipeline.source.files.loads;

import static dev.varve.internal.pipeline.source.files.loads.Decision.Verdict.AWAITS_FIRST_PART;
import static dev.varve.internal.pipeline.source.files.loads.Decision.Verdict.AWAITS_NEW_LOAD;
import static dev.varve.internal.pipeline.source.files.loads.Decision.Verdict.BEGINS_LOAD;
import static dev.varve.internal.pipeline.source.files.loads.Decision.Verdict.CORRECTS_PART;
import static dev.varve.internal.pipeline.source.files.loads.Decision.Verdict.GROWS;
import static dev.varve.internal.pipeline.source.files.loads.Decision.Verdict.JOINS_LOAD;
import static dev.varve.internal.pipeline.source.files.loads.Decision.Verdict.LEFT_OVER;
import static dev.varve.internal.pipeline.source.files.loads.Decision.Verdict.REPEATS;
import static dev.varve.internal.pipeline.source.files.loads.Decision.Verdict.STILL_UNREADABLE;
import static dev.varve.internal.pipeline.source.files.loads.Decision.Verdict.UNDECIDED;
import static dev.varve.internal.pipeline.source.files.loads.Decision.Verdict.UNREADABLE_FIRST_PART;
import static dev.varve.internal.state.loads.Entries.MINUTE;
import static dev.varve.internal.state.loads.Entries.correcting;
import static dev.varve.internal.state.loads.Entries.entry;
import static dev.varve.internal.state.loads.Entries.file;
import static dev.varve.internal.state.loads.Entries.role;
import static dev.varve.internal.state.loads.Entries.stamped;
import static dev.varve.internal.state.loads.Entries.unstamped;
import static java.util.stream.Collectors.toSet;
import static org.assertj.core.api.Assertions.assertThat;

import dev.varve.internal.pipeline.source.files.loads.Decision.Verdict;
import dev.varve.internal.pipeline.source.files.loads.LoadFile.Finding;
import dev.varve.internal.state.ledger.LedgerEntry;
import dev.varve.internal.state.ledger.LoadPart.Dating;
import dev.varve.internal.state.ledger.Origin;
import java.nio.file.FileSystems;
import java.nio.file.PathMatcher;
import java.util.List;
import java.util.Set;
import java.util.function.BooleanSupplier;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class LoadRulesTest {
  private static final String ONE = "t/LOAD00000001.csv";
  private static final String TWO = "t/LOAD00000002.csv";
  private static final String THREE = "t/LOAD00000003.csv";
  private static final long THEN = 100 * MINUTE;
  private static final long NOW = 900 * MINUTE;
  private static final List<PathMatcher> EXPORTS =
      List.of(FileSystems.getDefault().getPathMatcher("glob:export"));

  private final LedgerEntry first = unstamped(1, ONE, 1, THEN);
  private final LedgerEntry second = unstamped(2, TWO, 1, THEN);
  private List<LedgerEntry> ledger = List.of(first, second);

  @Test
  void firstLoadTakesEveryPart() {
    ledger = List.of();

    assertThat(verdicts(written(ONE), written(TWO))).containsExactly(BEGINS_LOAD, JOINS_LOAD);
  }

  @Test
  void partWaitsForItsFirstPart() {
    ledger = List.of();

    assertThat(verdicts(written(TWO))).containsExactly(AWAITS_FIRST_PART);
  }

  @Test
  void latePartJoinsTheLatestLoad() {
    assertThat(verdicts(untouched(first), untouched(second), written(THREE)))
        .containsExactly(REPEATS, REPEATS, JOINS_LOAD);
  }

  @Test
  void newLoadTakesOnlyThePartsThatItWrote() {
    assertThat(verdicts(written(ONE), untouched(second))).containsExactly(BEGINS_LOAD, LEFT_OVER);
    assertThat(verdicts(written(ONE), rewritten(second))).containsExactly(BEGINS_LOAD, JOINS_LOAD);
  }

  @Test
  void partWhoseRowsCarryTheirTimeNeverJoinsASecondLoad() {
    LedgerEntry dated = stamped(2, TWO, 1, THEN);
    ledger = List.of(stamped(1, ONE, 1, THEN), dated);

    assertThat(verdicts(written(ONE), rewritten(dated))).containsExactly(BEGINS_LOAD, LEFT_OVER);
  }

  @Test
  void copyOfTheFolderIsARepeat() {
    assertThat(verdicts(rewritten(first), rewritten(second))).containsExactly(REPEATS, REPEATS);
  }

  @Test
  void partWrittenAgainIsUndecidedWhileAnotherIsUntouched() {
    assertThat(verdicts(rewritten(first), untouched(second))).containsExactly(UNDECIDED, REPEATS);
  }

  @Test
  void unchangedFirstPartBeginsALoadIfAnotherPartIsOverwrittenNewOrGone() {
    assertThat(verdicts(rewritten(first), written(TWO))).containsExactly(BEGINS_LOAD, JOINS_LOAD);
    assertThat(verdicts(rewritten(first), rewritten(second), written(THREE)))
        .containsExactly(BEGINS_LOAD, JOINS_LOAD, JOINS_LOAD);
    assertThat(verdicts(rewritten(first))).containsExactly(BEGINS_LOAD);
  }

  @Test
  void partsNotedAsRepeatsJoinTheLoadThatTheyTurnOutToBelongTo() {
    Origin.Stamp now = new Origin.Stamp(100, NOW, "");
    LedgerEntry seenFirst = first.seenAgain(ONE, now);
    LedgerEntry seenSecond = second.seenAgain(TWO, now);
    ledger = List.of(seenFirst, seenSecond, unstamped(3, THREE, 1, THEN));

    assertThat(verdicts(untouched(seenFirst), untouched(seenSecond), written(THREE)))
        .containsExactly(BEGINS_LOAD, JOINS_LOAD, JOINS_LOAD);
  }

  @Test
  void partOverwrittenAloneWaitsUnlessItHasGrown() {
    assertThat(verdicts(untouched(first), written(TWO, Finding.NONE, () -> false)))
        .containsExactly(REPEATS, AWAITS_NEW_LOAD);
    assertThat(verdicts(untouched(first), written(TWO, Finding.NONE, () -> true)))
        .containsExactly(REPEATS, GROWS);
  }

  @Test
  void firstPartThatHasGrownBeginsALoadOnlyIfAnotherPartIsReplacedOrGone() {
    LoadFile grown = written(ONE, Finding.NONE, () -> true);

    assertThat(verdicts(grown, untouched(second))).containsExactly(GROWS, REPEATS);
    assertThat(verdicts(grown, written(TWO, Finding.NONE, () -> true)))
        .containsExactly(GROWS, GROWS);
    assertThat(verdicts(grown, written(TWO))).containsExactly(BEGINS_LOAD, JOINS_LOAD);
    assertThat(verdicts(grown)).containsExactly(BEGINS_LOAD);
  }

  @Test
  void firstPartThatGrewLongAfterItsLoadBeginsTheNextOnceAnotherPartIsReplaced() {
    LedgerEntry grown =
        entry(3, file(ONE, NOW), name(ONE).role(3, 1L, false), THEN, Dating.MODIFIED, 0);
    ledger = List.of(second, grown);

    assertThat(verdicts(untouched(grown), written(TWO))).containsExactly(BEGINS_LOAD, JOINS_LOAD);
  }

  @Test
  void partWithRejectsIsCorrectedUnlessTheNewRowsAreOfALaterLoad() {
    ledger = List.of(first, entry(2, file(TWO, THEN), role(TWO, 1), THEN, Dating.OTHER_PART, 1));

    assertThat(verdicts(untouched(first), written(TWO))).containsExactly(REPEATS, CORRECTS_PART);
    assertThat(verdicts(untouched(first), found(TWO, Finding.OF_LATER_LOAD)))
        .containsExactly(REPEATS, AWAITS_NEW_LOAD);
  }

  @Test
  void correctionJustBeforeANewFirstPartBelongsToTheNewLoad() {
    LedgerEntry recent = correcting(2, unstamped(3, TWO, 1, NOW - 15 * MINUTE));
    ledger = List.of(first, second, recent);
    assertThat(verdicts(written(ONE), untouched(recent))).containsExactly(BEGINS_LOAD, JOINS_LOAD);

    LedgerEntry old = correcting(2, unstamped(3, TWO, 1, NOW - 16 * MINUTE));
    ledger = List.of(first, second, old);
    assertThat(verdicts(written(ONE), untouched(old))).containsExactly(BEGINS_LOAD, LEFT_OVER);
  }

  @Test
  void unreadableFirstPartIsRecordedOnceAndHoldsItsLoadBack() {
    assertThat(verdicts(found(ONE, Finding.UNREADABLE), written(TWO)))
        .containsExactly(UNREADABLE_FIRST_PART);
    assertThat(verdicts(found(ONE, Finding.STILL_UNREADABLE), written(TWO)))
        .containsExactly(STILL_UNREADABLE);
  }

  @Test
  void unreadableLatePartIsRecordedOnce() {
    assertThat(verdicts(untouched(first), untouched(second), found(THREE, Finding.UNREADABLE)))
        .endsWith(JOINS_LOAD);
    assertThat(
            verdicts(untouched(first), untouched(second), found(THREE, Finding.STILL_UNREADABLE)))
        .endsWith(STILL_UNREADABLE);
  }

  @Test
  void exportIsExtendedByANewFileAndReplacedByAChangedOrMissingOne() {
    LedgerEntry a = exported(1, "t/export/a.csv");
    LedgerEntry b = exported(2, "t/export/b.csv");
    ledger = List.of(a, b);

    assertThat(verdicts(untouched(a), untouched(b), written("t/export/c.csv")))
        .containsExactly(REPEATS, REPEATS, JOINS_LOAD);
    assertThat(verdicts(untouched(a), written("t/export/b.csv")))
        .containsExactly(BEGINS_LOAD, JOINS_LOAD);
    assertThat(verdicts(untouched(a), written("t/export/c.csv")))
        .containsExactly(BEGINS_LOAD, JOINS_LOAD);
  }

  @Test
  void exportBeginsWithAReadableFile() {
    ledger = List.of();
    LoadFile unreadable = found("t/export/a.csv", Finding.UNREADABLE);
    LoadFile readable = written("t/export/b.csv");

    assertThat(decide(List.of(unreadable, readable)))
        .containsExactly(new Decision(readable, BEGINS_LOAD), new Decision(unreadable, JOINS_LOAD));
    assertThat(verdicts(unreadable)).isEmpty();
  }

  private List<Verdict> verdicts(LoadFile... series) {
    return decide(List.of(series)).stream().map(Decision::verdict).toList();
  }

  /** Judges a series that is all there is in its folder. */
  private List<Decision> decide(List<LoadFile> series) {
    KnownLoads known = new KnownLoads(ledger);
    Set<Long> untouched =
        series.stream()
            .flatMap(
                file ->
                    Stream.ofNullable(file.repeats())
                        .filter(same -> same.origin().seen().modified() == file.modified()))
            .map(LedgerEntry::id)
            .collect(toSet());
    return LoadRules.decide(
        series,
        known,
        new LoadRules.Folder(
            series.stream().map(LoadFile::path).collect(toSet()),
            untouched,
            known.overwrittenBy(series).stream().collect(toSet()),
            known.replacedBy(series).stream().collect(toSet())));
  }

  /** A file with new contents. */
  private LoadFile written(String path) {
    return found(path, Finding.NONE);
  }

  private LoadFile found(String path, Finding finding) {
    return written(path, finding, () -> false);
  }

  private LoadFile written(String path, Finding finding, BooleanSupplier hasGrown) {
    LedgerEntry latest =
        ledger.stream()
            .filter(taken -> taken.origin().path().equals(path))
            .reduce((older, newer) -> newer)
            .orElse(null);
    return new LoadFile(path, name(path), NOW, latest, null, finding, false, hasGrown);
  }

  private static LoadFile untouched(LedgerEntry taken) {
    return withContentsOf(taken, taken.origin().seen().modified());
  }

  /** A file that has been written again with the same contents. */
  private static LoadFile rewritten(LedgerEntry taken) {
    return withContentsOf(taken, NOW);
  }

  private static LoadFile withContentsOf(LedgerEntry taken, long modified) {
    String path = taken.origin().path();
    return new LoadFile(
        path, name(path), modified, taken, taken, Finding.NONE, false, LoadRulesTest::needlessRead);
  }

  private static LedgerEntry exported(long id, String path) {
    return entry(id, file(path, THEN), name(path).role(1, null, false), THEN, Dating.MODIFIED, 0);
  }

  private static LoadName name(String path) {
    return LoadName.of(path, path.substring("t/".length()), EXPORTS).orElseThrow();
  }

  private static boolean needlessRead() {
    throw new AssertionError("The file was read, though other facts decide");
  }
}
