package dev.varve.internal.state.loads;

import static java.util.stream.Collectors.groupingBy;

import dev.varve.internal.base.util.Micros;
import dev.varve.internal.config.LoadSettings;
import dev.varve.internal.state.ledger.InputStats;
import dev.varve.internal.state.ledger.LedgerEntry;
import dev.varve.internal.state.ledger.LoadPart;
import java.io.Serializable;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * A full load: the inputs that together give every row of a source table at one time.
 *
 * @param period its place on the timeline, from 1; period 0 lies before every load
 * @param parts the one that began it comes first
 * @param whole false while a part or a key is unreadable, or a segment is awaited; then it imputes
 *     no deletes
 */
public record Load(int period, long time, List<LedgerEntry> parts, boolean whole)
    implements Serializable {
  /**
   * The most by which a connector's clock differs from its source's, in microseconds. A mistaken
   * time zone is within it.
   */
  public static final long GREATEST_SKEW = Micros.of(Duration.ofDays(1));

  public LedgerEntry head() {
    return parts.get(0);
  }

  /** Null if it states all of the table's rows, and not just those of one shard. */
  public @Nullable String shard() {
    return head().origin().shard();
  }

  public boolean isSnapshot() {
    return head().snapshot() != null;
  }

  /** Whether it is a snapshot that was being read at one of some times. */
  public boolean isSnapshotAt(List<Instant> times) {
    return isSnapshot()
        && times.stream()
            .mapToLong(Micros::of)
            .anyMatch(
                at ->
                    at >= time && parts.stream().anyMatch(part -> at <= part.contents().latest()));
  }

  /** Whether it deletes the keys that it lacks. */
  public boolean imputes(LoadSettings settings) {
    return whole && !isSnapshotAt(settings.partialSnapshots());
  }

  /** Whether it stands for a truncate that a person has stated. Then it has no rows. */
  public boolean isTruncate() {
    return head().statesTruncate();
  }

  /** The parts of each segment, by its lane. A load that is not parallel has one. */
  public Map<String, List<LedgerEntry>> segments() {
    return parts.stream()
        .filter(part -> part.load() != null && !part.origin().isStatement())
        .collect(groupingBy(part -> part.part().role().lane(), TreeMap::new, Collectors.toList()));
  }

  /** Whether its segments number their parts with one counter, and so have one first part. */
  public boolean hasOneCounter() {
    return firstParts().size() == 1 && segments().size() > 1;
  }

  /** Those that are files. */
  public List<LedgerEntry> firstParts() {
    return parts.stream().filter(part -> part.beginsLoad() && part.origin().isFile()).toList();
  }

  /** By input, when its segment started, if that was well after the load did. */
  public Map<Long, Long> lateStarts() {
    Map<Long, Long> starts = new TreeMap<>();
    if (!dating().isGuess()) {
      for (List<LedgerEntry> segment : segments().values()) {
        long start = LoadGroups.time(segment);
        if (start > time + LoadTimeline.PARALLEL_WINDOW) {
          segment.forEach(part -> starts.put(part.id(), start));
        }
      }
    }
    return starts;
  }

  /** No change after this time comes before any of its rows. */
  public long lastStart() {
    return lateStarts().values().stream().reduce(time, Math::max);
  }

  public LoadPart.Dating dating() {
    return isSnapshot() ? LoadPart.Dating.ROWS : head().part().dating();
  }

  /** The time from which an input's changes belong after this load. */
  long changesFrom(InputStats changes, Duration overlap) {
    if (isSnapshot()) {
      // MySQL stamps changes in whole seconds, and snapshots in milliseconds.
      return Micros.of(Micros.toInstant(time).truncatedTo(ChronoUnit.SECONDS));
    }
    return changes.end() > time && !dating().isGuess() && !isTruncate()
        ? time - Micros.of(overlap)
        : time;
  }

  public long rows() {
    return parts.stream()
        .mapToLong(part -> part.contents().logged() + part.contents().rejected())
        .sum();
  }

  /** Whether it may hold a key twice. Debezium may have sent any snapshot's rows twice. */
  public boolean hasDuplicates() {
    return isSnapshot() || parts.stream().anyMatch(part -> part.part().duplicates());
  }

  public boolean hasPartAfter(long batch) {
    return parts.stream().anyMatch(part -> part.batch() > batch);
  }

  public boolean hasPartIn(long batch) {
    return parts.stream().anyMatch(part -> part.batch() == batch);
  }

  public boolean sameAs(Load other) {
    return time == other.time
        && whole == other.whole
        && LedgerEntry.ids(parts).equals(LedgerEntry.ids(other.parts));
  }

  @Override
  public String toString() {
    return (isSnapshot() ? "the snapshot in " : isTruncate() ? "the truncate " : "the load ")
        + head().origin().path()
        + " of "
        + Micros.toInstant(time);
  }
}
