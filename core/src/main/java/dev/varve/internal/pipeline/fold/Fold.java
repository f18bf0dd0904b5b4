package dev.varve.internal.pipeline.fold;

import dev.varve.internal.base.schema.Type;
import dev.varve.internal.base.sql.Relation;
import dev.varve.internal.base.sql.SelectList;
import dev.varve.internal.base.sql.Session;
import dev.varve.internal.base.sql.Sql;
import dev.varve.internal.base.sql.SqlTemplate;
import dev.varve.internal.base.util.Micros;
import dev.varve.internal.state.changelog.RepeatedRows;
import dev.varve.internal.state.changelog.TableLog;
import dev.varve.internal.state.ledger.InputStats;
import dev.varve.internal.state.ledger.LedgerEntry;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * Turns keys' {@link Events} into the states that each key held. The rules are in the {@code .sql}
 * files among this package's resources, whose README.md lists the steps and explains the columns.
 */
public final class Fold {
  /** Log positions order only changes that follow each other within this many microseconds. */
  public static final long LONGEST_PAUSE = Micros.of(Duration.ofHours(1));

  private static final SqlTemplate CONFIRM = SqlTemplate.load(Fold.class, "confirm.sql");
  private static final SqlTemplate STATES = SqlTemplate.load(Fold.class, "states.sql");

  private final Session session;
  private final TableLog log;
  private final Filling filling;
  private final LargeValues large;

  /** With inherited values, whole rows for partial updates, and references for large values. */
  private final Relation events;

  private Fold(Session session, TableLog log, Relation given, Filling filling) {
    this.session = session;
    this.log = log;
    this.filling = filling;
    EventRow.shape(log.schema()).check(given);
    addConfirmations(given);
    Inheritance inheritance = new Inheritance(session, log, filling);
    Documents documents = new Documents(session, log, filling, given);
    if (documents.arePatched()) {
      // A partial update is applied to values, so those must be in place before any reference is.
      inheritance.handOn(given, List::of);
      documents.applyPatches();
    }
    Map<Sql, Type> columns =
        ValueSizes.largeColumns(session, log, given, filling, documents.bytes());
    if (columns.isEmpty()) {
      this.events = given;
      this.large = LargeValues.none(session, given);
      documents.wholeRows().ifPresent(rows -> documents.putInto(given, rows, List::of));
    } else {
      Relation own = given.with(SelectList.of().with("holder", Sql.of("rowid")));
      Optional<Relation> patched = documents.storedWholeRows();
      List<Relation> holders = Stream.concat(Stream.of(own), patched.stream()).toList();
      this.events = session.keep("referenced", LargeValues.located(columns, own));
      this.large = new LargeValues(session, log.key(), columns, events, holders);
      patched.ifPresent(
          rows -> documents.putInto(events, LargeValues.located(columns, rows), large::columnsOf));
    }
    documents.removeFiles();
    if (!documents.arePatched()) {
      inheritance.handOn(events, large::columnsOf);
    }
  }

  private void addConfirmations(Relation events) {
    if (LoadSpans.exist(log)) {
      session.insert(
          events,
          Relation.ofQuery(
              CONFIRM
                  .with("events", events)
                  .with("key", log.key())
                  .with("sameKey", log.key().equal("repeated", "other"))
                  .with("unnumbered", RepeatedRows.UNNUMBERED)
                  .with(
                      "loads",
                      Sql.list(
                          log.timeline().loads(),
                          load ->
                              Sql.of(
                                  "(%s, %s::BIGINT)",
                                  Sql.number(load.period()), Sql.number(load.time())))),
              events.columns()));
    }
  }

  /**
   * Prepares the fold of some keys.
   *
   * @param events a temporary table, which may be altered, holding all events of its keys
   * @param fromPeriod no event lies before this period
   */
  public static Fold of(Session session, TableLog log, Relation events, int fromPeriod) {
    return new Fold(
        session, log, events, new Filling(log, new EventOrder(session, log, false), fromPeriod));
  }

  /** As {@link #of}, for few keys. Each also gets the truncates that change nothing for it. */
  public static Fold withEveryTruncate(Session session, TableLog log, Relation events) {
    return new Fold(session, log, events, new Filling(log, new EventOrder(session, log, true), 0));
  }

  /** Whether some key may take unavailable values from the key that it had before. */
  public static boolean linksKeys(LedgerEntry entry) {
    return entry.holdsChanges()
        && entry.contents().has(InputStats.Trait.BEFORE_IMAGES)
        && !entry.contents().unavailable().isEmpty();
  }

  /** The values for which all of this fold's rows have references. */
  public LargeValues largeValues() {
    return large;
  }

  /** Each key's {@linkplain StateRow states}. */
  public Relation states() {
    // Values that need no filling stay behind in the table: see states.sql.
    List<Sql> stored = log.values().stream().filter(alias -> !filling.carries(alias)).toList();
    SelectList hash = SelectList.of().with("stored_hash", log.schema().hash(stored, Sql.EMPTY));
    return StateRow.shape(log.schema())
        .of(
            STATES
                .with("filled", filling.stepsLeavingValues(events, hash))
                .with("key", log.key())
                .with("keepsDate", KeptDates.ignoresRowTime(log, Sql.of("stored.missing")))
                .with("events", events)
                .with(
                    "filledDiffers",
                    Sql.any(
                        filling.fillable(),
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
                            filling.carries(alias)
                                ? Sql.of("changed.%s", alias)
                                : Sql.of("stored.%s", alias))));
  }

  /** All events in order, with imputed deletes added, times raised and values filled. */
  public Relation filled() {
    List<Sql> aliases = log.schema().aliases();
    return Relation.ofQuery(
        Sql.of("WITH %s FROM filled", filling.steps(events, aliases)),
        SelectList.ofAliases(aliases)
            .and("n", "t", "op", "period", "tier", "input", "row_no", "moves", "patch")
            .names());
  }

  /** The events by which keys took over from others, with the values that they inherited. */
  Relation heirs() {
    return large.resolved(
        events
            .where(Sql.of("moves AND op = 'U'"))
            .select(SelectList.ofAliases(log.schema().aliases()).and("input", "row_no")));
  }

  /** Drops the table that it has made. None of its rows can be read afterwards. */
  public void release() {
    if (!large.isEmpty()) {
      session.drop(events);
    }
  }
}
