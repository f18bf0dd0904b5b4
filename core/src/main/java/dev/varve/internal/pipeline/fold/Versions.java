package dev.varve.internal.pipeline.fold;

import static dev.varve.internal.base.sql.Sql.fill;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toSet;

import dev.varve.internal.base.schema.Schema;
import dev.varve.internal.base.sql.Sql;
import dev.varve.internal.config.HistorySettings;
import dev.varve.internal.state.changelog.TableLog;
import java.util.List;
import java.util.Set;

/** Turns the states of the {@link Fold} into the rows of a history table. */
public final class Versions {
  private final TableLog log;
  private final HistorySettings history;
  private final List<String> values;

  public Versions(TableLog log, HistorySettings history) {
    this.log = log;
    this.history = history;
    this.values = log.values();
  }

  /**
   * A query of the schema's aliases, {@code valid_from}, {@code valid_to}, {@code ended_by} and
   * {@code is_deleted}.
   */
  public String of(String states) {
    String byKey = "(PARTITION BY " + log.key() + " ORDER BY n)";
    return fill(
        """
        WITH opened AS (SELECT *, CASE WHEN op = 'U' AND tier >= 0 THEN ${ownTime} END AS own FROM ${states}),
        versions AS (${versions}),
        dated AS (${dated})
        SELECT ${key}, ${values} valid_from, lead(valid_from) OVER w AS valid_to,
               CASE lead(op) OVER w WHEN 'U' THEN 'update' WHEN 'D' THEN 'delete' WHEN 'I' THEN 'imputed' WHEN 'T' THEN 'truncate' END AS ended_by,
               op <> 'U' AS is_deleted
        FROM dated WINDOW w AS ${byKey} ${onlyLive}\
        """,
        "ownTime",
        ownTime(),
        "states",
        states,
        "versions",
        history.ignored().isEmpty() ? "FROM opened" : withoutIgnoredChanges(byKey),
        "dated",
        log.settings().rowTime() == null
            ? "SELECT *, t AS valid_from FROM versions"
            : datedByRowTime(byKey),
        "key",
        log.key(),
        "values",
        values.stream().map(value -> shownValue(value) + " AS " + value + ", ").collect(joining()),
        "byKey",
        byKey,
        "onlyLive",
        history.recordDeletes() ? "" : "QUALIFY op = 'U'");
  }

  /** As {@link #of}, for rows with {@code t} that are their keys' only states; keeps {@code t}. */
  public String ofSoleStates(String rows, String end, String endedBy) {
    return fill(
        """
        SELECT ${columns}, t, coalesce(${own}, t) AS valid_from, (${end})::BIGINT AS valid_to,
               (${endedBy})::VARCHAR AS ended_by, false AS is_deleted
        FROM ${rows}\
        """,
        "columns",
        String.join(", ", log.schema().aliases()),
        "own",
        ownTime(),
        "end",
        end,
        "endedBy",
        endedBy,
        "rows",
        rows);
  }

  /** The row's own time, where it has one that is not after the change's. */
  private String ownTime() {
    String name = log.settings().rowTime();
    if (name == null) {
      return "NULL::BIGINT";
    }
    int index = log.schema().require(name, "row_time");
    String time =
        log.settings()
            .capture()
            .times()
            .micros(Schema.alias(index), log.schema().columns().get(index).type());
    return "CASE WHEN %1$s <= t THEN %1$s END".formatted(time);
  }

  /** A delete's row shows what was deleted. */
  private String shownValue(String alias) {
    return history.recordDeletes()
        ? "CASE WHEN op = 'U' OR tier < 0 THEN %1$s ELSE lag(%1$s) OVER w END".formatted(alias)
        : alias;
  }

  /** A run of states that differ only in ignored columns has its first's time and last's values. */
  private String withoutIgnoredChanges(String byKey) {
    Set<String> ignored =
        history.ignored().stream().map(log.schema()::indexOf).map(Schema::alias).collect(toSet());
    List<String> tracked = values.stream().filter(value -> !ignored.contains(value)).toList();
    return fill(
        """
        WITH marked AS (
          SELECT *, op <> 'U' OR lag(op) OVER w IS DISTINCT FROM 'U' OR ${differs} AS opens FROM opened WINDOW w AS ${byKey}),
        runs AS (
          SELECT *, last_value(CASE WHEN opens THEN {'t': t, 'own': own} END IGNORE NULLS) OVER (w ROWS UNBOUNDED PRECEDING) AS opener
          FROM marked WINDOW w AS ${byKey} QUALIFY coalesce(lead(opens) OVER w, true))
        SELECT * REPLACE (opener.t AS t, opener.own AS own) FROM runs\
        """,
        "differs",
        Sql.any(tracked, value -> value + " IS DISTINCT FROM lag(" + value + ") OVER w"),
        "byKey",
        byKey);
  }

  /**
   * A row's own time counts if it is after the previous version's date, which is itself either an
   * own time or a change's. Where that makes the difference, the previous verdict carries over.
   */
  private static String datedByRowTime(String byKey) {
    return fill(
        """
        SELECT *, CASE WHEN last_value(verdict IGNORE NULLS) OVER (w ROWS UNBOUNDED PRECEDING) THEN own ELSE t END AS valid_from
        FROM (SELECT *, CASE WHEN own IS NULL THEN false
                             WHEN lag(t) OVER w IS NULL OR own > lag(t) OVER w THEN true
                             WHEN lag(own) OVER w IS NULL OR own <= lag(own) OVER w THEN false END AS verdict
              FROM versions WINDOW w AS ${byKey})
        WINDOW w AS ${byKey}\
        """,
        "byKey",
        byKey);
  }
}
