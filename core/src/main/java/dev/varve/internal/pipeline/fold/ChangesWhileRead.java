package dev.varve.internal.pipeline.fold;

import static dev.varve.internal.base.sql.Sql.number;

import dev.varve.internal.base.sql.Relation;
import dev.varve.internal.base.sql.SelectList;
import dev.varve.internal.base.sql.Session;
import dev.varve.internal.base.sql.Sql;
import dev.varve.internal.base.sql.SqlTemplate;
import dev.varve.internal.base.util.Micros;
import dev.varve.internal.state.changelog.Key;
import dev.varve.internal.state.changelog.TableLog;
import dev.varve.internal.state.ledger.InputIds;
import dev.varve.internal.state.ledger.LedgerEntry;
import dev.varve.internal.state.loads.Load;
import dev.varve.internal.state.loads.LoadTimeline;
import java.util.ArrayList;
import java.util.List;
import java.util.OptionalLong;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/**
 * Settles the changes that were made while a snapshot was read. Streaming waits meanwhile, so they
 * follow the snapshot's rows, although those may be newer: a blocking snapshot is read after the
 * position that it bears, and some connectors read each row as it is at that moment.
 */
public final class ChangesWhileRead {
  /**
   * When an event's change was made, by the connector's clock. If it was captured before its stamp,
   * that clock is behind, and as much again is allowed for the time that the change was held up.
   */
  public static final Sql MADE = Sql.of("least(stamp, 2 * captured - stamp)");

  private static final SqlTemplate PAIRS =
      SqlTemplate.load(ChangesWhileRead.class, "while_read.sql");
  private static final SqlTemplate SEEN =
      SqlTemplate.load(ChangesWhileRead.class, "seen_changes.sql");

  private final Session session;
  private final TableLog log;
  private final Key key;
  private final Filling filling;
  private final List<Load> loads;

  /** The parts of those loads, and of the snapshots that are no loads. */
  private final List<LedgerEntry> parts;

  ChangesWhileRead(Session session, TableLog log, Filling filling) {
    this.session = session;
    this.log = log;
    this.key = log.key();
    this.filling = filling;
    this.loads =
        log.timeline().loads().stream()
            .filter(load -> load.period() > filling.fromPeriod() && end(load.parts()).isPresent())
            .toList();
    this.parts =
        log.entries().stream()
            .filter(entry -> entry.snapshot() != null && entry.snapshot().end() != null)
            .filter(
                entry ->
                    log.timeline()
                        .loadOf(entry.id())
                        .map(load -> load.period() > filling.fromPeriod())
                        .orElse(true))
            .toList();
  }

  /** A change that was {@linkplain #MADE made} later has no bearing on some inputs' snapshots. */
  public static OptionalLong reach(TableLog log, List<LedgerEntry> inputs, LoadTimeline timeline) {
    return LongStream.concat(
            end(inputs).stream(),
            timeline.loads().stream()
                .filter(load -> end(load.parts()).isPresent())
                .mapToLong(load -> absentUntil(log, load)))
        .max();
  }

  private static OptionalLong end(List<LedgerEntry> inputs) {
    return inputs.stream()
        .map(LedgerEntry::snapshot)
        .flatMap(part -> Stream.ofNullable(part == null ? null : part.end()))
        .mapToLong(Long::longValue)
        .max();
  }

  private static long absentUntil(TableLog log, Load load) {
    return end(load.parts()).orElseThrow() + margin(log);
  }

  /** Db2 stamps a change only when it reads it, which is after the snapshot. */
  private static long margin(TableLog log) {
    return Micros.of(log.settings().loads().overlap());
  }

  /**
   * Alters a table of events.
   *
   * @param columnsOf the table's columns that together stand for one of the source's
   */
  void settle(Relation events, Function<Sql, List<Sql>> columnsOf) {
    if (parts.isEmpty()) {
      return;
    }
    Sql keys = session.keep("busy", keysWithSuchChanges(events));
    if (session.count(keys) > 0) {
      Relation theirs =
          key.among(events.with(SelectList.of().with("source_event", Sql.of("rowid"))), keys);
      Sql pairs = pairs(theirs);
      Sql ofRows = Sql.of("(FROM %s WHERE reading_op = 'U')", pairs);
      Sql seen = session.count(ofRows) > 0 ? seen(ofRows, theirs) : null;
      keepLiveKeys(events, pairs);
      if (seen != null) {
        giveWay(events, seen, columnsOf);
        session.drop(seen);
      }
      session.drop(pairs);
    }
    session.drop(keys);
  }

  private Sql keysWithSuchChanges(Relation events) {
    return SqlTemplate.of(
            """
            WITH changes AS (SELECT ${key}, period, stamp, ${made} AS made FROM ${events} WHERE tier = 1 AND NOT snapshot)
            SELECT ${key} FROM changes
            JOIN (VALUES ${absences}) absences(absent_period, absent_until) ON period = absent_period AND made <= absent_until
            UNION
            SELECT ${key} FROM changes change SEMI JOIN (FROM ${events} WHERE tier = 1 AND snapshot AND ${isRead}) reading
              ON ${sameKey} AND change.period = reading.period AND made <= greatest(reading.stamp, reading.captured)
                 AND change.stamp >= reading.stamp - ${skew}\
            """)
        .with("key", key)
        .with("made", MADE)
        .with("events", events)
        .with("absences", absences())
        .with("isRead", isRead())
        .with("sameKey", key.equal("change", "reading"))
        .with("skew", Load.GREATEST_SKEW)
        .sql();
  }

  private Sql absences() {
    List<Sql> rows = new ArrayList<>(List.of(Sql.of("(-1, 0::BIGINT)")));
    loads.forEach(
        load ->
            rows.add(
                Sql.of("(%s, %s::BIGINT)", number(load.period()), number(absentUntil(log, load)))));
    return Sql.list(rows);
  }

  private Sql isRead() {
    return InputIds.of(parts).contains(Sql.of("input"));
  }

  /** A table of what while_read.sql gives. */
  private Sql pairs(Relation events) {
    List<Sql> carried = new ArrayList<>(key.aliases());
    Stream.of("event", "stamp", "captured", "snapshot", "inserts", "link")
        .forEach(name -> carried.add(Sql.identifier(name)));
    Relation bare =
        session.keep(
            "busy_events",
            events
                .with(
                    SelectList.of()
                        .with("event", Sql.of("source_event"))
                        .with("content", SharedPositions.valuesHash(log, events)))
                .without(Sql.names(log.values())));
    Sql pairs =
        session.keep(
            "while_read",
            PAIRS
                .with("filled", filling.steps(bare, carried))
                .with("key", key)
                .with("isRead", isRead())
                .with("absences", absences())
                .with("made", MADE)
                .with("margin", margin(log))
                .sql());
    session.drop(bare);
    return pairs;
  }

  /**
   * A key that a snapshot lacks was live all the same if its next change is no insert. Either the
   * snapshot has seen its delete, or it was filtered.
   */
  private void keepLiveKeys(Relation events, Sql pairs) {
    session.execute(
        Sql.of(
            """
            INSERT INTO %s BY NAME
            SELECT %s, 'K' AS op, period, 0 AS tier, stamp, t, false AS snapshot, false AS moves
            FROM %s WHERE reading_op = 'I' AND n = reading_n + 1 AND NOT arrives\
            """,
            events, key, pairs));
  }

  /** A table of what seen_changes.sql gives. */
  private Sql seen(Sql pairs, Relation events) {
    Relation values = events;
    boolean patched = session.count(events.where(Sql.of("patch IS NOT NULL"))) > 0;
    if (patched) {
      // Updates that a row has seen leave it as it is in the end.
      values = session.keep("patched", events);
      Documents.applyTo(session, log, filling, values);
    }
    List<Integer> places = IntStream.rangeClosed(1, log.values().size()).boxed().toList();
    Sql seen =
        session.keep(
            "seen",
            SEEN.with("pairs", pairs)
                .with("values", values)
                .with("key", key)
                .with("ownKey", Sql.list(key.aliases(), part -> Sql.of("pair.%s", part)))
                .with("agreements", Sql.list(log.values(), this::agreement))
                .with(
                    "allAgree",
                    Sql.all(
                        places,
                        place ->
                            Sql.of(
                                "last_value(agrees[%s] IGNORE NULLS) OVER so_far IS NOT FALSE",
                                number(place))))
                .sql());
    if (patched) {
      session.drop(values);
    }
    return seen;
  }

  /**
   * Nothing shows which value a row brought from its old key. But a source that leaves values out
   * reads one state, so a row can have seen only the moves that are stamped no later.
   */
  private Sql agreement(Sql value) {
    Sql same = Sql.of("change.%1$s IS NOT DISTINCT FROM reading.%1$s", value);
    return filling.fillable().contains(value)
        ? Sql.of(
            """
            CASE WHEN pair.op <> 'U' THEN false WHEN NOT %s THEN %s
                 WHEN change.moves THEN pair.stamp <= reading_stamp END\
            """,
            filling.isMissing(Sql.of("change.missing"), value), same)
        : same;
  }

  /** The change takes the row's values, and the row only keeps its key from being imputed. */
  private void giveWay(Relation events, Sql seen, Function<Sql, List<Sql>> columnsOf) {
    session.execute(
        Sql.of(
            "UPDATE %s SET op = 'K' WHERE rowid IN (SELECT reading_event FROM %s WHERE superseded)",
            events, seen));
    List<Sql> assignments =
        new ArrayList<>(List.of(Sql.of("missing = reading.missing, moves = false, patch = NULL")));
    log.values().stream()
        .flatMap(value -> columnsOf.apply(value).stream())
        .forEach(column -> assignments.add(Sql.of("%1$s = reading.%1$s", column)));
    session.execute(
        Sql.of(
            """
            UPDATE %1$s change SET %2$s FROM %1$s reading JOIN %3$s ON reading.rowid = reading_event
            WHERE change.rowid = seen_event AND (change.missing IS NOT NULL OR change.patch IS NOT NULL)\
            """,
            events, Sql.list(assignments), seen));
  }
}
