package dev.varve.hudi;

import dev.varve.VarveException;
import dev.varve.internal.base.store.LocalStore;
import dev.varve.internal.base.store.Location;
import dev.varve.internal.base.store.Store;
import dev.varve.internal.format.Layout;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/**
 * Removes every trace of a table's deleted rows from its folder, even from the names of partition
 * folders.
 */
final class Purge {
  private final Journal journal;
  private final TableFolder folder;
  private final HudiTable table;

  Purge(Journal journal, HudiTable table) {
    this.journal = journal;
    this.folder = journal.folder();
    this.table = table;
  }

  /** A commit with a file in the first listing has taken effect before the fence, or never will. */
  void run() {
    requirePurgeable();
    Set<String> listed = folder.list("").keySet();
    State fence = new HudiWrite(journal, table.head(), table.shape(), Layout.PLAIN).commitFence();
    Head head = journal.head().orElseThrow();
    new Cleaner(folder, head, fence).run();
    folder.delete(listed.stream().filter(Purge::isStray).toList());
    forgetPartitionNames(fence);

    List<String> emptied = new ArrayList<>(Publisher.marked(listed));
    emptied.removeAll(fence.partitions());
    folder.delete(emptied.stream().map(Publisher::markOf).toList());
    // A later commit may have found a mark in place just before it went.
    State latest = journal.head().orElseThrow().state();
    new Publisher(folder).mark(latest.partitions(), latest);
    if (folder.location("").isLocal()) {
      removeEmptyPartitionFolders(folder.location(""));
    }
  }

  /** Whether a file is no part of a Hudi table. */
  private static boolean isStray(String path) {
    return path.startsWith(TableFolder.META + "/")
        ? LocalStore.isUnfinished(path)
        : BaseFile.Name.of(path).isEmpty() && !path.contains(Publisher.PARTITION_MARK);
  }

  private void requirePurgeable() {
    Optional<String> savepoint = table.head().listing().oldestSavepoint();
    if (savepoint.isPresent()) {
      throw refusal("its savepoint " + savepoint.get() + " keeps old rows. Delete it");
    }
    if (table.marker().isPresent() && table.foreignChange().isPresent()) {
      throw refusal(table.foreignChange().get() + ". Let 'varve run' deal with that");
    }
  }

  private VarveException refusal(String reason) {
    return VarveException.failed("Cannot purge %s: %s, and try again.", table.name(), reason);
  }

  private void forgetPartitionNames(State fence) {
    Set<String> instants = new HashSet<>(fence.foreign());
    fence.commits().stream()
        .filter(commit -> commit.namesPartitions() && commit.number() < fence.number())
        .forEach(commit -> instants.add(commit.instant()));
    Timeline timeline = new Timeline(folder, fence.shape().version());
    new MetaListing(folder.list(TableFolder.META))
        .steps().stream()
            .filter(step -> step.isWrite() && instants.contains(step.instant()))
            .forEach(step -> timeline.blank(step, fence.shape()));
  }

  private void removeEmptyPartitionFolders(Location parent) {
    Store store = folder.lake().store();
    try {
      for (Location partition : store.children(parent).folders()) {
        if (partition.name().contains("=")) {
          removeEmptyPartitionFolders(partition);
          Store.Children left = store.children(partition);
          if (left.files().isEmpty() && left.folders().isEmpty()) {
            store.delete(List.of(partition));
          }
        }
      }
    } catch (IOException e) {
      throw new UncheckedIOException("Cannot tidy " + parent, e);
    }
  }
}
