package dev.varve.internal.pipeline.source.files;

import dev.varve.VarveException;
import dev.varve.internal.base.util.Micros;
import dev.varve.internal.format.TableName;
import dev.varve.internal.pipeline.source.Remarks;
import dev.varve.internal.state.ledger.LedgerEntry;
import dev.varve.internal.state.ledger.LoadRole;
import dev.varve.internal.state.ledger.Origin;
import dev.varve.internal.state.loads.BadLoads;
import dev.varve.internal.state.loads.Load;
import dev.varve.internal.state.loads.LoadTimeline;
import dev.varve.internal.state.loads.Segments;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.function.ToLongFunction;

/**
 * The segments that a table's latest load has yet to write again, and how long to wait for them.
 */
final class AwaitedSegments {
  private static final long DAY = Micros.of(Duration.ofDays(1));

  private final TableName table;
  private final Load load;
  private final List<Segments.Awaited> awaited;

  private AwaitedSegments(TableName table, Load load, List<Segments.Awaited> awaited) {
    this.table = table;
    this.load = load;
    this.awaited = awaited;
  }

  /** Empty if none is awaited. */
  static Optional<AwaitedSegments> of(TableName table, LoadTimeline timeline) {
    return timeline
        .latest()
        .filter(load -> !timeline.awaitedBy(load).isEmpty())
        .map(load -> new AwaitedSegments(table, load, timeline.awaitedBy(load)));
  }

  /**
   * Whether a day has passed since the last segment started, by later input or by the clock.
   *
   * @param takenAt gives the time at which the lake took an input
   */
  boolean areOverdue(List<LedgerEntry> counted, ToLongFunction<LedgerEntry> takenAt) {
    long id = awaited.stream().mapToLong(Segments.Awaited::since).min().orElseThrow();
    LedgerEntry since =
        counted.stream().filter(entry -> entry.id() == id).findFirst().orElseThrow();
    Predicate<LedgerEntry> isStampedLater =
        entry ->
            !since.part().dating().isGuess()
                && entry.contents().dated()
                && entry.contents().latest() > since.part().time() + DAY;
    return counted.stream()
            .anyMatch(
                isStampedLater.or(
                    entry ->
                        entry.id() > id
                            && entry.origin().modified() > since.origin().modified() + DAY
                            && !entry.contents().dated()))
        || takenAt.applyAsLong(since) < Micros.now() - DAY;
  }

  String note() {
    return "The load %s deletes no missing keys until it has written %s again."
        .formatted(load.head().origin().path(), names());
  }

  VarveException question() {
    return VarveException.failed(
        "The load %s has not written %s again within a day. If it is whole without that, as when a"
            + " partition is empty or gone, run with --accept-load %s, which deletes all the"
            + " missing keys. If it was broken off, load the table again, or skip it.%s",
        load.head().origin().path(),
        names(),
        table,
        BadLoads.advice(
            table.toString(),
            load.firstParts().stream().map(part -> part.origin().path()).toList()));
  }

  /** Gives the load an empty part in the place of each. */
  void stateAbsent(FileSelection selection) {
    long after =
        load.parts().stream()
                .filter(LedgerEntry::beginsLoad)
                .mapToLong(first -> first.part().time())
                .max()
                .orElseThrow()
            + 1;
    for (Segments.Awaited segment : awaited) {
      LoadRole role = segment.role();
      selection.state(
          Origin.ofStatement(role.lane() + "ABSENT", after),
          new LoadRole(role.lane(), role.series(), false, selection.nextId(), null, false));
    }
  }

  private String names() {
    return Remarks.some(
        awaited.stream().map(segment -> Segments.nameOf(segment.role()) + "LOAD*").toList());
  }
}
