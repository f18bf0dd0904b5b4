package dev.varve.internal.pipeline.erase;

import static dev.varve.internal.base.sql.Sql.fill;

import dev.varve.internal.base.sql.Session;
import dev.varve.internal.base.sql.Sql;
import dev.varve.internal.pipeline.fold.LinkedKeys;
import dev.varve.internal.state.changelog.TableLog;

/**
 * Changelog rows that changed a key and took their unavailable values from the old one. Those
 * values are the new key's own, so they are written into its row before the old key is erased.
 */
final class Heirs {
  private Heirs() {}

  /**
   * A query of the same rows, with every inherited value filled in.
   *
   * @param rows a table of changelog rows, in which {@code _unavailable} is {@code unavailable}
   */
  static String completed(Session session, TableLog log, String rows) {
    String gappy = rows + " WHERE unavailable IS NOT NULL AND old IS NOT NULL";
    if (log.values().isEmpty() || session.count(gappy) == 0) {
      return "FROM " + rows;
    }
    String keys = session.keep("heirs", "SELECT DISTINCT %s FROM %s".formatted(log.key(), gappy));
    return fill(
        """
        SELECT logged.* REPLACE (${values}, CASE WHEN heir.input IS NULL THEN unavailable END AS unavailable)
        FROM ${rows} logged LEFT JOIN ${heirs} heir ON heir.input = _input AND heir.row_no = _row\
        """,
        "values",
        Sql.list(
            log.values(), value -> "coalesce(logged.%1$s, heir.%1$s) AS %1$s".formatted(value)),
        "rows",
        rows,
        "heirs",
        LinkedKeys.heirs(session, log, keys));
  }
}
