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
import dev.varve.internal.state.loads.Load;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;

/** Copies unavailable values from an old key's last state into the event that changes the key. */
final class Inheritance {
  private static final SqlTemplate INHERIT = SqlTemplate.load(Inheritance.class, "inherit.sql");

  private static final SqlTemplate LOADED_MOVES =
      SqlTemplate.load(Inheritance.class, "loaded_moves.sql");

  private final Session session;
  private final TableLog log;
  private final Filling filling;
  private final List<Sql> fillable;

  Inheritance(Session session, TableLog log, Filling filling) {
    this.session = session;
    this.log = log;
    this.filling = filling;
    this.fillable = filling.fillable();
  }

  /**
   * Alters a table of events.
   *
   * @param columnsOf the table's columns that together stand for one of the source's
   */
  void handOn(Relation events, Function<Sql, List<Sql>> columnsOf) {
    boolean inherits =
        !fillable.isEmpty()
            && log.entries().stream().anyMatch(Fold::linksKeys)
            && session.count(events.where(Sql.of("moves AND op = 'U'"))) > 0;
    if (inherits) {
      KeyChanges.rejoinCopies(session, log, filling, events);
    }
    // Which row leaves a key decides whose values it takes along.
    setErasedTo(events, "U");
    KeyChanges.reorder(session, log, filling, events);
    SharedKeys.reorder(session, log, filling, events);
    setErasedTo(events, "D");
    new ChangesWhileRead(session, log, filling).settle(events, columnsOf);
    if (!inherits) {
      return;
    }
    Sql loaded = loadedMoves(events);
    Sql links = toEndsOfChains(session.keep("links", links(events, loaded)));
    session.drop(loaded);
    List<Sql> assignments = new ArrayList<>();
    List<Sql> joins = new ArrayList<>();
    for (Sql alias : fillable) {
      Sql found = Sql.of("found_%s", alias);
      joins.add(
          SqlTemplate.of(
                  """
                  LEFT JOIN (SELECT heir, ${columns} FROM ${events} source
                             RIGHT JOIN (FROM ${links} WHERE column_no = ${number})
                               ON source.rowid = coalesce(holder, fallback)) ${found}
                  ON ${found}.heir = heirs.heir\
                  """)
              .with("columns", Sql.list(columnsOf.apply(alias)))
              .with("events", events)
              .with("links", links)
              .with("number", fillable.indexOf(alias))
              .with("found", found)
              .sql());
      for (Sql column : columnsOf.apply(alias)) {
        assignments.add(
            Sql.of(
                "%1$s = CASE WHEN %2$s.heir IS NULL THEN e.%1$s ELSE %2$s.%1$s END",
                column, found));
      }
    }
    session.execute(
        Sql.of(
            "UPDATE %s e SET %s FROM (SELECT DISTINCT heir FROM %s) heirs %s"
                + " WHERE e.rowid = heirs.heir",
            events, Sql.list(assignments), links, Sql.join(" ", joins)));
    session.drop(links);
  }

  /** An erased row still held its key, or the row that took that key would be lost. */
  private void setErasedTo(Relation events, String op) {
    if (log.state().erasures()) {
      session.execute(Sql.of("UPDATE %s SET op = %s WHERE erased", events, Sql.literal(op)));
    }
  }

  /** A table of what inherit.sql takes as {@code loaded}. */
  private Sql loadedMoves(Relation events) {
    if (log.timeline().loads().isEmpty()) {
      return session.keep(
          "loaded",
          Sql.of("SELECT 0::BIGINT AS heir, 0::BIGINT AS loaded, false AS already LIMIT 0"));
    }
    List<Sql> carried = new ArrayList<>(log.key().aliases());
    carried.addAll(List.of(Sql.of("event"), Sql.of("link"), Sql.of("stamp")));
    Sql moves =
        session.keep(
            "loaded_moves",
            LOADED_MOVES
                .with("filled", filling.steps(withRowids(events), carried))
                .with("key", log.key())
                .with("ends", Sql.list(log.timeline().loads(), this::end))
                .sql());
    Sql own = session.keep("own", Sql.of("SELECT heir, fallback AS loaded FROM %s", moves));
    Sql ends = toEndsOfChains(moves);
    // The chain of a swap is a ring, so it ends at an heir and proves nothing.
    Sql loaded =
        session.keep(
            "loaded",
            Sql.of(
                "SELECT heir, loaded, holder IN (SELECT loaded FROM %1$s) AS already FROM %1$s JOIN"
                    + " %2$s USING (heir)",
                own, ends));
    session.drop(own);
    session.drop(ends);
    return loaded;
  }

  private Sql end(Load load) {
    long lastRow =
        load.parts().stream()
            .filter(part -> part.contents().logged() > 0)
            .mapToLong(part -> part.contents().latest())
            .reduce(load.time(), Math::max);
    return Sql.of(
        "(%s, %s::BIGINT)",
        number(load.period()), number(lastRow + Micros.of(log.settings().loads().overlap())));
  }

  /** With each event's rowid in place of its values. */
  private Relation withRowids(Relation events) {
    return events
        .with(
            SelectList.of()
                .with("event", Sql.of("rowid"))
                .with("content", SharedPositions.valuesHash(log, events)))
        .without(Sql.names(log.values()));
  }

  private Sql links(Relation events, Sql loaded) {
    Key key = log.key();
    SelectList rowids = SelectList.of();
    fillable.forEach(alias -> rowids.with(alias, Sql.of("event")));
    List<Sql> carried = new ArrayList<>(key.aliases());
    carried.addAll(fillable);
    carried.add(Sql.of("link"));
    return INHERIT
        .with("filled", filling.steps(withRowids(events).with(rowids), carried))
        .with("loaded", loaded)
        .with("apart", log.state().events() ? TableLog.HALVES_APART : 0)
        .with("key", key)
        .with(
            "previous",
            Sql.list(
                fillable,
                alias ->
                    Sql.of(
                        "(last_value(CASE WHEN NOT leaving THEN {'v': %1$s} END IGNORE NULLS)"
                            + " OVER so_far).v AS %1$s",
                        alias)))
        .with(
            "wants",
            Sql.list(
                fillable,
                alias ->
                    Sql.of(
                        "{column_no: %s, missed: %s, holder: donor.%s}",
                        number(fillable.indexOf(alias)),
                        filling.isMissing(Sql.of("heir.missing"), alias),
                        alias)))
        .with("events", events)
        .sql();
  }

  /**
   * Replaces each holder that is an heir by that heir's holder, which halves every chain. Keys that
   * were swapped can form a ring, which has no value and no end, so the rounds are counted.
   */
  private Sql toEndsOfChains(Sql first) {
    Sql links = first;
    for (long longest = session.count(links); longest > 1; longest = (longest + 1) / 2) {
      Sql pairs =
          Sql.of(
              "%1$s near LEFT JOIN %1$s far ON near.holder = far.heir"
                  + " AND near.column_no = far.column_no",
              links);
      if (session.count(Sql.of("%s WHERE far.heir IS NOT NULL", pairs)) == 0) {
        break;
      }
      Sql halved =
          session.keep(
              "links",
              Sql.of(
                  """
                  SELECT near.heir, near.column_no, coalesce(far.fallback, near.fallback) AS fallback,
                         CASE WHEN far.heir IS NULL THEN near.holder ELSE far.holder END AS holder
                  FROM %s\
                  """,
                  pairs));
      session.drop(links);
      links = halved;
    }
    return links;
  }
}
