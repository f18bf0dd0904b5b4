package dev.varve.internal.command.explain;

import dev.varve.Explanation.Change;
import dev.varve.Explanation.Fate;
import dev.varve.Explanation.Step;
import dev.varve.internal.base.util.Micros;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One event of a key, and what the fold made of it.
 *
 * @param op as in {@link dev.varve.internal.pipeline.fold.Fold#states}
 * @param opensState whether the fold kept it
 * @param content equal for events that say the same thing
 * @param changes against the state that the key held before
 */
record KeyEvent(
    long time,
    String op,
    boolean opensState,
    String content,
    List<Change> changes,
    Receipt receipt) {
  /**
   * How an event reached the changelog.
   *
   * @param otherKey the other half of a change of key
   */
  record Receipt(
      String operation,
      @Nullable String sequence,
      String origin,
      long batch,
      long input,
      long row,
      @Nullable String otherKey) {}

  boolean deletes() {
    return op.equals("D");
  }

  Step step(Fate fate, boolean late) {
    return new Step(
        Micros.toInstant(time),
        receipt.operation(),
        receipt.sequence(),
        receipt.origin(),
        receipt.batch(),
        fate,
        late,
        fate == Fate.RESENT ? List.of() : changes,
        receipt.otherKey(),
        null);
  }
}
