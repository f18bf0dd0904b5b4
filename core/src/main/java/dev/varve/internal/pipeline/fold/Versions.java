package dev.varve.internal.pipeline.fold;

import static java.util.stream.Collectors.toSet;

import dev.varve.internal.base.schema.Schema;
import dev.varve.internal.base.sql.Sql;
import dev.varve.internal.base.sql.SqlTemplate;
import dev.varve.internal.config.HistorySettings;
import dev.varve.internal.state.changelog.TableLog;
import java.util.List;
import java.util.Set;

/** Turns the states of the {@link Fold} into the rows of a history table. */
public final class Versions {
  private final TableLog log;
  private final HistorySettings history;
  private final List<Sql> values;

  public Versions(TableLog log, HistorySettings history) {
    this.log = log;
    this.history = history;
    this.values = log.values();
  }

  /**
   * A query of the schema's aliases, {@code valid_from}, {@code valid_to}, {@code ended_by} and
   * {@code is_deleted}.
   */
  public Sql of(Sql states) {
    Sql byKey = Sql.of("(PARTITION BY %s ORDER BY n)", log.key());
    return SqlTemplate.of(
            """
            WITH opened AS (SELECT *, CASE WHEN op = 'U' AND tier >= 0 THEN ${ownTime} END AS own FROM ${states}),
            versions AS (${versions}),
            dated AS (${dated})
            SELECT ${key}, ${values} valid_from, lead(valid_from) OVER w AS valid_to,
                   CASE lead(op) OVER w WHEN 'U' THEN 'update' WHEN 'D' THEN 'delete'
                                        WHEN 'I' THEN 'imputed' WHEN 'T' THEN 'truncate' END AS ended_by,
                   op <> 'U' AS is_deleted
            FROM dated WINDOW w AS ${byKey} ${onlyLive}\
            """)
        .with("ownTime", ownTime())
        .with("states", states)
        .with(
            "versions",
            history.ignored().isEmpty() ? Sql.of("FROM opened") : withoutIgnoredChanges(byKey))
        .with(
            "dated",
            log.settings().rowTime() == null
                ? Sql.of("SELECT *, t AS valid_from FROM versions")
                : datedByRowTime(byKey))
        .with("key", log.key())
        .with(
            "values",
            Sql.join(
                "",
                values.stream()
                    .map(value -> Sql.of("%s AS %s, ", shownValue(value), value))
                    .toList()))
        .with("byKey", byKey)
        .with("onlyLive", history.recordDeletes() ? Sql.EMPTY : Sql.of("QUALIFY op = 'U'"))
        .sql();
  }

  /** As {@link #of}, for rows with {@code t} that are their keys' only states; keeps {@code t}. */
  public Sql ofSoleStates(Sql rows, Sql end, Sql endedBy) {
    return SqlTemplate.of(
            """
            SELECT ${columns}, t, coalesce(${own}, t) AS valid_from, (${end})::BIGINT AS valid_to,
                   (${endedBy})::VARCHAR AS ended_by, false AS is_deleted
            FROM ${rows}\
            """)
        .with("columns", Sql.list(log.schema().aliases()))
        .with("own", ownTime())
        .with("end", end)
        .with("endedBy", endedBy)
        .with("rows", rows)
        .sql();
  }

  /** The row's own time, where it has one that is not after the change's. */
  private Sql ownTime() {
    String name = log.settings().rowTime();
    if (name == null) {
      return Sql.of("NULL::BIGINT");
    }
    int index = log.schema().require(name, "row_time");
    Sql time =
        log.settings()
            .capture()
            .times()
            .micros(Schema.alias(index), log.schema().columns().get(index).type());
    return Sql.of("CASE WHEN %1$s <= t THEN %1$s END", time);
  }

  /** A delete's row shows what was deleted. */
  private Sql shownValue(Sql alias) {
    return history.recordDeletes()
        ? Sql.of("CASE WHEN op = 'U' OR tier < 0 THEN %1$s ELSE lag(%1$s) OVER w END", alias)
        : alias;
  }

  /** A run of states that differ only in ignored columns has its first's time and last's values. */
  private Sql withoutIgnoredChanges(Sql byKey) {
    Set<Sql> ignored =
        history.ignored().stream().map(log.schema()::indexOf).map(Schema::alias).collect(toSet());
    List<Sql> tracked = values.stream().filter(value -> !ignored.contains(value)).toList();
    return SqlTemplate.of(
            """
            WITH marked AS (
              SELECT *, op <> 'U' OR lag(op) OVER w IS DISTINCT FROM 'U' OR ${differs} AS opens
              FROM opened WINDOW w AS ${byKey}),
            runs AS (
              SELECT *, last_value(CASE WHEN opens THEN {'t': t, 'own': own} END IGNORE NULLS)
                       OVER (w ROWS UNBOUNDED PRECEDING) AS opener
              FROM marked WINDOW w AS ${byKey} QUALIFY coalesce(lead(opens) OVER w, true))
            SELECT * REPLACE (opener.t AS t, opener.own AS own) FROM runs\
            """)
        .with(
            "differs",
            Sql.any(tracked, value -> Sql.of("%s IS DISTINCT FROM lag(%s) OVER w", value, value)))
        .with("byKey", byKey)
        .sql();
  }

  /**
   * A row's own time counts if it is after the previous version's date, which is itself either an
   * own time or a change's. Where that makes the difference, the previous verdict carries over.
   */
  private static Sql datedByRowTime(Sql byKey) {
    return SqlTemplate.of(
            """
            SELECT *, CASE WHEN last_value(verdict IGNORE NULLS) OVER (w ROWS UNBOUNDED PRECEDING)
                           THEN own ELSE t END AS valid_from
            FROM (SELECT *, CASE WHEN own IS NULL THEN false
                                 WHEN lag(t) OVER w IS NULL OR own > lag(t) OVER w THEN true
                                 WHEN lag(own) OVER w IS NULL OR own <= lag(own) OVER w THEN false END AS verdict
                  FROM versions WINDOW w AS ${byKey})
            WINDOW w AS ${byKey}\
            """)
        .with("byKey", byKey)
        .sql();
  }
}
