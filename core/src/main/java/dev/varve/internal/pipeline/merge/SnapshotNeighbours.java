package dev.varve.internal.pipeline.merge;

import dev.varve.internal.base.sql.Relation;
import dev.varve.internal.base.sql.Sql;
import dev.varve.internal.exec.Rows;
import dev.varve.internal.pipeline.fold.Events;
import dev.varve.internal.state.changelog.Key;
import dev.varve.internal.state.changelog.TableLog;
import dev.varve.internal.state.ledger.InputStats;
import dev.varve.internal.state.ledger.LedgerEntry;
import dev.varve.internal.state.ledger.StreamPlace;
import dev.varve.internal.state.loads.Load;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BinaryOperator;

/**
 * Finds the keys for which a snapshot's row and a change, of which one is new and the other old,
 * may count in another order than that of their times. It errs toward finding them. Snapshots that
 * are loads are left to {@link LateKeys}.
 */
final class SnapshotNeighbours {
  private final TableLog log;
  private final ChangedKeys changed;
  private final List<LedgerEntry> old;
  private final List<LedgerEntry> fresh;

  SnapshotNeighbours(TableLog log, long reached, ChangedKeys changed) {
    this.log = log;
    this.changed = changed;
    this.old = outsideLoads(log.upTo(reached));
    this.fresh = outsideLoads(log.after(reached));
  }

  List<Rows> lateKeys() {
    List<Rows> late = new ArrayList<>();
    List<LedgerEntry> snapshots =
        old.stream().filter(entry -> hasSnapshotRows(entry) && isRecent(entry)).toList();
    snapshots = mayBeSentAfter(snapshots, fresh);
    if (!snapshots.isEmpty()) {
      late.add(
          changed
              .keys()
              .among(events(snapshots).where(Sql.of("snapshot")).select(log.key().selected())));
    }
    List<LedgerEntry> newSnapshots =
        fresh.stream().filter(SnapshotNeighbours::hasSnapshotRows).toList();
    if (!newSnapshots.isEmpty()) {
      List<LedgerEntry> changes = old.stream().filter(entry -> entry.snapshot() == null).toList();
      Set<LedgerEntry> following = new LinkedHashSet<>(mayBeSentAfter(changes, newSnapshots));
      changes.stream()
          .filter(entry -> isRecent(entry) && (!entry.origin().fromKafka() || hasTruncates(entry)))
          .forEach(following::add);
      if (following.stream().anyMatch(SnapshotNeighbours::hasTruncates)) {
        late.add(changed.keys().rows().where(Sql.of("has_snapshot_row")));
      } else if (!following.isEmpty()) {
        late.add(withSnapshotRows(events(List.copyOf(following)).where(Sql.of("NOT snapshot"))));
      }
    }
    return late;
  }

  private Rows withSnapshotRows(Rows events) {
    Key key = log.key();
    Sql oldKey = Sql.list(key.aliases(), part -> Sql.of("old.%s", part));
    Sql sameKey = key.equal("old", "new");
    List<String> columns = Sql.names(key.aliases());
    return changed
        .keys()
        .join(
            events.select(key.selected()),
            both ->
                Relation.ofQuery(
                    Sql.of(
                        "SELECT %s FROM %s old JOIN %s new ON %s WHERE has_snapshot_row",
                        oldKey, both.get(0), both.get(1), sameKey),
                    columns));
  }

  /**
   * Those of some old inputs that may follow a new one in its stream. From Kafka only a retry comes
   * late.
   */
  static List<LedgerEntry> mayBeSentAfter(List<LedgerEntry> earlier, List<LedgerEntry> later) {
    if (earlier.isEmpty() || later.stream().anyMatch(entry -> entry.retryOf() != null)) {
      return earlier;
    }
    Map<String, StreamPlace> firstNew = new HashMap<>();
    StreamPlace.of(later)
        .values()
        .forEach(
            place ->
                firstNew.merge(
                    place.stream(), place, BinaryOperator.minBy(Comparator.naturalOrder())));
    Map<Long, StreamPlace> places = StreamPlace.of(earlier);
    return earlier.stream()
        .filter(
            entry -> {
              StreamPlace place = places.get(entry.id());
              return place != null
                  && firstNew.containsKey(place.stream())
                  && place.compareTo(firstNew.get(place.stream())) >= 0;
            })
        .toList();
  }

  private Rows events(List<LedgerEntry> inputs) {
    return new Events(log).of(inputs, changed.bounds());
  }

  private List<LedgerEntry> outsideLoads(List<LedgerEntry> entries) {
    return entries.stream()
        .filter(entry -> entry.holdsChanges() && log.timeline().loadOf(entry.id()).isEmpty())
        .toList();
  }

  private boolean isRecent(LedgerEntry entry) {
    return entry.contents().latest() >= changed.firstTime() - Load.GREATEST_SKEW;
  }

  private static boolean hasSnapshotRows(LedgerEntry entry) {
    return entry.snapshot() != null || entry.contents().has(InputStats.Trait.SNAPSHOT_ROWS);
  }

  private static boolean hasTruncates(LedgerEntry entry) {
    return entry.contents().has(InputStats.Trait.TRUNCATES);
  }
}
