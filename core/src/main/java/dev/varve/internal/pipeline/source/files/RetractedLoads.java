package dev.varve.internal.pipeline.source.files;

import static java.util.Objects.requireNonNull;

import dev.varve.internal.format.TableName;
import dev.varve.internal.pipeline.source.Remarks;
import dev.varve.internal.pipeline.source.files.loads.KnownLoads;
import dev.varve.internal.state.ledger.LedgerEntry;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * Keeps the files of retracted loads from the rules for loads, which then judge the others as if
 * those had never come. Such a file is taken again only as a part of a load that is new.
 */
final class RetractedLoads {
  private final FileSelection selection;
  private final TakenFiles taken;
  private final KnownLoads known;
  private final TableName table;
  private final Remarks remarks;

  RetractedLoads(FileSelection selection, KnownLoads known, TableName table, Remarks remarks) {
    this.selection = selection;
    this.taken = selection.taken();
    this.known = known;
    this.table = table;
    this.remarks = remarks;
  }

  /** Empty if none of its files is left. */
  Optional<LoadFileSet> without(LoadFileSet set) {
    if (taken.retractions().isEmpty()) {
      return Optional.of(set);
    }
    Map<SourceFile, LedgerEntry> untouched = new LinkedHashMap<>();
    Map<SourceFile, LedgerEntry> rewritten = new LinkedHashMap<>();
    List<SourceFile> fresh = new ArrayList<>();
    for (SourceFile file : set.files()) {
      Optional<LedgerEntry> same = taken.untouched(file).or(() -> selection.repeated(file));
      if (same.isEmpty()) {
        fresh.add(file);
      } else if (taken.retractions().isRetracted(same.get())) {
        (selection.isUntouched(file) ? untouched : rewritten).put(file, same.get());
      }
    }
    Set<SourceFile> out = new HashSet<>(untouched.keySet());
    Optional<SourceFile> first =
        untouched.keySet().stream()
            .filter(file -> beganLoad(set, file, requireNonNull(untouched.get(file))))
            .findFirst();
    if (first.isPresent() && !fresh.isEmpty()) {
      remarks.loadWaits(
          "%s waits for a new load, as the one beside it has been retracted. To take both, use 'varve retract %s %s --undo'."
              .formatted(fresh.get(0).path(), table, first.get().path()));
      return Optional.empty();
    }
    boolean redone = !fresh.isEmpty() && rewritten.keySet().stream().anyMatch(set::mayBegin);
    boolean begins = fresh.stream().anyMatch(set::mayBegin);
    rewritten.forEach(
        (file, entry) -> {
          // Rows that carry their time belong to one load only.
          boolean ofNextLoad =
              !entry.contents().dated()
                  && (begins || known.hasBegunSince(set.name().series(), entry.id()));
          if (!redone && !ofNextLoad) {
            out.add(file);
            // While some are untouched, those written again may be the start of a new load.
            if (untouched.isEmpty()) {
              selection.seenAgain(file, entry);
            }
          }
        });
    return set.without(out);
  }

  /** Not if it only corrected a first part, which still counts. */
  private boolean beganLoad(LoadFileSet set, SourceFile file, LedgerEntry entry) {
    if (entry.origin().wasSkipped()) {
      return set.mayBegin(file);
    }
    return entry.beginsLoad()
        && !taken.retractions().isSuperseded(entry)
        && taken.counted(file.path()).stream()
            .noneMatch(other -> other.beginsLoad() && other.part().time() == entry.part().time());
  }
}
