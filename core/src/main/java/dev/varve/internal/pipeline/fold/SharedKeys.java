package dev.varve.internal.pipeline.fold;

import static dev.varve.internal.base.sql.Sql.literal;

import dev.varve.internal.base.sql.Relation;
import dev.varve.internal.base.sql.Session;
import dev.varve.internal.base.sql.Sql;
import dev.varve.internal.base.sql.SqlTemplate;
import dev.varve.internal.state.changelog.Key;
import dev.varve.internal.state.changelog.TableLog;
import dev.varve.internal.state.ledger.LedgerEntry;
import java.util.regex.Pattern;

/**
 * Oracle checks keys only after a statement, so in a swap or in {@code id = id + 1} a row can come
 * to a key before the older row has left. Debezium sends an insert and then a delete, which is the
 * older row's and so must go first.
 */
final class SharedKeys {
  private static final SqlTemplate PAIRS = SqlTemplate.load(SharedKeys.class, "shared_keys.sql");
  private static final SqlTemplate OLDER = SqlTemplate.load(SharedKeys.class, "older_rows.sql");

  /** Two SCNs, and the address of a redo record. */
  private static final Pattern ORACLE = Pattern.compile("\\d+ \\d+ \\w+\\.\\w+\\.\\w+:\\d+");

  private SharedKeys() {}

  /** Alters a table of events. */
  static void reorder(Session session, TableLog log, Filling filling, Relation events) {
    if (!log.state().events() || log.entries().stream().noneMatch(SharedKeys::isOracles)) {
      return;
    }
    Key key = log.key();
    Relation changes =
        events.where(
            Sql.of("NOT snapshot AND regexp_full_match(seq, %s)", literal(ORACLE.pattern())));
    Sql pairs = session.keep("pairs", PAIRS.with("changes", changes).with("key", key).sql());
    if (session.count(pairs) > 0) {
      Sql sameKey = key.equal("pair", "own");
      // A tombstone would otherwise delete what came before its delete.
      Relation theirs = key.among(events, pairs).where(Sql.of("op <> 'X'"));
      Relation others =
          Relation.ofQuery(
              Sql.of(
                  """
                  SELECT own.* REPLACE (CASE WHEN arrival IS NULL THEN op ELSE 'K' END AS op)
                  FROM %s own LEFT JOIN %s pair ON %s AND NOT snapshot AND seq IN (arrival, departure)\
                  """,
                  theirs, pairs, sameKey),
              theirs.columns());
      Sql older =
          session.keep(
              "older",
              OLDER
                  .with("filled", filling.steps(others, key.aliases()))
                  .with("pairs", pairs)
                  .with("key", key)
                  .with("sameKey", key.equal("pair", "held"))
                  .sql());
      // The start of a position sorts just ahead of it.
      session.execute(
          Sql.of(
              "UPDATE %s own SET seq = left(arrival, -1) FROM %s pair WHERE %s AND op = 'D' AND seq"
                  + " = departure",
              events, older, sameKey));
      session.drop(older);
    }
    session.drop(pairs);
  }

  private static boolean isOracles(LedgerEntry entry) {
    String position = entry.contents().lastSequence();
    return position != null && ORACLE.matcher(position).matches();
  }
}
