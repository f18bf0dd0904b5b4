package dev.varve.internal.pipeline.erase;

import dev.varve.internal.base.sql.Relation;
import dev.varve.internal.base.sql.Session;
import dev.varve.internal.base.sql.Sql;
import dev.varve.internal.base.sql.SqlTemplate;
import dev.varve.internal.pipeline.fold.LinkedKeys;
import dev.varve.internal.state.changelog.TableLog;

/**
 * Changelog rows that changed a key and took their unavailable values from the old one. Those
 * values are the new key's own, so they are written into its row before the old key is erased.
 */
final class Heirs {
  private Heirs() {}

  /**
   * The same rows, with every inherited value filled in.
   *
   * @param rows a table of changelog rows, in which {@code _unavailable} is {@code unavailable}
   */
  static Relation completed(Session session, TableLog log, Relation rows) {
    Relation inheriting = rows.where(Sql.of("unavailable IS NOT NULL AND old IS NOT NULL"));
    if (log.values().isEmpty() || session.count(inheriting) == 0) {
      return rows;
    }
    Sql keys = session.keep("heirs", Sql.of("SELECT DISTINCT %s FROM %s", log.key(), inheriting));
    return Relation.ofQuery(
        SqlTemplate.of(
                """
                SELECT logged.* REPLACE (${values}, CASE WHEN heir.input IS NULL THEN unavailable END AS unavailable)
                FROM ${rows} logged
                LEFT JOIN ${heirs} heir ON heir.input = _input AND heir.row_no = _row\
                """)
            .with(
                "values",
                Sql.list(
                    log.values(),
                    value -> Sql.of("coalesce(logged.%1$s, heir.%1$s) AS %1$s", value)))
            .with("rows", rows)
            .with("heirs", LinkedKeys.heirs(session, log, keys)),
        rows.columns());
  }
}
