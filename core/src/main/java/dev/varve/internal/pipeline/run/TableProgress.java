package dev.varve.internal.pipeline.run;

import dev.varve.TableReport;
import dev.varve.TableRun;
import dev.varve.VarveException;
import dev.varve.internal.config.FailureListener;
import dev.varve.internal.config.Output;
import dev.varve.internal.format.Catalog;
import dev.varve.internal.format.NewFile;
import dev.varve.internal.format.StaleRead;
import dev.varve.internal.format.TableName;
import dev.varve.internal.pipeline.erase.Purge;
import dev.varve.internal.pipeline.retention.Retention;
import dev.varve.internal.pipeline.source.Remarks;
import dev.varve.internal.state.changelog.MissingFile;
import dev.varve.internal.state.erasures.Erasures;
import dev.varve.internal.state.expiries.Expiries;
import dev.varve.internal.state.ledger.Ledger;
import dev.varve.internal.state.ledger.LedgerSummary;
import dev.varve.internal.state.ledger.Rejects;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * How far one table has come in a round: whether it is due another batch, and what its batches have
 * done. It holds nothing of a batch in flight.
 */
public final class TableProgress {
  private static final Logger LOG = LoggerFactory.getLogger(TableProgress.class);

  private final TableRequest request;
  private final FailureListener failures;
  private final TableTotals totals = new TableTotals();
  private final LostAttempts attempts = new LostAttempts();
  private Optional<LedgerSummary> summary = Optional.empty();
  private boolean due = true;
  private boolean fed = true;
  private boolean committed;
  private boolean dropped;
  private boolean supersededRejects;
  private boolean needsAllMemory;
  private boolean retentionDue;
  private int conflictsInARow;

  public TableProgress(TableRequest request, FailureListener failures) {
    this.failures = failures;
    this.request = request;
  }

  public TableName name() {
    return request.table();
  }

  TableRequest request() {
    return request;
  }

  Remarks remarks() {
    return totals.remarks();
  }

  LostAttempts attempts() {
    return attempts;
  }

  void preparing(OpenTable table) {
    fed = table.isFed();
  }

  void hadNothingToDo() {
    due = false;
  }

  /** Counts a batch of a dry run as if it had been committed. A dry run has only the one. */
  void previewed(PreparedBatch batch) {
    countLogged(batch);
    totals.applied(batch.merge().keys());
    due = false;
  }

  void changelogCommitted(CommittedBatch batch) {
    committed |= batch.changedChangelog();
    supersededRejects |= batch.prepared().supersedesRejects();
    attempts.committedUpTo(batch.number());
    countLogged(batch.prepared());
    totals.wrote(batch.prepared().staged().edit().added());
  }

  void outputCommitted(List<NewFile> added) {
    committed = true;
    totals.wrote(added);
  }

  void finished(CommittedBatch batch) {
    totals.applied(batch.prepared().merge().keys());
    summary = batch.prepared().summary();
    retentionDue = Retention.isDue(batch.prepared().staged().log().state(), isUnfinished());
    due = batch.prepared().more();
    conflictsInARow = 0;
  }

  /**
   * Stops the table, unless the batch failed because another writer got ahead of it. The table is
   * then due again, to start from what that writer left.
   */
  void failed(RuntimeException cause, Catalog catalog) {
    Optional<VarveException> loss = MissingFile.behind(cause, catalog, this::tablesRead);
    if (loss.isEmpty() && StaleRead.mayExplain(cause) && ++conflictsInARow <= StaleRead.RETRIES) {
      LOG.debug("{} was overtaken", name(), cause);
      due = true;
    } else {
      stop(loss.isPresent() ? loss.get() : cause);
    }
  }

  /** Leaves the table due, to try again in waves of its own. */
  void lackedMemoryBesideOthers() {
    needsAllMemory = true;
  }

  boolean needsAllMemory() {
    return needsAllMemory;
  }

  void stop(RuntimeException cause) {
    LOG.debug("{} stopped", name(), cause);
    totals.stopped(cause);
    failures.report(name(), cause);
    due = false;
  }

  /** Takes it out of the round. Nothing of the round is recorded for it. */
  void dropped() {
    if (!dropped) {
      remarks()
          .note("It is being dropped. If the source still has it, a later run starts it anew.");
    }
    dropped = true;
    due = false;
  }

  boolean isDropped() {
    return dropped;
  }

  void spent(long nanos) {
    totals.spent(nanos);
  }

  /** Whether it needs another batch in this round. */
  boolean isDue() {
    return due;
  }

  public boolean isStopped() {
    return totals.isStopped();
  }

  boolean isUnfinished() {
    return dropped || totals.isUnfinished();
  }

  /** Carries out the purge that its batches have asked for. A refusal stops it. */
  public void finishPurge(Purge purge) {
    try {
      if (purge.finish()) {
        purge.filesLeft("the removed values").ifPresent(remarks()::note);
      } else {
        remarks()
            .note(
                "Its purge is unfinished. The next run that brings the table up to date finishes"
                    + " it.");
      }
    } catch (RuntimeException e) {
      stop(e);
    }
  }

  /** Has its rejects that no longer stand removed, even if no batch makes any so. */
  public void sweepRejects() {
    supersededRejects = true;
  }

  boolean hasSupersededRejects() {
    return supersededRejects;
  }

  /** Whether retention has work, by the changelog's marker that its last batch left. */
  boolean needsRetention() {
    return retentionDue && !isStopped();
  }

  boolean hasCommitted() {
    return committed;
  }

  /** Its ledger entries that are old enough to be summed up. Empty if it has stopped. */
  Optional<LedgerSummary> summary() {
    return isStopped() ? Optional.empty() : summary;
  }

  /**
   * Its row for {@code varve.runs}. Empty if another source feeds it and nothing was written, as
   * the row would hide that source's problems.
   */
  Optional<TableRun> asRun(RunRecorder.Finish finish) {
    return Optional.of(totals.asRun(name(), finish))
        .filter(run -> !dropped && (fed || run.bytesWritten() > 0));
  }

  public TableReport report() {
    return totals.report(name());
  }

  private void countLogged(PreparedBatch batch) {
    totals.logged(batch.taken());
    totals.rejected(batch.newlyRejected());
    totals.remarks().addAll(batch.remarks());
  }

  private List<TableName> tablesRead() {
    return Stream.concat(
            Stream.of(Output.values()).map(output -> output.of(name())),
            Stream.of(Ledger.NAME, Rejects.NAME, Erasures.NAME, Expiries.NAME))
        .toList();
  }
}
