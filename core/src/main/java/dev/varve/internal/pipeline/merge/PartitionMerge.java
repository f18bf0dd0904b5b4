package dev.varve.internal.pipeline.merge;

import static dev.varve.internal.base.sql.Sql.number;

import com.google.errorprone.annotations.CompileTimeConstant;
import dev.varve.KeyCounts;
import dev.varve.internal.base.sql.Relation;
import dev.varve.internal.base.sql.SelectList;
import dev.varve.internal.base.sql.Session;
import dev.varve.internal.base.sql.Sql;
import dev.varve.internal.base.sql.SqlTemplate;
import dev.varve.internal.config.Output;
import dev.varve.internal.exec.ByKey;
import dev.varve.internal.pipeline.fold.EventRow;
import dev.varve.internal.pipeline.fold.Events;
import dev.varve.internal.pipeline.fold.Fold;
import dev.varve.internal.pipeline.fold.LargeValues;
import dev.varve.internal.pipeline.fold.ShardPeriods;
import dev.varve.internal.pipeline.fold.Versions;
import dev.varve.internal.pipeline.merge.MergeResult.Impact;
import dev.varve.internal.state.changelog.Key;
import dev.varve.internal.state.changelog.TableLog;
import dev.varve.internal.state.ledger.InputIds;
import dev.varve.internal.state.loads.Load;
import dev.varve.internal.state.loads.LoadTimeline;
import java.io.Serializable;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;

/** Folds one partition of the keys, and puts out the rows to add and those to remove. */
final class PartitionMerge {
  // The outputs, which become the components of RowChanges.
  static final String NEW_VERSIONS = "new_versions";
  static final String OLD_VERSIONS = "old_versions";
  static final String NEW_ROWS = "new_rows";
  static final String OLD_ROWS = "old_rows";

  /** What became of a partition's keys, how many were folded, and how many a reload confirmed. */
  record Counts(MergeResult result, long folded, long confirmed) implements Serializable {
    static final Counts NONE = new Counts(MergeResult.NONE, 0, 0);

    Counts plus(Counts other) {
      return new Counts(
          result.plus(other.result), folded + other.folded, confirmed + other.confirmed);
    }
  }

  /**
   * What all partitions have in common.
   *
   * @param reached the batch that the tables carry on from; 0 if they are made anew
   * @param counted the batch after which changes count as new
   * @param guarded loads whose impact is to be counted
   * @param parts those of an incremental plan; none for any other
   * @param countsFolded whether to count the keys that are folded
   */
  record Terms(
      TableLog log,
      List<Output> outputs,
      long reached,
      long counted,
      int fromPeriod,
      List<Load> guarded,
      Set<Incremental.Part> parts,
      boolean countsFolded)
      implements Serializable {

    /** The condition that two relations' rows differ in a column besides the key. */
    Sql differs(@CompileTimeConstant String one, @CompileTimeConstant String other) {
      Sql left = Sql.of(one);
      Sql right = Sql.of(other);
      return Sql.of(
          "(%s)",
          Sql.any(
              log.values(),
              value -> Sql.of("%1$s.%3$s IS DISTINCT FROM %2$s.%3$s", left, right, value)));
    }
  }

  private final Session session;
  private final Terms terms;
  private final ByKey.Outputs outputs;
  private final TableLog log;
  private final Key key;

  PartitionMerge(Session session, Terms terms, ByKey.Outputs outputs) {
    this.session = session;
    this.terms = terms;
    this.outputs = outputs;
    this.log = terms.log();
    this.key = log.key();
  }

  /** Takes the partition's share of a {@link FoldInput}. */
  Counts run(Relation newEvents, Relation oldRows) {
    Relation events = session.keep("events", EventRow.shape(log.schema()).check(newEvents));
    StoredRow.marked(log.schema().aliases(), terms.outputs().get(0)).check(oldRows);
    Optional<Relation> seeding =
        terms.parts().contains(Incremental.Part.SEEDED)
            ? Optional.of(session.keep("seeding", seedingRows(oldRows)))
            : Optional.empty();
    long confirmed = 0;
    if (seeding.isPresent()) {
      if (terms.parts().contains(Incremental.Part.CONFIRMED)) {
        confirmed = dropConfirmedKeys(events, seeding.get());
      }
      addSeeds(events, seeding.get());
    }
    Fold fold = Fold.of(session, log, events, terms.fromPeriod());
    Relation stored = comparable(oldRows, seeding, fold.largeValues());
    Counts counts = fold(fold, events, stored, confirmed);
    fold.release();
    session.drop(events, stored);
    return counts;
  }

  /** The rows of keys that are not late. Of one that has ended, only the times matter. */
  private Relation seedingRows(Relation oldRows) {
    Relation rows = oldRows.where(Sql.of("NOT late"));
    if (log.settings().rowTime() == null || log.values().isEmpty()) {
      return rows;
    }
    return Relation.ofQuery(
        Sql.of(
            "SELECT * REPLACE (%s) FROM %s",
            Sql.list(log.values(), value -> Sql.of("CASE WHEN open THEN %1$s END AS %1$s", value)),
            rows),
        rows.columns());
  }

  /**
   * A table of all stored rows, with references where the fold has them. A late key's versions are
   * read only now, so that a large value which they share is never held for each.
   */
  private Relation comparable(Relation oldRows, Optional<Relation> seeding, LargeValues large) {
    if (seeding.isEmpty()) {
      return session.keep("stored", large.referenced(oldRows));
    }
    Relation stored = seeding.get();
    if (!large.isEmpty()) {
      stored = session.keep("stored", large.referenced(seeding.get()));
      session.drop(seeding.get());
    }
    if (terms.parts().contains(Incremental.Part.LATE)) {
      session.insert(stored, large.referenced(oldRows.where(Sql.of("late"))));
    }
    return stored;
  }

  private Counts fold(Fold fold, Relation events, Relation stored, long confirmed) {
    long folded =
        terms.countsFolded()
            ? session.count(Sql.of("(SELECT DISTINCT %s FROM %s)", key, events))
            : 0;
    LargeValues large = fold.largeValues();
    Relation states = session.keep("states", fold.states());
    Relation changes = session.keep("changes", changedKeys(states, stored));
    KeyCounts counts = count(events, changes, confirmed);
    Map<Integer, Impact> impacts = new TreeMap<>();
    for (Load load : terms.guarded()) {
      impacts.put(load.period(), impact(states, load, confirmed));
    }

    if (terms.outputs().contains(Output.HISTORY)) {
      reconcileHistory(states, stored, large);
    }
    if (terms.outputs().contains(Output.MIRROR)) {
      Relation live =
          terms.reached() == 0
              ? states.where(Sql.of("next_period IS NULL AND op = 'U'"))
              : changes.where(Sql.of("outcome IN ('inserted', 'updated')"));
      large.resolveInPieces(
          live.select(SelectList.ofAliases(log.schema().aliases()).and("t")),
          rows -> outputs.add(NEW_ROWS, rows));
      outputs.add(
          OLD_ROWS,
          changes
              .where(Sql.of("outcome <> 'inserted'"))
              .select(key.selected().and("file_no", "pos")));
    }
    session.drop(states, changes);
    return new Counts(new MergeResult(List.of(), counts, impacts), folded, confirmed);
  }

  private void addSeeds(Relation events, Relation stored) {
    Sql latest =
        log.settings().rowTime() == null
            ? Sql.EMPTY
            : Sql.of(
                " QUALIFY t = max(t) OVER (PARTITION BY %1$s) AND open = bool_or(open) OVER"
                    + " (PARTITION BY %1$s)",
                key);
    int period = LoadTimeline.of(log.upTo(terms.reached())).loads().size();
    Relation starts = stored.where(Sql.of("NOT keys_only%s", latest));
    session.insert(events, new Events(log).seeds(starts, period));
  }

  /** Most of a reload only confirms rows. Those keys are set aside before anything is sorted. */
  private long dropConfirmedKeys(Relation events, Relation stored) {
    Sql confirmed =
        session.keep(
            "confirmed",
            SqlTemplate.of(
                    """
                    SELECT ${key} FROM ${events} e
                    SEMI JOIN (SELECT ${key} FROM ${events} GROUP BY ${key} HAVING count(*) = 1) sole ON ${isSole}
                    SEMI JOIN (FROM ${stored} WHERE live) x ON ${sameKey} AND NOT ${differs}
                    WHERE tier = 0 AND op = 'U'\
                    """)
                .with("key", key)
                .with("events", events)
                .with("stored", stored)
                .with("isSole", key.equal("e", "sole"))
                .with("sameKey", key.equal("e", "x"))
                .with("differs", terms.differs("e", "x"))
                .sql());
    long count = session.count(confirmed);
    for (Relation table : List.of(events, stored)) {
      session.execute(
          Sql.of("DELETE FROM %s a USING %s b WHERE %s", table, confirmed, key.equal("a", "b")));
    }
    session.drop(confirmed);
    return count;
  }

  /** The keys whose live row is not what it was, each with its {@code outcome}. */
  private Relation changedKeys(Relation states, Relation stored) {
    // Only a mirror that is carried on takes its new rows from these.
    List<Sql> columns =
        terms.reached() > 0 && terms.outputs().contains(Output.MIRROR)
            ? log.schema().aliases()
            : key.aliases();
    return Relation.ofQuery(
        SqlTemplate.of(
                """
                SELECT ${columns}, new.t, old.file_no, old.pos,
                       CASE WHEN old.live IS NULL THEN CASE WHEN new.op = 'U' THEN 'inserted' END
                            WHEN new.op = 'I' THEN 'imputed'
                            WHEN new.op IS DISTINCT FROM 'U' THEN 'deleted'
                            WHEN old.keys_only OR ${differs} THEN 'updated' END AS outcome
                FROM (FROM ${states} WHERE next_period IS NULL) new
                FULL JOIN (FROM ${stored} WHERE live) old ON ${sameKey}
                WHERE outcome IS NOT NULL\
                """)
            .with(
                "columns",
                Sql.list(
                    columns,
                    c ->
                        key.aliases().contains(c)
                            ? Sql.of("coalesce(new.%1$s, old.%1$s) AS %1$s", c)
                            : Sql.of("new.%1$s AS %1$s", c)))
            .with("differs", terms.differs("new", "old"))
            .with("states", states)
            .with("stored", stored)
            .with("sameKey", key.equal("new", "old")),
        SelectList.ofAliases(columns).and("t", "file_no", "pos", "outcome").names());
  }

  private KeyCounts count(Relation events, Relation changes, long confirmed) {
    return session
        .list(
            SqlTemplate.of(
                    """
                    SELECT count(*) FILTER (outcome = 'inserted'), count(*) FILTER (outcome = 'updated'),
                           count(*) FILTER (outcome = 'deleted'), count(*) FILTER (outcome = 'imputed'),
                           (SELECT count(*) FROM (SELECT DISTINCT ${key} FROM ${unchanged} WHERE ${isNew}))
                    FROM ${changes}\
                    """)
                .with("key", key)
                .with("unchanged", key.notAmong(events, changes))
                .with("isNew", InputIds.of(log.after(terms.counted())).contains(Sql.of("input")))
                .with("changes", changes)
                .sql(),
            row ->
                new KeyCounts(
                    row.getLong(1),
                    row.getLong(2),
                    row.getLong(3),
                    row.getLong(4),
                    row.getLong(5) + confirmed))
        .get(0);
  }

  /** Of a load that has been judged before, only the rows that new input brings count. */
  private Impact impact(Relation all, Load load, long confirmed) {
    Sql states =
        LoadTimeline.of(log.upTo(terms.counted())).hasWhole(load)
            ? Sql.of(
                "(FROM %s WHERE period <= %s QUALIFY %s)",
                all,
                number(load.period()),
                InputIds.of(log.after(terms.counted()))
                    .contains(Sql.of("(lag(input) OVER (PARTITION BY %s ORDER BY n))", key)))
            : all.sql();
    return session
        .list(
            Sql.of(
                """
                SELECT count(*) FILTER (op = 'U' AND period < %1$s AND coalesce(next_period, %1$s) >= %1$s),
                       count(*) FILTER (op = 'I' AND period = %1$s) FROM %2$s WHERE %3$s\
                """,
                number(load.period()), states, ShardPeriods.isCoveredBy(log, load)),
            row -> new Impact(row.getLong(1) + confirmed, row.getLong(2)))
        .get(0);
  }

  /** A version that the table already has stays where it is, so its applied time does not move. */
  private void reconcileHistory(Relation states, Relation stored, LargeValues large) {
    Relation versions = new Versions(log, log.settings().history()).of(states);
    if (terms.reached() == 0) {
      large.resolveInPieces(versions, rows -> outputs.add(NEW_VERSIONS, rows));
      return;
    }
    Relation wanted = session.keep("versions", versions);
    Relation held = stored.where(Sql.of("late OR open"));
    Sql same =
        Sql.of(
"""
%s AND a.valid_from = b.valid_from AND a.valid_to IS NOT DISTINCT FROM b.valid_to
AND a.ended_by IS NOT DISTINCT FROM b.ended_by AND a.is_deleted = b.is_deleted AND NOT %s\
""",
            key.equal("a", "b"), terms.differs("a", "b"));
    large.resolveInPieces(
        Relation.ofQuery(
            Sql.of("SELECT a.* FROM %s a ANTI JOIN %s b ON %s", wanted, held, same),
            wanted.columns()),
        rows -> outputs.add(NEW_VERSIONS, rows));
    outputs.add(
        OLD_VERSIONS,
        Relation.ofQuery(
            Sql.of("SELECT file_no, pos FROM %s a ANTI JOIN %s b ON %s", held, wanted, same),
            "file_no",
            "pos"));
    session.drop(wanted);
  }
}
