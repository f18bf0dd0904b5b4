package dev.varve.internal.pipeline.run;

import dev.varve.internal.state.ledger.Attempt;
import dev.varve.internal.state.ledger.CommittedEntries;
import dev.varve.internal.state.ledger.LedgerEntry;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/**
 * Finds a table's attempts that can never count, because another attempt has committed their batch.
 * Their ledger rows and rejects can be removed.
 */
final class LostAttempts {
  private final Set<Attempt> own = new HashSet<>();
  private final Set<Attempt> lost = new HashSet<>();

  /** The attempts that had not won when the ledger was last read. */
  private Set<Attempt> uncommitted = Set.of();

  void ledgerRead(List<LedgerEntry> rows, CommittedEntries committed, long lastBatch) {
    // A winner may have removed this run's ledger rows before this run wrote its rejects. The
    // ledger then lacks the attempt, and only this run knows of it.
    Set<Attempt> attempts = new HashSet<>(own);
    rows.forEach(row -> attempts.remove(row.attempt()));
    attempts.addAll(committed.losers());
    uncommitted = attempts;
    committedUpTo(lastBatch);
  }

  /** Notes that this run has appended a batch's rows to the ledger. */
  void appended(PreparedBatch batch) {
    if (batch.staged().log().batch() > batch.table().lastBatch()) {
      own.add(batch.staged().log().state().attempt());
    }
  }

  void committedUpTo(long batch) {
    uncommitted.stream().filter(attempt -> attempt.batch() <= batch).forEach(lost::add);
  }

  Set<Attempt> all() {
    return lost;
  }
}
