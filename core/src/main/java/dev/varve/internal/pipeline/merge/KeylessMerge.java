package dev.varve.internal.pipeline.merge;

import static dev.varve.internal.base.sql.Sql.number;

import dev.varve.KeyCounts;
import dev.varve.internal.base.sql.Session;
import dev.varve.internal.base.sql.Sql;
import dev.varve.internal.config.Output;
import dev.varve.internal.exec.Rows;
import dev.varve.internal.exec.TaskRunner;
import dev.varve.internal.format.DataFile;
import dev.varve.internal.pipeline.fold.Events;
import dev.varve.internal.pipeline.fold.Keyless;
import dev.varve.internal.pipeline.merge.MergeResult.Impact;
import dev.varve.internal.state.changelog.TableLog;
import dev.varve.internal.state.ledger.LedgerEntry;
import dev.varve.internal.state.loads.Load;
import dev.varve.internal.state.loads.LoadTimeline;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** Catches up tables without a key: appends rows, and retires those that a load replaced. */
final class KeylessMerge {
  private KeylessMerge() {}

  static MergeResult plan(
      Session session, TableLog log, List<OutputTable> tables, List<Load> guarded) {
    long reached = tables.get(0).reached();
    LoadTimeline before = LoadTimeline.of(log.upTo(reached));
    boolean reshaped = reached == 0 || !log.carriesOnFrom(reached);
    int livePeriod = Keyless.livePeriod(log, before);
    boolean replaced = Keyless.livePeriod(log, log.timeline()) != livePeriod;
    TaskRunner runner = TaskRunner.of(session);
    Rows rewritten = new Events(log).of(reshaped || replaced ? log.entries() : log.after(reached));
    if (replaced && !reshaped) {
      rewritten =
          rewritten.where(
              Sql.of(
                  "period >= %s OR %s",
                  number(livePeriod),
                  Sql.in(Sql.of("input"), LedgerEntry.ids(log.after(reached)))));
    }
    Rows versions =
        rewritten.map((task, events) -> Sql.of("(%s)", Keyless.versions(task, log, events)));
    Rows live = versions.where(Sql.of("valid_to IS NULL"));

    List<PlannedCommit> commits = new ArrayList<>();
    long retired = 0;
    for (OutputTable table : tables) {
      List<DataFile> files = reshaped || replaced ? table.files(List.of()) : List.of();
      Rows dead =
          runner.keep(
              "dead",
              table
                  .rows(files, List.of())
                  .where(Sql.of("open OR %s", Sql.bool(reshaped)))
                  .select(Sql.of("file_no, pos, open")));
      retired = runner.count(dead.where(Sql.of("open")));
      commits.add(
          table.edit(session, table.output() == Output.MIRROR ? live : versions, files, dead));
    }
    long written = runner.count(live);
    long kept = replaced ? 0 : Math.min(retired, written);
    Map<Integer, Impact> impacts = new TreeMap<>();
    for (Load load : replaced ? guarded : List.<Load>of()) {
      impacts.put(load.period(), new Impact(retired, Math.max(0, retired - load.rows())));
    }
    return new MergeResult(
        commits, new KeyCounts(written - kept, 0, 0, retired - kept, 0), impacts);
  }
}
