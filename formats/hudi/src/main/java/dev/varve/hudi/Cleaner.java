package dev.varve.hudi;

import static java.util.Comparator.comparing;

import dev.varve.internal.base.store.StoredFile;
import java.util.HashSet;
import java.util.List;
import java.util.NavigableMap;
import java.util.Set;

/** Forgets the commits before one, and deletes the files that only they used. */
final class Cleaner {
  /**
   * As many as Hudi itself keeps. Its readers take any file that is older than the timeline for
   * committed, so the timeline must reach back beyond any writer that is still at work.
   */
  private static final int LEAST_INSTANTS = 20;

  private final TableFolder folder;
  private final Head head;
  private final State oldest;
  private final Set<String> oldestPaths;
  private final Set<String> writes;

  /** Keeps {@code oldest} and all after it. */
  Cleaner(TableFolder folder, Head head, State oldest) {
    this.folder = folder;
    this.head = head;
    this.oldest = oldest;
    this.oldestPaths = oldest.paths();
    this.writes = new HashSet<>(head.listing().writes());
    // The listing can lack a commit that was made while it was being taken.
    head.state().commits().forEach(commit -> writes.add(commit.instant()));
  }

  /** Whether a path is a base file's that no kept commit uses, and that no later one can. */
  boolean isDead(String path) {
    String instant = BaseFile.Name.of(path).map(BaseFile.Name::instant).orElse(null);
    if (instant == null) {
      return false;
    }
    return Instants.precedes(oldest.instant(), instant)
        ? Instants.precedes(instant, head.state().instant()) && !writes.contains(instant)
        : !oldestPaths.contains(path);
  }

  /** The journal's entries go last, so that work which was cut short is found again. */
  void run() {
    new Timeline(folder, head.shape().version())
        .clean(
            head.nextInstant(),
            Instants.later(oldest.instant(), head.state().landmarks().partitionedSince()));
    folder.delete(folder.list("").keySet().stream().filter(this::isDead).toList());

    long firstOnTimeline = Math.min(oldest.number(), head.state().number() - LEAST_INSTANTS + 1);
    head.state().commits().stream()
        .filter(commit -> commit.number() >= firstOnTimeline)
        .findFirst()
        .ifPresent(first -> dropInstantsBefore(first.instant()));
    NavigableMap<Long, StoredFile> entries = head.listing().entries();
    folder.delete(
        entries.headMap(firstOnTimeline).keySet().stream().map(MetaListing::entryPath).toList());
    entries
        .subMap(firstOnTimeline, oldest.number())
        .forEach(
            (number, entry) -> {
              if (entry.bytes() > 0) {
                folder.write(MetaListing.entryPath(number), new byte[0]);
              }
            });
  }

  /** Commits go one by one, oldest first: readers would not see the files of one in a gap. */
  private void dropInstantsBefore(String first) {
    List<MetaListing.Step> old =
        head.listing().steps().stream()
            .filter(step -> Instants.precedes(step.instant(), first))
            .sorted(comparing(MetaListing.Step::instant))
            .toList();
    folder.delete(old.stream().filter(s -> !s.completed()).map(MetaListing.Step::path).toList());
    old.stream()
        .filter(MetaListing.Step::completed)
        .forEach(step -> folder.delete(List.of(step.path())));
  }
}
