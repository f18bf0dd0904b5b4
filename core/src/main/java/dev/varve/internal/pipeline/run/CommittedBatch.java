package dev.varve.internal.pipeline.run;

import dev.varve.internal.format.NewFile;
import dev.varve.internal.pipeline.merge.PlannedCommit;
import java.util.List;
import java.util.function.Consumer;

/**
 * A batch that is in the changelog. It counts even if mirror and history are never committed with
 * it, since any later batch catches them up.
 *
 * @param changedChangelog false if there was nothing to commit
 */
record CommittedBatch(PreparedBatch prepared, boolean changedChangelog) {
  long number() {
    return prepared.staged().log().batch();
  }

  /** Commits mirror and history, and reports the files of each as soon as it is committed. */
  void commitOutputs(Consumer<List<NewFile>> committed) {
    for (PlannedCommit commit : prepared.merge().commits()) {
      commit.make();
      committed.accept(commit.edit().added());
    }
  }
}
