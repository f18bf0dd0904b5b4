package dev.varve.internal.state.ledger;

import dev.varve.VarveException;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * A table's ledger rows, split by whether the {@link Attempt} that wrote them was committed.
 *
 * @param entries the inputs that have been taken, retracted or not, by id
 * @param losers attempts that have not won; those up to the changelog's batch never will
 */
public record CommittedEntries(
    List<LedgerEntry> entries, Retractions retractions, Set<Attempt> losers) {
  /** Judges rows, given oldest first, by the attempt that the changelog last committed. */
  public static CommittedEntries of(List<LedgerEntry> rows, @Nullable Attempt committed) {
    Map<String, Attempt> attempts = new HashMap<>();
    rows.forEach(row -> attempts.put(row.attempt().id(), row.attempt()));
    Set<String> winners = new HashSet<>();
    for (String id = committed == null ? null : committed.id(); id != null; ) {
      Attempt attempt = attempts.remove(id);
      if (attempt == null) {
        throw VarveException.internal(
            "%s lacks rows for input that the changelog holds. Run 'varve recover', or restore it;"
                + " without them files would be taken twice.",
            Ledger.NAME);
      }
      winners.add(id);
      id = attempt.previous();
    }
    Map<Long, LedgerEntry> latest = new TreeMap<>();
    Map<Long, Retractions.Made> retractions = new TreeMap<>();
    for (LedgerEntry row : rows) {
      if (!winners.contains(row.attempt().id())) {
        continue;
      }
      if (row.retraction() == null) {
        latest.put(row.id(), row);
      } else {
        retractions.put(row.batch(), new Retractions.Made(row.retraction(), row.batch()));
      }
    }
    return new CommittedEntries(
        List.copyOf(latest.values()),
        new Retractions(List.copyOf(retractions.values())),
        Set.copyOf(attempts.values()));
  }
}
