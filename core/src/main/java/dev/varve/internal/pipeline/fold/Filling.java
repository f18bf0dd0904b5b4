package dev.varve.internal.pipeline.fold;

import static dev.varve.internal.base.sql.Sql.literal;
import static dev.varve.internal.base.sql.Sql.number;
import static java.util.Comparator.comparing;
import static java.util.Objects.requireNonNull;

import dev.varve.internal.base.schema.Column;
import dev.varve.internal.base.schema.Schema;
import dev.varve.internal.base.sql.Relation;
import dev.varve.internal.base.sql.SelectList;
import dev.varve.internal.base.sql.Sql;
import dev.varve.internal.base.sql.SqlTemplate;
import dev.varve.internal.state.changelog.Key;
import dev.varve.internal.state.changelog.TableLog;
import dev.varve.internal.state.ledger.InputStats;
import dev.varve.internal.state.loads.Load;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;

/** The steps that order and complete each key's events. They end in {@code filled}. */
final class Filling {
  private static final SqlTemplate FILL = SqlTemplate.load(Filling.class, "fill.sql");
  private static final SqlTemplate FILL_VALUE = SqlTemplate.load(Filling.class, "fill_value.sql");
  private static final SqlTemplate IMPUTE = SqlTemplate.load(Filling.class, "impute.sql");

  private final TableLog log;
  private final Key key;
  private final EventOrder order;
  private final int fromPeriod;
  private final Map<Sql, Column> fillable = new TreeMap<>(comparing(Sql::text));

  /** No event lies before {@code fromPeriod}. */
  Filling(TableLog log, EventOrder order, int fromPeriod) {
    this.log = log;
    this.key = log.key();
    this.order = order;
    this.fromPeriod = fromPeriod;
    List<Sql> values = log.values();
    log.entries().stream()
        .flatMap(entry -> entry.contents().unavailable().stream())
        .distinct()
        .flatMap(
            name ->
                name.equals(InputStats.ALL_NULLS) || name.equals(InputStats.ALL_OMITTED)
                    ? log.schema().columns().stream().map(Column::name)
                    : Stream.of(name))
        .map(log.schema()::indexOf)
        .filter(index -> index >= 0 && values.contains(Schema.alias(index)))
        .forEach(index -> fillable.put(Schema.alias(index), log.schema().columns().get(index)));
  }

  /** No event lies before this period. */
  int fromPeriod() {
    return fromPeriod;
  }

  /** The columns of which some event leaves the value out. */
  List<Sql> fillable() {
    return List.copyOf(fillable.keySet());
  }

  /** Whether an event's list of missing columns names a {@linkplain #fillable fillable} one. */
  Sql isMissing(Sql list, Sql alias) {
    return Sql.of(
        "coalesce(list_has_any(list_transform(%s, lambda name: lower(name)), [%s]), false)",
        list,
        Sql.list(
            requireNonNull(fillable.get(alias)).allNames(),
            name -> Sql.of("lower(%s)", literal(name))));
  }

  /**
   * As {@link #steps}, for a table whose values stay behind unless they need filling. Each row has
   * its rowid there as its event, and some more columns.
   */
  Sql stepsLeavingValues(Relation events, SelectList more) {
    SelectList added = SelectList.of().with("event", Sql.of("rowid")).and(more);
    List<Sql> carried = new ArrayList<>(key.aliases());
    carried.addAll(fillable.keySet());
    added.names().forEach(name -> carried.add(Sql.identifier(name)));
    return steps(events.with(added), carried);
  }

  /** Whether {@link #stepsLeavingValues} carries one of the source's columns. */
  boolean carries(Sql alias) {
    return key.aliases().contains(alias) || fillable.containsKey(alias);
  }

  /** The steps of a WITH that end in {@code filled}, which has just some of the columns. */
  Sql steps(Relation events, List<Sql> columns) {
    SnapshotOrder snapshots = order.snapshots(events, fromPeriod);
    Sql complete = snapshots.dated(Sql.of("FROM complete"));
    return FILL.with("key", key)
        .with("ordered", order.steps(LateSegments.placed(log, events, fromPeriod), snapshots))
        .with(
            "timed",
            log.has(InputStats.Trait.TOMBSTONES)
                ? Sql.of(
                    """
                    SELECT * REPLACE (CASE WHEN deleted_at IS NULL THEN t
                      ELSE least(deleted_at, lead(t) OVER (PARTITION BY %s ORDER BY n)) END AS t)
                    FROM (%s)\
                    """,
                    key, complete)
                : complete)
        .with("imputed", imputedDeletes())
        .with("op", opOfTruncates())
        .with("columns", Sql.list(columns, alias -> Sql.of("%s AS %s", filledValue(alias), alias)))
        .sql();
  }

  /** A stated truncate is a load without rows, but the deletes that it causes are not imputed. */
  private Sql opOfTruncates() {
    List<Long> periods =
        log.timeline().loads().stream()
            .filter(Load::isTruncate)
            .map(load -> (long) load.period())
            .toList();
    return periods.isEmpty()
        ? Sql.of("op")
        : Sql.of(
            "CASE WHEN op = 'I' AND %s THEN 'T' ELSE op END", Sql.in(Sql.of("period"), periods));
  }

  /** Empty if no whole load follows any event. */
  private Sql imputedDeletes() {
    List<Sql> nextLoads = new ArrayList<>();
    for (String shard : log.shard().isPresent() ? log.state().origins().shards() : List.of("")) {
      int since = 0;
      for (Load load : log.timeline().loadsOf(shard)) {
        if (load.imputes(log.settings().loads()) && load.period() > fromPeriod) {
          nextLoads.add(
              Sql.of(
                  "(%s, %s, %s, %s::BIGINT)",
                  literal(shard), number(since), number(load.period()), number(load.time())));
          since = load.period();
        }
      }
    }
    if (nextLoads.isEmpty()) {
      return Sql.EMPTY;
    }
    return IMPUTE
        .with("key", key)
        .with("shard", log.shard().orElse(literal("")))
        .with("nextLoads", Sql.list(nextLoads))
        .sql();
  }

  private Sql filledValue(Sql alias) {
    return fillable.containsKey(alias)
        ? FILL_VALUE.with("missing", isMissing(Sql.of("missing"), alias)).with("value", alias).sql()
        : alias;
  }
}
