package dev.varve.internal.pipeline.fold;

import static dev.varve.internal.base.sql.Sql.literal;
import static dev.varve.internal.base.sql.Sql.number;
import static java.util.Comparator.comparing;
import static java.util.Objects.requireNonNull;

import dev.varve.internal.base.schema.Column;
import dev.varve.internal.base.schema.Conversion;
import dev.varve.internal.base.schema.Schema;
import dev.varve.internal.base.sql.Relation;
import dev.varve.internal.base.sql.SelectList;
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

/**
 * Turns keys' {@link Events} into the states that each key held. The rules are in the {@code .sql}
 * files among this package's resources, whose README.md lists the steps and explains the columns.
 */
public final class Fold {
  /** Log positions order only changes that follow each other within this many microseconds. */
  public static final long LONGEST_PAUSE = Micros.of(Duration.ofHours(1));

  private static final SqlTemplate FILL = SqlTemplate.load(Fold.class, "fill.sql");
  private static final SqlTemplate FILL_VALUE = SqlTemplate.load(Fold.class, "fill_value.sql");
  private static final SqlTemplate IMPUTE = SqlTemplate.load(Fold.class, "impute.sql");
  private static final SqlTemplate INHERIT = SqlTemplate.load(Fold.class, "inherit.sql");
  private static final SqlTemplate STATES = SqlTemplate.load(Fold.class, "states.sql");

  private final Session session;
  private final TableLog log;
  private final Key key;
  private final List<Sql> values;
  private final EventOrder order;

  /** The columns of which some event leaves the value out, by alias. */
  private final Map<Sql, Column> fillable = new TreeMap<>(comparing(Sql::text));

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
        .forEach(index -> fillable.put(Schema.alias(index), log.schema().columns().get(index)));
  }

  /** Whether some key may take unavailable values from the key that it had before. */
  public static boolean linksKeys(LedgerEntry entry) {
    return entry.holdsChanges()
        && entry.contents().has(InputStats.Trait.BEFORE_IMAGES)
        && !entry.contents().unavailable().isEmpty();
  }

  /**
   * Each key's {@linkplain StateRow states}.
   *
   * @param events a temporary table, which is altered, holding all events of its keys
   * @param fromPeriod no event lies before this period
   */
  public Relation states(Relation events, int fromPeriod) {
    inheritAcrossKeyChanges(events, fromPeriod);
    if (log.has(InputStats.Trait.PATCHES)) {
      new Documents(log.schema())
          .complete(session, key, events, fillSteps(events, fromPeriod, log.schema().aliases()));
    }
    // Values that need no filling stay behind in the table: see states.sql.
    List<Sql> stored = values.stream().filter(alias -> !fillable.containsKey(alias)).toList();
    List<Sql> carried = new ArrayList<>(key.aliases());
    carried.addAll(fillable.keySet());
    carried.addAll(List.of(Sql.of("event"), Sql.of("stored_hash")));
    return StateRow.shape(log.schema())
        .of(
            STATES
                .with(
                    "filled",
                    fillSteps(
                        events.with(
                            SelectList.of()
                                .with("event", Sql.of("rowid"))
                                .with("stored_hash", log.schema().hash(stored, Sql.EMPTY))),
                        fromPeriod,
                        carried))
                .with("key", key)
                .with("events", events)
                .with(
                    "filledDiffers",
                    Sql.any(
                        fillable.keySet(),
                        value -> Sql.of("%s IS DISTINCT FROM lag(%s) OVER by_key", value, value)))
                .with(
                    "storedDiffers",
                    Sql.any(
                        stored, value -> Sql.of("new.%s IS DISTINCT FROM old.%s", value, value)))
                .with(
                    "columns",
                    Sql.list(
                        log.schema().aliases(),
                        alias ->
                            stored.contains(alias)
                                ? Sql.of("stored.%s", alias)
                                : Sql.of("changed.%s", alias))));
  }

  /** All events in order, with imputed deletes added, times raised and values filled. */
  public Relation filled(Relation events, int fromPeriod) {
    List<Sql> aliases = log.schema().aliases();
    return Relation.ofQuery(
        Sql.of("WITH %s FROM filled", fillSteps(events, fromPeriod, aliases)),
        SelectList.ofAliases(aliases)
            .and("n", "t", "op", "period", "tier", "input", "row_no", "moves", "patch")
            .names());
  }

  /** The steps of a WITH that end in {@code filled}, which has just some of the columns. */
  private Sql fillSteps(Relation events, int fromPeriod, List<Sql> columns) {
    return FILL.with("key", key)
        .with("ordered", order.steps(events))
        .with(
            "timed",
            log.has(InputStats.Trait.TOMBSTONES)
                ? Sql.of(
                    """
                    SELECT * REPLACE (CASE WHEN deleted_at IS NULL THEN t
                      ELSE least(deleted_at, lead(t) OVER (PARTITION BY %s ORDER BY n)) END AS t)
                    FROM complete\
                    """,
                    key)
                : Sql.of("FROM complete"))
        .with("imputed", imputedDeletes(fromPeriod))
        .with("columns", Sql.list(columns, alias -> Sql.of("%s AS %s", filledValue(alias), alias)))
        .sql();
  }

  /** Empty if no whole load follows any event. */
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
    return IMPUTE.with("key", key).with("nextLoads", Sql.list(nextLoads)).sql();
  }

  private Sql filledValue(Sql alias) {
    Column column = fillable.get(alias);
    if (column == null) {
      return alias;
    }
    return FILL_VALUE
        .with("null", Conversion.nullOf(column.type()))
        .with("missing", isMissing(Sql.of("missing"), column))
        .with("value", alias)
        .sql();
  }

  /**
   * Copies unavailable values from the old key's last state into the event that changes the key.
   */
  public void inheritAcrossKeyChanges(Relation events, int fromPeriod) {
    EventRow.shape(log.schema()).check(events);
    if (fillable.isEmpty() || log.entries().stream().noneMatch(Fold::linksKeys)) {
      return;
    }
    for (long rounds = session.count(Sql.of("%s WHERE moves AND op = 'U'", events));
        rounds > 0;
        rounds--) {
      Sql found =
          session.keep(
              "inherited",
              INHERIT
                  .with("filled", fillSteps(events, fromPeriod, log.schema().aliases()))
                  .with("key", key)
                  .with(
                      "previous",
                      Sql.list(
                          fillable.keySet(),
                          alias ->
                              Sql.of(
                                  "(last_value(CASE WHEN NOT leaving THEN {'v': %1$s} END IGNORE"
                                      + " NULLS) OVER so_far).v AS %1$s",
                                  alias)))
                  .with(
                      "inherited",
                      Sql.list(
                          fillable.keySet(), alias -> Sql.of("%s AS %s", inherited(alias), alias)))
                  .with("events", events)
                  .with(
                      "differs",
                      Sql.any(
                          fillable.keySet(),
                          alias -> Sql.of("%s IS DISTINCT FROM heir.%s", inherited(alias), alias)))
                  .sql());
      if (session.count(found) == 0) {
        return;
      }
      session.execute(
          Sql.of(
"""
UPDATE %s heir SET %s FROM %s found
WHERE heir.input = found.input AND heir.row_no = found.row_no AND op = 'U'\
""",
              events,
              Sql.list(fillable.keySet(), alias -> Sql.of("%s = found.%s", alias, alias)),
              found));
    }
  }

  private Sql inherited(Sql alias) {
    return Sql.of(
        "CASE WHEN %s THEN donor.%2$s ELSE heir.%2$s END",
        isMissing(Sql.of("heir.missing"), requireNonNull(fillable.get(alias))), alias);
  }

  private static Sql isMissing(Sql list, Column column) {
    return Sql.of(
        "coalesce(list_has_any(list_transform(%s, lambda name: lower(name)), [%s]), false)",
        list, Sql.list(column.allNames(), name -> Sql.of("lower(%s)", literal(name))));
  }
}
