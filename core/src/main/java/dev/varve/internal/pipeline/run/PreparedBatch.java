package dev.varve.internal.pipeline.run;

import static java.util.stream.Collectors.toMap;

import dev.varve.internal.base.util.StoredJson;
import dev.varve.internal.format.Table;
import dev.varve.internal.format.TableName;
import dev.varve.internal.pipeline.ingest.StagedBatch;
import dev.varve.internal.pipeline.merge.MergeResult;
import dev.varve.internal.pipeline.source.Remarks;
import dev.varve.internal.state.ledger.Ledger;
import dev.varve.internal.state.ledger.LedgerEntry;
import dev.varve.internal.state.ledger.LedgerSummary;
import dev.varve.internal.state.ledger.Rejects;
import dev.varve.internal.state.ledger.Retraction;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * A table's batch with all its files written, and nothing committed.
 *
 * @param before the ledger's entries as they were
 * @param seenAgain entries of known inputs whose stamp or path has changed
 * @param merge the commits that bring mirror and history up to date with it
 * @param remarks what to tell the user if it is committed
 * @param summary the table's ledger entries that are old enough to be summed up
 * @param inheritedRejects how many of its rejects were already those of tables that it takes over
 * @param purges whether old commits and files must go once it is committed
 * @param more whether the feed has input left for another batch
 */
record PreparedBatch(
    OpenTable table,
    StagedBatch staged,
    List<LedgerEntry> before,
    @Nullable Retraction retraction,
    List<LedgerEntry> seenAgain,
    MergeResult merge,
    Remarks remarks,
    Optional<LedgerSummary> summary,
    long inheritedRejects,
    boolean purges,
    boolean more) {
  /** The ledger's entries for its new inputs. */
  List<LedgerEntry> taken() {
    long first = LedgerEntry.nextId(before);
    return staged.entries().stream().filter(entry -> entry.id() >= first).toList();
  }

  /** How many more rejects the inputs that it logs again or takes over have now than they had. */
  long newlyRejected() {
    Map<Long, Long> now =
        staged.entries().stream()
            .collect(toMap(LedgerEntry::id, entry -> entry.contents().rejected()));
    return Rejects.holders(before).stream()
            .mapToLong(old -> -Math.min(old.contents().rejected(), now.getOrDefault(old.id(), 0L)))
            .sum()
        + before.stream().mapToLong(old -> now.getOrDefault(old.id(), 0L)).sum()
        - Math.min(
            inheritedRejects,
            taken().stream().mapToLong(entry -> entry.contents().rejected()).sum());
  }

  /** Whether some of the table's rejects can never stand again after it. */
  boolean supersedesRejects() {
    long first = LedgerEntry.nextId(before);
    return (retraction != null
            || staged.entries().stream()
                .anyMatch(entry -> entry.id() < first || entry.retryOf() != null))
        && before.stream().anyMatch(entry -> entry.contents().rejected() > 0);
  }

  List<Ledger.Row> ledgerRows() {
    TableName name = table.request().table();
    long first = LedgerEntry.nextId(before);
    List<Ledger.Row> rows = new ArrayList<>();
    staged
        .entries()
        .forEach(
            entry ->
                rows.add(
                    new Ledger.Row(
                        name,
                        entry,
                        entry.id() < first,
                        staged.fields().get(entry.id()),
                        staged.log().repeats().sets().bytesOf(entry))));
    seenAgain.forEach(entry -> rows.add(new Ledger.Row(name, entry, true, null)));
    if (retraction != null) {
      rows.add(
          new Ledger.Row(
              name, LedgerEntry.of(retraction, staged.log().state().attempt()), false, null));
    }
    return rows;
  }

  /**
   * Commits the changelog, which makes the batch count. Its ledger rows and rejects must have been
   * appended. A changelog that the batch leaves as it is gets no commit.
   */
  CommittedBatch commitChangelog() {
    String marker = StoredJson.write(staged.log().state());
    Table changelog = table.tables().changelog();
    boolean changes =
        changelog == null
            || staged.write().changesLayout()
            || !changelog.marker().equals(Optional.of(marker));
    if (changes) {
      staged.write().commit(staged.edit(), marker);
    }
    return new CommittedBatch(this, changes);
  }
}
