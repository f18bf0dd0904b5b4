package dev.varve.internal.pipeline.ingest;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.varve.internal.base.util.Micros;
import dev.varve.internal.config.TableSettings;
import dev.varve.internal.pipeline.source.Delivery;
import dev.varve.internal.pipeline.source.Input;
import dev.varve.internal.pipeline.source.NotACorrection;
import dev.varve.internal.pipeline.source.UnreadableInput;
import dev.varve.internal.state.ledger.LedgerEntry;
import dev.varve.internal.state.ledger.LoadPart;
import dev.varve.internal.state.ledger.LoadRole;
import dev.varve.internal.state.ledger.StampLimit;
import dev.varve.internal.state.loads.LoadDating;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** The time of each new input, for those of its rows that have none of their own. */
final class InputTimes {
  private final Delivery delivery;
  private final Map<Long, CheckedRowStats> statsByInput;
  private final List<LedgerEntry> taken;
  private final long undated;
  private final StampLimit limit;

  InputTimes(
      Delivery delivery,
      Map<Long, CheckedRowStats> statsByInput,
      List<LedgerEntry> taken,
      long runTime,
      StampLimit limit) {
    this.limit = limit;
    this.delivery = delivery;
    this.statsByInput = statsByInput;
    this.taken = taken;
    // A later run's input must come later, even if the clock has been set back.
    long before =
        taken.stream()
            .filter(entry -> entry.holdsChanges() && !entry.contents().dated())
            .map(LedgerEntry::contents)
            .mapToLong(rows -> limit.allows(rows.latest()) ? rows.latest() : rows.time())
            .filter(limit::allows)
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
        limit.isExceededBy(input.named())
            ? Long.MIN_VALUE
            : requireNonNullElse(input.named(), Long.MIN_VALUE),
        requireNonNullElse(stats(input).lastRow(), ofChanges(input)));
  }

  /** Takes all the table's entries, superseded ones too. */
  Map<Long, LoadPart> ofLoads(
      TableSettings settings, List<LedgerEntry> all, LoadDating.KeyOverlap overlap) {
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
                        input.named(),
                        grownFrom(input, all)))
            .toList();
    boolean needsChanges =
        candidates.stream().anyMatch(load -> load.stamped() == null && load.named() == null);
    Long newestChange = needsChanges ? newestChange() : null;
    Map<Long, LoadPart> parts =
        LoadDating.date(
            candidates,
            settings.loads(),
            new LoadDating.Surroundings(taken, newestChange, delivery.clocksAgree()),
            overlap);
    requireAllowed(parts);
    return parts;
  }

  /**
   * A load that is dated in the future would hide every change until then. Its rows are not at
   * fault, and would lose that date as rejects, so its file stays pending.
   */
  private void requireAllowed(Map<Long, LoadPart> parts) {
    long firstNew =
        LedgerEntry.nextId(delivery.replayed() == null ? taken : delivery.replayed().entries());
    Map<String, String> reasons = new TreeMap<>();
    for (Input input : delivery.inputs()) {
      LoadPart part = parts.get(input.id());
      if (part != null
          && input.id() >= firstNew
          && input.retries() == null
          && !part.role().unread()
          && limit.isExceededBy(part.time())) {
        reasons.put(
            input.origin().path(),
            "its time %s, from %s, %s"
                .formatted(
                    Micros.toInstant(part.time()), part.dating().source(), StampLimit.EXCEEDED));
      }
    }
    if (!reasons.isEmpty()) {
      throw new UnreadableInput(reasons);
    }
  }

  /** The last shorter version of a first part. One without rows says nothing of the load's time. */
  private static @Nullable LoadPart grownFrom(Input input, List<LedgerEntry> all) {
    LoadRole role = requireNonNull(input.load());
    Long load = role.replaces();
    return load == null || role.firstPart() != input.id()
        ? null
        : all.stream()
            .filter(
                entry -> entry.beginsLoad() && entry.loadId() == load && entry.id() < input.id())
            .filter(entry -> entry.contents().logged() > 0)
            .reduce((older, newer) -> newer)
            .map(LedgerEntry::part)
            .orElse(null);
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
    return times.stream().filter(limit::allows).max(Long::compare).orElse(null);
  }
}
