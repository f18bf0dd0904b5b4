package dev.varve.internal.state.loads;

import static java.util.Comparator.comparingLong;

import dev.varve.internal.base.util.Micros;
import dev.varve.internal.state.ledger.LedgerEntry;
import dev.varve.internal.state.ledger.LoadPart;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Finds loads whose rows bear a stamp that is older than what they hold. DMS can be set to stamp
 * every load with the start of its task, however much later the table is loaded again.
 */
public final class OldStamps {
  /** How far a change file's modification time may be from its rows' if it is to be trusted. */
  public static final long CLOCK_TOLERANCE = Micros.of(Duration.ofHours(1));

  /**
   * A first part that was written after changes which are newer than its stamp.
   *
   * @param earlier the latest version of it that has the same stamp, if there is one
   * @param overAt when the part before it was written, if that part's load had ended since
   */
  public record Suspect(LedgerEntry first, @Nullable LedgerEntry earlier, @Nullable Long overAt) {}

  private final List<LedgerEntry> entries;

  /** Takes the input that counts. */
  public OldStamps(List<LedgerEntry> entries) {
    this.entries = entries;
  }

  /**
   * Those among the first parts of a batch.
   *
   * @param taken all input, retracted or not
   */
  public List<Suspect> in(long batch, List<LedgerEntry> taken) {
    List<Suspect> suspects = new ArrayList<>();
    for (LedgerEntry first : entries) {
      if (first.batch() != batch
          || !first.beginsLoad()
          || first.part().role().export()
          || first.part().role().replaces() != null
          || first.part().dating() != LoadPart.Dating.ROWS) {
        continue;
      }
      long stamp = first.part().time();
      Optional<LedgerEntry> earlier = earlierVersion(first, entries);
      Optional<LedgerEntry> retracted =
          earlierVersion(first, taken)
              .filter(old -> old.id() > earlier.map(LedgerEntry::id).orElse(0L));
      if (retracted.isPresent()) {
        // It is a correction, and takes the time of the version that it corrects.
        retracted
            .filter(old -> old.part().role().writtenAt() != null)
            .ifPresent(old -> suspects.add(new Suspect(first, old, old.part().role().overAt())));
      } else if (earlier.isPresent()
          ? hasChangeBetween(stamp, first.origin().modified())
              || mayBeReloadedAt(earlier.get(), first.origin().modified())
          : hasOneStamp(first) && isWrittenLate(first)) {
        suspects.add(new Suspect(first, earlier.orElse(null), overAt(first, earlier.isEmpty())));
      }
    }
    return suspects;
  }

  /**
   * Whether a first part that has been written again at some time may be a reload, even if it has
   * only the old rows, or those and more.
   */
  public boolean mayBeReloaded(LedgerEntry first, long modified) {
    long before = first.origin().modified();
    return hasOneStamp(first)
        && modified > before + LoadTimeline.PARALLEL_WINDOW
        && (hasChangeBetween(before, modified)
            || (mayBeReloadedAt(first, modified) && hasOtherParts(first)));
  }

  /**
   * Even where no change has been seen, a reload keeps the old rows in history, and a correction
   * does not.
   */
  private static boolean mayBeReloadedAt(LedgerEntry first, long rewritten) {
    return hasOneStamp(first)
        && first.contents().rejected() == 0
        && rewritten > first.origin().modified() + CLOCK_TOLERANCE;
  }

  /** A correction of a first part keeps those, and a reload does not. */
  private boolean hasOtherParts(LedgerEntry first) {
    return entries.stream()
        .anyMatch(
            part ->
                part.load() != null
                    && part.id() != first.id()
                    && !part.origin().path().equals(first.origin().path())
                    && part.contents().earliest() == first.contents().earliest());
  }

  private static boolean hasOneStamp(LedgerEntry first) {
    return (first.part().dating() == LoadPart.Dating.ROWS
            || first.part().role().writtenAt() != null)
        && first.contents().earliest() == first.contents().latest();
  }

  private static Optional<LedgerEntry> earlierVersion(LedgerEntry first, List<LedgerEntry> among) {
    return among.stream()
        .filter(
            old ->
                old.id() < first.id()
                    && old.beginsLoad()
                    && old.origin().path().equals(first.origin().path()))
        .filter(
            old ->
                first.part().time()
                    == (old.part().role().writtenAt() == null
                        ? old.part().time()
                        : old.contents().earliest()))
        .reduce((older, newer) -> newer);
  }

  private boolean hasChangeBetween(long from, long to) {
    return entries.stream()
        .anyMatch(
            entry ->
                entry.statesTruncate()
                    ? entry.part().time() > from
                    : entry.holdsChanges()
                        && entry.contents().latest() > from
                        && entry.contents().earliest() < to);
  }

  /** Whether the files around a first part that is new show that it came well after its stamp. */
  private boolean isWrittenLate(LedgerEntry first) {
    long modified = first.origin().modified();
    return followsChangeFile(first, first.part().time())
        || partBefore(first)
            .filter(before -> sharesStamp(before, first) && followsPause(first, before))
            .isPresent()
        || fileParts()
            .filter(other -> sharesStamp(other, first))
            .anyMatch(
                other ->
                    other.beginsLoad()
                        ? isOfRedatedLoad(first, other)
                        // DMS writes a segment's parts in order, so this one is left over.
                        : other.part().role().series().equals(first.part().role().series())
                            && other.origin().modified() < modified - CLOCK_TOLERANCE);
  }

  /**
   * Whether it was written after another that has an old stamp, or nearer to it than to older
   * parts.
   */
  private boolean isOfRedatedLoad(LedgerEntry first, LedgerEntry other) {
    long modified = first.origin().modified();
    long ahead = other.origin().modified() - modified;
    long since =
        modified
            - partBefore(first)
                .map(before -> before.origin().modified())
                .orElse(first.part().time());
    return other.part().role().writtenAt() != null && ahead <= since;
  }

  /** A segment that the last load lacks would otherwise pass for a late one of that load. */
  private @Nullable Long overAt(LedgerEntry first, boolean isNew) {
    return partBefore(first)
        .filter(
            before ->
                followsChangeFile(first, before.origin().modified())
                    || (isNew && followsPause(first, before)))
        .map(before -> before.origin().modified())
        .orElse(null);
  }

  /** The part of any load that was written last before it. */
  private Optional<LedgerEntry> partBefore(LedgerEntry first) {
    return fileParts()
        .filter(part -> part.origin().modified() < first.origin().modified())
        .max(comparingLong(part -> part.origin().modified()));
  }

  private Stream<LedgerEntry> fileParts() {
    return entries.stream()
        .filter(
            part ->
                part.load() != null
                    && part.origin().isFile()
                    && !part.unread()
                    && !part.part().role().export());
  }

  private static boolean sharesStamp(LedgerEntry other, LedgerEntry first) {
    return other.contents().dated() && other.contents().earliest() == first.contents().earliest();
  }

  private static boolean followsPause(LedgerEntry first, LedgerEntry before) {
    return first.origin().modified() > before.origin().modified() + Segments.PAUSE;
  }

  /**
   * Whether it was written well after a file of changes that is newer than some time. DMS holds a
   * table's changes back while it loads it, so no file of them is written meanwhile.
   */
  private boolean followsChangeFile(LedgerEntry first, long newerThan) {
    return entries.stream()
        .filter(
            entry -> entry.holdsChanges() && entry.origin().isFile() && entry.contents().dated())
        .anyMatch(
            changes ->
                Math.max(changes.contents().latest(), changes.contents().end()) > newerThan
                    && Math.abs(changes.origin().modified() - changes.contents().latest())
                        <= CLOCK_TOLERANCE
                    && changes.origin().modified() < first.origin().modified() - CLOCK_TOLERANCE);
  }
}
