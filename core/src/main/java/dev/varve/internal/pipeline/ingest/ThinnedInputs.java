package dev.varve.internal.pipeline.ingest;

import static java.util.stream.Collectors.toMap;

import dev.varve.internal.base.sql.Session;
import dev.varve.internal.format.Catalog;
import dev.varve.internal.format.TableName;
import dev.varve.internal.pipeline.source.Delivery;
import dev.varve.internal.state.changelog.ChangelogMarker;
import dev.varve.internal.state.expiries.Expiries;
import dev.varve.internal.state.ledger.InputStats;
import dev.varve.internal.state.ledger.LedgerEntry;
import dev.varve.internal.state.ledger.LoadPart;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;

/**
 * The inputs of a replay or a takeover from which retention has removed rows. What is left of them
 * no longer shows when a load was taken or whether it was whole, so they keep those figures.
 *
 * @param entries as they were before, by id
 * @param lost as {@link Expiries#lostRows} gives it
 */
record ThinnedInputs(Map<Long, LedgerEntry> entries, NavigableMap<Long, Long> lost) {
  static ThinnedInputs of(
      Session session, Catalog catalog, TableName table, ChangelogMarker state, Delivery delivery) {
    List<LedgerEntry> former = delivery.formerEntries();
    NavigableMap<Long, Long> lost =
        former.isEmpty() ? new TreeMap<>() : new Expiries(session, catalog, table).lostRows(state);
    return new ThinnedInputs(
        Expiries.among(lost, former).stream().collect(toMap(LedgerEntry::id, entry -> entry)),
        lost);
  }

  /** The figures of the rows that have been checked, with the times of those that are gone. */
  Map<Long, CheckedRowStats> withTimes(Map<Long, CheckedRowStats> checked) {
    Map<Long, CheckedRowStats> all = new HashMap<>(checked);
    entries.forEach(
        (id, entry) -> {
          CheckedRowStats now = checked.getOrDefault(id, CheckedRowStats.NONE);
          InputStats then = entry.contents();
          boolean stamped =
              entry.load() == null ? then.dated() : entry.part().dating() == LoadPart.Dating.ROWS;
          if (stamped && then.logged() > 0) {
            all.put(
                id,
                new CheckedRowStats(
                    now.rejected(),
                    now.rejectedWithoutKey(),
                    now.unstamped(),
                    entry.load() == null ? then.earliest() : entry.part().time(),
                    then.latest(),
                    then.end()));
          }
        });
    return all;
  }

  /** An entry that has been logged again, with the rows that it had lost counted as before. */
  LedgerEntry restored(LedgerEntry entry) {
    LedgerEntry old = entries.get(entry.id());
    if (old == null) {
      return entry;
    }
    InputStats then = old.contents();
    InputStats now = entry.contents();
    return entry.with(
        now.plus(then)
            .withEnd(then.end())
            .counting(
                now.logged() + Expiries.missingFrom(old, lost),
                now.rejected(),
                Math.max(now.rejectedWithoutKey(), then.rejectedWithoutKey())));
  }
}
