package dev.varve.internal.pipeline.retention;

import static dev.varve.internal.base.sql.Sql.number;
import static java.util.Objects.requireNonNull;

import dev.varve.internal.base.sql.KeyColumns;
import dev.varve.internal.base.sql.Relation;
import dev.varve.internal.base.sql.SelectList;
import dev.varve.internal.base.sql.Session;
import dev.varve.internal.base.sql.Sql;
import dev.varve.internal.base.sql.SqlTemplate;
import dev.varve.internal.exec.ByKey;
import dev.varve.internal.exec.KeySet;
import dev.varve.internal.exec.Rows;
import dev.varve.internal.exec.TaskRunner;
import dev.varve.internal.pipeline.fold.Events;
import dev.varve.internal.pipeline.fold.Fold;
import dev.varve.internal.pipeline.fold.Keyless;
import dev.varve.internal.pipeline.fold.LinkedKeys;
import dev.varve.internal.pipeline.fold.Versions;
import dev.varve.internal.state.changelog.Key;
import dev.varve.internal.state.changelog.TableLog;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * What the fold says of some keys' past. In a table without a key, a row's values are its key.
 *
 * @param keys for each key: whether it {@code loses} a change; {@code until}, the start of its
 *     first version that stays, or NULL; {@code loads_from}, the time from which loads must still
 *     have it; {@code undated_at}, that version's time if it must keep that in spite of {@code
 *     row_time}; and the columns of {@link KeptStates#states}
 * @param events the key, input, row_no and t of each event; whether it is an {@code upsert}, {@code
 *     is_old}, {@code kept} or {@code bereft}; and its {@code tier}
 * @param wholeRows input, row_no and all values of those that may have to state them from now on
 * @param versions the key and a {@code digest} of each version, and whether it {@code stays}
 */
record Cuts(Rows keys, Rows events, Rows wholeRows, Rows versions) {
  private static final SqlTemplate FATES = SqlTemplate.load(Cuts.class, "fates.sql");
  private static final SqlTemplate CUTS = SqlTemplate.load(Cuts.class, "cuts.sql");

  private static final String KEYS = "cuts";
  private static final String EVENTS = "fates";
  private static final String WHOLE_ROWS = "whole_rows";
  private static final String VERSIONS = "digests";

  /**
   * Folds some keys, with those that are linked to any.
   *
   * @param keys empty for all
   */
  static Optional<Cuts> of(Session session, TableLog log, long horizon, Optional<KeySet> keys) {
    TaskRunner runner = TaskRunner.of(session);
    Rows linked = LinkedKeys.all(session, log);
    Rows all = new Events(log).of(log.entries());
    Rows events =
        keys.map(some -> linked == null ? some : withLinked(runner, log, some, linked))
            .map(some -> runner.keep("expiring", some.among(all)))
            .orElse(all);
    long rows = keys.isPresent() ? runner.count(events) : TableLog.storedRows(log.entries());
    Map<String, Rows> outputs =
        runner
            .byKey(
                "expiring",
                new ByKey(
                    log.identity(),
                    List.of(events),
                    linked,
                    Math.max(1, rows),
                    log.changelog().rowBytes()),
                (task, parts, results) -> {
                  Relation kept = task.keep("events", parts.get(0));
                  if (log.settings().key().isEmpty()) {
                    cutKeyless(task, log, horizon, kept, results);
                  } else {
                    cut(task, log, horizon, kept, results);
                  }
                  task.drop(kept);
                  return true;
                })
            .outputs();
    return Optional.ofNullable(outputs.get(KEYS))
        .map(
            cuts ->
                new Cuts(
                    cuts,
                    requireNonNull(outputs.get(EVENTS)),
                    requireNonNull(outputs.get(WHOLE_ROWS)),
                    requireNonNull(outputs.get(VERSIONS))));
  }

  private static KeySet withLinked(TaskRunner runner, TableLog log, KeySet keys, Rows linked) {
    return KeySet.ofDistinct(runner, "family", log.key(), List.of(keys.rows(), linked))
        .orElse(keys);
  }

  private static void cut(
      Session session, TableLog log, long horizon, Relation events, ByKey.Outputs results) {
    Key key = log.key();
    Fold fold = Fold.of(session, log, events, 0);
    Sql stays =
        Sql.of(
            """
            bool_or(NOT is_deleted AND (ended_at IS NULL OR ended_at >= %s))
              OVER (PARTITION BY %s ORDER BY t ROWS UNBOUNDED PRECEDING)\
            """,
            number(horizon), key);
    Relation versions =
        session.keep(
            "versions",
            new Versions(log, log.settings().history())
                .withChangeTimes(fold.states())
                .with(SelectList.of().with("stays", stays)));
    boolean gaps = log.entries().stream().anyMatch(entry -> entry.contents().hasGaps());
    Relation filled =
        fold.filled()
            .select(
                SelectList.ofAliases(gaps ? log.schema().aliases() : key.aliases())
                    .and("n", "t", "op", "tier", "input", "row_no", "moves"));
    Relation fates = session.keep("fates", fates(key, horizon, filled, versions));
    results.add(KEYS, cuts(key, horizon, fates, versions, events));
    results.add(
        EVENTS,
        fates
            .where(Sql.of("op IN ('U', 'D')"))
            .select(eventColumns(log, horizon).and("kept", "bereft")));
    SelectList whole = SelectList.ofAliases(log.schema().aliases()).and("input", "row_no");
    if (gaps) {
      Sql needed = Sql.of("kept AND op = 'U' AND (moves OR (bereft AND t < %s))", number(horizon));
      fold.largeValues()
          .resolveInPieces(
              fates.where(needed).select(whole), rows -> results.add(WHOLE_ROWS, rows));
    } else {
      results.add(WHOLE_ROWS, events.select(whole).none());
    }
    fold.largeValues().resolveInPieces(versions, rows -> results.add(VERSIONS, digests(log, rows)));
    fold.release();
    session.drop(versions, fates);
  }

  private static Relation fates(Key key, long horizon, Relation filled, Relation versions) {
    Relation firsts =
        versions
            .where(Sql.of("stays"))
            .groupedBy(key.selected().names(), SelectList.of().with("t", Sql.of("min(t)")));
    return Relation.ofQuery(
        FATES
            .with("filled", filled)
            .with("firsts", firsts)
            .with("key", key)
            .with("eventKey", partsOf(key, Sql.of("event")))
            .with("sameKey", key.equal("event", "version"))
            .with("horizon", horizon),
        SelectList.of(filled.columns()).and("first_t", "kept", "bereft", "opens").names());
  }

  private static Relation cuts(
      Key key, long horizon, Relation fates, Relation versions, Relation events) {
    return Relation.ofQuery(
        CUTS.with("fates", fates)
            .with("versions", versions)
            .with("events", events)
            .with("key", key)
            .with("horizon", horizon)
            .with("fateKey", partsOf(key, Sql.of("fate")))
            .with("lastKey", partsOf(key, Sql.of("last")))
            .with("cutKey", partsOf(key, Sql.of("cut")))
            .with("summedDated", key.equal("summed", "dated"))
            .with("fateCut", key.equal("fate", "cut"))
            .with("lastEvent", key.equal("last", "event"))
            .with("cutSequenced", key.equal("cut", "sequenced")),
        key.selected()
            .and("loses", "until", "loads_from", "undated_at", "since", "since_seq", "ended")
            .names());
  }

  /**
   * Equal rows are counted and not told apart, so all stay from the time on since which there has
   * been at least one.
   */
  private static void cutKeyless(
      Session session, TableLog log, long horizon, Relation events, ByKey.Outputs results) {
    KeyColumns values = log.identity();
    List<String> names = values.selected().names();
    Sql start =
        Sql.of(
            """
            least(%1$s, min(t) FILTER (valid_to IS NULL OR valid_to >= %1$s) OVER (PARTITION BY %2$s))\
            """,
            number(horizon), values);
    Relation versions =
        session.keep(
            "versions",
            Keyless.versions(session, log, events)
                .with(SelectList.of().with("start", start))
                .with(SelectList.of().with("stays", Sql.of("t >= start"))));
    Relation starts =
        versions.groupedBy(
            names,
            SelectList.of()
                .with("start", Sql.of("min(start)"))
                .with(
                    "undated",
                    Sql.of(
                        "CASE WHEN arg_min(valid_from = t, t) FILTER (stays) THEN min(t) FILTER"
                            + " (stays) END")));
    Relation fates =
        session.keep(
            "fates",
            Relation.ofQuery(
                Sql.of(
                    "SELECT event.*, coalesce(start, %s) AS start, undated FROM %s event LEFT JOIN"
                        + " %s version ON %s",
                    number(horizon),
                    events,
                    starts,
                    sameIdentity(log, Sql.of("event"), Sql.of("version"))),
                SelectList.of(events.columns()).and("start", "undated").names()));
    results.add(
        KEYS,
        fates.groupedBy(
            names,
            SelectList.of()
                .with("loses", Sql.of("bool_or(t < start)"))
                .with("until", Sql.of("min(start)"))
                .with("loads_from", Sql.of("min(start)"))
                .with("undated_at", Sql.of("min(undated) FILTER (t < start)"))
                .with("since", Sql.of("NULL::BIGINT"))
                .with("since_seq", Sql.of("NULL::VARCHAR"))
                .with("ended", Sql.FALSE)));
    results.add(
        EVENTS,
        fates.select(
            eventColumns(log, horizon)
                .with("kept", Sql.of("t >= start"))
                .with("bereft", Sql.FALSE)));
    results.add(WHOLE_ROWS, events.select(values.selected().and("input", "row_no")).none());
    results.add(VERSIONS, digests(log, versions));
    session.drop(versions, fates);
  }

  /** The condition that two relations' rows have the same key, or else the same values. */
  static Sql sameIdentity(TableLog log, Sql one, Sql other) {
    return Sql.all(
        log.identity().aliases(),
        part -> Sql.of("%1$s.%3$s IS NOT DISTINCT FROM %2$s.%3$s", one, other, part));
  }

  private static SelectList eventColumns(TableLog log, long horizon) {
    return log.identity()
        .selected()
        .and("input", "row_no", "t", "tier")
        .with("upsert", Sql.of("op = 'U'"))
        .with("is_old", Sql.of("t < %s", number(horizon)));
  }

  private static Relation digests(TableLog log, Relation versions) {
    return versions.select(
        log.identity()
            .selected()
            .with(
                "digest",
                Sql.of(
                    "hash(%s, valid_from, valid_to, ended_by, is_deleted)",
                    Sql.list(log.schema().aliases())))
            .and("stays"));
  }

  private static Sql partsOf(Key key, Sql relation) {
    return Sql.list(key.aliases(), part -> Sql.of("%s.%s", relation, part));
  }
}
