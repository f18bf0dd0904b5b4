package dev.varve.internal.pipeline.run;

import static java.util.Objects.requireNonNullElse;

import dev.varve.KeyCounts;
import dev.varve.TableReport;
import dev.varve.TableRun;
import dev.varve.VarveException;
import dev.varve.internal.base.util.Micros;
import dev.varve.internal.format.NewFile;
import dev.varve.internal.format.TableName;
import dev.varve.internal.pipeline.source.Remarks;
import dev.varve.internal.state.changelog.TableLog;
import dev.varve.internal.state.ledger.LedgerEntry;
import dev.varve.internal.state.runs.Freshness;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Adds up what a table's batches did. */
final class TableTotals {
  private final Remarks remarks = new Remarks();
  private long files;
  private long logged;
  private long rejected;
  private KeyCounts keys = KeyCounts.NONE;
  private @Nullable String stop;
  private boolean loadHeld;
  private long nanos;
  private long bytesRead;
  private long bytesWritten;
  private @Nullable Long newestChange;

  Remarks remarks() {
    return remarks;
  }

  void logged(List<LedgerEntry> entries) {
    // A snapshot's rows have an entry of their own, but no file of their own.
    files +=
        entries.stream()
            .filter(
                entry ->
                    !entry.unread() && entry.snapshot() == null && !entry.origin().wasSkipped())
            .filter(entry -> entry.origin().isFile() || entry.origin().isImport())
            .count();
    logged += TableLog.rows(entries);
    rejected += entries.stream().mapToLong(entry -> entry.contents().rejected()).sum();
    for (LedgerEntry entry : entries) {
      bytesRead +=
          entry.unread() || entry.origin().wasSkipped() || entry.snapshot() != null
              ? 0
              : entry.origin().seen().bytes();
    }
    Freshness.newestChange(entries)
        .ifPresent(time -> newestChange = Math.max(time, requireNonNullElse(newestChange, time)));
  }

  void rejected(long rows) {
    rejected += rows;
  }

  void wrote(List<NewFile> added) {
    bytesWritten += added.stream().mapToLong(NewFile::bytes).sum();
  }

  void spent(long moreNanos) {
    nanos += moreNanos;
  }

  void applied(KeyCounts counts) {
    keys = keys.plus(counts);
  }

  void stopped(RuntimeException cause) {
    stop = VarveException.describe(cause);
    loadHeld = cause instanceof LoadHeld;
  }

  /** Whether the table has something left to do, even if its source does not change. */
  boolean isUnfinished() {
    return isStopped() || !remarks.waitingLoads().isEmpty() || !remarks.pending().isEmpty();
  }

  boolean isStopped() {
    return stop != null;
  }

  TableRun asRun(TableName table, RunRecorder.Finish finish) {
    List<String> heldLoads = new ArrayList<>(remarks.waitingLoads());
    if (loadHeld && stop != null) {
      heldLoads.add(stop);
    }
    return new TableRun(
        table.toString(),
        finish.run(),
        Micros.toInstant(finish.micros()),
        finish.seconds(),
        finish.tuning().threads(),
        finish.tuning().memory(),
        Math.round(nanos / 1e6) / 1e3,
        files,
        logged,
        rejected,
        keys,
        bytesRead,
        bytesWritten,
        newestChange == null ? null : Freshness.lagSeconds(newestChange, finish.micros()),
        stop,
        remarks.pending(),
        heldLoads,
        remarks.schemaChanges(),
        remarks.notes());
  }

  TableReport report(TableName table) {
    List<String> problems = new ArrayList<>();
    Optional.ofNullable(stop).ifPresent(problems::add);
    remarks
        .pending()
        .forEach(
            (path, reason) ->
                problems.add("Cannot read %s: %s. It stays pending.".formatted(path, reason)));
    return new TableReport(
        table.toString(),
        isStopped(),
        files,
        logged + rejected,
        logged,
        rejected,
        keys,
        List.copyOf(remarks.pending().keySet()),
        remarks.notes(),
        problems);
  }
}
