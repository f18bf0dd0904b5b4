package dev.varve.internal.pipeline.merge;

import dev.varve.internal.config.Shortcuts;
import dev.varve.internal.config.Shortcuts.Shortcut;
import dev.varve.internal.pipeline.merge.FoldAll.Reason;
import dev.varve.internal.pipeline.merge.Incremental.Part;
import dev.varve.internal.pipeline.merge.MergeFacts.Fact;
import java.util.EnumSet;
import java.util.Set;

/** Chooses a merge's plan. Every condition for a plan, or for a part of one, is here. */
final class MergePlanner {
  private final MergeFacts facts;
  private final Shortcuts shortcuts;
  private final long compareRows;

  private MergePlanner(MergeFacts facts, Shortcuts shortcuts, long compareRows) {
    this.facts = facts;
    this.shortcuts = shortcuts;
    this.compareRows = compareRows;
  }

  /** Of a mirror with more than {@code compareRows} rows, the old values are not worth reading. */
  static MergePlan choose(MergeFacts facts, Shortcuts shortcuts, long compareRows) {
    if (facts.has(Fact.UP_TO_DATE)) {
      return new Restate();
    }
    if (facts.has(Fact.KEYLESS)) {
      return new KeylessPlan();
    }
    MergePlanner planner = new MergePlanner(facts, shortcuts, compareRows);
    return facts.has(Fact.MADE_ANEW) ? planner.makeAnew() : planner.carryOn();
  }

  private MergePlan makeAnew() {
    if (facts.has(Fact.OLD_ROWS_COUNT)) {
      return new FoldAll(Reason.REWRITE);
    }
    if (copiesSingleChanges()) {
      return new CopySingleChanges();
    }
    if (!facts.has(Fact.SOLE_LOAD) || facts.has(Fact.TRUNCATES)) {
      return new FoldAll(Reason.NO_LOAD_TO_COPY);
    }
    if (facts.hasNone(Fact.CHANGES, Fact.DUPLICATES)) {
      return shortcuts.allow(Shortcut.COPY_LOAD)
          ? new CopyLoad(splicesColumns())
          : new FoldAll(Reason.SHORTCUT_OFF);
    }
    if (facts.loadRows() <= shortcuts.smallLoadRows()) {
      return new FoldAll(Reason.SMALL_LOAD);
    }
    return shortcuts.allow(Shortcut.COPY_UNCHANGED_KEYS)
        ? new CopyUnchangedKeys()
        : new FoldAll(Reason.SHORTCUT_OFF);
  }

  private MergePlan carryOn() {
    if (facts.has(Fact.PAST_ALTERED)) {
      return new FoldAll(Reason.PAST_ALTERED);
    }
    Set<Part> parts = EnumSet.of(Part.LATE);
    if (shortcuts.allow(Shortcut.SEEDS)) {
      parts.add(Part.SEEDED);
    }
    if (joinsSingleChanges()) {
      parts.add(Part.SINGLE_CHANGE);
    }
    if (setsConfirmedKeysAside()) {
      parts.add(Part.CONFIRMED);
    }
    if (readsKeysOnly()) {
      parts.add(Part.KEYS_ONLY);
    }
    // A reload concerns every key, so without seeds it leaves none to spare.
    boolean sparesKeys =
        parts.contains(Part.SEEDED) || (facts.newLoads() == 0 && !shortcuts.on().isEmpty());
    return sparesKeys ? new Incremental(parts) : new FoldAll(Reason.SHORTCUT_OFF);
  }

  /** The changelog's columns must be the tables' as they lie, and all rows must have one time. */
  private boolean splicesColumns() {
    return shortcuts.allow(Shortcut.SPLICE_COLUMNS)
        && facts.hasNone(Fact.ROW_TIME, Fact.PARTITIONED_CHANGELOG, Fact.CONVERTED_COLUMNS);
  }

  /** Nothing but a key's own changes may bear on it, and few changes cost less to fold. */
  private boolean copiesSingleChanges() {
    return shortcuts.allow(Shortcut.SINGLE_CHANGES)
        && facts.newLoads() == 0
        && facts.changeRows() > shortcuts.smallLoadRows()
        && facts.hasNone(Fact.ROW_TIME, Fact.TRUNCATES, Fact.LINKED_KEYS);
  }

  /** A new row must be just what its change states, and must end exactly one version. */
  private boolean joinsSingleChanges() {
    return shortcuts.allow(Shortcut.SINGLE_CHANGES)
        && (facts.newLoads() == 0 || setsConfirmedKeysAside())
        && facts.hasNone(
            Fact.ROW_TIME,
            Fact.IGNORED_COLUMNS,
            Fact.RECORDED_DELETES,
            Fact.TRUNCATES,
            Fact.LINKED_KEYS,
            Fact.PARTIAL_CHANGES);
  }

  /** With two new loads, a key that one confirms may be missing from the other. */
  private boolean setsConfirmedKeysAside() {
    return shortcuts.allow(Shortcut.CONFIRMED_KEYS) && facts.newLoads() == 1;
  }

  /** A reload is compared with the old values, and a partial change keeps some of them. */
  private boolean readsKeysOnly() {
    return shortcuts.allow(Shortcut.KEYS_ONLY)
        && facts.mirrorRows() > compareRows
        && facts.newLoads() == 0
        && !facts.has(Fact.PARTIAL_CHANGES);
  }
}
