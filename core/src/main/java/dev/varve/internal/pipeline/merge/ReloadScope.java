package dev.varve.internal.pipeline.merge;

import dev.varve.KeyCounts;
import dev.varve.internal.exec.KeySet;
import dev.varve.internal.exec.Rows;
import dev.varve.internal.exec.TaskRunner;
import dev.varve.internal.pipeline.fold.Events;
import dev.varve.internal.pipeline.fold.ReloadDifference;
import dev.varve.internal.state.changelog.TableLog;
import dev.varve.internal.state.ledger.LedgerEntry;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;

/**
 * The keys that a reload may alter: those in which it differs from the load before, and those that
 * have had a change since that load. Every other key is confirmed without being read.
 *
 * @param keys empty if there are none
 * @param events all new events of those keys
 * @param rows about how many events and stored rows they have
 * @param confirmed the number of the other keys
 */
record ReloadScope(Optional<KeySet> keys, Rows events, long rows, long confirmed) {
  /**
   * @param changes the new events that are not the reload's
   * @param alsoChanged keys that must be looked at besides
   */
  static ReloadScope of(
      Merge merge, ReloadDifference difference, Rows changes, List<KeySet> alsoChanged) {
    TableLog log = merge.log();
    TaskRunner runner = merge.runner();
    List<LedgerEntry> recent = difference.changesSince(log.upTo(merge.basis().reached()), log);
    List<Rows> unsettled = new ArrayList<>(alsoChanged.stream().map(KeySet::rows).toList());
    if (!recent.isEmpty()) {
      unsettled.add(new Events(log).of(recent));
    }
    Optional<KeySet> changed = KeySet.ofDistinct(runner, "unsettled", log.key(), unsettled);
    List<Rows> events = new ArrayList<>(List.of(changes, difference.added()));
    long confirmed = difference.repeatedRows();
    if (changed.isPresent()) {
      Rows restated = runner.keep("restated", changed.get().among(difference.repeated()));
      events.add(restated);
      confirmed -= runner.count(restated);
    }
    List<Rows> all = new ArrayList<>(List.of(difference.added(), difference.withdrawn()));
    changed.ifPresent(keys -> all.add(keys.rows()));
    Optional<KeySet> keys = KeySet.ofDistinct(runner, "reloaded", log.key(), all);
    long count = keys.map(some -> runner.count(some.rows())).orElse(0L);
    return new ReloadScope(keys, Rows.union(events), 2 * count, confirmed);
  }

  /** The counts of the confirmed keys. */
  RowChanges counts(Merge merge) {
    Map<Integer, MergeResult.Impact> impacts = new TreeMap<>();
    merge
        .guarded()
        .forEach(load -> impacts.put(load.period(), new MergeResult.Impact(confirmed, 0)));
    return new RowChanges(
        List.of(),
        List.of(),
        List.of(),
        List.of(),
        new MergeResult(List.of(), new KeyCounts(0, 0, 0, 0, confirmed), impacts));
  }
}
