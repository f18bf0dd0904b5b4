package dev.varve.internal.state.ledger;

import static java.util.stream.Collectors.groupingBy;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Condenses many ledger entries into one. A watch commits a batch from a stream every few seconds,
 * and its ledger would otherwise grow in memory for as long as it runs.
 *
 * @param summed the entries that it replaces
 */
public record LedgerSummary(LedgerEntry entry, List<LedgerEntry> summed) {
  private static final int BATCHES = 25;

  /** A late change reads the whole of each entry that reaches its time, so they stay this small. */
  private static final int MOST_BATCHES = 2000;

  /** Sums up the oldest run of batches that has grown long enough, sparing the recent ones. */
  public static Optional<LedgerSummary> of(
      List<LedgerEntry> entries, Retractions retractions, long committedBatch) {
    Map<Long, Long> perBatch =
        entries.stream().collect(groupingBy(LedgerEntry::batch, Collectors.counting()));
    List<LedgerEntry> run = new ArrayList<>();
    for (LedgerEntry entry : entries) {
      // The attempt of a batch between two, such as a retraction's, must stay in the chain.
      if (!run.isEmpty()
          && !run.get(run.size() - 1).attempt().id().equals(entry.attempt().previous())) {
        run.clear();
      }
      boolean fits =
          (entry.origin().fromKafka() || entry.origin().fromDatabase())
              && entry.load() == null
              && (run.isEmpty() || run.get(0).origin().fromKafka() == entry.origin().fromKafka())
              && (run.isEmpty()
                  || Objects.equals(run.get(0).origin().shard(), entry.origin().shard()))
              && entry.contents().rejected() == 0
              && entry.retryOf() == null
              && retractions.standingIn(entry).isEmpty()
              && !retractions.hasBatch(entry.batch())
              && perBatch.getOrDefault(entry.batch(), 0L) == 1
              && entry.batch() <= committedBatch - BATCHES
              && entry.lastId() - entry.id() < MOST_BATCHES - BATCHES;
      if (!fits) {
        run.clear();
      } else if (run.add(entry) && run.size() == BATCHES) {
        return Optional.of(
            new LedgerSummary(
                run.stream().reduce(LedgerSummary::join).orElseThrow(), List.copyOf(run)));
      }
    }
    return Optional.empty();
  }

  List<Attempt> attempts() {
    return summed.stream().map(LedgerEntry::attempt).toList();
  }

  private static LedgerEntry join(LedgerEntry earlier, LedgerEntry later) {
    Attempt last = later.attempt();
    List<OffsetRange> ranges =
        OffsetRange.merged(
            Stream.concat(earlier.origin().offsets().stream(), later.origin().offsets().stream())
                .toList());
    long bytes = earlier.origin().seen().bytes() + later.origin().seen().bytes();
    LogPosition position = later.origin().position();
    return new LedgerEntry(
        earlier.id(),
        later.lastId(),
        new Attempt(last.log(), last.batch(), last.id(), earlier.attempt().previous()),
        (position == null
                ? Origin.ofOffsets(ranges, bytes)
                : Origin.ofPosition(
                    later.origin().path(), position.after(earlier.origin().position()), bytes))
            .inShard(later.origin().shard()),
        earlier.contents().plus(later.contents()),
        null,
        null,
        null);
  }
}
