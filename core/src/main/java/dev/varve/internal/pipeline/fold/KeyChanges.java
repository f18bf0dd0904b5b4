package dev.varve.internal.pipeline.fold;

import dev.varve.internal.base.schema.Sequences;
import dev.varve.internal.base.sql.Relation;
import dev.varve.internal.base.sql.SelectList;
import dev.varve.internal.base.sql.Session;
import dev.varve.internal.base.sql.Sql;
import dev.varve.internal.base.sql.SqlTemplate;
import dev.varve.internal.state.changelog.Key;
import dev.varve.internal.state.changelog.TableLog;
import dev.varve.internal.state.ledger.InputStats;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;

/**
 * Makes the key changes of one instant take effect together, as those of a swap or of {@code id =
 * id + 1} must. It only reorders each key's events, so the later steps need not know of it.
 */
final class KeyChanges {
  private static final SqlTemplate ROLES = SqlTemplate.load(KeyChanges.class, "key_changes.sql");
  private static final SqlTemplate RESENT = SqlTemplate.load(KeyChanges.class, "resent.sql");
  private static final SqlTemplate DISPLACE = SqlTemplate.load(KeyChanges.class, "displace.sql");

  /** The columns that say what an event is. The others say where it belongs. */
  private static final Set<String> OWN =
      Set.of("op", "input", "row_no", "missing", "moves", "link", "patch", "path_rank", "erased");

  private KeyChanges() {}

  /** SQL for a text that is equal only where all the values are. */
  static Sql digest(List<Sql> values) {
    return Sql.of("sha256(json_array(%s)::VARCHAR)", Sql.list(values));
  }

  /** Alters a table of events. */
  static void reorder(Session session, TableLog log, Filling filling, Relation events) {
    if (!log.has(InputStats.Trait.BEFORE_IMAGES)) {
      return;
    }
    Key key = log.key();
    Sql keys =
        session.keep(
            "crossed",
            Sql.of(
                """
                SELECT DISTINCT %1$s FROM %2$s WHERE link IS NOT NULL OR op = 'D' GROUP BY %1$s, stamp
                HAVING count(link) > 1 OR (bool_or(op = 'U') AND bool_or(op = 'D'))\
                """,
                key, events));
    if (session.count(keys) > 0) {
      Relation theirs = session.keep("crossing", contents(log, filling, events, keys));
      move(session, log, events, places(session, key, filling, theirs));
      session.drop(theirs);
    }
    session.drop(keys);
  }

  /** Alters a table of events, so that {@link #reorder} knows the copies that resent.sql finds. */
  static void rejoinCopies(Session session, TableLog log, Filling filling, Relation events) {
    Sql keys =
        session.keep(
            "moved",
            Sql.of(
                "SELECT DISTINCT %s FROM %s WHERE moves AND seq IS NOT NULL AND server IS NULL",
                log.key(), events));
    if (session.count(keys) > 0) {
      Relation changes =
          contents(log, filling, events, keys)
              .where(Sql.of("tier > 0"))
              .with(SelectList.of().with("numbered_at", Sequences.dmsTime(Sql.of("seq"))));
      Sql copies =
          session.keep("resent", RESENT.with("changes", changes).with("key", log.key()).sql());
      session.execute(
          Sql.of(
              "UPDATE %s e SET seq = new_seq, stamp = new_stamp, t = new_stamp FROM %s WHERE"
                  + " e.rowid = event",
              events, copies));
      session.drop(copies);
    }
    session.drop(keys);
  }

  /** The events of some keys, each with its rowid as its event, and only digests of its values. */
  private static Relation contents(TableLog log, Filling filling, Relation events, Sql keys) {
    List<Sql> said = new ArrayList<>(log.values());
    said.addAll(List.of(Sql.of("missing"), Sql.of("patch")));
    return log.key()
        .among(events.with(SelectList.of().with("event", Sql.of("rowid"))), keys)
        .with(
            SelectList.of()
                .with(
                    "content", Sql.of("CASE WHEN link IS NULL THEN %s ELSE link END", digest(said)))
                .with(
                    "hashes",
                    Sql.of(
                        "[%s]::UBIGINT[]", Sql.list(log.values(), value -> hash(filling, value)))))
        .without(Sql.names(log.values()));
  }

  /** NULL for a value that is NULL or unavailable. */
  private static Sql hash(Filling filling, Sql value) {
    Sql missing =
        filling.fillable().contains(value)
            ? filling.isMissing(Sql.of("missing"), value)
            : Sql.FALSE;
    return Sql.of("CASE WHEN %1$s IS NOT NULL AND NOT %2$s THEN hash(%1$s) END", value, missing);
  }

  /** A table of what displace.sql gives. */
  private static Sql places(Session session, Key key, Filling filling, Relation events) {
    Sql roles =
        session.keep(
            "roles",
            ROLES.with("filled", filling.steps(events, key.aliases())).with("key", key).sql());
    Relation others =
        events.replacing(
            "op", Sql.of("CASE WHEN event IN (SELECT event FROM %s) THEN 'K' ELSE op END", roles));
    Sql places =
        session.keep(
            "places",
            DISPLACE
                .with("filled", filling.steps(others, key.aliases()))
                .with("roles", roles)
                .with("key", key)
                .sql());
    session.drop(roles);
    return places;
  }

  private static void move(Session session, TableLog log, Relation events, Sql places) {
    List<Sql> position =
        EventRow.shape(log.schema()).columns().stream()
            .filter(
                name -> !OWN.contains(name) && !Sql.names(log.schema().aliases()).contains(name))
            .map(Sql::identifier)
            .toList();
    session.execute(
        SqlTemplate.of(
                """
                UPDATE ${events} moved SET ${position}, op = places.op, path_rank = coalesce(ahead, other.path_rank)
                FROM ${events} other JOIN ${places} places ON other.rowid = beside
                WHERE moved.rowid = places.event\
                """)
            .with("events", events)
            .with("position", Sql.list(position, column -> Sql.of("%1$s = other.%1$s", column)))
            .with("places", places)
            .sql());
    session.drop(places);
  }
}
