package dev.varve.internal.pipeline.upkeep;

import dev.varve.MaintainReport;
import dev.varve.VarveException;
import dev.varve.internal.base.sql.Session;
import dev.varve.internal.config.UpkeepSettings;
import dev.varve.internal.exec.TableWriter;
import dev.varve.internal.exec.TaskRunner;
import dev.varve.internal.format.Catalog;
import dev.varve.internal.format.DataFile;
import dev.varve.internal.format.Housekeeping.Action;
import dev.varve.internal.format.StaleRead;
import dev.varve.internal.format.Storage;
import dev.varve.internal.format.Table;
import dev.varve.internal.format.TableStats;
import dev.varve.internal.format.Write;
import dev.varve.internal.state.changelog.MissingFile;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Takes one table through the steps of upkeep that are due. Each is a commit of its own. */
final class TableUpkeep {
  private static final Logger LOG = LoggerFactory.getLogger(TableUpkeep.class);

  /** Bounds the scratch space, and the work that a conflict wastes. */
  private static final long COMMIT_BYTES = 1L << 30;

  private final Catalog catalog;
  private final Supplier<Session> sessions;
  private final UpkeepTarget target;
  private final UpkeepTrigger trigger;
  private final List<DataFile> compacted = new ArrayList<>();
  private Table table;
  private long tidied;
  private long expired;
  private long orphans;

  TableUpkeep(
      Catalog catalog, Supplier<Session> sessions, UpkeepTarget target, UpkeepTrigger trigger) {
    this.catalog = catalog;
    this.sessions = sessions;
    this.target = target;
    this.trigger = trigger;
    this.table = target.table();
  }

  MaintainReport.Table run() {
    return attempt(this::steps);
  }

  /**
   * For a table that a service maintains. It expires commits by their age alone, and refuses the
   * table once their list is too long.
   */
  MaintainReport.Table capCommits() {
    return attempt(() -> expire(target.settings().keepCommits()));
  }

  private MaintainReport.Table attempt(Runnable steps) {
    try {
      requireSound();
      steps.run();
      return report(null);
    } catch (RuntimeException e) {
      LOG.debug("Upkeep of {} stopped", table.name(), e);
      Optional<VarveException> loss = MissingFile.behind(e, catalog, () -> List.of(table.name()));
      if (loss.isPresent()) {
        return report(VarveException.describe(loss.get()));
      }
      // The run that won will do it.
      boolean overtaken = StaleRead.mayExplain(e) && !trigger.isThorough();
      return report(overtaken ? null : VarveException.describe(e));
    }
  }

  /** Upkeep would hide a foreign change, and expire the commit to which one could roll back. */
  private void requireSound() {
    if (!UpkeepTarget.isGuarded(table)) {
      return;
    }
    String change = table.foreignChange().orElse(null);
    if (change != null || (!target.isLog() && table.hasUnseenCommits())) {
      throw VarveException.internal(
          "Left as it is, since %s. 'varve run' repairs it or says what to do.",
          change != null
              ? change
              : "another engine's commits expired before Varve could check them");
    }
  }

  private void steps() {
    UpkeepSettings settings = target.settings();
    boolean sweep = trigger.isSweepDue(table.stats());
    compact();
    if (trigger.isIndexDue(table.stats())) {
      tidied = commit(catalog.housekeeping(table).tidyIndex());
    }
    expire(Math.min(settings.keepCommits(), commitsToReach(horizon(), table.stats())));
    if (sweep) {
      Instant old = Instant.now().minus(settings.orphanGrace());
      orphans = commit(catalog.housekeeping(table).removeOrphans(old));
    }
  }

  private void expire(int keep) {
    if (trigger.isExpiryDue(table.stats(), keep)) {
      expired = commit(catalog.housekeeping(table).expire(keep, horizon()));
    }
  }

  private Instant horizon() {
    return Instant.now().minus(target.settings().keep());
  }

  /** The commit that was current at the horizon is older than it. */
  private static int commitsToReach(Instant horizon, TableStats stats) {
    return 1 + (int) stats.commits().stream().filter(time -> time.isAfter(horizon)).count();
  }

  private void compact() {
    Storage storage = catalog.begin(table, target.storage()).storage();
    CompactionPlanner planner =
        new CompactionPlanner(storage, target.isLog(), trigger.isThorough());
    if (!planner.mayFindWork(table.stats())) {
      return;
    }
    List<List<DataFile>> pending = new ArrayList<>();
    long bytes = 0;
    long committedBytes = 0;
    for (List<DataFile> group : planner.groups(table.files())) {
      if (bytes >= trigger.mostBytesToCompact(storage.fileBytes())) {
        break;
      }
      pending.add(group);
      bytes += DataFile.bytes(group);
      if (bytes - committedBytes >= COMMIT_BYTES * trigger.scale()) {
        rewrite(pending);
        pending.clear();
        committedBytes = bytes;
      }
    }
    rewrite(pending);
    if (!compacted.isEmpty()) {
      reload();
    }
  }

  private void rewrite(List<List<DataFile>> groups) {
    List<DataFile> files = groups.stream().flatMap(List::stream).toList();
    if (!trigger.dryRun() && !files.isEmpty()) {
      try (Session session = sessions.get()) {
        Write write = catalog.begin(table, target.storage());
        TaskRunner.of(session).about(table.name().toString());
        write.commitCompaction(
            files, new TableWriter(session, write.shape()).merge(groups, target.order()));
      }
    }
    compacted.addAll(files);
  }

  private long commit(Action action) {
    if (action.count() > 0 && !trigger.dryRun()) {
      action.work().run();
      reload();
    }
    return action.count();
  }

  private void reload() {
    table = catalog.load(table.name()).orElseThrow();
    requireSound();
  }

  private MaintainReport.Table report(@Nullable String problem) {
    return new MaintainReport.Table(
        table.name().toString(),
        compacted.size(),
        DataFile.bytes(compacted),
        compacted.stream().mapToLong(DataFile::deadRows).sum(),
        tidied,
        expired,
        orphans,
        problem);
  }
}
