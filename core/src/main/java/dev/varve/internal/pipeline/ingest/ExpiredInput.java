package dev.varve.internal.pipeline.ingest;

import static dev.varve.internal.base.sql.Sql.literal;
import static dev.varve.internal.base.sql.Sql.number;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.varve.internal.base.schema.Column;
import dev.varve.internal.base.schema.Schema;
import dev.varve.internal.base.schema.Sequences;
import dev.varve.internal.base.sql.KeyedHash;
import dev.varve.internal.base.sql.Relation;
import dev.varve.internal.base.sql.SelectList;
import dev.varve.internal.base.sql.Session;
import dev.varve.internal.base.sql.Sql;
import dev.varve.internal.base.sql.SqlTemplate;
import dev.varve.internal.base.util.Words;
import dev.varve.internal.exec.Rows;
import dev.varve.internal.exec.TaskRunner;
import dev.varve.internal.format.Catalog;
import dev.varve.internal.pipeline.source.Delivery;
import dev.varve.internal.pipeline.source.Input;
import dev.varve.internal.pipeline.source.Remarks;
import dev.varve.internal.state.changelog.ChangelogMarker;
import dev.varve.internal.state.changelog.Horizon;
import dev.varve.internal.state.changelog.Key;
import dev.varve.internal.state.expiries.Expiries;
import dev.varve.internal.state.expiries.KeptStates;
import dev.varve.internal.state.ledger.InputPart;
import dev.varve.internal.state.ledger.InputStats;
import dev.varve.internal.state.ledger.LedgerEntry;
import dev.varve.internal.state.ledger.Retraction;
import dev.varve.internal.state.loads.Load;
import dev.varve.internal.state.loads.LoadTimeline;
import java.io.Serializable;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Leaves out the new rows that belong before their key's kept state. The changes that they would be
 * sorted among have expired, so they could revive a key or undo a version's date.
 */
final class ExpiredInput {
  private static final SqlTemplate EXPIRED = SqlTemplate.load(ExpiredInput.class, "expired.sql");
  private static final Sql OLD = Sql.of("old");

  /**
   * Where the rows of an input lie whose own times are within a span.
   *
   * @param loaded the time of the load that they follow or belong to
   * @param next the time from which a change may follow the next load
   */
  private record Place(
      long input, long time, long from, long to, boolean load, long loaded, long next)
      implements Serializable {}

  private final Session session;
  private final Ingest.Base base;
  private final Schema schema;
  private final Key key;
  private final Horizon.Removal removal;
  private final Remarks remarks;

  private ExpiredInput(
      Session session, Ingest.Base base, Schema schema, Horizon.Removal removal, Remarks remarks) {
    this.session = session;
    this.base = base;
    this.schema = schema;
    this.key = Key.of(schema, base.settings().key());
    this.removal = removal;
    this.remarks = remarks;
  }

  /** Empty unless the table has a key, and has lost something. */
  static Optional<ExpiredInput> of(
      Session session, Ingest.Base base, ChangelogMarker state, Remarks remarks) {
    return Optional.ofNullable(state.removal())
        .filter(any -> !base.settings().key().isEmpty())
        .map(removal -> new ExpiredInput(session, base, state.schema(), removal, remarks));
  }

  /**
   * Inputs that are only logged again keep their rows.
   *
   * @param entries those that count, with what is expected of the batch's loads
   */
  AcceptedRows leaveOut(
      Catalog catalog,
      AcceptedRows good,
      Delivery delivery,
      InputTimes times,
      List<LedgerEntry> entries) {
    noteSuperseded(catalog, delivery.retraction());
    Rows rows = good.rows();
    List<Place> places = rows == null ? List.of() : places(delivery.inputs(), times, entries);
    if (rows == null || places.isEmpty()) {
      return good;
    }
    KeptStates states = new Expiries(session, catalog, base.name()).keptStates();
    Relation expired =
        session.keep(
            "expired",
            Relation.ofQuery(
                EXPIRED
                    .with("rows", early(rows, places, states))
                    .with("states", states.states())
                    .with("key", key),
                key.selected().and("input", "row_no", "own_expired", "old_expired").names()));
    session.execute(Sql.of("DELETE FROM %s WHERE NOT own_expired", expired));
    if (session.count(expired) == 0) {
      return good;
    }
    addTombstones(rows, expired);
    Rows verdicts = Rows.in(expired);
    Key columns = key;
    List<Sql> aliases = schema.aliases();
    Rows kept = rows.map((task, some) -> without(verdicts.relation(task), columns, aliases, some));
    return new AcceptedRows(kept, good.rejects(), counted(rows, expired, good.dropped()));
  }

  /** What a file's shorter version said may have ended versions, which cannot be brought back. */
  private void noteSuperseded(Catalog catalog, @Nullable Retraction retraction) {
    if (retraction == null || retraction.action() != Retraction.Action.SUPERSEDE) {
      return;
    }
    List<LedgerEntry> old = new ArrayList<>();
    for (InputPart part : retraction.parts()) {
      InputPart.entriesOf(List.of(part), base.entries()).stream()
          .filter(entry -> !part.onlyRejects())
          .filter(
              entry ->
                  (part.isWhole(entry) ? entry.contents().earliest() : entry.contents().latest())
                      < removal.before())
          .forEach(old::add);
    }
    List<LedgerEntry> settled =
        old.isEmpty()
            ? old
            : Expiries.among(
                new Expiries(session, catalog, base.name()).lostRows(requireNonNull(base.state())),
                old);
    if (!settled.isEmpty()) {
      remarks.note(
          ("%s has grown, but keep_history had already removed changes by what it held before. If"
                  + " it was cut in mid-row then, that row may be wrong until the next full load.")
              .formatted(
                  Remarks.some(
                      settled.stream().map(entry -> entry.origin().path()).distinct().toList())));
    }
  }

  /** For the inputs that may have such rows. Most batches have none, and so read nothing. */
  private List<Place> places(List<Input> inputs, InputTimes times, List<LedgerEntry> entries) {
    Duration overlap = base.settings().loads().overlap();
    Map<Optional<String>, LoadTimeline> timelines = new HashMap<>();
    List<Place> places = new ArrayList<>();
    long firstNew = LedgerEntry.nextId(base.entries());
    for (Input input : inputs.stream().filter(each -> each.id() >= firstNew).toList()) {
      String shard = input.origin().shard();
      LoadTimeline timeline =
          timelines.computeIfAbsent(
              Optional.ofNullable(shard),
              own ->
                  LoadTimeline.of(
                      entries.stream()
                          .filter(
                              entry ->
                                  entry.origin().shard() == null
                                      || entry.origin().shard().equals(shard))
                          .toList()));
      if (input.load() != null) {
        timeline
            .loadOf(input.id())
            .map(Load::time)
            .filter(time -> time < removal.before())
            .ifPresent(
                time ->
                    places.add(
                        new Place(
                            input.id(), time, Long.MIN_VALUE, Long.MAX_VALUE, true, time, time)));
        continue;
      }
      CheckedRowStats stats = times.stats(input);
      long time = times.ofChanges(input);
      long earliest =
          Math.min(
              requireNonNullElse(stats.earliest(), time),
              stats.unstamped() > 0 ? time : Long.MAX_VALUE);
      if (earliest >= removal.before() && removal.lastSequence() == null) {
        continue;
      }
      InputStats all =
          new InputStats(
              1,
              0,
              0,
              true,
              time,
              earliest,
              Long.MAX_VALUE,
              times.end(input),
              null,
              List.of(),
              Set.of());
      List<Load> loads = timeline.loads();
      for (LoadTimeline.Span span : timeline.spans(all, overlap)) {
        int period = span.period();
        places.add(
            new Place(
                input.id(),
                time,
                span.from(),
                span.to(),
                false,
                period == 0 ? Long.MIN_VALUE : loads.get(period - 1).time(),
                period == loads.size() ? Long.MAX_VALUE : loads.get(period).time()));
      }
    }
    return places;
  }

  /** A table of what expired.sql takes. Only these few rows are hashed. */
  private Relation early(Rows rows, List<Place> places, KeptStates states) {
    List<Sql> before = key.before(OLD);
    Function<Column, Sql> own = column -> Schema.alias(schema.columns().indexOf(column));
    Function<Column, Sql> old =
        column ->
            key.columns().contains(column)
                ? before.get(key.columns().indexOf(column))
                : own.apply(column);
    Sql ordered = Sql.of("%s AND NOT is_load", Sql.bool(removal.lastSequence() != null));
    SelectList columns =
        key.selected()
            .and("input", "row_no", "t")
            .with("seq", Sql.of("sortable"))
            .with("moves", Sql.of("op <> 'delete' AND %s", key.differsFrom(OLD)))
            .with("own_hashes", Sql.of("[%s]::VARCHAR[]", Sql.list(states.hashes(schema, own))))
            .with("old_hashes", Sql.of("[%s]::VARCHAR[]", Sql.list(states.hashes(schema, old))))
            .with("ordered_from", Sql.of("CASE WHEN %s THEN loaded END", ordered))
            .with("ordered_to", Sql.of("next_load"));
    SelectList placed =
        SelectList.of()
            .with(
                "t",
                Sql.of(
                    "CASE WHEN is_load THEN loaded ELSE greatest(coalesce(stamp, own_time), loaded)"
                        + " END"))
            .with(
                "sortable",
                Sql.of("CASE WHEN NOT is_load THEN %s END", Sequences.sortable(Sql.of("seq"))));
    Sql isEarly =
        Sql.of(
            "op NOT IN ('truncate', 'tombstone') AND (t < %s OR (loaded < %1$s AND"
                + " coalesce(sortable, '') <= %s))",
            number(removal.before()), literal(removal.lastSequence()));
    KeyedHash hashKey = states.key();
    Rows hashable =
        rows.map(
            (task, some) -> {
              if (hashKey != null) {
                hashKey.register(task);
              }
              return some;
            });
    return session.keep(
        "early",
        TaskRunner.of(session)
            .gather(
                "expired",
                hashable,
                (task, some) ->
                    Relation.ofQuery(
                            Sql.of(
                                """
                                FROM %s JOIN %s USING (input)
                                WHERE coalesce(stamp, own_time) >= from_time AND coalesce(stamp, own_time) < to_time\
                                """,
                                some, task.once(places, () -> table(task, places))),
                            SelectList.of(some.columns())
                                .and(
                                    "own_time",
                                    "from_time",
                                    "to_time",
                                    "is_load",
                                    "loaded",
                                    "next_load")
                                .names())
                        .with(placed)
                        .where(isEarly)
                        .select(columns)));
  }

  private static Sql table(Session session, List<Place> places) {
    return session.keep(
        "places",
        Sql.of(
            "input BIGINT, own_time BIGINT, from_time BIGINT, to_time BIGINT, is_load BOOLEAN,"
                + " loaded BIGINT, next_load BIGINT"),
        places,
        (out, place) ->
            out.append(place.input)
                .append(place.time)
                .append(place.from)
                .append(place.to)
                .append(place.load)
                .append(place.loaded)
                .append(place.next));
  }

  /** A tombstone deletes its key's previous message, and so must go where that one does. */
  private void addTombstones(Rows rows, Relation expired) {
    Key columns = key;
    Rows keys = Rows.in(expired);
    Relation messages =
        TaskRunner.of(session)
            .gather(
                "tombstones",
                rows,
                (task, some) ->
                    columns
                        .among(some, keys.relation(task))
                        .select(columns.selected().and("input", "row_no", "op")));
    session.execute(
        SqlTemplate.of(
                """
                INSERT INTO ${expired}
                SELECT ${ownKey}, a.input, a.row_no, true, true
                FROM ${messages} a LEFT JOIN ${expired} b ON ${sameRow}
                QUALIFY op = 'tombstone' AND last_value(CASE WHEN op <> 'tombstone' THEN own_expired IS TRUE END IGNORE NULLS)
                  OVER (PARTITION BY ${ownKey} ORDER BY a.input, a.row_no ROWS UNBOUNDED PRECEDING)\
                """)
            .with("expired", expired)
            .with("ownKey", Sql.list(key.aliases(), part -> Sql.of("a.%s", part)))
            .with("messages", messages)
            .with("sameRow", sameRow(key)));
  }

  /** Of a key change that is too early only for its new key, the old key's delete stays. */
  private static Relation without(Relation expired, Key key, List<Sql> aliases, Relation rows) {
    List<Sql> before = key.before(OLD);
    List<Sql> values = new ArrayList<>();
    for (Sql alias : aliases) {
      int part = key.aliases().indexOf(alias);
      values.add(
          Sql.of(
              "CASE WHEN gone THEN %1$s ELSE %2$s END AS %2$s",
              part < 0 ? Sql.NULL : before.get(part), alias));
    }
    return Relation.ofQuery(
        SqlTemplate.of(
                """
                SELECT * EXCLUDE (gone) REPLACE (
                  ${values}, CASE WHEN gone THEN 'delete' ELSE op END AS op, CASE WHEN NOT gone THEN old END AS old,
                  CASE WHEN NOT gone THEN unavailable END AS unavailable,
                  CASE WHEN NOT gone THEN as_written END AS as_written)
                FROM (SELECT a.*, own_expired IS TRUE AS gone FROM ${rows} a LEFT JOIN ${expired} b ON ${sameRow}
                      WHERE old_expired IS NOT TRUE)\
                """)
            .with("values", Sql.list(values))
            .with("rows", rows)
            .with("expired", expired)
            .with("sameRow", sameRow(key)),
        rows.columns());
  }

  private Map<Long, Long> counted(Rows rows, Relation expired, Map<Long, Long> earlier) {
    Key columns = key;
    Rows gone = Rows.in(expired.where(Sql.of("old_expired")));
    Relation counts =
        TaskRunner.of(session)
            .gather(
                "counting",
                rows,
                (task, some) ->
                    Relation.ofQuery(
                            Sql.of(
                                "SELECT a.input FROM %s a SEMI JOIN %s b ON %s",
                                some, gone.relation(task), sameRow(columns)),
                            "input")
                        .countedBy("input"));
    Map<Long, Long> own = new HashMap<>();
    session.forEach(counts.query(), row -> own.merge(row.getLong(1), row.getLong(2), Long::sum));
    if (!own.isEmpty()) {
      remarks.note(
          "Besides the rows counted here, %s %s from before the history that keep_history has left."
              .formatted(
                  remarks.isDryRun() ? "would drop" : "dropped",
                  Words.count(own.values().stream().mapToLong(Long::longValue).sum(), "row")));
    }
    earlier.forEach((input, count) -> own.merge(input, count, Long::sum));
    return own;
  }

  /** The rows of one message share their number. */
  private static Sql sameRow(Key key) {
    return Sql.of("a.input = b.input AND a.row_no = b.row_no AND %s", key.equal("a", "b"));
  }
}
