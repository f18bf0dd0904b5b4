package dev.varve.internal.pipeline.merge;

import static org.assertj.core.api.Assertions.assertThat;

import dev.varve.internal.config.Shortcuts;
import dev.varve.internal.config.Shortcuts.Shortcut;
import dev.varve.internal.pipeline.merge.FoldAll.Reason;
import dev.varve.internal.pipeline.merge.Incremental.Part;
import dev.varve.internal.pipeline.merge.MergeFacts.Fact;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class MergePlannerTest {
  private static final long COMPARE_ROWS = 100;
  private static final long SMALL_LOAD = Shortcuts.ALL.smallLoadRows();
  private static final Shortcuts NONE =
      new Shortcuts(Set.of(), SMALL_LOAD, Shortcuts.ALL.stretchBytes());
  private static final MergePlan PLAIN = new FoldAll(Reason.SHORTCUT_OFF);

  @Test
  void tablesWithNothingNewAreOnlyRestated() {
    assertThat(plan(changes(0, Fact.UP_TO_DATE, Fact.KEYLESS))).isEqualTo(new Restate());
  }

  @Test
  void tablesWithoutAKeyAreNeverFolded() {
    assertThat(plan(firstLoad(1, Fact.KEYLESS))).isEqualTo(new KeylessPlan());
    assertThat(plan(changes(0, Fact.KEYLESS), NONE)).isEqualTo(new KeylessPlan());
  }

  @Test
  void aSoleLoadIsSpliced() {
    assertThat(plan(firstLoad(1))).isEqualTo(new CopyLoad(true));
  }

  @ParameterizedTest
  @EnumSource(names = {"ROW_TIME", "PARTITIONED_CHANGELOG", "CONVERTED_COLUMNS"})
  void aSoleLoadIsDecodedIfItsFilesAreNotTheTables(Fact fact) {
    assertThat(plan(firstLoad(1, fact))).isEqualTo(new CopyLoad(false));
  }

  @ParameterizedTest
  @EnumSource(names = {"CHANGES", "DUPLICATES"})
  void theUnchangedKeysOfALoadAreCopiedUnlessItIsSmall(Fact fact) {
    assertThat(plan(firstLoad(SMALL_LOAD + 1, fact))).isEqualTo(new CopyUnchangedKeys());
    assertThat(plan(firstLoad(SMALL_LOAD, fact))).isEqualTo(new FoldAll(Reason.SMALL_LOAD));
  }

  @Test
  void manyChangesWithoutALoadAreCopiedWhereTheyAreTheirKeysOnlyOnes() {
    assertThat(plan(firstChanges(SMALL_LOAD + 1))).isEqualTo(new CopySingleChanges());
    assertThat(
            List.of(
                plan(firstChanges(SMALL_LOAD)),
                plan(firstChanges(SMALL_LOAD + 1), without(Shortcut.SINGLE_CHANGES)),
                plan(firstChanges(SMALL_LOAD + 1, Fact.ROW_TIME)),
                plan(firstChanges(SMALL_LOAD + 1, Fact.TRUNCATES)),
                plan(firstChanges(SMALL_LOAD + 1, Fact.LINKED_KEYS))))
        .containsOnly(new FoldAll(Reason.NO_LOAD_TO_COPY));
  }

  @Test
  void compareRowsHasNoSayInWhetherALoadIsSmall() {
    assertThat(MergePlanner.choose(firstLoad(10, Fact.CHANGES), Shortcuts.ALL, 0))
        .isEqualTo(new FoldAll(Reason.SMALL_LOAD));
  }

  @Test
  void everyFoldOfAllKeysHasItsReason() {
    assertThat(plan(changes(0, Fact.MADE_ANEW))).isEqualTo(new FoldAll(Reason.NO_LOAD_TO_COPY));
    assertThat(plan(firstLoad(1, Fact.TRUNCATES))).isEqualTo(new FoldAll(Reason.NO_LOAD_TO_COPY));
    assertThat(plan(firstLoad(1, Fact.OLD_ROWS_COUNT))).isEqualTo(new FoldAll(Reason.REWRITE));
    assertThat(plan(changes(0, Fact.PAST_ALTERED))).isEqualTo(new FoldAll(Reason.PAST_ALTERED));
  }

  @ParameterizedTest
  @EnumSource(
      names = {
        "ROW_TIME",
        "IGNORED_COLUMNS",
        "RECORDED_DELETES",
        "TRUNCATES",
        "LINKED_KEYS",
        "PARTIAL_CHANGES"
      })
  void singleChangesAreFoldedWhereAChangeDoesNotSimplyReplaceARow(Fact fact) {
    assertThat(plan(changes(0, fact))).isEqualTo(incremental(Part.SEEDED));
  }

  @Test
  void onlyTheKeysOfALargeMirrorAreReadUnlessChangesArePartial() {
    assertThat(plan(changes(COMPARE_ROWS))).isEqualTo(incremental(Part.SEEDED, Part.SINGLE_CHANGE));
    assertThat(plan(changes(COMPARE_ROWS + 1)))
        .isEqualTo(incremental(Part.SEEDED, Part.SINGLE_CHANGE, Part.KEYS_ONLY));
    assertThat(plan(changes(COMPARE_ROWS + 1, Fact.PARTIAL_CHANGES)))
        .isEqualTo(incremental(Part.SEEDED));
  }

  @Test
  void onlyOneReloadAtATimeConfirmsKeys() {
    assertThat(plan(reloads(1)))
        .isEqualTo(incremental(Part.SEEDED, Part.CONFIRMED, Part.SINGLE_CHANGE));
    assertThat(plan(reloads(2))).isEqualTo(incremental(Part.SEEDED));
  }

  @Test
  void eachShortcutTurnsOffByItself() {
    MergeFacts large = changes(COMPARE_ROWS + 1);

    assertThat(plan(firstLoad(1), without(Shortcut.COPY_LOAD))).isEqualTo(PLAIN);
    assertThat(plan(firstLoad(1), without(Shortcut.SPLICE_COLUMNS))).isEqualTo(new CopyLoad(false));
    assertThat(plan(firstLoad(SMALL_LOAD + 1, Fact.CHANGES), without(Shortcut.COPY_UNCHANGED_KEYS)))
        .isEqualTo(PLAIN);
    assertThat(plan(large, without(Shortcut.SINGLE_CHANGES)))
        .isEqualTo(incremental(Part.SEEDED, Part.KEYS_ONLY));
    assertThat(plan(large, without(Shortcut.SEEDS)))
        .isEqualTo(incremental(Part.SINGLE_CHANGE, Part.KEYS_ONLY));
    assertThat(plan(large, without(Shortcut.KEYS_ONLY)))
        .isEqualTo(incremental(Part.SEEDED, Part.SINGLE_CHANGE));
    assertThat(plan(reloads(1), without(Shortcut.CONFIRMED_KEYS)))
        .isEqualTo(incremental(Part.SEEDED));
    assertThat(plan(reloads(1), without(Shortcut.SEEDS))).isEqualTo(PLAIN);
  }

  @Test
  void withoutShortcutsEverythingIsFolded() {
    assertThat(
            List.of(firstLoad(1), firstLoad(SMALL_LOAD + 1, Fact.CHANGES), changes(0), reloads(1)))
        .map(facts -> plan(facts, NONE))
        .containsOnly(PLAIN);
  }

  private static MergePlan plan(MergeFacts facts) {
    return plan(facts, Shortcuts.ALL);
  }

  private static MergePlan plan(MergeFacts facts, Shortcuts shortcuts) {
    return MergePlanner.choose(facts, shortcuts, COMPARE_ROWS);
  }

  private static MergeFacts firstLoad(long rows, Fact... more) {
    Set<Fact> facts = EnumSet.of(Fact.MADE_ANEW, more);
    facts.add(Fact.SOLE_LOAD);
    return new MergeFacts(facts, 1, rows, 0, 0);
  }

  private static MergeFacts firstChanges(long rows, Fact... more) {
    return new MergeFacts(EnumSet.of(Fact.MADE_ANEW, more), 0, 0, rows, 0);
  }

  private static MergeFacts changes(long mirrorRows, Fact... more) {
    return new MergeFacts(EnumSet.of(Fact.CHANGES, more), 0, 0, 1, mirrorRows);
  }

  private static MergeFacts reloads(long count) {
    return new MergeFacts(Set.of(), count, 1000, 0, COMPARE_ROWS + 1);
  }

  private static Shortcuts without(Shortcut shortcut) {
    return new Shortcuts(
        EnumSet.complementOf(EnumSet.of(shortcut)), SMALL_LOAD, Shortcuts.ALL.stretchBytes());
  }

  private static MergePlan incremental(Part... besidesLate) {
    return new Incremental(EnumSet.of(Part.LATE, besidesLate));
  }
}
