package dev.varve.internal.pipeline.source.files.loads;

import static java.util.Comparator.comparing;

import dev.varve.internal.pipeline.source.files.DataNames;
import dev.varve.internal.pipeline.source.files.loads.Decision.Verdict;
import dev.varve.internal.pipeline.source.files.loads.LoadFile.Finding;
import dev.varve.internal.state.ledger.LedgerEntry;
import dev.varve.internal.state.loads.Load;
import dev.varve.internal.state.loads.LoadTimeline;
import dev.varve.internal.state.loads.Segments;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Decides whether the files of one series begin a new load, join the latest one, or repeat it.
 *
 * <p>Each load writes over the last, a file at a time, so a listing may show parts of two. Where a
 * table has not changed, a new load's part has the same contents as the old one. If its rows carry
 * no time, only its modification time shows that it was written again.
 */
public final class LoadRules {
  /**
   * What a listing shows of the table's files beyond the one series. A parallel load has several.
   *
   * @param listed the paths of all files
   * @param untouched the inputs whose files have the stamp that the ledger last saw
   * @param overwritten the periods of loads that have a part with new contents
   * @param replaced those of them in which such a part has not just grown
   */
  public record Folder(
      Set<String> listed, Set<Long> untouched, Set<Integer> overwritten, Set<Integer> replaced) {}

  private final List<LoadFile> series;
  private final KnownLoads known;
  private final Folder folder;
  private final @Nullable Load latest;

  private LoadRules(List<LoadFile> series, KnownLoads known, Folder folder) {
    this.series = series;
    this.known = known;
    this.folder = folder;
    this.latest = known.latestFor(series).orElse(null);
  }

  /**
   * Judges the files of a series, which come in order of name. The decisions are in the order in
   * which to act on them, so one that begins a load is first.
   */
  public static List<Decision> decide(List<LoadFile> series, KnownLoads known, Folder folder) {
    LoadRules rules = new LoadRules(series, known, folder);
    return series.get(0).name().isExport() ? rules.forExport() : rules.forNumberedParts();
  }

  /** An export has no first part. When it is replaced, all the files that it has are a new load. */
  private List<Decision> forExport() {
    List<LoadFile> changed = series.stream().filter(this::isNewToExport).toList();
    boolean replaced =
        changed.stream()
                .anyMatch(file -> isInLatestLoad(file.latest()) && !file.hasGrown().getAsBoolean())
            || (hasVanishedPart()
                && (!changed.isEmpty() || series.stream().allMatch(LoadFile::hasNewStamp)));
    if (latest == null ? !changed.isEmpty() && changed.stream().allMatch(this::grows) : !replaced) {
      return each(
          series,
          file ->
              isNewToExport(file)
                  ? take(file, grows(file) ? Verdict.GROWS : Verdict.JOINS_LOAD)
                  : Verdict.REPEATS);
    }
    if ((changed.isEmpty() ? series : changed).stream().allMatch(LoadFile::isUnreadable)) {
      return List.of();
    }
    LoadFile first = series.stream().filter(file -> !file.isUnreadable()).findFirst().orElseThrow();
    return newLoad(
        first,
        series.stream().sorted(comparing(LoadFile::isUnreadable)).toList(),
        file -> Verdict.JOINS_LOAD);
  }

  /** A file that only an earlier version of the export had is no repeat when it comes back. */
  private boolean isNewToExport(LoadFile file) {
    LedgerEntry same = file.repeats();
    return same == null
        || (latest != null
            && file.hasNewStamp()
            && !isInLatestLoad(same)
            && (!file.isDated(same) || known.timeline().loadOf(same.id()).isEmpty()));
  }

  private List<Decision> forNumberedParts() {
    LoadFile first =
        series.stream().filter(file -> file.name().isFirstPart()).findFirst().orElse(null);
    if (first == null || !beginsLoad(first)) {
      return withoutNewLoad(first);
    }
    if (first.isUnreadable()) {
      return List.of(new Decision(first, take(first, Verdict.UNREADABLE_FIRST_PART)));
    }
    return newLoad(first, series, file -> besideNewLoad(first, file));
  }

  private Verdict besideNewLoad(LoadFile first, LoadFile part) {
    if (part.isDated(part.latest()) && grows(part)) {
      return Verdict.GROWS;
    }
    return isWrittenWith(first, part) ? Verdict.JOINS_LOAD : Verdict.LEFT_OVER;
  }

  /**
   * Whether a file is more of the part that was taken. Without times in it, it may as well be the
   * part of a later load whose table has only gained rows, so it is not once such a load has begun.
   */
  private boolean grows(LoadFile file) {
    LedgerEntry earlier = file.latest();
    return file.hasNewContents()
        && file.finding() != Finding.OF_LATER_LOAD
        && earlier != null
        && earlier.load() != null
        && (file.isDated(earlier)
            || isInLatestLoad(earlier)
            || !earlier.origin().path().equals(file.path()))
        && file.hasGrown().getAsBoolean();
  }

  /**
   * A first part with new contents begins a load. So does one that was written again unchanged, if
   * the other parts show that the load is not a mere copy; and one that has only grown, if they
   * show that it is of another load.
   */
  private boolean beginsLoad(LoadFile first) {
    boolean partReplaced = latest != null && folder.replaced().contains(latest.period());
    if (grows(first)) {
      return !first.isDated(first.latest()) && (partReplaced || hasVanishedPart());
    }
    boolean partOverwritten = latest != null && folder.overwritten().contains(latest.period());
    boolean pathsDiffer =
        hasVanishedPart() || series.stream().anyMatch(file -> file.latest() == null);
    return first.hasNewContents()
        || first.finding() == Finding.OF_LATER_LOAD
        || isAwaitedSegment(first)
        || (partReplaced && wasMistakenForGrowth(first))
        || (partOverwritten && first.isRewrittenSinceTaken())
        || (pathsDiffer && first.isRewrittenSinceSeen());
  }

  /** Whether an unchanged first part was written again with the load that awaits its segment. */
  private boolean isAwaitedSegment(LoadFile first) {
    return first.isRewrittenSinceTaken()
        && known
            .awaiting(first.name())
            .filter(load -> first.modified() > load.head().origin().modified() - Segments.PAUSE)
            .isPresent();
  }

  /**
   * Whether a first part was taken as grown, though it was written long after other parts of its
   * load. Once those are overwritten, that shows it to have been the start of the next load.
   */
  private boolean wasMistakenForGrowth(LoadFile first) {
    LedgerEntry taken = first.repeats();
    return taken != null
        && latest != null
        && isInLatestLoad(taken)
        && taken.loadId() != taken.id()
        && !first.isDated(taken)
        && latest.parts().stream()
            .anyMatch(
                part ->
                    part.origin().modified()
                        < taken.origin().modified() - LoadTimeline.PARALLEL_WINDOW);
  }

  /** Whether a part was written by the new load that {@code first} begins. */
  private boolean isWrittenWith(LoadFile first, LoadFile part) {
    // If the first part is unchanged, an earlier run may have noted the new load's unchanged parts
    // as repeats.
    boolean rewritten =
        first.hasNewContents() ? part.isRewrittenSinceSeen() : part.isRewrittenSinceTaken();
    return part.hasNewContents() || rewritten || wasMistakenForCorrection(part, first);
  }

  /**
   * Whether a part arrived shortly before its first part, and so was taken as a correction of the
   * load before. That happens only if its rows carry no time.
   */
  private boolean wasMistakenForCorrection(LoadFile part, LoadFile first) {
    LedgerEntry taken = part.repeats();
    return taken != null
        && isInLatestLoad(taken)
        && taken.part().role().replaces() != null
        && !taken.contents().dated()
        && taken.origin().modified() >= first.modified() - LoadTimeline.PARALLEL_WINDOW;
  }

  /**
   * Each part is a repeat, is late, has grown, corrects an earlier version, or is ahead of its
   * load.
   */
  private List<Decision> withoutNewLoad(@Nullable LoadFile first) {
    // A first part that was written again, yet begins no load, shows that the folder was copied.
    boolean folderCopied = first != null && first.isRewrittenSinceSeen();
    // While some parts are untouched, those written again may be the start of a new load.
    Verdict ifRewritten = hasUntouchedPart() ? Verdict.UNDECIDED : Verdict.REPEATS;
    boolean hasFirstPart = known.firstPartFor(series).isPresent();
    return each(
        series,
        file -> {
          if (!file.hasNewContents() && !file.isRewrittenSinceSeen()) {
            return Verdict.REPEATS;
          }
          if (!file.hasNewContents() && (folderCopied || isInLatestLoad(file.latest()))) {
            return ifRewritten;
          }
          if (grows(file)) {
            return take(file, Verdict.GROWS);
          }
          return hasFirstPart ? forLaterPart(file) : Verdict.AWAITS_FIRST_PART;
        });
  }

  /** A part that overwrites one of the latest load corrects it if that had rejects. */
  private Verdict forLaterPart(LoadFile file) {
    LedgerEntry earlier = file.latest();
    if (earlier == null || !isInLatestLoad(earlier)) {
      return take(file, Verdict.JOINS_LOAD);
    }
    boolean corrects = file.finding() != Finding.OF_LATER_LOAD && earlier.contents().rejected() > 0;
    return corrects ? take(file, Verdict.CORRECTS_PART) : Verdict.AWAITS_NEW_LOAD;
  }

  private boolean isInLatestLoad(@Nullable LedgerEntry entry) {
    return latest != null && known.isPartOf(latest, entry);
  }

  /** Whether the latest load had a file in this series that is gone. */
  private boolean hasVanishedPart() {
    String name = series.get(0).name().series();
    return latest != null
        && latest.parts().stream()
            .filter(part -> part.part().role().series().equals(name))
            .map(part -> part.origin().path())
            .anyMatch(path -> !DataNames.isListed(path, folder.listed()));
  }

  private boolean hasUntouchedPart() {
    return latest != null
        && latest.parts().stream().anyMatch(part -> folder.untouched().contains(part.id()));
  }

  /** A verdict that takes a file, unless that would only record it as unreadable a second time. */
  private static Verdict take(LoadFile file, Verdict verdict) {
    return file.finding() == Finding.STILL_UNREADABLE ? Verdict.STILL_UNREADABLE : verdict;
  }

  private static List<Decision> newLoad(
      LoadFile first, List<LoadFile> files, Function<LoadFile, Verdict> forOthers) {
    List<Decision> decisions = new ArrayList<>(List.of(new Decision(first, Verdict.BEGINS_LOAD)));
    decisions.addAll(
        each(files.stream().filter(file -> !file.path().equals(first.path())).toList(), forOthers));
    return decisions;
  }

  private static List<Decision> each(List<LoadFile> files, Function<LoadFile, Verdict> rule) {
    return files.stream().map(file -> new Decision(file, rule.apply(file))).toList();
  }
}
