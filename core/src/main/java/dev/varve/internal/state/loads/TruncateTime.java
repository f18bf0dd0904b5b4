package dev.varve.internal.state.loads;

import dev.varve.internal.state.ledger.LedgerEntry;
import java.util.List;

/**
 * Dates a truncate that only showed by files vanishing. It lies after all that was taken before it,
 * and just before the next input, unless it was noticed sooner.
 */
final class TruncateTime {
  private TruncateTime() {}

  static long of(LedgerEntry truncate, List<LedgerEntry> entries) {
    List<LedgerEntry> sourced =
        entries.stream()
            .filter(entry -> entry.origin().isFile() && entry.retryOf() == null && !entry.unread())
            .filter(entry -> entry.load() != null || entry.holdsChanges())
            .toList();
    long after =
        sourced.stream()
            .filter(entry -> entry.id() < truncate.id())
            .mapToLong(entry -> latest(entry) + 1)
            .max()
            .orElse(0);
    // What is sent again from before the truncate says nothing of its time.
    long before =
        sourced.stream()
            .filter(entry -> entry.id() > truncate.id() && latest(entry) >= after)
            .mapToLong(entry -> earliest(entry) - 1)
            .reduce(truncate.part().time(), Math::min);
    return Math.max(after, before);
  }

  private static long earliest(LedgerEntry entry) {
    return entry.load() == null ? entry.contents().earliest() : entry.part().time();
  }

  private static long latest(LedgerEntry entry) {
    return entry.load() == null ? entry.contents().latest() : entry.part().time();
  }
}
