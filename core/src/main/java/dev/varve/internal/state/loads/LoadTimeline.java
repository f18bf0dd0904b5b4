package dev.varve.internal.state.loads;

import static java.util.Comparator.comparingLong;

import dev.varve.internal.base.util.Micros;
import dev.varve.internal.state.ledger.InputStats;
import dev.varve.internal.state.ledger.LedgerEntry;
import java.io.Serializable;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * A table's loads in order. It is worked out afresh from the set of inputs, so a part or a load
 * that arrives late falls into the place that it would have had on time.
 */
public final class LoadTimeline implements Serializable {
  private static final long serialVersionUID = 1L;

  /** Files that are written within this of each other count as written together. */
  public static final long PARALLEL_WINDOW = Micros.of(Duration.ofMinutes(15));

  private final List<Load> loads;
  private final Map<Long, Load> byInput = new HashMap<>();

  /** By the input that began a load. */
  private final Map<Long, List<Segments.Awaited>> awaited;

  private LoadTimeline(List<Load> loads, Map<Long, List<Segments.Awaited>> awaited) {
    this.awaited = awaited;
    this.loads = loads;
    loads.forEach(load -> load.parts().forEach(part -> byInput.put(part.id(), load)));
  }

  /** Each shard's loads are found apart from the others', and then all are numbered together. */
  public static LoadTimeline of(List<LedgerEntry> entries) {
    Map<String, List<LedgerEntry>> byShard = new TreeMap<>();
    List<LedgerEntry> common = new ArrayList<>();
    for (LedgerEntry entry : entries) {
      String shard = entry.origin().shard();
      (shard == null ? common : byShard.computeIfAbsent(shard, name -> new ArrayList<>()))
          .add(entry);
    }
    LoadTimeline ofAll = ofOneShard(common);
    if (byShard.isEmpty()) {
      return ofAll;
    }
    List<Load> found = new ArrayList<>(ofAll.loads);
    Map<Long, List<Segments.Awaited>> awaited = new HashMap<>(ofAll.awaited);
    for (List<LedgerEntry> own : byShard.values()) {
      LoadTimeline timeline = ofOneShard(own);
      found.addAll(timeline.loads);
      awaited.putAll(timeline.awaited);
    }
    return numbered(found, awaited);
  }

  private static LoadTimeline ofOneShard(List<LedgerEntry> entries) {
    Map<Long, LedgerEntry> retries = new HashMap<>();
    entries.forEach(
        entry -> Optional.ofNullable(entry.retryOf()).ifPresent(id -> retries.put(id, entry)));
    LoadGroups groups = new LoadGroups(fileParts(entries));
    List<List<Segments.Start>> starts =
        Segments.intoLoads(
            groups.firstPartsInOrder().stream().map(groups::startOf).toList(), entries);
    List<List<Segments.Awaited>> missing = Segments.awaited(starts);
    Map<Long, List<Segments.Awaited>> awaited = new HashMap<>();

    List<Load> found = new ArrayList<>();
    // Of loads at one time, a truncate comes first.
    entries.stream()
        .filter(LedgerEntry::statesTruncate)
        .forEach(
            entry -> found.add(new Load(0, TruncateTime.of(entry, entries), List.of(entry), true)));
    for (int i = 0; i < starts.size(); i++) {
      List<LedgerEntry> parts =
          starts.get(i).stream().flatMap(start -> groups.begunBy(start.id()).stream()).toList();
      awaited.put(parts.get(0).id(), missing.get(i));
      found.add(
          new Load(
              0,
              LoadGroups.time(parts),
              withRetries(parts, retries),
              missing.get(i).isEmpty()
                  && keysReadable(parts, retries)
                  && !groups.awaitsUnreadPart(parts)));
    }
    DebeziumSnapshots.whole(entries)
        .forEach(
            group ->
                found.add(
                    new Load(
                        0,
                        group.get(0).contents().earliest(),
                        withRetries(group, retries),
                        keysReadable(group, retries))));
    return numbered(found, awaited);
  }

  private static LoadTimeline numbered(
      List<Load> found, Map<Long, List<Segments.Awaited>> awaited) {
    List<Load> loads = new ArrayList<>();
    found.stream()
        .sorted(comparingLong(Load::time))
        .forEach(
            load -> loads.add(new Load(loads.size() + 1, load.time(), load.parts(), load.whole())));
    return new LoadTimeline(List.copyOf(loads), awaited);
  }

  /** The ids of the later parts that would have no first part of their own without some inputs. */
  public static Set<Long> partsFollowing(Set<Long> inputs, List<LedgerEntry> entries) {
    return new LoadGroups(fileParts(entries)).following(inputs);
  }

  static List<LedgerEntry> fileParts(List<LedgerEntry> entries) {
    return entries.stream()
        .filter(entry -> entry.load() != null && entry.retryOf() == null && !entry.statesTruncate())
        .toList();
  }

  public List<Load> loads() {
    return loads;
  }

  /** The loads that say something of one shard's rows. */
  public List<Load> loadsOf(String shard) {
    return loads.stream()
        .filter(load -> load.shard() == null || shard.equals(load.shard()))
        .toList();
  }

  public Optional<Load> latest() {
    return loads.isEmpty() ? Optional.empty() : Optional.of(loads.get(loads.size() - 1));
  }

  /** Whether a load of a later timeline is already whole in this one. */
  public boolean hasWhole(Load later) {
    return later.parts().stream()
        .anyMatch(part -> loadOf(part.id()).filter(Load::whole).isPresent());
  }

  /** The segments without which a load is not whole. */
  public List<Segments.Awaited> awaitedBy(Load load) {
    return awaited.getOrDefault(load.head().id(), List.of());
  }

  /** Empty for changes, and for a part that is left over or has been replaced. */
  public Optional<Load> loadOf(long input) {
    return Optional.ofNullable(byInput.get(input));
  }

  /**
   * Whether this is the timeline of a batch, unaltered, followed only by later loads of later
   * batches.
   */
  public boolean continues(LoadTimeline earlier, long batch) {
    int known = earlier.loads.size();
    return loads.size() >= known
        && loads.stream()
            .skip(known)
            .flatMap(load -> load.parts().stream())
            .allMatch(part -> part.batch() > batch)
        && IntStream.range(0, known).allMatch(i -> loads.get(i).sameAs(earlier.loads.get(i)))
        && (known == 0
            || loads.size() == known
            || loads.get(known).time() > loads.get(known - 1).time());
  }

  /** Rows of an input from {@code from} up to {@code to} belong to a period. */
  public record Span(long from, long to, int period) {}

  /**
   * Cuts an input of changes into periods. A change belongs after a load if it is not earlier, or
   * if it came within the overlap before the load and its input ended after it.
   */
  public List<Span> spans(InputStats changes, Duration overlap) {
    List<Span> spans = new ArrayList<>();
    long to = Long.MAX_VALUE;
    for (int i = loads.size() - 1; i >= 0 && to > changes.earliest(); i--) {
      Load load = loads.get(i);
      long from = load.changesFrom(changes, overlap);
      if (from < to && from <= changes.latest()) {
        spans.add(new Span(from, to, load.period()));
        to = from;
      }
    }
    if (to > changes.earliest()) {
      spans.add(new Span(Long.MIN_VALUE, to, 0));
    }
    return spans;
  }

  /** Rejects that have been tried again belong to the load of the input that they came in. */
  private static List<LedgerEntry> withRetries(
      List<LedgerEntry> parts, Map<Long, LedgerEntry> retries) {
    return parts.stream()
        .flatMap(part -> Stream.iterate(part, Objects::nonNull, entry -> retries.get(entry.id())))
        .toList();
  }

  /**
   * Whether no standing reject lacks its key. A retry takes over its input's rejects, unless both
   * were logged again in one batch.
   */
  private static boolean keysReadable(List<LedgerEntry> parts, Map<Long, LedgerEntry> retries) {
    return withRetries(parts, retries).stream()
        .filter(
            part ->
                !retries.containsKey(part.id()) || retries.get(part.id()).batch() == part.batch())
        .allMatch(part -> part.contents().rejectedWithoutKey() == 0);
  }
}
