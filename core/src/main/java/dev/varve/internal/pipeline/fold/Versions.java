package dev.varve.internal.pipeline.fold;

import static java.util.stream.Collectors.toSet;

import dev.varve.internal.base.schema.Schema;
import dev.varve.internal.base.sql.Relation;
import dev.varve.internal.base.sql.RowShape;
import dev.varve.internal.base.sql.SelectList;
import dev.varve.internal.base.sql.Sql;
import dev.varve.internal.base.sql.SqlTemplate;
import dev.varve.internal.config.HistorySettings;
import dev.varve.internal.state.changelog.TableLog;
import java.util.List;
import java.util.Set;

/** Turns the states of the {@link Fold} into the rows of a history table. */
public final class Versions {
  private static final SqlTemplate IGNORE = SqlTemplate.load(Versions.class, "ignore.sql");
  private static final SqlTemplate ROW_TIME = SqlTemplate.load(Versions.class, "row_time.sql");
  private static final SqlTemplate VERSIONS = SqlTemplate.load(Versions.class, "versions.sql");

  private final TableLog log;
  private final HistorySettings history;
  private final List<Sql> values;

  public Versions(TableLog log, HistorySettings history) {
    this.log = log;
    this.history = history;
    this.values = log.values();
  }

  /** The {@linkplain VersionRow versions} of some {@linkplain StateRow states}. */
  public Relation of(Relation states) {
    return versions(states, VersionRow.shape(log.schema()), Sql.EMPTY);
  }

  /** As {@link #of}, with the times of the changes that began and ended each: t and ended_at. */
  public Relation withChangeTimes(Relation states) {
    return versions(
        states,
        VersionRow.shape(log.schema()).and("t", "ended_at"),
        Sql.of(", t, lead(t) OVER by_key AS ended_at"));
  }

  private Relation versions(Relation states, RowShape shape, Sql more) {
    SelectList columns = SelectList.of();
    for (Sql alias : log.schema().aliases()) {
      columns.with(alias, values.contains(alias) ? shownValue(alias) : alias);
    }
    return shape.of(
        VERSIONS
            .with("more", more)
            .with("ownTime", ownTime(log))
            .with("states", StateRow.shape(log.schema()).check(states))
            .with(
                "versions",
                history.ignored().isEmpty() ? Sql.of("FROM opened") : withoutIgnoredChanges())
            .with(
                "dated",
                log.settings().rowTime() == null
                    ? Sql.of("SELECT *, t AS valid_from FROM versions")
                    : ROW_TIME.with("key", log.key()))
            .with("key", log.key())
            .with("columns", columns)
            .with("onlyLive", history.recordDeletes() ? Sql.EMPTY : Sql.of("QUALIFY op = 'U'")));
  }

  /** Open versions of rows that are their keys' only states. They keep their {@code t}. */
  public Relation ofSoleStates(Relation rows) {
    return VersionRow.shape(log.schema())
        .and("t")
        .select(
            rows,
            SelectList.of()
                .with("valid_from", Sql.of("coalesce(%s, t)", ownTime(log)))
                .with("valid_to", Sql.of("NULL::BIGINT"))
                .with("ended_by", Sql.of("NULL::VARCHAR"))
                .with("is_deleted", Sql.FALSE));
  }

  /** The row's own time, where it has one that is not after the change's. */
  static Sql ownTime(TableLog log) {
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
        ? Sql.of("CASE WHEN op = 'U' OR tier < 0 THEN %1$s ELSE lag(%1$s) OVER by_key END", alias)
        : alias;
  }

  private Sql withoutIgnoredChanges() {
    Set<Sql> ignored =
        history.ignored().stream().map(log.schema()::indexOf).map(Schema::alias).collect(toSet());
    List<Sql> tracked = values.stream().filter(value -> !ignored.contains(value)).toList();
    return IGNORE
        .with(
            "differs",
            Sql.any(
                tracked, value -> Sql.of("%s IS DISTINCT FROM lag(%s) OVER by_key", value, value)))
        .with("key", log.key())
        .sql();
  }
}
