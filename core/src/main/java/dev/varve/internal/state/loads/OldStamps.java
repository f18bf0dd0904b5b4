package dev.varve.internal.state.loads;

import dev.varve.internal.base.util.Micros;
import dev.varve.internal.state.ledger.LedgerEntry;
import dev.varve.internal.state.ledger.LoadPart;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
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
   */
  public record Suspect(LedgerEntry first, @Nullable LedgerEntry earlier) {}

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
  public List<Suspect> in(long batch, LoadTimeline timeline, List<LedgerEntry> taken) {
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
            .ifPresent(old -> suspects.add(new Suspect(first, old)));
      } else if (earlier.isPresent()
          ? hasChangeBetween(stamp, first.origin().modified())
              || mayOutdateOtherParts(earlier.get(), first.origin().modified())
          : timeline.loadOf(first.id()).filter(load -> load.head().id() == first.id()).isPresent()
              && hasOneStamp(first)
              && followsChangeFile(first)) {
        suspects.add(new Suspect(first, earlier.orElse(null)));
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
        && (hasChangeBetween(before, modified) || mayOutdateOtherParts(first, modified));
  }

  /**
   * Where no change has been seen, both readings give one mirror, unless the load has other parts:
   * a correction keeps those, and a reload does not.
   */
  private boolean mayOutdateOtherParts(LedgerEntry first, long rewritten) {
    return hasOneStamp(first)
        && first.contents().rejected() == 0
        && rewritten > first.origin().modified() + CLOCK_TOLERANCE
        && entries.stream()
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

  /**
   * DMS holds a table's changes back while it loads it, so no file of them is written meanwhile.
   */
  private boolean followsChangeFile(LedgerEntry first) {
    return entries.stream()
        .filter(
            entry -> entry.holdsChanges() && entry.origin().isFile() && entry.contents().dated())
        .anyMatch(
            changes ->
                changes.contents().latest() > first.part().time()
                    && Math.abs(changes.origin().modified() - changes.contents().latest())
                        <= CLOCK_TOLERANCE
                    && changes.origin().modified() < first.origin().modified() - CLOCK_TOLERANCE);
  }
}
