package dev.varve.internal.pipeline.merge;

import dev.varve.internal.base.util.Words;
import dev.varve.internal.exec.KeySet;
import dev.varve.internal.exec.Rows;
import java.util.List;
import java.util.function.ToLongFunction;

/** Makes tables anew by folding some keys, and copying the one row of each other key. */
final class PartialCopy {
  private final Merge merge;
  private final KeySet keysToFold;
  private final Rows copied;
  private final long copiedKeys;

  /**
   * Takes rows, each with its {@code t}, among which every key that is not folded has just one, and
   * a way to count those that are copied.
   */
  PartialCopy(Merge merge, KeySet keysToFold, Rows rows, ToLongFunction<Rows> count) {
    this.merge = merge;
    this.keysToFold = keysToFold;
    this.copied = keysToFold.notAmong(rows);
    this.copiedKeys = count.applyAsLong(copied);
  }

  long copiedKeys() {
    return copiedKeys;
  }

  /**
   * @param events those of all keys
   * @param foldedRows about how many of them are folded
   * @param copying words for what is copied
   */
  MergePlan.Outcome run(Rows events, long foldedRows, String copying) {
    Merge.Folded folded =
        merge.fold(
            FoldInput.ofAllEvents(
                keysToFold.among(events),
                merge.basis().rows(List.of(), List.of()),
                merge.linkedKeys(),
                foldedRows));
    return new MergePlan.Outcome(
        merge.write(
            folded.changes().plus(RowChanges.inserting(merge.log(), copied, copiedKeys)),
            List.of(),
            List.of()),
        "copy %s into %s, and fold all events of %s"
            .formatted(copying, merge.tableWords(), Words.count(folded.keys(), "other key")));
  }
}
