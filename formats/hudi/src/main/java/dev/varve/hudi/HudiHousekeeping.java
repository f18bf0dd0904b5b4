package dev.varve.hudi;

import dev.varve.internal.base.store.LocalStore;
import dev.varve.internal.base.util.Micros;
import dev.varve.internal.format.Housekeeping;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Upkeep of one Hudi table's timeline and folder. */
final class HudiHousekeeping implements Housekeeping {
  private final Journal journal;
  private final Head head;

  HudiHousekeeping(Journal journal, Head head) {
    this.journal = journal;
    this.head = head;
  }

  /** Hudi's readers list the folders themselves. */
  @Override
  public Action tidyIndex() {
    return Action.NONE;
  }

  @Override
  public Action expire(int commitsToKeep, Instant abandonedBefore) {
    List<State.Commit> readable = head.readable();
    String savepoint = head.listing().oldestSavepoint().orElse(head.state().instant());
    int expiring =
        (int)
            readable.stream()
                .skip(1)
                .limit(Math.max(0, readable.size() - commitsToKeep))
                .filter(successor -> !Instants.precedes(savepoint, successor.instant()))
                .count();
    return expiring == 0
        ? Action.NONE
        : new Action(expiring, () -> cleanerFrom(readable.get(expiring)).ifPresent(Cleaner::run));
  }

  @Override
  public void removeOldVersions(Instant writtenBy) {
    TableFolder folder = journal.folder();
    folder.lake().store().removeOldVersions(folder.location(""), writtenBy);
  }

  @Override
  public Action removeOrphans(Instant writtenBefore) {
    Cleaner cleaner = cleanerFrom(head.readable().get(0)).orElse(null);
    if (cleaner == null) {
      return Action.NONE;
    }
    List<String> orphans =
        journal.folder().list("").entrySet().stream()
            .filter(file -> Micros.of(writtenBefore) > file.getValue().modified())
            .map(Map.Entry::getKey)
            .filter(path -> cleaner.isDead(path) || LocalStore.isUnfinished(path))
            .toList();
    return new Action(orphans.size(), () -> journal.folder().delete(orphans));
  }

  /** Empty if another process has cleaned further already. */
  private Optional<Cleaner> cleanerFrom(State.Commit oldest) {
    return journal.state(oldest.number()).map(state -> new Cleaner(journal.folder(), head, state));
  }
}
