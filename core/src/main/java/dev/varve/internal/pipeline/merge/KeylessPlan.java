package dev.varve.internal.pipeline.merge;

import static dev.varve.internal.base.sql.Sql.number;

import dev.varve.KeyCounts;
import dev.varve.internal.base.sql.Sql;
import dev.varve.internal.base.util.Words;
import dev.varve.internal.config.Output;
import dev.varve.internal.exec.Rows;
import dev.varve.internal.exec.TaskRunner;
import dev.varve.internal.format.DataFile;
import dev.varve.internal.pipeline.fold.Events;
import dev.varve.internal.pipeline.fold.Keyless;
import dev.varve.internal.pipeline.fold.ReloadDifference;
import dev.varve.internal.pipeline.fold.ShardPeriods;
import dev.varve.internal.pipeline.merge.MergeResult.Impact;
import dev.varve.internal.state.changelog.TableLog;
import dev.varve.internal.state.ledger.InputPart;
import dev.varve.internal.state.ledger.LedgerEntry;
import dev.varve.internal.state.loads.Load;
import dev.varve.internal.state.loads.LoadTimeline;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.TreeMap;

/**
 * The plan for tables without a key. It appends new rows, unless they bear on old ones: then it
 * leaves the work to {@link KeylessComparison}.
 */
record KeylessPlan() implements MergePlan {
  /** The commits, and how many live rows they add and retire. */
  record Edits(List<PlannedCommit> commits, long added, long retired) {}

  @Override
  public Outcome run(Merge merge) {
    TableLog log = merge.log();
    long reached = merge.basis().reached();
    boolean replaced =
        Keyless.livePeriod(log, log.timeline())
            != Keyless.livePeriod(log, LoadTimeline.of(log.upTo(reached)));
    List<InputPart> altered = log.alteredAfter(reached);
    Edits edits = edits(merge, replaced, altered);

    long live = replaced ? liveRows(merge, Sql.TRUE) : 0;
    Map<Integer, Impact> impacts = new TreeMap<>();
    for (Load load : replaced ? merge.guarded() : List.<Load>of()) {
      // An update looks like a delete and an insert, so only the net loss counts.
      long own = load.shard() == null ? live : liveRows(merge, ShardPeriods.isCoveredBy(log, load));
      impacts.put(load.period(), new Impact(own, Math.max(0, own - load.rows())));
    }
    long unchanged = replaced ? live - edits.retired() : 0;
    return new Outcome(
        new MergeResult(
            edits.commits(),
            altered.isEmpty()
                ? new KeyCounts(edits.added(), 0, 0, edits.retired(), unchanged)
                : new KeyCounts(edits.added(), 0, edits.retired(), 0, unchanged),
            impacts),
        "append %s to %s and retire %s, since the table has no key"
            .formatted(
                Words.count(edits.added(), "row"),
                merge.tableWords(),
                Words.count(edits.retired(), "row")));
  }

  private static Edits edits(Merge merge, boolean replaced, List<InputPart> altered) {
    TableLog log = merge.log();
    long reached = merge.basis().reached();
    Rows added = new Events(log).of(log.after(reached));
    if (reached == 0) {
      return Keyless.repeatsUntil(log).isEmpty()
          ? append(merge, added, Optional.empty())
          : new KeylessComparison(merge).ofAll();
    }
    if (!log.carriesOnFrom(reached)) {
      return new KeylessComparison(merge).ofAll();
    }
    if (replaced) {
      KeylessComparison comparison = new KeylessComparison(merge);
      return (altered.isEmpty() ? differing(merge) : Optional.<List<Rows>>empty())
          .map(comparison::ofValuesIn)
          .orElseGet(comparison::ofAll);
    }
    if (altered.isEmpty()) {
      return mayRepeat(merge, added)
          ? new KeylessComparison(merge).ofValuesIn(List.of(added))
          : append(merge, added, Optional.empty());
    }
    Rows restored = events(log.within(altered));
    Optional<RetractedKeylessRows> retracted =
        log.keepsRepeatedRows() ? Optional.empty() : RetractedKeylessRows.of(merge, altered);
    return retracted.isPresent()
        ? append(merge, Rows.union(List.of(added, restored)), retracted)
        : new KeylessComparison(merge)
            .ofValuesIn(List.of(added, restored, events(log.asOf(reached).within(altered))));
  }

  /** Events with all the values that a sole new load may add or retire, if those are known. */
  private static Optional<List<Rows>> differing(Merge merge) {
    TableLog log = merge.log();
    return merge
        .restated()
        .filter(load -> load.period() == log.timeline().loads().size())
        .flatMap(load -> ReloadDifference.of(log, load))
        .map(
            reload -> {
              List<LedgerEntry> changes =
                  new ArrayList<>(reload.changesSince(log.upTo(merge.basis().reached()), log));
              log.after(merge.basis().reached()).stream()
                  .filter(LedgerEntry::holdsChanges)
                  .forEach(changes::add);
              return List.of(reload.added(), reload.withdrawn(), new Events(log).of(changes));
            });
  }

  private static Rows events(TableLog log) {
    return new Events(log).of(log.entries());
  }

  private static boolean mayRepeat(Merge merge, Rows events) {
    OptionalLong until = Keyless.repeatsUntil(merge.log());
    if (until.isEmpty()) {
      return false;
    }
    Sql early = Sql.of("valid_from <= %s", number(until.getAsLong()));
    return merge.runner().count(versionOfEach(merge.log(), events).where(early)) > 0;
  }

  private static Rows versionOfEach(TableLog log, Rows events) {
    return events.map((task, some) -> Keyless.versionOfEach(task, log, some));
  }

  private static Edits append(Merge merge, Rows events, Optional<RetractedKeylessRows> retracted) {
    TaskRunner runner = merge.runner();
    Rows versions = versionOfEach(merge.log(), events);
    Rows live = versions.where(Sql.of("valid_to IS NULL"));
    List<PlannedCommit> commits = new ArrayList<>();
    long retired = 0;
    for (OutputTable table : merge.tables()) {
      List<DataFile> files = retracted.isPresent() ? table.files(List.of()) : List.of();
      Optional<Rows> dead = retracted.map(rows -> runner.keep("dead", rows.in(table, files)));
      retired = dead.map(rows -> runner.count(rows.where(Sql.of("open")))).orElse(0L);
      Rows rows = table.output() == Output.MIRROR ? live : versions;
      commits.add(table.edit(merge.session(), Optional.of(rows), files, dead));
    }
    long written = runner.count(live);
    long restored = Math.min(retired, written);
    return new Edits(commits, written - restored, retired - restored);
  }

  private static long liveRows(Merge merge, Sql among) {
    OutputTable smallest = merge.tables().get(merge.tables().size() - 1);
    List<DataFile> files = smallest.files(List.of());
    return files.isEmpty()
        ? 0
        : merge.runner().count(smallest.rows(files, List.of()).where(Sql.of("open AND %s", among)));
  }
}
