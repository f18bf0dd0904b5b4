package dev.varve.internal.state.ledger;

import static java.util.Objects.requireNonNullElse;

import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Whether a change belongs after a load depends on when its file ends. So the pieces of a file that
 * has grown all end when the last one does, as they would if it had been read at once.
 */
final class FileEnds {
  private FileEnds() {}

  /** Takes and gives entries in order of id. */
  static List<LedgerEntry> shared(List<LedgerEntry> entries) {
    Map<Long, Long> ends = new HashMap<>();
    for (LedgerEntry entry : entries) {
      if (entry.origin().rest() != null
          && entry.holdsChanges()
          && entry.snapshot() == null
          && entry.retryOf() == null) {
        ends.put(entry.firstPiece(), entry.contents().end());
      }
    }
    if (ends.isEmpty()) {
      return entries;
    }
    List<LedgerEntry> all = new ArrayList<>();
    for (LedgerEntry entry : entries) {
      Long end = ends.get(requireNonNullElse(entry.retryOf(), entry.firstPiece()));
      if (end == null || entry.snapshot() != null) {
        all.add(entry);
      } else {
        // Its retries end with it.
        ends.put(entry.id(), end);
        all.add(entry.with(entry.contents().withEnd(end)));
      }
    }
    return Collections.unmodifiableList(all);
  }
}
