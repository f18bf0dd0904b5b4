package dev.varve.internal.pipeline.merge;

import java.util.List;

/** The plan for tables that have all their rows: at most their columns or layout change. */
record Restate() implements MergePlan {
  @Override
  public Outcome run(Merge merge) {
    List<PlannedCommit> commits =
        merge.tables().stream().flatMap(table -> table.restate().stream()).toList();
    return new Outcome(
        MergeResult.NONE.and(commits),
        (commits.isEmpty()
                ? "leave %s alone, since no input is new"
                : "update only the columns and settings of %s, since no input is new")
            .formatted(merge.tableWords()));
  }
}
