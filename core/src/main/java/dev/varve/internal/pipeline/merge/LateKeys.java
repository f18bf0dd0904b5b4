package dev.varve.internal.pipeline.merge;

import static dev.varve.internal.base.sql.Sql.number;
import static java.util.stream.Collectors.toSet;

import dev.varve.internal.base.sql.Relation;
import dev.varve.internal.base.sql.Session;
import dev.varve.internal.base.sql.Sql;
import dev.varve.internal.base.sql.SqlTemplate;
import dev.varve.internal.base.util.Micros;
import dev.varve.internal.base.util.Utf8;
import dev.varve.internal.exec.KeySet;
import dev.varve.internal.exec.Rows;
import dev.varve.internal.exec.TaskRunner;
import dev.varve.internal.format.Bounds;
import dev.varve.internal.pipeline.fold.ChangesWhileRead;
import dev.varve.internal.pipeline.fold.Events;
import dev.varve.internal.pipeline.fold.Fold;
import dev.varve.internal.pipeline.fold.SnapshotMarks;
import dev.varve.internal.state.changelog.Key;
import dev.varve.internal.state.changelog.TableLog;
import dev.varve.internal.state.ledger.InputStats;
import dev.varve.internal.state.ledger.LedgerEntry;
import dev.varve.internal.state.loads.Load;
import dev.varve.internal.state.loads.LoadTimeline;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;

/**
 * Finds the keys for which a new event does not simply follow the old ones. It reads only the
 * inputs that the ledger shows to be recent enough to matter, and errs toward late.
 */
final class LateKeys {
  private final Session session;
  private final TaskRunner runner;
  private final TableLog log;
  private final Key key;
  private final long reached;

  /** A change up to this time lies before a load that the table already reflects. */
  private final long lastLoad;

  /** Earlier than {@link #lastLoad} if that load has late segments. */
  private final long lastLoadBegan;

  /** An old change from this time on may belong after a new load. */
  private final long reloadReach;

  /**
   * The loads that are new. An old change may belong after a snapshot among them, whatever its
   * time.
   */
  private final List<Load> reloads;

  /** See {@link ChangesWhileRead#reach}. */
  private final OptionalLong snapshotsReach;

  LateKeys(
      Session session, TableLog log, long reached, LoadTimeline before, Optional<Load> reload) {
    this.session = session;
    this.runner = TaskRunner.of(session);
    this.log = log;
    this.key = log.key();
    this.reached = reached;
    this.lastLoad = before.latest().map(Load::lastStart).orElse(Long.MIN_VALUE + 1);
    this.lastLoadBegan =
        before
            .latest()
            .filter(load -> load.shard() == null)
            .map(Load::time)
            .orElse(Long.MIN_VALUE / 2);
    this.reloads = log.timeline().loads().stream().skip(before.loads().size()).toList();
    this.snapshotsReach = ChangesWhileRead.reach(log, log.upTo(reached), before);
    this.reloadReach =
        reload
            .map(load -> load.time() - Micros.of(log.settings().loads().overlap()))
            .orElse(Long.MAX_VALUE);
  }

  ChangedKeys changedBy(Rows changes, Sql hash) {
    // A change that lies before a snapshot in spite of its time is as late as one that is stamped
    // so. So is one that a snapshot may have seen.
    Sql seen =
        snapshotsReach.isPresent()
            ? Sql.of(
                "NOT snapshot AND %s <= %s",
                ChangesWhileRead.MADE, number(snapshotsReach.getAsLong()))
            : Sql.FALSE;
    Sql time = Sql.of("CASE WHEN moved_back OR (%s) THEN %s ELSE t END", seen, number(lastLoad));
    return ChangedKeys.by(
        session, key, changes.map((task, events) -> events.replacing("t", time)), hash, lastLoad);
  }

  /** The late keys; empty if there are none. A reload or a link can make an unchanged key late. */
  Optional<KeySet> among(ChangedKeys changed, Optional<Rows> linked) {
    KeySet keys = changed.keys();
    List<Rows> late = new ArrayList<>();
    if (changed.early()) {
      late.add(keys.rows().where(Sql.of("first_t <= %s OR tombstone", number(lastLoad))));
    }
    List<LedgerEntry> recent = recentInputs(changed);
    if (!recent.isEmpty()) {
      late.add(overtaken(recent, keys));
    }
    if (log.state().events()) {
      late.addAll(new SnapshotNeighbours(log, reached, changed).lateKeys());
    }
    if (log.has(InputStats.Trait.TRUNCATES)) {
      late.add(beforeTruncates(log, keys.rows()));
    }
    // A file that comes late may hold the message that an old tombstone follows.
    List<LedgerEntry> withTombstones =
        log.upTo(reached).stream()
            .filter(
                entry ->
                    entry.contents().has(InputStats.Trait.TOMBSTONES)
                        && !entry.origin().fromKafka())
            .toList();
    if (!withTombstones.isEmpty()) {
      late.add(
          keys.among(
              new Events(log)
                  .of(withTombstones, changed.bounds())
                  .where(Sql.of("op = 'X'"))
                  .select(key.selected())));
    }
    // What one linked key holds can reach any other, so they are refolded together or not at all.
    if (linked.isPresent()
        && (reloadReach != Long.MAX_VALUE || runner.count(keys.among(linked.get())) > 0)) {
      late.add(linked.get());
    }
    return KeySet.ofDistinct(runner, "late", key, late);
  }

  /** The keys that have an old change which belongs after a new one, or after the new load. */
  private Rows overtaken(List<LedgerEntry> recent, KeySet changed) {
    Sql oldKey = Sql.list(key.aliases(), part -> Sql.of("old.%s", part));
    Sql sameKey = key.equal("old", "new");
    List<String> columns = Sql.names(key.aliases());
    long reach = reloadReach;
    int reloadPeriod = reloads.isEmpty() ? Integer.MAX_VALUE : reloads.get(0).period();
    return changed.join(
        new Events(log)
            .of(recent, overtakable(recent, changed))
            .select(key.selected().and("t", "period", "seq", "server")),
        both ->
            Relation.ofQuery(
                SqlTemplate.of(
                        """
                        SELECT ${oldKey} FROM ${old} old LEFT JOIN ${changed} new ON ${sameKey}
                        WHERE old.t >= ${reloadReach} OR old.period >= ${reloadPeriod} OR old.t >= new.first_t
                           OR (old.seq >= new.first_seq AND coalesce(old.server = new.server, true))\
                        """)
                    .with("oldKey", oldKey)
                    .with("old", both.get(0))
                    .with("changed", both.get(1))
                    .with("sameKey", sameKey)
                    .with("reloadReach", reach)
                    .with("reloadPeriod", reloadPeriod),
                columns));
  }

  /** The bounds of the keys that some old inputs can overtake. Most of a batch follows them all. */
  private List<Bounds> overtakable(List<LedgerEntry> recent, KeySet changed) {
    if (reloadReach != Long.MAX_VALUE) {
      return List.of();
    }
    List<InputStats> old = recent.stream().map(LedgerEntry::contents).toList();
    long latest = old.stream().mapToLong(InputStats::latest).max().orElseThrow();
    String lastSequence =
        old.stream()
            .map(InputStats::lastSequence)
            .filter(Objects::nonNull)
            .max(Utf8::compare)
            .orElse(null);
    Sql early =
        Sql.of("first_t <= %s OR first_seq <= %s", number(latest), Sql.literal(lastSequence));
    return KeyBounds.of(session, key, changed.rows().where(early));
  }

  /** The keys whose first new change may belong before one of the last truncates. */
  private static Rows beforeTruncates(TableLog log, Rows changed) {
    return changed.map(
        (task, keys) ->
            Relation.ofQuery(
                Sql.of(
                    """
                    FROM %1$s SEMI JOIN (
                      SELECT max(t) AS t, max(seq) AS seq
                      FROM %2$s WHERE t + %3$s >= (SELECT max(t) FROM %2$s)) cut
                    ON first_t <= cut.t OR (first_seq <= cut.seq AND first_t <= cut.t + %3$s)\
                    """,
                    keys, new Events(log).truncates(task), number(Fold.LONGEST_PAUSE)),
                keys.columns()));
  }

  private List<LedgerEntry> recentInputs(ChangedKeys changed) {
    long sameLoad = lastLoadBegan - Micros.of(log.settings().loads().overlap());
    // Some shard's positions are always ahead of another's, so only the pause bounds the search.
    long from =
        log.shard().isPresent() && log.settings().capture().sequence().isEmpty()
            ? Math.max(sameLoad, changed.firstTime() - Fold.LONGEST_PAUSE)
            : sameLoad;
    List<LedgerEntry> changes =
        log.upTo(reached).stream()
            .filter(entry -> entry.holdsChanges() && log.timeline().loadOf(entry.id()).isEmpty())
            .toList();
    Set<Long> nearSnapshots =
        new SnapshotMarks(reloads).inDoubt(changes).stream().map(LedgerEntry::id).collect(toSet());
    // A change of a long statement is stamped long before one that was sent ahead of it.
    Set<Long> sentLater =
        log.state().events()
            ? Set.copyOf(
                LedgerEntry.ids(SnapshotNeighbours.mayBeSentAfter(changes, log.after(reached))))
            : Set.of();
    return changes.stream()
        .filter(
            entry -> {
              InputStats old = entry.contents();
              return nearSnapshots.contains(entry.id())
                  || old.latest() >= Math.min(changed.firstTime(), reloadReach)
                  || ((old.latest() >= from || sentLater.contains(entry.id()))
                      && old.lastSequence() != null
                      && changed.firstSequence() != null
                      && Utf8.compare(old.lastSequence(), changed.firstSequence()) >= 0);
            })
        .toList();
  }
}
