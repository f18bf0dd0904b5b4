package dev.varve.internal.pipeline.ingest;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.groupingBy;

import dev.varve.internal.base.util.Micros;
import dev.varve.internal.config.TableSettings;
import dev.varve.internal.pipeline.source.Delivery;
import dev.varve.internal.pipeline.source.Input;
import dev.varve.internal.pipeline.source.NotACorrection;
import dev.varve.internal.pipeline.source.UnreadableInput;
import dev.varve.internal.state.ledger.LedgerEntry;
import dev.varve.internal.state.ledger.LoadPart;
import dev.varve.internal.state.ledger.LoadRole;
import dev.varve.internal.state.ledger.Origin;
import dev.varve.internal.state.ledger.StampLimit;
import dev.varve.internal.state.loads.LoadDating;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.TreeMap;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The time of each of a batch's inputs, for those of its rows that have none of their own. One that
 * is logged again keeps what its arrival decided.
 */
final class InputTimes {
  private final Delivery delivery;
  private final Map<Long, CheckedRowStats> statsByInput;
  private final List<LedgerEntry> taken;
  private final long undated;
  private final StampLimit limit;
  private final PathTimes paths;

  /** The entries of the inputs that are logged again, by id. */
  private final Map<Long, LedgerEntry> old = new HashMap<>();

  private final Map<Long, Input> inputs = new HashMap<>();

  InputTimes(
      Delivery delivery,
      Map<Long, CheckedRowStats> statsByInput,
      List<LedgerEntry> taken,
      long runTime,
      StampLimit limit,
      PathTimes paths) {
    this.paths = paths;
    this.limit = limit;
    this.delivery = delivery;
    this.statsByInput = statsByInput;
    this.taken = taken;
    delivery.formerEntries().forEach(entry -> old.put(entry.id(), entry));
    if (!old.isEmpty()) {
      delivery.inputs().forEach(input -> inputs.put(input.id(), input));
    }
    // A later run's input must come later, even if the clock has been set back.
    long before =
        Stream.concat(taken.stream(), old.values().stream())
            .filter(entry -> entry.holdsChanges() && !entry.contents().dated())
            .map(LedgerEntry::contents)
            .mapToLong(rows -> limit.allows(rows.latest()) ? rows.latest() : rows.time())
            .filter(limit::allows)
            .max()
            .orElse(runTime);
    this.undated = before <= runTime ? runTime : before + 1;
    requireClearFolders();
  }

  /** A folder's date counts only for changes that have no other time. */
  private boolean needsFolders(Input input) {
    return input.load() == null && input.named() == null && stats(input).unstamped() > 0;
  }

  private void requireClearFolders() {
    Map<String, String> reasons = new TreeMap<>();
    for (Input input : delivery.inputs().stream().filter(this::needsFolders).toList()) {
      String path = input.origin().path();
      paths.question(input.origin()).ifPresent(question -> reasons.put(path, question));
      Long time = paths.ofFolders(input.origin());
      if (time != null && limit.isExceededBy(time)) {
        reasons.put(
            path,
            "its time %s, from its folder, %s"
                .formatted(Micros.toInstant(time), StampLimit.EXCEEDED));
      }
    }
    if (!reasons.isEmpty()) {
      throw new UnreadableInput(reasons);
    }
  }

  CheckedRowStats stats(Input input) {
    return statsByInput.getOrDefault(input.id(), CheckedRowStats.NONE);
  }

  boolean hasRejects() {
    return statsByInput.values().stream().anyMatch(stats -> stats.rejected() > 0);
  }

  long ofChanges(Input input) {
    Long own = input.named();
    if (needsFolders(input)) {
      own = paths.ofFolders(input.origin());
    } else if (own != null && stats(input).unstamped() > 0) {
      own = paths.passOfName(input.origin()).orElse(own);
    }
    LedgerEntry entry = old.get(input.id());
    return requireNonNullElse(own, entry == null ? undated : entry.contents().time());
  }

  /**
   * Whether the input's time would be the same whenever it arrived, and wherever it lay. A folder's
   * date does not count: the same file in another dated folder is new input.
   */
  boolean isDated(Input input) {
    CheckedRowStats stats = stats(input);
    return input.named() != null
        || (stats.earliest() != null && (input.load() != null || stats.unstamped() == 0));
  }

  long end(Input input) {
    if (input.origin().isImport()) {
      // Another pipeline's row never overtakes a load that is dated after it.
      return 0;
    }
    if (input.retries() != null && input.retries().contents().logged() > 0) {
      Input again = inputs.get(input.retries().id());
      return again == null ? input.retries().contents().end() : end(again);
    }
    long lastRow = requireNonNullElse(stats(input).lastRow(), ofChanges(input));
    long named =
        limit.isExceededBy(input.named())
            ? Long.MIN_VALUE
            : requireNonNullElse(input.named(), Long.MIN_VALUE);
    return Math.max(
        paths.writtenIfNamedBehind(input.origin(), earliestOfFile(input), lastRow).orElse(named),
        lastRow);
  }

  /** The first rows of a file that has grown are another input's. */
  private long earliestOfFile(Input input) {
    Origin.Rest rest = input.origin().rest();
    return Stream.concat(
            Stream.ofNullable(stats(input).earliest()),
            rest == null
                ? Stream.empty()
                : Stream.concat(taken.stream(), old.values().stream())
                    .filter(entry -> entry.id() == rest.of())
                    .map(entry -> entry.contents().earliest()))
        .min(Long::compare)
        .orElse(ofChanges(input));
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
                        grownFrom(input, all),
                        arrivalOf(input, settings)))
            .toList();
    boolean needsChanges =
        candidates.stream().anyMatch(load -> load.stamped() == null && load.named() == null);
    Long newestChange = needsChanges ? newestChange() : null;
    Map<Long, LoadPart> parts = new LinkedHashMap<>();
    candidates.stream()
        .collect(groupingBy(load -> Optional.ofNullable(load.origin().shard())))
        .forEach(
            (shard, own) ->
                parts.putAll(
                    LoadDating.date(
                        own,
                        settings.loads(),
                        new LoadDating.Surroundings(
                            LedgerEntry.ofShard(shard.orElse(null), taken),
                            newestChange,
                            delivery.clocksAgree()),
                        overlap)));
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

  private LoadDating.@Nullable Arrival arrivalOf(Input input, TableSettings settings) {
    LedgerEntry entry = old.get(input.id());
    if (entry == null || entry.load() == null) {
      return null;
    }
    LoadPart part = entry.part();
    return new LoadDating.Arrival(
        part,
        switch (part.dating()) {
          case SETTING -> inTodaysZone(part.time(), settings);
          case AFTER_CHANGES -> part.time() + shiftOfChangesBefore(part.time());
          default -> part.time();
        });
  }

  private long inTodaysZone(long loadTime, TableSettings settings) {
    TableSettings recorded =
        delivery.replayed() == null ? settings : delivery.replayed().settings();
    Instant then = recorded.loads().time();
    return then != null && Micros.of(then) == loadTime
        ? Micros.of(
            requireNonNull(recorded.withValuesOf(settings, List.of("time_zone")).loads().time()))
        : loadTime;
  }

  /** How far the newest of the changes before some time has moved by being read again. */
  private long shiftOfChangesBefore(long time) {
    List<LedgerEntry> before =
        old.values().stream()
            .filter(entry -> entry.holdsChanges() && entry.contents().latest() < time)
            .filter(entry -> inputs.containsKey(entry.id()))
            .toList();
    OptionalLong then = before.stream().mapToLong(entry -> entry.contents().latest()).max();
    OptionalLong now =
        before.stream()
            .flatMapToLong(entry -> newestOf(requireNonNull(inputs.get(entry.id()))))
            .max();
    return then.isPresent() && now.isPresent() ? now.getAsLong() - then.getAsLong() : 0;
  }

  /** The time of the newest stamp, and that of the rows which have none. */
  private LongStream newestOf(Input changes) {
    CheckedRowStats stats = stats(changes);
    return LongStream.concat(
        Stream.ofNullable(stats.newest()).mapToLong(Long::longValue),
        stats.unstamped() > 0 ? LongStream.of(ofChanges(changes)) : LongStream.empty());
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
    delivery.inputs().stream()
        .filter(input -> input.load() == null)
        .flatMapToLong(this::newestOf)
        .forEach(times::add);
    return times.stream().filter(limit::allows).max(Long::compare).orElse(null);
  }
}
