package dev.varve.internal.pipeline.ingest;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.varve.internal.config.TableSettings;
import dev.varve.internal.pipeline.source.Delivery;
import dev.varve.internal.pipeline.source.Input;
import dev.varve.internal.pipeline.source.NotACorrection;
import dev.varve.internal.state.ledger.LedgerEntry;
import dev.varve.internal.state.ledger.LoadPart;
import dev.varve.internal.state.ledger.LoadRole;
import dev.varve.internal.state.loads.LoadDating;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** The time of each new input, for those of its rows that have none of their own. */
final class InputTimes {
  private final Delivery delivery;
  private final Map<Long, CheckedRowStats> statsByInput;
  private final List<LedgerEntry> taken;
  private final long undated;

  InputTimes(
      Delivery delivery,
      Map<Long, CheckedRowStats> statsByInput,
      List<LedgerEntry> taken,
      long runTime) {
    this.delivery = delivery;
    this.statsByInput = statsByInput;
    this.taken = taken;
    // A later run's input must come later, even if the clock has been set back.
    long before =
        taken.stream()
            .filter(entry -> entry.holdsChanges() && !entry.contents().dated())
            .mapToLong(entry -> entry.contents().latest())
            .max()
            .orElse(runTime);
    this.undated = before <= runTime ? runTime : before + 1;
  }

  CheckedRowStats stats(Input input) {
    return statsByInput.getOrDefault(input.id(), CheckedRowStats.NONE);
  }

  boolean hasRejects() {
    return statsByInput.values().stream().anyMatch(stats -> stats.rejected() > 0);
  }

  long ofChanges(Input input) {
    return requireNonNullElse(input.named(), undated);
  }

  /** Whether the input's time would be the same whenever it arrived. */
  boolean isDated(Input input) {
    CheckedRowStats stats = stats(input);
    return input.named() != null
        || (stats.earliest() != null && (input.load() != null || stats.unstamped() == 0));
  }

  long end(Input input) {
    if (input.retries() != null && input.retries().contents().logged() > 0) {
      return input.retries().contents().end();
    }
    return Math.max(
        requireNonNullElse(input.named(), Long.MIN_VALUE),
        requireNonNullElse(stats(input).lastRow(), ofChanges(input)));
  }

  Map<Long, LoadPart> ofLoads(TableSettings settings, LoadDating.KeyOverlap overlap) {
    delivery.inputs().forEach(this::requireCorrection);
    List<LoadDating.Candidate> candidates =
        delivery.inputs().stream()
            .filter(input -> input.load() != null)
            .map(
                input ->
                    new LoadDating.Candidate(
                        input.id(),
                        requireNonNull(input.load()),
                        input.origin(),
                        stats(input).earliest(),
                        input.named()))
            .toList();
    boolean needsChanges =
        candidates.stream().anyMatch(load -> load.stamped() == null && load.named() == null);
    Long newestChange = needsChanges ? newestChange() : null;
    return LoadDating.date(
        candidates,
        settings.loads(),
        new LoadDating.Surroundings(taken, newestChange, delivery.clocksAgree()),
        overlap);
  }

  /** Only its rows show whether a part corrects its rejects, or has come ahead of the next load. */
  private void requireCorrection(Input input) {
    LoadRole role = input.load();
    Long replaced = role == null || input.retries() != null ? null : role.replaces();
    Long earliest = stats(input).earliest();
    if (replaced != null
        && earliest != null
        && taken.stream()
            .filter(entry -> entry.id() == replaced && entry.contents().logged() > 0)
            .anyMatch(
                entry ->
                    entry.part().dating() == LoadPart.Dating.ROWS
                        && entry.contents().latest() < earliest)) {
      throw new NotACorrection(input.origin().path());
    }
  }

  private @Nullable Long newestChange() {
    List<Long> times = new ArrayList<>();
    taken.stream()
        .filter(LedgerEntry::holdsChanges)
        .forEach(entry -> times.add(entry.contents().latest()));
    List<Input> changes = delivery.inputs().stream().filter(input -> input.load() == null).toList();
    changes.stream()
        .filter(input -> stats(input).unstamped() > 0)
        .forEach(input -> times.add(ofChanges(input)));
    changes.stream()
        .map(input -> stats(input).newest())
        .filter(Objects::nonNull)
        .forEach(times::add);
    return times.isEmpty() ? null : Collections.max(times);
  }
}
