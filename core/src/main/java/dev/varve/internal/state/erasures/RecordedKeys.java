package dev.varve.internal.state.erasures;

import dev.varve.internal.base.sql.KeyedHash;
import dev.varve.internal.base.sql.Relation;
import dev.varve.internal.base.sql.SelectList;
import dev.varve.internal.base.sql.Session;
import dev.varve.internal.base.sql.Sql;
import dev.varve.internal.base.sql.SqlTemplate;
import dev.varve.internal.exec.Rows;
import dev.varve.internal.exec.TaskRunner;
import dev.varve.internal.state.ledger.SystemTable;
import java.util.List;

/**
 * The rows of a system table that know keys only by their hashes, each with its {@link Recipe}.
 *
 * @param which the condition that a row is one of them
 * @param fingerprint the column that is NULL unless a hash has been put under {@code lake.hash_key}
 */
public record RecordedKeys(SystemTable table, Sql which, Sql fingerprint) {
  public List<Recipe> recipes(Session session) {
    return table.exists() ? Recipe.allIn(session, rows()) : List.of();
  }

  /**
   * Records some of the keys once more, in another form. Doing it twice does no harm.
   *
   * @param pairs the salted hashes {@code was} and {@code becomes} of any keys, by the two recipes
   */
  public void copy(Session session, Recipe from, Recipe to, Rows pairs) {
    KeyedHash key = KeyedHash.of(session).orElse(null);
    Rows known = Rows.in(session.keep("known", rows().where(from.made()).select("hash")));
    Sql sealed = key == null ? Sql.of("NULL::VARCHAR") : key.of(Sql.of("was"));
    Relation found =
        session.keep(
            "found",
            TaskRunner.of(session)
                .gather(
                    "keys",
                    pairs,
                    (task, some) -> {
                      if (key != null) {
                        key.register(task);
                      }
                      return some.with(SelectList.of().with("sealed", sealed))
                          .where(
                              Sql.of(
                                  "was IN (SELECT hash FROM %1$s) OR sealed IN (SELECT hash FROM"
                                      + " %1$s)",
                                  known.relation(task)));
                    }));
    if (key != null) {
      key.register(session);
    }
    Sql copies =
        session.keep(
            "copies",
            SqlTemplate.of(
                    """
                    FROM (SELECT DISTINCT own.* REPLACE (CASE WHEN ${fingerprint} IS NULL THEN becomes ELSE ${sealed} END AS hash, ${recipe})
                          FROM ${from} own JOIN (SELECT unnest([was, sealed]) AS hash, becomes FROM ${found}) USING (hash))
                    ANTI JOIN ${to} copied USING (hash)\
                    """)
                .with("fingerprint", fingerprint)
                .with("sealed", key == null ? Sql.NULL : key.of(Sql.of("becomes")))
                .with("recipe", to.stored())
                .with("from", rows().where(from.made()))
                .with("found", found)
                .with("to", rows().where(to.made())));
    if (session.count(copies) > 0) {
      table.append(session, Sql.of("FROM %s", copies));
    }
  }

  private Relation rows() {
    return table
        .relation()
        .where(which)
        .replacing("key_kinds", Sql.of("coalesce(key_kinds, '[]')"));
  }
}
