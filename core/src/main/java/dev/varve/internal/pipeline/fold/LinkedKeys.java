package dev.varve.internal.pipeline.fold;

import static dev.varve.internal.base.sql.Sql.fill;

import dev.varve.internal.base.sql.Session;
import dev.varve.internal.base.sql.Sql;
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
            new Events(log).of(linking).where("moves").select(log.key() + ", input, row_no"));
  }

  /** The events by which some keys took over from others, with the values that they inherited. */
  public static String heirs(Session session, TableLog log, String keys) {
    Rows all = new Events(log).of(log.entries());
    String events = session.keep("events", "FROM " + all.sql(session, around(session, log, keys)));
    new Fold(session, log).inheritAcrossKeyChanges(events, 0);
    return "(FROM %s WHERE moves AND op = 'U')".formatted(events);
  }

  /** Narrows rows to one key, and those that a chain of links joins to it. */
  public static UnaryOperator<String> around(Session session, TableLog log, KeyValue wanted) {
    return log.entries().stream().anyMatch(Fold::linksKeys)
        ? around(session, log, wanted.relation())
        : wanted::narrow;
  }

  /** Narrows rows in the same way to the keys in a relation that has just the key's aliases. */
  private static UnaryOperator<String> around(Session session, TableLog log, String wanted) {
    Rows links = all(session, log);
    if (links == null) {
      return rows -> log.key().among(rows, wanted);
    }
    Key key = log.key();
    String family =
        session.keep(
            "family",
            fill(
                """
                WITH RECURSIVE family AS (
                  FROM ${wanted}
                  UNION
                  SELECT ${far} FROM family JOIN ${links} near ON ${sameKey} JOIN ${links} far USING (input, row_no))
                FROM family\
                """,
                "wanted",
                wanted,
                "far",
                Sql.list(key.aliases(), part -> "far." + part),
                "links",
                links.sql(session),
                "sameKey",
                key.equal("family", "near")));
    return rows -> key.among(rows, family);
  }
}
