package dev.varve.internal.pipeline.run;

import static java.util.Objects.requireNonNull;

import dev.varve.internal.config.Output;
import dev.varve.internal.config.TableSettings;
import dev.varve.internal.format.TableName;
import dev.varve.internal.pipeline.source.Feed;
import dev.varve.internal.pipeline.source.Remarks;
import dev.varve.internal.pipeline.upkeep.BoundsRepair;
import dev.varve.internal.pipeline.workspace.OutputTables;
import dev.varve.internal.pipeline.workspace.Workspace;
import dev.varve.internal.state.changelog.ChangelogMarker;
import dev.varve.internal.state.ledger.CommittedEntries;
import dev.varve.internal.state.ledger.LedgerEntry;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * A table as it was committed when its next batch began. The batch can be committed only on top of
 * this state.
 *
 * @param ownSettings null if another source feeds the table: it then only catches up, by the
 *     settings that the lake has recorded
 * @param doubtful the outputs that must be written again, as their files' bounds were wrong
 */
record OpenTable(
    TableRequest request,
    OutputTables tables,
    @Nullable TableSettings ownSettings,
    Set<Output> doubtful) {
  /** Loads the table, and repairs any column bounds that have not been checked. */
  static OpenTable open(
      Workspace workspace, TableRequest request, boolean dryRun, Remarks remarks) {
    OutputTables tables = load(workspace, request.table());
    tables.doubt().ifPresent(remarks::note);
    Set<Output> doubtful = Set.of();
    if (tables.hasUncheckedBounds()) {
      doubtful =
          new BoundsRepair(workspace.catalog(), workspace::session, dryRun, remarks::note)
              .ofSource(
                  requireNonNull(tables.changelog()),
                  request.rebuild() ? Map.of() : tables.derived());
      tables = load(workspace, request.table());
    }
    return new OpenTable(
        request, tables, request.settings().apply(tables.state()).orElse(null), doubtful);
  }

  private static OutputTables load(Workspace workspace, TableName name) {
    OutputTables tables = OutputTables.load(workspace.catalog(), name);
    tables.requireSoundChangelog();
    return tables;
  }

  /** Whether this run is the one that gives the table its input. */
  boolean isFed() {
    return ownSettings != null;
  }

  Feed feed() {
    return isFed() ? request.feed() : Feed.empty();
  }

  TableSettings settings() {
    return ownSettings != null ? ownSettings : requireNonNull(tables.state()).tableSettings();
  }

  /** The size of its input or of its changelog, whichever is greater. */
  long bytes() {
    return Math.max(request.feed().bytes(), tables.bytes());
  }

  /** The number of the changelog's last batch, or 0 if it has none. */
  long lastBatch() {
    ChangelogMarker marker = tables.state();
    return marker == null ? 0 : marker.attempt().batch();
  }

  CommittedEntries committedAmong(List<LedgerEntry> ledgerRows) {
    ChangelogMarker marker = tables.state();
    return CommittedEntries.of(ledgerRows, marker == null ? null : marker.attempt());
  }
}
