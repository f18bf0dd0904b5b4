package dev.varve.internal.pipeline.erase;

import dev.varve.internal.base.sql.Session;
import dev.varve.internal.base.sql.Sql;
import dev.varve.internal.base.util.Words;
import dev.varve.internal.format.DataFile;
import dev.varve.internal.format.Edit;
import dev.varve.internal.format.NewFile;
import dev.varve.internal.pipeline.ingest.StagedBatch;
import dev.varve.internal.pipeline.source.Remarks;
import dev.varve.internal.pipeline.workspace.Workspace;
import dev.varve.internal.state.changelog.TableLog;
import dev.varve.internal.state.erasures.ErasedHashes;
import dev.varve.internal.state.erasures.ErasedRows;
import dev.varve.internal.state.erasures.Erasures;
import dev.varve.internal.state.ledger.InputIds;
import dev.varve.internal.state.ledger.InputStats;
import dev.varve.internal.state.ledger.LedgerEntry;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;

/**
 * Takes the partial updates that build on erased changes out of a batch, and the values out of the
 * deletes that end them. Only the fold can tell which those are, so this follows the staging, which
 * has dealt with all other rows.
 */
public final class LaterUpdates {
  private LaterUpdates() {}

  /** A change that comes late can show that old updates build on it. Those get an erasure. */
  public static StagedBatch leaveOut(
      Session session, Workspace workspace, StagedBatch batch, Remarks remarks) {
    TableLog log = batch.log();
    List<LedgerEntry> inputs =
        batch.entries().stream().filter(Set.copyOf(log.entries())::contains).toList();
    if (!log.state().erasures() || inputs.isEmpty() || log.settings().key().isEmpty()) {
      return batch;
    }
    ErasedRows erased = new ErasedHashes(session, workspace.catalog()).of(log.table(), log.state());
    boolean mayBuildOn =
        inputs.stream()
                .map(LedgerEntry::contents)
                .anyMatch(own -> own.hasGaps() || own.has(InputStats.Trait.BEFORE_IMAGES))
            && DependentUpdates.arePossible(log, erased);
    Optional<DependentUpdates> dependent =
        mayBuildOn || DependentUpdates.mayBeEnded(session, log, erased, inputs)
            ? DependentUpdates.near(session, log, erased, inputs)
            : Optional.empty();
    if (dependent.isEmpty()) {
      return batch;
    }
    Sql isOld = Sql.of("NOT %s", InputIds.of(inputs).contains(Sql.of("input")));
    if (!workspace.isReadOnly() && session.count(dependent.get().rows().where(isOld)) > 0) {
      new Erasures(session, workspace.catalog()).requestSweep(log.table());
    }
    List<DataFile> files = batch.edit().added().stream().map(NewFile::staged).toList();
    ChangelogScrub scrub =
        new ChangelogScrub(session, log, files, erased, dependent, Sql.FALSE, Sql.FALSE);
    NavigableMap<Long, Long> lost = new TreeMap<>();
    session.forEach(
        scrub.lost().countedBy("_input").query(), row -> lost.put(row.getLong(1), row.getLong(2)));
    if (!lost.isEmpty()) {
      remarks.note(
          "Besides the rows counted here, %s %s of erased rows."
              .formatted(
                  remarks.isDryRun() ? "would drop" : "dropped",
                  Words.count(sum(lost.values()), "partial update")));
    }
    Edit edit = scrub.edit(batch.write().shape());
    List<NewFile> added = new ArrayList<>(batch.edit().added());
    added.removeIf(file -> edit.removed().contains(file.staged()));
    added.addAll(edit.added());
    return new StagedBatch(
        log.edited(log.state(), edit)
            .withTaken(log.taken().stream().map(entry -> without(entry, lost)).toList()),
        batch.write(),
        new Edit(added, batch.edit().removed(), batch.edit().deadRows()),
        batch.rejects(),
        batch.fields());
  }

  private static LedgerEntry without(LedgerEntry entry, NavigableMap<Long, Long> lost) {
    long rows = sum(lost.subMap(entry.id(), entry.lastId() + 1).values());
    InputStats own = entry.contents();
    return rows == 0
        ? entry
        : entry.with(own.counting(own.logged() - rows, own.rejected(), own.rejectedWithoutKey()));
  }

  private static long sum(Collection<Long> counts) {
    return counts.stream().mapToLong(Long::longValue).sum();
  }
}
