package dev.varve.internal.command.explain;

import static java.util.Comparator.comparing;
import static java.util.Comparator.comparingLong;
import static java.util.Objects.requireNonNull;

import dev.varve.Explanation.Fate;
import dev.varve.Explanation.Step;
import dev.varve.internal.command.explain.KeyEvent.Receipt;
import dev.varve.internal.state.changelog.TableLog;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BinaryOperator;

/**
 * Puts into words what the fold did with each event, for {@code explain}. It decides nothing about
 * the tables.
 */
final class EventVerdicts {
  private static final Comparator<Receipt> ARRIVAL =
      comparingLong(Receipt::input).thenComparingLong(Receipt::row);

  private EventVerdicts() {}

  /** Takes the events in the fold's order. The other steps go in by their time. */
  static List<Step> judge(List<KeyEvent> events, List<Step> others, TableLog log) {
    List<Fate> verdicts = new ArrayList<>();
    boolean live = false;
    for (int from = 0, to = 1; to <= events.size(); to++) {
      if (to == events.size() || events.get(to).time() != events.get(from).time()) {
        verdicts.addAll(ofOneInstant(events.subList(from, to), live, log));
        KeyEvent last = events.get(to - 1);
        live = last.opensState() ? last.op().equals("U") : live;
        from = to;
      }
    }
    List<Step> steps = new ArrayList<>();
    long earliestBatchAfter = Long.MAX_VALUE;
    for (int i = events.size() - 1; i >= 0; i--) {
      long batch = events.get(i).receipt().batch();
      boolean late = batch > earliestBatchAfter && verdicts.get(i) != Fate.RESENT;
      steps.add(events.get(i).step(verdicts.get(i), late));
      earliestBatchAfter = Math.min(earliestBatchAfter, batch);
    }
    Collections.reverse(steps);
    steps.addAll(others);
    steps.sort(comparing(Step::time));
    return steps;
  }

  /**
   * The fold keeps the last event of an instant. Where that only repeats the one that would have
   * been kept without it, the credit goes to the original, as a person would give it.
   */
  private static List<Fate> ofOneInstant(List<KeyEvent> events, boolean wasLive, TableLog log) {
    Map<String, Receipt> originals = new HashMap<>();
    events.forEach(
        event -> originals.merge(event.content(), event.receipt(), BinaryOperator.minBy(ARRIVAL)));
    List<Fate> verdicts = new ArrayList<>();
    for (int i = 0; i < events.size(); i++) {
      Receipt original = requireNonNull(originals.get(events.get(i).content()));
      verdicts.add(isRepeat(events, i, original) ? Fate.RESENT : Fate.OVERTAKEN);
    }
    KeyEvent last = events.get(events.size() - 1);
    int lastOriginal = verdicts.lastIndexOf(Fate.OVERTAKEN);
    boolean agree = events.get(lastOriginal).content().equals(last.content());
    int credited = agree ? lastOriginal : events.size() - 1;
    // Of deletes in a row, such as a delete and its tombstone, the first did the work.
    for (int i = credited - 1; i >= 0 && last.deletes() && events.get(i).deletes(); i--) {
      if (verdicts.get(i) != Fate.RESENT) {
        verdicts.set(credited, Fate.UNCHANGED);
        credited = i;
      }
    }
    verdicts.set(credited, effect(last, wasLive, log));
    return verdicts;
  }

  /** Within one file and without a sequence, a value that comes back may be a real change. */
  private static boolean isRepeat(List<KeyEvent> events, int index, Receipt original) {
    KeyEvent event = events.get(index);
    return !event.receipt().equals(original)
        && (event.receipt().input() != original.input()
            || original.sequence() != null
            || (index > 0 && events.get(index - 1).content().equals(event.content())));
  }

  private static Fate effect(KeyEvent event, boolean wasLive, TableLog log) {
    if (!event.opensState()) {
      return Fate.UNCHANGED;
    }
    if (!event.op().equals("U")) {
      return event.op().equals("I") ? Fate.IMPUTED : Fate.DELETED;
    }
    List<Integer> ignored =
        log.settings().history().ignored().stream().map(log.schema()::indexOf).toList();
    boolean onlyIgnored =
        event.changes().stream()
            .allMatch(change -> ignored.contains(log.schema().indexOf(change.column())));
    return wasLive && onlyIgnored ? Fate.AMENDED : Fate.OPENED;
  }
}
