package dev.varve.internal.pipeline.fold;

import dev.varve.internal.base.sql.Relation;
import dev.varve.internal.base.sql.Session;
import dev.varve.internal.base.sql.Sql;
import dev.varve.internal.base.sql.SqlPart;
import dev.varve.internal.base.sql.SqlTemplate;
import dev.varve.internal.exec.Rows;
import dev.varve.internal.exec.TaskRunner;
import dev.varve.internal.state.changelog.Key;
import dev.varve.internal.state.changelog.KeyValue;
import dev.varve.internal.state.changelog.TableLog;
import dev.varve.internal.state.ledger.LedgerEntry;
import java.util.List;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** Keys that must be folded together, because a change of key left values unavailable. */
public final class LinkedKeys {
  private static final SqlTemplate LINKED_KEYS =
      SqlTemplate.load(LinkedKeys.class, "linked_keys.sql");

  private static final int LONGEST_CHAIN = 16;

  private LinkedKeys() {}

  /** Each such key with the (input, row_no) that links it; null if there are none. */
  public static @Nullable Rows all(Session session, TableLog log) {
    List<LedgerEntry> linking = log.entries().stream().filter(Fold::linksKeys).toList();
    if (linking.isEmpty() || log.settings().key().isEmpty()) {
      return null;
    }
    return TaskRunner.of(session)
        .keep(
            "links",
            new Events(log)
                .of(linking)
                .where(Sql.of("moves"))
                .select(log.key().selected().and("input", "row_no")));
  }

  /** The events by which some keys took over from others, with the values that they inherited. */
  public static Relation heirs(Session session, TableLog log, Sql keys) {
    return fold(session, log, keys).heirs();
  }

  /** The fold of some keys, and of those that are linked to them. */
  public static Fold fold(Session session, TableLog log, Sql keys) {
    Rows all = new Events(log).of(log.entries());
    Relation events = session.keep("events", all.relation(session, around(session, log, keys)));
    return Fold.of(session, log, events, 0);
  }

  /** Narrows rows to one key, and those that a chain of links joins to it. */
  public static UnaryOperator<Relation> around(Session session, TableLog log, KeyValue wanted) {
    return log.entries().stream().anyMatch(Fold::linksKeys)
        ? around(session, log, wanted.relation())
        : wanted::narrow;
  }

  /** Narrows rows in the same way to the keys in a relation that has just the key's aliases. */
  private static UnaryOperator<Relation> around(Session session, TableLog log, SqlPart wanted) {
    Rows links = all(session, log);
    if (links == null) {
      return rows -> log.key().among(rows, wanted);
    }
    Key key = log.key();
    Sql family =
        session.keep(
            "family",
            LINKED_KEYS
                .with("wanted", wanted)
                .with("key", key)
                .with("longest", LONGEST_CHAIN)
                .with("far", Sql.list(key.aliases(), part -> Sql.of("far.%s", part)))
                .with("links", links.relation(session))
                .with("sameKey", key.equal("family", "near"))
                .sql());
    return rows -> key.among(rows, family);
  }
}
