package dev.varve.internal.pipeline.source.files.loads;

import static java.util.Comparator.comparingLong;
import static java.util.Objects.requireNonNullElse;

import dev.varve.internal.state.ledger.LedgerEntry;
import dev.varve.internal.state.ledger.LoadRole;
import dev.varve.internal.state.loads.Load;
import dev.varve.internal.state.loads.LoadTimeline;
import dev.varve.internal.state.loads.Segments;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import org.apache.commons.lang3.StringUtils;
import org.jspecify.annotations.Nullable;

/** A table's loads: those in its ledger, and those that the batch being selected has begun. */
public final class KnownLoads {
  private final LoadTimeline timeline;

  /** The input that states the latest truncate; 0 if there is none. */
  private final long truncate;

  /** The input id of the latest first part of each series and of each lane. */
  private final Map<String, Long> firstParts = new HashMap<>();

  /** By that id, the input that holds the first part now. It is another if the part has grown. */
  private final Map<Long, Long> holders = new HashMap<>();

  /** The role of the latest first part of each lane. */
  private final Map<String, LoadRole> lanes = new HashMap<>();

  /** The latest load whose files have all vanished. */
  private final @Nullable Load gone;

  public KnownLoads(List<LedgerEntry> taken) {
    this(taken, load -> false);
  }

  public KnownLoads(List<LedgerEntry> taken, Predicate<Load> hasVanished) {
    this.timeline = LoadTimeline.of(taken);
    this.gone =
        timeline.loads().stream().filter(hasVanished).reduce((older, newer) -> newer).orElse(null);
    this.truncate =
        taken.stream()
            .filter(LedgerEntry::statesTruncate)
            .mapToLong(LedgerEntry::id)
            .max()
            .orElse(0);
    taken.stream()
        .filter(
            entry ->
                entry.beginsLoad()
                    && !entry.unread()
                    && entry.origin().isFile()
                    && followsTruncates(entry))
        .forEach(
            entry -> {
              addFirstPart(entry.part().role());
              holders.put(entry.loadId(), entry.id());
            });
  }

  public LoadTimeline timeline() {
    return timeline;
  }

  /** No file can repeat, correct or add to one from before a truncate. */
  public boolean followsTruncates(LedgerEntry entry) {
    return entry.id() > truncate;
  }

  /** Whether the latest load was dated by when it was written, in spite of its stamps. */
  public boolean hasOldStamps() {
    return timeline.latest().filter(KnownLoads::isRedated).isPresent();
  }

  /** The same for the load of a first part in the ledger. */
  public boolean hasOldStamp(long firstPart) {
    return loadBegunBy(firstPart).filter(KnownLoads::isRedated).isPresent();
  }

  private static boolean isRedated(Load load) {
    return load.firstParts().stream().anyMatch(first -> first.part().role().writtenAt() != null);
  }

  /** The latest load, if it has yet to write a segment again. */
  public Optional<Load> awaiting(LoadName segment) {
    return timeline
        .latest()
        .filter(
            load ->
                timeline.awaitedBy(load).stream()
                    .anyMatch(each -> each.role().lane().equals(segment.lane())));
  }

  /** Whether a segment is not among those of the latest load, and could be a further one. */
  public boolean mayJoinLatest(LoadName segment) {
    LoadRole role = segment.role(0, null, false);
    return timeline
        .latest()
        .filter(
            load ->
                load.firstParts().stream()
                    .allMatch(first -> Segments.areSiblings(role, first.part().role())))
        .isPresent();
  }

  public boolean anyInLedger() {
    return !timeline.loads().isEmpty();
  }

  public void addFirstPart(LoadRole role) {
    long id = idOf(role);
    firstParts.put(role.series(), id);
    firstParts.put(role.lane(), id);
    lanes.put(role.lane(), role);
  }

  private static long idOf(LoadRole first) {
    return requireNonNullElse(first.replaces(), first.firstPart());
  }

  /** See {@link LoadRole#goneUpTo}. */
  public @Nullable Long goneBefore(LoadRole first) {
    return gone != null
            && gone.firstParts().stream()
                .anyMatch(old -> Segments.areSiblings(old.part().role(), first))
        ? Collections.max(LedgerEntry.ids(gone.parts()))
        : null;
  }

  /**
   * The input that began the latest load of a series. One that has never had a first part of its
   * own follows that of its lane, or that of another segment whose count it carries on.
   */
  public Optional<Long> firstPartFor(List<LoadFile> series) {
    LoadName name = series.get(0).name();
    Long own = firstParts.get(name.series());
    if (own == null && series.stream().anyMatch(file -> file.name().isFirstPart())) {
      return Optional.empty();
    }
    Optional<Long> inLane = Optional.ofNullable(own != null ? own : firstParts.get(name.lane()));
    boolean mayFollow =
        inLane.isEmpty()
            || loadBegunBy(inLane.get())
                .filter(
                    load -> load.hasOneCounter() || (isGone(load) && load.firstParts().size() == 1))
                .isPresent();
    return mayFollow
        ? firstPartBeside(name).filter(id -> id > inLane.orElse(0L)).or(() -> inLane)
        : inLane;
  }

  /** The latest first part of another segment, from the nearest folder that has one. */
  private Optional<Long> firstPartBeside(LoadName name) {
    LoadRole role = name.role(0, null, false);
    return lanes.values().stream()
        .filter(first -> Segments.areSiblings(role, first))
        .max(
            comparingLong(
                    (LoadRole first) ->
                        StringUtils.getCommonPrefix(first.lane(), name.lane()).lastIndexOf('/'))
                .thenComparingLong(KnownLoads::idOf))
        .map(KnownLoads::idOf)
        .filter(id -> loadBegunBy(id).filter(load -> load.firstParts().size() > 1).isEmpty());
  }

  /** Whether the part would share a counter with other segments in the load of a first part. */
  public boolean sharesCounter(LoadName part, long firstPart) {
    return (firstParts.getOrDefault(part.series(), 0L) != firstPart
            && firstParts.getOrDefault(part.lane(), 0L) != firstPart)
        || loadBegunBy(firstPart).filter(Load::hasOneCounter).isPresent();
  }

  /** Not if that load has vanished, or another of its segments has the part's number. */
  public boolean hasRoomFor(LoadName part, long firstPart) {
    return loadBegunBy(firstPart)
        .filter(
            load ->
                isGone(load)
                    || load.parts().stream()
                        .anyMatch(
                            other -> part.clashesWith(other.part().role(), other.origin().path())))
        .isEmpty();
  }

  private boolean isGone(Load load) {
    return gone != null && gone.period() == load.period();
  }

  private Optional<Load> loadBegunBy(long firstPart) {
    return Optional.ofNullable(holders.get(firstPart)).flatMap(timeline::loadOf);
  }

  /** The period of the series' latest load, if its files give one of its parts new contents. */
  public Optional<Integer> overwrittenBy(List<LoadFile> series) {
    return overwrittenBy(series, file -> true);
  }

  /** The same, unless those parts have only grown. */
  public Optional<Integer> replacedBy(List<LoadFile> series) {
    return overwrittenBy(series, file -> !file.hasGrown().getAsBoolean());
  }

  /** Whether a load of the series has begun since some input was taken. */
  public boolean hasBegunSince(String series, long input) {
    return firstParts.getOrDefault(series, 0L) > input;
  }

  private Optional<Integer> overwrittenBy(List<LoadFile> series, Predicate<LoadFile> counts) {
    return latestFor(series)
        .filter(
            load ->
                series.stream()
                    .anyMatch(
                        file ->
                            file.hasNewContents()
                                && isPartOf(load, file.latest())
                                && counts.test(file)))
        .map(Load::period);
  }

  /** The latest load of a series. Empty if it has none, or if this batch has begun it. */
  Optional<Load> latestFor(List<LoadFile> series) {
    return firstPartFor(series).flatMap(this::loadBegunBy);
  }

  boolean isPartOf(Load load, @Nullable LedgerEntry entry) {
    return entry != null
        && timeline.loadOf(entry.id()).filter(own -> own.period() == load.period()).isPresent();
  }
}
