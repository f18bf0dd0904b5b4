package dev.varve.internal.pipeline.fold;

import dev.varve.internal.base.sql.Relation;
import dev.varve.internal.base.sql.Session;
import dev.varve.internal.base.sql.Sql;
import dev.varve.internal.base.sql.SqlTemplate;
import dev.varve.internal.state.changelog.Key;
import dev.varve.internal.state.changelog.TableLog;

/**
 * The steps for events of one key that have one place in the source's log. They are left out unless
 * there are such events.
 */
final class SharedPositions {
  private static final SqlTemplate COMPRESSED =
      SqlTemplate.load(SharedPositions.class, "compressed.sql");
  private static final SqlTemplate COPIES =
      SqlTemplate.load(SharedPositions.class, "copies_in_time.sql");
  private static final Sql CHANGE = Sql.of("tier = 1 AND NOT snapshot AND server IS NOT NULL");

  /**
   * A flattened event may have only the connector's time. Db2, whose positions have colons, stamps
   * a change as it reads it.
   */
  private static final Sql REREAD =
      Sql.of("(%s AND seq IS NOT NULL AND (stamp = captured OR contains(seq, ':')))", CHANGE);

  /** Maxwell numbers the rows of a whole transaction, so its numbers never start again. */
  private static final Sql OFFSET =
      Sql.of(
          """
          CASE WHEN %s AND seq LIKE %s AND NOT starts_with(server || '/', 'maxwell/')
               THEN nullif(regexp_extract(seq, '^(\\d+ \\d+) \\d+$', 1), '') END\
          """,
          CHANGE, Sql.literal("% % %"));

  private SharedPositions() {}

  /** Takes a query of some events, and gives one of the same events. */
  static Sql settled(Session session, TableLog log, Relation events, Sql placed) {
    if (!log.state().events()) {
      return placed;
    }
    Key key = log.key();
    Sql rows = placed;
    if (differ(session, key, events.where(REREAD), Sql.of("seq"), Sql.of("stamp"))) {
      rows = COPIES.with("key", key).with("reread", REREAD).with("placed", rows).sql();
    }
    if (differ(
        session, key, events.where(Sql.of("%s IS NOT NULL", OFFSET)), OFFSET, Sql.of("seq"))) {
      rows =
          COMPRESSED
              .with("key", key)
              .with("offset", OFFSET)
              .with("values", valuesHash(log, events))
              .with("placed", rows)
              .sql();
    }
    return rows;
  }

  /** Events that have left their values behind must bring a digest of them, as content. */
  static Sql valuesHash(TableLog log, Relation events) {
    return events.columns().contains("content")
        ? Sql.of("content")
        : Sql.of("hash(%s)", Sql.list(log.schema().aliases()));
  }

  /** Whether some events of one key have one thing in common, and differ in another. */
  private static boolean differ(Session session, Key key, Relation events, Sql shared, Sql value) {
    return session.count(
            Sql.of(
                "(SELECT 1 FROM %1$s GROUP BY %2$s, %3$s HAVING min(%4$s) < max(%4$s) LIMIT 1)",
                events, key, shared, value))
        > 0;
  }
}
