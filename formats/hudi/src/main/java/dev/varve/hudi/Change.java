package dev.varve.hudi;

import static java.util.stream.Collectors.toSet;

import dev.varve.internal.base.store.Location;
import dev.varve.internal.format.DataFile;
import dev.varve.internal.format.NewFile;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * A commit that has been planned, and may be made on a later state than its base.
 *
 * @param base null if the table did not exist
 * @param marker null to keep the table's
 */
record Change(
    Kind kind,
    @Nullable Head base,
    Shape shape,
    List<NewFile> added,
    List<DataFile> removed,
    @Nullable String marker) {

  enum Kind {
    EDIT,
    COMPACTION,
    PURGE
  }

  /** The shape that the commit gives a table. Only an edit has one of its own. */
  Shape shapeOn(Head head) {
    return kind == Kind.EDIT ? shape : head.shape();
  }

  /** What has happened since the base that rules the commit out, if anything. */
  Optional<String> obstacle(Head head, TableFolder folder) {
    State now = head.state();
    State.Landmarks then =
        base == null ? new State.Landmarks(0, 0, 0, "") : base.state().landmarks();
    if (!head.foreignChange().equals(base == null ? Optional.empty() : base.foreignChange())) {
      return Optional.of("Another writer has changed the table");
    }
    if (now.landmarks().purge() != then.purge()) {
      return Optional.of("The table has been purged");
    }
    if (base != null && !now.landmarks().partitionedSince().equals(then.partitionedSince())) {
      return Optional.of("The table has been partitioned anew, or dropped and made again");
    }
    boolean reliesOnRows = kind == Kind.EDIT && (marker != null || !removed.isEmpty());
    if (reliesOnRows && now.landmarks().change() != then.change()) {
      return Optional.of("Another commit came first");
    }
    boolean sameBase = base == null ? now.isFounding() : base.shape().equals(head.shape());
    if (!sameBase && !shape.equals(head.shape()) && kind == Kind.EDIT) {
      return Optional.of("The table's layout has changed");
    }
    return now.paths().containsAll(removedPaths(folder))
        ? Optional.empty()
        : Optional.of("A file that it removes is gone");
  }

  Set<String> removedPaths(TableFolder folder) {
    Location root = folder.location("");
    return removed.stream()
        .map(file -> root.pathTo(new Location(file.location())))
        .collect(toSet());
  }
}
