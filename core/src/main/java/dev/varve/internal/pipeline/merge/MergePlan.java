package dev.varve.internal.pipeline.merge;

/**
 * A way to bring mirror and history up to the changelog. {@link MergePlanner} chooses one. Each
 * must give the rows that {@link FoldAll} would.
 */
sealed interface MergePlan
    permits Restate,
        KeylessPlan,
        CopyLoad,
        CopyUnchangedKeys,
        CopySingleChanges,
        FoldAll,
        Incremental {

  /**
   * What running a plan gave.
   *
   * @param description what its commits do, with key counts, in words that can follow "Would"
   */
  record Outcome(MergeResult result, String description) {}

  /** Writes the new files in scratch space, and commits nothing. */
  Outcome run(Merge merge);
}
