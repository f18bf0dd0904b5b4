package dev.varve.internal.pipeline.retention;

import static dev.varve.internal.base.sql.Sql.number;
import static java.util.stream.Collectors.toSet;

import dev.varve.internal.base.sql.Session;
import dev.varve.internal.base.sql.Sql;
import dev.varve.internal.exec.KeySet;
import dev.varve.internal.exec.TaskRunner;
import dev.varve.internal.pipeline.fold.Events;
import dev.varve.internal.pipeline.fold.Keyless;
import dev.varve.internal.state.changelog.Horizon;
import dev.varve.internal.state.changelog.TableLog;
import dev.varve.internal.state.ledger.InputIds;
import dev.varve.internal.state.ledger.InputPart;
import dev.varve.internal.state.ledger.InputStats;
import dev.varve.internal.state.ledger.LedgerEntry;
import dev.varve.internal.state.loads.Load;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/**
 * The input that has fallen behind the horizon since that was last applied, by its age or by coming
 * late. The ledger alone tells it, and only its keys can have anything to lose.
 */
final class Aged {
  private final TableLog log;
  private final long horizon;
  private final long lastHorizon;
  private final long lastBatch;
  private final List<LedgerEntry> old;
  private final List<LedgerEntry> aged;
  private final List<Load> oldLoads;
  private final List<Load> agedLoads;

  Aged(TableLog log, long horizon) {
    this.log = log;
    this.horizon = horizon;
    Horizon last = log.state().horizon();
    this.lastHorizon = last == null ? Long.MIN_VALUE : last.time();
    this.lastBatch = last == null ? 0 : last.batch();
    this.oldLoads = log.timeline().loads().stream().filter(load -> load.time() < horizon).toList();
    this.agedLoads =
        oldLoads.stream()
            .filter(load -> load.time() >= lastHorizon || load.hasPartAfter(lastBatch))
            .toList();
    this.old = log.taken().stream().filter(this::isOld).toList();
    Set<LedgerEntry> altered =
        Set.copyOf(InputPart.entriesOf(log.retractions().changedAfter(lastBatch), old));
    this.aged =
        old.stream()
            .filter(
                entry ->
                    isNew(entry)
                        || entry.contents().latest() >= lastHorizon
                        || altered.contains(entry))
            .toList();
  }

  private boolean isOld(LedgerEntry entry) {
    return entry.contents().logged() > 0
        && (entry.contents().earliest() < horizon
            || log.timeline().loadOf(entry.id()).filter(load -> load.time() < horizon).isPresent());
  }

  private boolean isNew(LedgerEntry entry) {
    return entry.batch() > lastBatch;
  }

  /** All input that has rows from before the horizon, whether it counts or not. */
  List<LedgerEntry> old() {
    return old;
  }

  List<Load> oldLoads() {
    return oldLoads;
  }

  /** Whether any key may have something to lose, and not just those of {@link #keys}. */
  boolean reachesAllKeys() {
    if (aged.stream().anyMatch(entry -> truncates(entry) || hasUnappliedRows(entry))) {
      return true;
    }
    if (!log.settings().key().isEmpty()) {
      return agedLoads.stream().anyMatch(load -> oldLoads.size() > 1 || load.hasDuplicates());
    }
    // Without a key, only a load or a truncate ends rows, and only those that came before it.
    boolean replaces = Keyless.livePeriod(log, log.timeline()) > 0;
    long lastEnd =
        LongStream.concat(
                oldLoads.stream().filter(load -> replaces).mapToLong(Load::time),
                old.stream().filter(Aged::truncates).mapToLong(entry -> entry.contents().latest()))
            .max()
            .orElse(Long.MIN_VALUE);
    Stream<LedgerEntry> ended =
        replaces && !agedLoads.isEmpty() ? old.stream() : aged.stream().filter(this::isNew);
    return (replaces && !agedLoads.isEmpty() && oldLoads.size() > 1)
        || ended.anyMatch(entry -> isOfChanges(entry) && entry.contents().earliest() <= lastEnd);
  }

  /** The keys of the changes that have aged; with a first load, those of all old changes. */
  Optional<KeySet> keys(Session session) {
    Set<Long> ids =
        (agedLoads.isEmpty() ? aged : old).stream().map(LedgerEntry::id).collect(toSet());
    List<LedgerEntry> changes =
        log.entries().stream()
            .filter(entry -> ids.contains(entry.id()) && isOfChanges(entry))
            .toList();
    if (changes.isEmpty() || log.settings().key().isEmpty()) {
      return Optional.empty();
    }
    Sql since =
        agedLoads.isEmpty()
            ? Sql.of(
                "t >= %s OR %s",
                number(Math.max(lastHorizon, Long.MIN_VALUE + 1)),
                InputIds.of(changes.stream().filter(this::isNew).toList())
                    .contains(Sql.of("input")))
            : Sql.TRUE;
    return KeySet.ofDistinct(
        TaskRunner.of(session),
        "aged",
        log.key(),
        List.of(
            new Events(log).of(changes).where(Sql.of("t < %s AND (%s)", number(horizon), since))));
  }

  private boolean isOfChanges(LedgerEntry entry) {
    return entry.holdsChanges() && log.timeline().loadOf(entry.id()).isEmpty();
  }

  private boolean hasUnappliedRows(LedgerEntry entry) {
    return log.retractions().standingIn(entry).stream().anyMatch(each -> !each.part().onlyRejects())
        || (entry.load() != null && log.timeline().loadOf(entry.id()).isEmpty());
  }

  private static boolean truncates(LedgerEntry entry) {
    return entry.contents().has(InputStats.Trait.TRUNCATES);
  }
}
