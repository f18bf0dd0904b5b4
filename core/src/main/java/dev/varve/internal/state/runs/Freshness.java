package dev.varve.internal.state.runs;

import dev.varve.internal.state.ledger.LedgerEntry;
import dev.varve.internal.state.ledger.LoadPart;
import dev.varve.internal.state.ledger.StampLimit;
import java.util.Collection;
import java.util.OptionalLong;

/** How recent a table's input is, by the source's clock. */
public final class Freshness {
  private Freshness() {}

  /**
   * The time of the latest change or load, in microseconds. A load's made-up time is left out, and
   * so are imports and any input whose time is past the {@link StampLimit}.
   */
  public static OptionalLong newestChange(Collection<LedgerEntry> entries) {
    return entries.stream()
        .filter(
            entry -> {
              LoadPart load = entry.load();
              return load == null
                  ? entry.holdsChanges() && !entry.origin().isImport()
                  : !entry.unread() && !entry.origin().isStatement() && !load.dating().isGuess();
            })
        .mapToLong(entry -> entry.load() == null ? entry.contents().latest() : entry.part().time())
        .filter(StampLimit.now()::allows)
        .max();
  }

  /** Never negative, although the source's clock may be ahead. */
  public static double lagSeconds(long newestChange, long now) {
    return Math.round(Math.max(0, now - newestChange) / 1e3) / 1e3;
  }
}
