package dev.varve.internal.state.loads;

import static java.util.Comparator.comparingLong;

import dev.varve.internal.base.util.Micros;
import dev.varve.internal.state.ledger.InputStats;
import dev.varve.internal.state.ledger.LedgerEntry;
import dev.varve.internal.state.ledger.LoadPart;
import java.io.Serializable;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * A table's loads in order. It is worked out afresh from the set of inputs, so a part or a load
 * that arrives late falls into the place that it would have had on time.
 */
public final class LoadTimeline implements Serializable {
  private static final long serialVersionUID = 1L;

  /** First parts further apart than this are never one parallel load. */
  public static final long PARALLEL_WINDOW = Micros.of(Duration.ofMinutes(15));

  private final List<Load> loads;
  private final Map<Long, Load> byInput = new HashMap<>();

  private LoadTimeline(List<Load> loads) {
    this.loads = loads;
    loads.forEach(load -> load.parts().forEach(part -> byInput.put(part.id(), load)));
  }

  public static LoadTimeline of(List<LedgerEntry> entries) {

    Map<Long, LedgerEntry> retries = new HashMap<>();
    entries.forEach(
        entry -> Optional.ofNullable(entry.retryOf()).ifPresent(id -> retries.put(id, entry)));
    LoadGroups groups = new LoadGroups(fileParts(entries));
    // Groups that were written in parallel make one load.
    List<List<LedgerEntry>> fileLoads = new ArrayList<>();
    for (List<LedgerEntry> group : groups.inOrder()) {
      if (fileLoads.isEmpty()
          || !runsInParallel(group.get(0), fileLoads.get(fileLoads.size() - 1))) {
        fileLoads.add(new ArrayList<>());
      }
      fileLoads.get(fileLoads.size() - 1).addAll(group);
    }
    List<Load> found = new ArrayList<>();
    fileLoads.forEach(
        group ->
            found.add(
                new Load(
                    0,
                    LoadGroups.time(group),
                    withRetries(group, retries),
                    keysReadable(group, retries) && !groups.awaitsUnreadPart(group))));
    DebeziumSnapshots.whole(entries)
        .forEach(
            group ->
                found.add(
                    new Load(
                        0,
                        group.get(0).contents().earliest(),
                        withRetries(group, retries),
                        keysReadable(group, retries))));
    List<Load> loads = new ArrayList<>();
    found.stream()
        .sorted(comparingLong(Load::time))
        .forEach(
            load -> loads.add(new Load(loads.size() + 1, load.time(), load.parts(), load.whole())));
    return new LoadTimeline(List.copyOf(loads));
  }

  /** The ids of the later parts that would have no first part of their own without some inputs. */
  public static Set<Long> partsFollowing(Set<Long> inputs, List<LedgerEntry> entries) {
    return new LoadGroups(fileParts(entries)).following(inputs);
  }

  private static List<LedgerEntry> fileParts(List<LedgerEntry> entries) {
    return entries.stream()
        .filter(entry -> entry.load() != null && entry.retryOf() == null)
        .toList();
  }

  public List<Load> loads() {
    return loads;
  }

  public Optional<Load> latest() {
    return loads.isEmpty() ? Optional.empty() : Optional.of(loads.get(loads.size() - 1));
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

  /** Whether a first part lies beside a load's first parts, is near in time, and shares no key. */
  private static boolean runsInParallel(LedgerEntry first, List<LedgerEntry> group) {
    List<LedgerEntry> firsts = group.stream().filter(LedgerEntry::beginsLoad).toList();
    LoadPart part = first.part();
    return firsts.stream().anyMatch(other -> part.time() - other.part().time() <= PARALLEL_WINDOW)
        && firsts.stream()
            .allMatch(
                other ->
                    part.role().liesBeside(other.part().role())
                        && !part.sharesKeysWith().contains(other.id())
                        && !other.part().sharesKeysWith().contains(first.id()));
  }
}
