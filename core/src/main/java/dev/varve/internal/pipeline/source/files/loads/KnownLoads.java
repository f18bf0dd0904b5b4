package dev.varve.internal.pipeline.source.files.loads;

import static java.util.Objects.requireNonNullElse;

import dev.varve.internal.state.ledger.LedgerEntry;
import dev.varve.internal.state.ledger.LoadRole;
import dev.varve.internal.state.loads.Load;
import dev.varve.internal.state.loads.LoadTimeline;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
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

  public KnownLoads(List<LedgerEntry> taken) {
    this.timeline = LoadTimeline.of(taken);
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
    return timeline.latest().stream()
        .flatMap(load -> load.parts().stream())
        .anyMatch(part -> part.load() != null && part.part().role().writtenAt() != null);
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

  public boolean anyInLedger() {
    return !timeline.loads().isEmpty();
  }

  public void addFirstPart(LoadRole role) {
    long id = requireNonNullElse(role.replaces(), role.firstPart());
    firstParts.put(role.series(), id);
    firstParts.put(role.lane(), id);
  }

  /**
   * The input that began the latest load of a series. One that has never had a first part of its
   * own follows that of its lane.
   */
  public Optional<Long> firstPartFor(List<LoadFile> series) {
    LoadName name = series.get(0).name();
    Long own = firstParts.get(name.series());
    return Optional.ofNullable(
        own != null || series.stream().anyMatch(file -> file.name().isFirstPart())
            ? own
            : firstParts.get(name.lane()));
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
    return firstPartFor(series).map(holders::get).flatMap(timeline::loadOf);
  }

  boolean isPartOf(Load load, @Nullable LedgerEntry entry) {
    return entry != null
        && timeline.loadOf(entry.id()).filter(own -> own.period() == load.period()).isPresent();
  }
}
