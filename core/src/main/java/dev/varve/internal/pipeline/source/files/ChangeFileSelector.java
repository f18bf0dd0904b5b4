package dev.varve.internal.pipeline.source.files;

import static java.util.Comparator.comparing;
import static java.util.stream.Collectors.groupingBy;

import dev.varve.internal.config.Tuning;
import dev.varve.internal.state.ledger.LedgerEntry;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Selects the change files that the table has not taken, judging by their contents. */
final class ChangeFileSelector {
  /** How many files are downloaded ahead of the one being checked. */
  private static final int LOOK_AHEAD = 64;

  private final FileSelection selection;
  private final GrownFileSelector grown;
  private final ZoneId zone;
  private final Map<String, List<LedgerEntry>> vanishedByName;

  /** Takes the ledger's entries whose files are no longer where they were. */
  ChangeFileSelector(
      FileSelection selection, GrownFileSelector grown, ZoneId zone, List<LedgerEntry> vanished) {
    this.selection = selection;
    this.grown = grown;
    this.zone = zone;
    this.vanishedByName =
        vanished.stream()
            .filter(entry -> entry.load() == null && entry.contents().dated())
            .collect(groupingBy(entry -> entry.origin().fileName()));
  }

  /** Returns whether files had to be left for a later batch. */
  boolean select(List<SourceFile> files, Tuning tuning) {
    List<SourceFile> touched =
        files.stream()
            .filter(file -> !selection.isUntouched(file))
            .sorted(comparing(SourceFile::name).thenComparing(SourceFile::path))
            .toList();
    int prefetched = 0;
    for (int next = 0; next < touched.size(); next++) {
      if (selection.isFull(tuning)) {
        return true;
      }
      for (; prefetched < Math.min(touched.size(), next + LOOK_AHEAD); prefetched++) {
        touched.get(prefetched).prefetch();
      }
      select(touched.get(next));
    }
    return false;
  }

  private void select(SourceFile file) {
    Optional<LedgerEntry> same = selection.repeated(file);
    List<LedgerEntry> read = selection.taken().read(file.path());
    boolean repeatsLatest = same.isPresent() && same.get().equals(read.get(read.size() - 1));
    if (repeatsLatest || !grown.select(file)) {
      same.or(() -> moved(file))
          .ifPresentOrElse(
              entry -> selection.seenAgain(file, entry),
              () ->
                  selection.takeChanges(
                      file,
                      NameTime.inName(file.name(), zone),
                      selection.taken().nextRevision(file),
                      null));
    }
  }

  /** The entry of a vanished file that had the same name and contents. */
  private Optional<LedgerEntry> moved(SourceFile file) {
    List<LedgerEntry> candidates = vanishedByName.getOrDefault(file.name(), new ArrayList<>());
    Optional<LedgerEntry> found =
        candidates.stream().filter(entry -> selection.checksums().same(file, entry)).findFirst();
    found.ifPresent(candidates::remove);
    return found;
  }
}
