package dev.varve.internal.pipeline.fold;

import static dev.varve.internal.base.sql.Sql.literal;
import static dev.varve.internal.base.sql.Sql.number;
import static java.util.Comparator.comparing;
import static java.util.Objects.requireNonNull;

import dev.varve.internal.base.schema.Column;
import dev.varve.internal.base.schema.Conversion;
import dev.varve.internal.base.schema.Schema;
import dev.varve.internal.base.sql.Session;
import dev.varve.internal.base.sql.Sql;
import dev.varve.internal.base.sql.SqlTemplate;
import dev.varve.internal.base.util.Micros;
import dev.varve.internal.state.changelog.Key;
import dev.varve.internal.state.changelog.TableLog;
import dev.varve.internal.state.ledger.InputStats;
import dev.varve.internal.state.ledger.LedgerEntry;
import dev.varve.internal.state.loads.Load;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** Turns keys' {@link Events} into the states that each key held. */
public final class Fold {
  /** Log positions order only changes that follow each other within this many microseconds. */
  public static final long LONGEST_PAUSE = Micros.of(Duration.ofHours(1));

  private final Session session;
  private final TableLog log;
  private final Key key;
  private final List<Sql> values;
  private final EventOrder order;

  /** The columns of which some event leaves the value out, by alias. */
  private final Map<Sql, Column> gappy = new TreeMap<>(comparing(Sql::text));

  public Fold(Session session, TableLog log) {
    this.session = session;
    this.log = log;
    this.key = log.key();
    this.order = new EventOrder(session, log);
    this.values = log.values();
    log.entries().stream()
        .flatMap(entry -> entry.contents().unavailable().stream())
        .distinct()
        .map(log.schema()::indexOf)
        .filter(index -> index >= 0 && values.contains(Schema.alias(index)))
        .forEach(index -> gappy.put(Schema.alias(index), log.schema().columns().get(index)));
  }

  /** Whether some key may take unavailable values from the key that it had before. */
  public static boolean linksKeys(LedgerEntry entry) {
    return entry.holdsChanges()
        && entry.contents().has(InputStats.Trait.BEFORE_IMAGES)
        && !entry.contents().unavailable().isEmpty();
  }

  /**
   * A query for each key's states in order: the schema's aliases, {@code n} (the order), {@code t},
   * {@code op} (U, D, T for a truncate, or I for an imputed delete), {@code period}, {@code tier},
   * {@code input}, {@code row_no} and {@code next_period} (NULL for the latest).
   *
   * @param events a temporary table, which is altered, holding all events of its keys
   * @param fromPeriod no event lies before this period
   */
  public Sql states(Sql events, int fromPeriod) {
    inheritAcrossKeyChanges(events, fromPeriod);
    if (log.has(InputStats.Trait.PATCHES)) {
      new Documents(log.schema()).complete(session, key, events, filled(events, fromPeriod));
    }
    // A window sorts and copies all that its rows hold, so values that need no filling stay behind
    // in the table. Their hash tells most rows apart, and only the others are compared.
    List<Sql> kept = values.stream().filter(alias -> !gappy.containsKey(alias)).toList();
    List<Sql> carried = new ArrayList<>(key.aliases());
    carried.addAll(gappy.keySet());
    carried.addAll(List.of(Sql.of("event"), Sql.of("kept_hash")));
    return SqlTemplate.of(
            """
            WITH ${filled},
            lasting AS (FROM filled QUALIFY lead(t) OVER ${byKey} IS DISTINCT FROM t),
            paired AS (
              SELECT *, lag(event) OVER w AS previous, kept_hash = lag(kept_hash) OVER w AS alike,
                     tier < 0 OR (op = 'U') <> coalesce(lag(op) OVER w = 'U', false)
                     OR (op = 'U' AND ${filledDiffers}) AS differs
              FROM lasting WINDOW w AS ${byKey}),
            repeats AS (
              SELECT event FROM ${events} new
              JOIN (FROM ${events} stored
                    JOIN (SELECT event, previous FROM paired WHERE alike AND op = 'U' AND NOT differs)
                    ON stored.rowid = previous) old
              ON new.rowid = event WHERE NOT ${keptDiffers}),
            changed AS (
              SELECT *, lead(period) OVER ${byKey} AS next_period
              FROM paired ANTI JOIN repeats USING (event) WHERE differs OR op = 'U')
            SELECT ${columns}, n, changed.t, changed.op, changed.period, changed.tier,
                   changed.input, changed.row_no, next_period
            FROM ${events} stored RIGHT JOIN changed ON stored.rowid = event\
            """)
        .with(
            "filled",
            filled(
                Sql.of(
                    "(SELECT *, rowid AS event, %s AS kept_hash FROM %s)",
                    log.schema().hash(kept, Sql.EMPTY), events),
                fromPeriod,
                carried))
        .with("byKey", byKey())
        .with("events", events)
        .with(
            "filledDiffers",
            Sql.any(
                gappy.keySet(),
                value -> Sql.of("%s IS DISTINCT FROM lag(%s) OVER w", value, value)))
        .with(
            "keptDiffers",
            Sql.any(kept, value -> Sql.of("new.%s IS DISTINCT FROM old.%s", value, value)))
        .with(
            "columns",
            Sql.list(
                log.schema().aliases(),
                alias ->
                    kept.contains(alias)
                        ? Sql.of("stored.%s", alias)
                        : Sql.of("changed.%s", alias)))
        .sql();
  }

  /** Steps that end in {@code filled}: all events in order, with times raised and gaps filled. */
  public Sql filled(Sql events, int fromPeriod) {
    return filled(events, fromPeriod, log.schema().aliases());
  }

  private Sql filled(Sql events, int fromPeriod, List<Sql> columns) {
    return SqlTemplate.of(
            """
            ${ordered},
            complete AS (FROM ordered WHERE op <> 'K' ${imputed}),
            timed AS (${timed}),
            filled AS (
              SELECT ${columns}, n, max(t) OVER so_far AS t, op, period, tier, input, row_no, moves, patch
              FROM timed WINDOW so_far AS (PARTITION BY ${key} ORDER BY n ROWS UNBOUNDED PRECEDING))\
            """)
        .with("key", key)
        .with("ordered", order.steps(events))
        // The broker's clock is not the source's, so it must not push later changes along.
        .with(
            "timed",
            log.has(InputStats.Trait.TOMBSTONES)
                ? Sql.of(
"""
SELECT * REPLACE (
  CASE WHEN deleted_at IS NULL THEN t ELSE least(deleted_at, lead(t) OVER %s) END AS t)
FROM complete\
""",
                    byKey())
                : Sql.of("FROM complete"))
        .with("imputed", imputedDeletes(fromPeriod))
        .with("columns", Sql.list(columns, alias -> Sql.of("%s AS %s", filledValue(alias), alias)))
        .sql();
  }

  /**
   * A live key is deleted by the next whole load unless its next event is that load's row. Only a
   * live key gets such an event, so a change to a key that the load never knew keeps its own time.
   */
  private Sql imputedDeletes(int fromPeriod) {
    List<Sql> nextLoads = new ArrayList<>();
    Load next = null;
    for (int period = log.timeline().loads().size(); period > fromPeriod; period--) {
      Load load = log.timeline().loads().get(period - 1);
      next = load.whole() ? load : next;
      if (next != null) {
        nextLoads.add(
            Sql.of(
                "(%s, %s, %s::BIGINT)",
                number(period - 1), number(next.period()), number(next.time())));
      }
    }
    if (nextLoads.isEmpty()) {
      return Sql.EMPTY;
    }
    return SqlTemplate.of(
            """
            UNION ALL BY NAME
            SELECT ${key}, n + 1 AS n, 'I' AS op, load_period AS period, 0 AS tier, load_time AS t, false AS moves
            FROM (SELECT ${key}, n, period, lead(period) OVER w AS next_period, lead(tier) OVER w AS next_tier,
                         last_value(nullif(op, 'K') IGNORE NULLS) OVER (w ROWS UNBOUNDED PRECEDING) = 'U' AS live
                  FROM ordered WINDOW w AS ${byKey})
            JOIN (VALUES ${nextLoads}) loads(period, load_period, load_time) USING (period)
            WHERE live
              AND (next_period IS NULL OR next_period > load_period OR (next_period = load_period AND next_tier > 0))\
            """)
        .with("key", key)
        .with("byKey", byKey())
        .with("nextLoads", Sql.list(nextLoads))
        .sql();
  }

  /**
   * The struct tells a value that is NULL from one that is unavailable. A delete forgets it, but a
   * seed stays as it is, since a delete's row in the history shows what was deleted.
   */
  private Sql filledValue(Sql alias) {
    Column column = gappy.get(alias);
    if (column == null) {
      return alias;
    }
    return SqlTemplate.of(
            """
            CASE WHEN tier < 0 THEN ${value} ELSE
              (last_value(CASE WHEN op <> 'U' THEN {'v': ${null}}
                               WHEN moves OR NOT ${missing} THEN {'v': ${value}} END IGNORE NULLS)
                OVER so_far).v END\
            """)
        .with("null", Conversion.nullOf(column.type()))
        .with("missing", isMissing(Sql.of("missing"), column))
        .with("value", alias)
        .sql();
  }

  /**
   * Copies unavailable values from the old key's last state into the row that changes the key. Each
   * round carries them one link further along a chain of key changes.
   */
  public void inheritAcrossKeyChanges(Sql events, int fromPeriod) {
    if (gappy.isEmpty() || log.entries().stream().noneMatch(Fold::linksKeys)) {
      return;
    }
    for (long rounds = session.count(Sql.of("%s WHERE moves AND op = 'U'", events));
        rounds > 0;
        rounds--) {
      Sql gifts =
          session.keep(
              "gifts",
              SqlTemplate.of(
                      """
                      WITH ${filled},
                      -- Debezium's own delete of the old key, or the change sent again, must not hide its last state.
                      marked AS (
                        SELECT *, op = 'D' AND bool_or(moves AND op = 'D') OVER (PARTITION BY ${key}, t) AS leaving
                        FROM filled),
                      traced AS (
                        SELECT ${key}, input, row_no, t, op, moves, leaving, ${previous},
                               max(n) FILTER (NOT leaving) OVER w AS state
                        FROM marked WINDOW w AS (PARTITION BY ${key} ORDER BY n ROWS UNBOUNDED PRECEDING)),
                      -- A key that left at an earlier time has nothing more to give.
                      donors AS (
                        FROM traced
                        QUALIFY moves AND op = 'D'
                          AND t IS NOT DISTINCT FROM min(t) FILTER (leaving) OVER (PARTITION BY ${key}, state))
                      SELECT input, row_no, ${inherited}
                      FROM ${events} heir LEFT JOIN donors donor USING (input, row_no)
                      WHERE heir.moves AND heir.op = 'U' AND ${differs}\
                      """)
                  .with("filled", filled(events, fromPeriod))
                  .with("key", key)
                  .with(
                      "previous",
                      Sql.list(
                          gappy.keySet(),
                          alias ->
                              Sql.of(
                                  "(last_value(CASE WHEN NOT leaving THEN {'v': %1$s} END IGNORE"
                                      + " NULLS) OVER w).v AS %1$s",
                                  alias)))
                  .with(
                      "inherited",
                      Sql.list(
                          gappy.keySet(), alias -> Sql.of("%s AS %s", inherited(alias), alias)))
                  .with("events", events)
                  .with(
                      "differs",
                      Sql.any(
                          gappy.keySet(),
                          alias -> Sql.of("%s IS DISTINCT FROM heir.%s", inherited(alias), alias)))
                  .sql());
      if (session.count(gifts) == 0) {
        return;
      }
      session.execute(
          Sql.of(
"""
UPDATE %s heir SET %s FROM %s gift
WHERE heir.input = gift.input AND heir.row_no = gift.row_no AND op = 'U'\
""",
              events,
              Sql.list(gappy.keySet(), alias -> Sql.of("%s = gift.%s", alias, alias)),
              gifts));
    }
  }

  private Sql inherited(Sql alias) {
    return Sql.of(
        "CASE WHEN %s THEN donor.%2$s ELSE heir.%2$s END",
        isMissing(Sql.of("heir.missing"), requireNonNull(gappy.get(alias))), alias);
  }

  private static Sql isMissing(Sql list, Column column) {
    return Sql.of(
        "coalesce(list_has_any(list_transform(%s, lambda name: lower(name)), [%s]), false)",
        list, Sql.list(column.allNames(), name -> Sql.of("lower(%s)", literal(name))));
  }

  private Sql byKey() {
    return Sql.of("(PARTITION BY %s ORDER BY n)", key);
  }
}
