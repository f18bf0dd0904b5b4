package dev.varve.internal.pipeline.merge;

import static dev.varve.internal.base.sql.Sql.number;

import com.google.errorprone.annotations.CompileTimeConstant;
import dev.varve.KeyCounts;
import dev.varve.internal.base.sql.Session;
import dev.varve.internal.base.sql.Sql;
import dev.varve.internal.base.sql.SqlTemplate;
import dev.varve.internal.config.Output;
import dev.varve.internal.exec.ByKey;
import dev.varve.internal.pipeline.fold.Events;
import dev.varve.internal.pipeline.fold.Fold;
import dev.varve.internal.pipeline.fold.Versions;
import dev.varve.internal.pipeline.merge.MergeResult.Impact;
import dev.varve.internal.state.changelog.Key;
import dev.varve.internal.state.changelog.TableLog;
import dev.varve.internal.state.ledger.LedgerEntry;
import dev.varve.internal.state.loads.Load;
import dev.varve.internal.state.loads.LoadTimeline;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** Folds one range of keys, and puts out the rows to add and those that die. */
final class PartitionMerge {
  static final String HISTORY_ROWS = "history_rows";
  static final String HISTORY_DEAD = "history_dead";
  static final String MIRROR_ROWS = "mirror_rows";

  /** Has the key too, since the positions are the history's if that is what was read. */
  static final String MIRROR_DEAD = "mirror_dead";

  /**
   * What all ranges have in common.
   *
   * @param reached the batch that the tables carry on from; 0 if they are made anew
   * @param counted the batch after which changes count as new
   * @param guarded loads whose impact is to be counted
   */
  record Plan(
      TableLog log,
      List<Output> outputs,
      long reached,
      long counted,
      int fromPeriod,
      List<Load> guarded) {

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
  private final Plan plan;
  private final ByKey.Outputs outputs;
  private final TableLog log;
  private final Key key;

  PartitionMerge(Session session, Plan plan, ByKey.Outputs outputs) {
    this.session = session;
    this.plan = plan;
    this.outputs = outputs;
    this.log = plan.log();
    this.key = log.key();
  }

  /** Takes the range's part of a {@link Scope}. */
  MergeResult run(Sql newEvents, Sql oldRows) {
    Sql events = session.keep("events", Sql.of("FROM %s", newEvents));
    Sql existing = session.keep("existing", Sql.of("FROM %s", oldRows));
    MergeResult outcome = fold(events, existing);
    session.drop(events, existing);
    return outcome;
  }

  private MergeResult fold(Sql events, Sql existing) {
    long confirmed = 0;
    if (plan.reached() > 0) {
      confirmed = dropConfirmedKeys(events, existing);
      addSeeds(events, existing);
    }
    Sql states = session.keep("states", new Fold(session, log).states(events, plan.fromPeriod()));
    Sql changes = session.keep("changes", changedKeys(states, existing));
    KeyCounts counts = count(events, changes, confirmed);
    Map<Integer, Impact> impacts = new TreeMap<>();
    for (Load load : plan.guarded()) {
      impacts.put(load.period(), impact(states, load, confirmed));
    }

    if (plan.outputs().contains(Output.HISTORY)) {
      reconcileHistory(states, existing);
    }
    if (plan.outputs().contains(Output.MIRROR)) {
      Sql columns = Sql.list(log.schema().aliases());
      outputs.add(
          MIRROR_ROWS,
          plan.reached() == 0
              ? Sql.of(
                  "SELECT %s, t FROM %s WHERE next_period IS NULL AND op = 'U'", columns, states)
              : Sql.of(
                  "SELECT %s, t FROM %s WHERE outcome IN ('inserted', 'updated')",
                  columns, changes));
      outputs.add(
          MIRROR_DEAD,
          Sql.of("SELECT %s, file_no, pos FROM %s WHERE outcome <> 'inserted'", key, changes));
    }
    session.drop(states, changes);
    return new MergeResult(List.of(), counts, impacts);
  }

  private void addSeeds(Sql events, Sql existing) {
    Sql latest =
        log.settings().rowTime() == null
            ? Sql.EMPTY
            : Sql.of(
                " QUALIFY t = max(t) OVER (PARTITION BY %1$s) AND open = bool_or(open) OVER"
                    + " (PARTITION BY %1$s)",
                key);
    int period = LoadTimeline.of(log.upTo(plan.reached())).loads().size();
    Sql starts = Sql.of("(FROM %s WHERE NOT late AND NOT blind%s)", existing, latest);
    session.execute(Sql.of("INSERT INTO %s %s", events, new Events(log).seeds(starts, period)));
  }

  /** Most of a reload only confirms rows. Those keys are set aside before anything is sorted. */
  private long dropConfirmedKeys(Sql events, Sql existing) {
    if (log.timeline().loads().stream().filter(load -> load.hasPartAfter(plan.reached())).count()
        != 1) {
      return 0;
    }
    Sql confirmed =
        session.keep(
            "confirmed",
            SqlTemplate.of(
                    """
                    SELECT ${key} FROM ${events} e
                    SEMI JOIN (SELECT ${key} FROM ${events} GROUP BY ${key} HAVING count(*) = 1) sole ON ${isSole}
                    SEMI JOIN (FROM ${existing} WHERE live AND NOT late) x ON ${sameKey} AND NOT ${differs}
                    WHERE tier = 0 AND op = 'U'\
                    """)
                .with("key", key)
                .with("events", events)
                .with("existing", existing)
                .with("isSole", key.equal("e", "sole"))
                .with("sameKey", key.equal("e", "x"))
                .with("differs", plan.differs("e", "x"))
                .sql());
    long count = session.count(confirmed);
    for (Sql table : List.of(events, existing)) {
      session.execute(
          Sql.of("DELETE FROM %s a USING %s b WHERE %s", table, confirmed, key.equal("a", "b")));
    }
    session.drop(confirmed);
    return count;
  }

  /** The keys whose live row is not what it was, each with its {@code outcome}. */
  private Sql changedKeys(Sql states, Sql existing) {
    return SqlTemplate.of(
            """
            SELECT ${columns}, new.t, old.file_no, old.pos,
                   CASE WHEN old.live IS NULL THEN CASE WHEN new.op = 'U' THEN 'inserted' END
                        WHEN new.op = 'I' THEN 'imputed'
                        WHEN new.op IS DISTINCT FROM 'U' THEN 'deleted'
                        WHEN old.blind OR ${differs} THEN 'updated' END AS outcome
            FROM (FROM ${states} WHERE next_period IS NULL) new
            FULL JOIN (FROM ${existing} WHERE live) old ON ${sameKey}
            WHERE outcome IS NOT NULL\
            """)
        .with(
            "columns",
            Sql.list(
                log.schema().aliases(),
                c ->
                    key.aliases().contains(c)
                        ? Sql.of("coalesce(new.%1$s, old.%1$s) AS %1$s", c)
                        : Sql.of("new.%1$s AS %1$s", c)))
        .with("differs", plan.differs("new", "old"))
        .with("states", states)
        .with("existing", existing)
        .with("sameKey", key.equal("new", "old"))
        .sql();
  }

  private KeyCounts count(Sql events, Sql changes, long confirmed) {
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
                .with("isNew", Sql.in(Sql.of("input"), LedgerEntry.ids(log.after(plan.counted()))))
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

  private Impact impact(Sql states, Load load, long confirmed) {
    return session
        .list(
            Sql.of(
                """
                SELECT count(*) FILTER (op = 'U' AND period < %1$s AND coalesce(next_period, %1$s) >= %1$s),
                       count(*) FILTER (op = 'I' AND period = %1$s) FROM %2$s\
                """,
                number(load.period()), states),
            row -> new Impact(row.getLong(1) + confirmed, row.getLong(2)))
        .get(0);
  }

  /** A version that the table already has stays where it is, so its applied time does not move. */
  private void reconcileHistory(Sql states, Sql existing) {
    Sql versions = new Versions(log, log.settings().history()).of(states);
    if (plan.reached() == 0) {
      outputs.add(HISTORY_ROWS, versions);
      return;
    }
    Sql wanted = session.keep("versions", versions);
    Sql held = Sql.of("(FROM %s WHERE late OR open)", existing);
    Sql same =
        Sql.of(
"""
%s AND a.valid_from = b.valid_from AND a.valid_to IS NOT DISTINCT FROM b.valid_to
AND a.ended_by IS NOT DISTINCT FROM b.ended_by AND a.is_deleted = b.is_deleted AND NOT %s\
""",
            key.equal("a", "b"), plan.differs("a", "b"));
    outputs.add(
        HISTORY_ROWS, Sql.of("SELECT a.* FROM %s a ANTI JOIN %s b ON %s", wanted, held, same));
    outputs.add(
        HISTORY_DEAD,
        Sql.of("SELECT file_no, pos FROM %s a ANTI JOIN %s b ON %s", held, wanted, same));
    session.drop(wanted);
  }
}
