package dev.varve.internal.pipeline.run;

import dev.varve.internal.base.util.StoredJson;
import dev.varve.internal.format.Table;
import dev.varve.internal.format.TableName;
import dev.varve.internal.pipeline.ingest.StagedBatch;
import dev.varve.internal.pipeline.merge.MergeResult;
import dev.varve.internal.pipeline.source.Remarks;
import dev.varve.internal.state.ledger.Ledger;
import dev.varve.internal.state.ledger.LedgerEntry;
import dev.varve.internal.state.ledger.LedgerSummary;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * A table's batch with all its files written, and nothing committed.
 *
 * @param taken the ledger's entries for its new inputs
 * @param seenAgain entries of known inputs whose stamp or path has changed
 * @param merge the commits that bring mirror and history up to date with it
 * @param remarks what to tell the user if it is committed
 * @param summary the table's ledger entries that are old enough to be summed up
 * @param more whether the feed has input left for another batch
 */
record PreparedBatch(
    OpenTable table,
    StagedBatch staged,
    List<LedgerEntry> taken,
    List<LedgerEntry> seenAgain,
    MergeResult merge,
    Remarks remarks,
    Optional<LedgerSummary> summary,
    boolean more) {
  List<Ledger.Row> ledgerRows() {
    TableName name = table.request().table();
    return Stream.concat(
            taken.stream().map(entry -> new Ledger.Row(name, entry, false)),
            seenAgain.stream().map(entry -> new Ledger.Row(name, entry, true)))
        .toList();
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
