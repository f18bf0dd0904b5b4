package dev.varve.internal.pipeline.merge;

import dev.varve.KeyCounts;
import dev.varve.internal.base.sql.SelectList;
import dev.varve.internal.base.sql.Sql;
import dev.varve.internal.exec.KeySet;
import dev.varve.internal.exec.Rows;
import dev.varve.internal.exec.TaskRunner;
import dev.varve.internal.pipeline.fold.Events;
import dev.varve.internal.pipeline.fold.ReloadDifference;
import dev.varve.internal.state.changelog.Key;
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
 * @param confirmed the number of the other keys
 */
record ReloadScope(Optional<KeySet> keys, Rows events, long confirmed) {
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

    return new ReloadScope(keys, Rows.union(events), confirmed);
  }

  /**
   * Its keys, of which one whose only event is the reload's row has a single change. The others'
   * events pass for tombstones, which leave their keys to the fold.
   *
   * @param hash SQL over an event
   */
  ChangedKeys asChanges(Merge merge, Sql hash) {
    Key key = merge.log().key();
    TaskRunner runner = merge.runner();
    Rows own =
        runner.keep(
            "reloaded_events",
            events.select(
                key.selected()
                    .and("t")
                    .with("op", Sql.of("CASE WHEN tier = 0 AND op = 'U' THEN 'U' ELSE 'X' END"))
                    .with("values_hash", hash)));
    Rows withoutEvents =
        new KeySet(runner, key, own)
            .notAmong(keys.orElseThrow().rows())
            .select(
                key.selected()
                    .with("t", Sql.of("0::BIGINT"))
                    .with("op", Sql.of("'X'"))
                    .with("values_hash", Sql.of("NULL")));
    Sql none = Sql.of("NULL::VARCHAR");
    return ChangedKeys.by(
        merge.session(),
        key,
        Rows.union(List.of(own, withoutEvents))
            .with(
                SelectList.of().with("seq", none).with("server", none).with("snapshot", Sql.FALSE)),
        Sql.of("values_hash"),
        Long.MIN_VALUE + 1);
  }

  /** The counts of the keys that are not folded: those confirmed, and so many that were updated. */
  RowChanges counts(Merge merge, long updated) {
    Map<Integer, MergeResult.Impact> impacts = new TreeMap<>();
    merge
        .guarded()
        .forEach(
            load -> impacts.put(load.period(), new MergeResult.Impact(confirmed + updated, 0)));
    return new RowChanges(
        List.of(),
        List.of(),
        List.of(),
        List.of(),
        new MergeResult(List.of(), new KeyCounts(0, 0, 0, 0, confirmed), impacts));
  }
}
