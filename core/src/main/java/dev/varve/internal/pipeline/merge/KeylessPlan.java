package dev.varve.internal.pipeline.merge;

import static dev.varve.internal.base.sql.Sql.number;

import dev.varve.KeyCounts;
import dev.varve.internal.base.sql.Session;
import dev.varve.internal.base.sql.Sql;
import dev.varve.internal.base.util.Words;
import dev.varve.internal.config.Output;
import dev.varve.internal.exec.Rows;
import dev.varve.internal.exec.TaskRunner;
import dev.varve.internal.format.DataFile;
import dev.varve.internal.pipeline.fold.Events;
import dev.varve.internal.pipeline.fold.Keyless;
import dev.varve.internal.pipeline.merge.MergeResult.Impact;
import dev.varve.internal.state.changelog.TableLog;
import dev.varve.internal.state.ledger.InputIds;
import dev.varve.internal.state.ledger.InputPart;
import dev.varve.internal.state.loads.Load;
import dev.varve.internal.state.loads.LoadTimeline;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;

/**
 * The plan for tables without a key: appends rows, and retires those that a load replaced or that
 * were retracted.
 */
record KeylessPlan() implements MergePlan {
  @Override
  public Outcome run(Merge merge) {
    Session session = merge.session();
    TableLog log = merge.log();
    long reached = merge.basis().reached();
    LoadTimeline before = LoadTimeline.of(log.upTo(reached));

    int livePeriod = Keyless.livePeriod(log, before);
    boolean replaced = Keyless.livePeriod(log, log.timeline()) != livePeriod;
    boolean carriesOn = reached > 0 && log.carriesOnFrom(reached);
    List<InputPart> altered = log.alteredAfter(reached);
    Optional<RetractedKeylessRows> retracted =
        carriesOn && !replaced && !altered.isEmpty()
            ? RetractedKeylessRows.of(merge, altered)
            : Optional.empty();
    boolean reshaped = !carriesOn || (!altered.isEmpty() && retracted.isEmpty());
    TaskRunner runner = merge.runner();
    Rows rewritten = new Events(log).of(reshaped || replaced ? log.entries() : log.after(reached));
    if (replaced && !reshaped) {
      rewritten =
          rewritten.where(
              Sql.of(
                  "period >= %s OR %s",
                  number(livePeriod), InputIds.of(log.after(reached)).contains(Sql.of("input"))));
    }
    if (retracted.isPresent()) {
      TableLog restored = log.within(altered);
      rewritten = Rows.union(List.of(rewritten, new Events(restored).of(restored.entries())));
    }
    Rows versions = rewritten.map((task, events) -> Keyless.versions(task, log, events));
    Rows live = versions.where(Sql.of("valid_to IS NULL"));

    List<PlannedCommit> commits = new ArrayList<>();
    long retired = 0;
    for (OutputTable table : merge.tables()) {
      List<DataFile> files =
          reshaped || replaced || retracted.isPresent() ? table.files(List.of()) : List.of();
      Rows dead =
          runner.keep(
              "dead",
              retracted.isPresent()
                  ? retracted.get().in(table, files)
                  : table
                      .rows(files, List.of())
                      .where(Sql.of("open OR %s", Sql.bool(reshaped)))
                      .select("file_no", "pos", "open"));
      retired = runner.count(dead.where(Sql.of("open")));
      commits.add(
          table.edit(
              session,
              Optional.of(table.output() == Output.MIRROR ? live : versions),
              files,
              Optional.of(dead)));
    }
    long written = runner.count(live);
    long kept = replaced ? 0 : Math.min(retired, written);
    Map<Integer, Impact> impacts = new TreeMap<>();
    for (Load load : replaced ? merge.guarded() : List.<Load>of()) {
      impacts.put(load.period(), new Impact(retired, Math.max(0, retired - load.rows())));
    }
    return new Outcome(
        new MergeResult(
            commits,
            altered.isEmpty()
                ? new KeyCounts(written - kept, 0, 0, retired - kept, 0)
                : new KeyCounts(written - kept, 0, retired - kept, 0, 0),
            impacts),
        "append %s to %s and retire %s, since the table has no key"
            .formatted(
                Words.count(written - kept, "row"),
                merge.tableWords(),
                Words.count(retired - kept, "row")));
  }
}
