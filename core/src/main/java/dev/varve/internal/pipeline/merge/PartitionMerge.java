package dev.varve.internal.pipeline.merge;

import static dev.varve.internal.base.sql.Sql.fill;

import dev.varve.KeyCounts;
import dev.varve.internal.base.sql.Session;
import dev.varve.internal.base.sql.Sql;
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

    String differs(String one, String other) {
      return "("
          + Sql.any(
              log.values(),
              value -> "%1$s.%3$s IS DISTINCT FROM %2$s.%3$s".formatted(one, other, value))
          + ")";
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
  MergeResult run(String newEvents, String oldRows) {
    String events = session.keep("events", "FROM " + newEvents);
    String existing = session.keep("existing", "FROM " + oldRows);
    MergeResult outcome = fold(events, existing);
    session.drop(events, existing);
    return outcome;
  }

  private MergeResult fold(String events, String existing) {
    long confirmed = 0;
    if (plan.reached() > 0) {
      confirmed = dropConfirmedKeys(events, existing);
      addSeeds(events, existing);
    }
    String states =
        session.keep("states", new Fold(session, log).states(events, plan.fromPeriod()));
    String changes = session.keep("changes", changedKeys(states, existing));
    KeyCounts counts = count(events, changes, confirmed);
    Map<Integer, Impact> impacts = new TreeMap<>();
    for (Load load : plan.guarded()) {
      impacts.put(load.period(), impact(states, load, confirmed));
    }

    if (plan.outputs().contains(Output.HISTORY)) {
      reconcileHistory(states, existing);
    }
    if (plan.outputs().contains(Output.MIRROR)) {
      String columns = String.join(", ", log.schema().aliases());
      outputs.add(
          MIRROR_ROWS,
          plan.reached() == 0
              ? "SELECT %s, t FROM %s WHERE next_period IS NULL AND op = 'U'"
                  .formatted(columns, states)
              : "SELECT %s, t FROM %s WHERE outcome IN ('inserted', 'updated')"
                  .formatted(columns, changes));
      outputs.add(
          MIRROR_DEAD,
          "SELECT %s, file_no, pos FROM %s WHERE outcome <> 'inserted'".formatted(key, changes));
    }
    session.drop(states, changes);
    return new MergeResult(List.of(), counts, impacts);
  }

  private void addSeeds(String events, String existing) {
    String latest =
        log.settings().rowTime() == null
            ? ""
            : " QUALIFY t = max(t) OVER (PARTITION BY %1$s) AND open = bool_or(open) OVER (PARTITION BY %1$s)"
                .formatted(key);
    int period = LoadTimeline.of(log.upTo(plan.reached())).loads().size();
    String starts = "(FROM " + existing + " WHERE NOT late AND NOT blind" + latest + ")";
    session.execute("INSERT INTO %s %s".formatted(events, new Events(log).seeds(starts, period)));
  }

  /** Most of a reload only confirms rows. Those keys are set aside before anything is sorted. */
  private long dropConfirmedKeys(String events, String existing) {
    if (log.timeline().loads().stream().filter(load -> load.hasPartAfter(plan.reached())).count()
        != 1) {
      return 0;
    }
    String confirmed =
        session.keep(
            "confirmed",
            fill(
                """
                SELECT ${key} FROM ${events} e
                SEMI JOIN (SELECT ${key} FROM ${events} GROUP BY ${key} HAVING count(*) = 1) sole ON ${isSole}
                SEMI JOIN (FROM ${existing} WHERE live AND NOT late) x ON ${sameKey} AND NOT ${differs}
                WHERE tier = 0 AND op = 'U'\
                """,
                "key",
                key,
                "events",
                events,
                "existing",
                existing,
                "isSole",
                key.equal("e", "sole"),
                "sameKey",
                key.equal("e", "x"),
                "differs",
                plan.differs("e", "x")));
    long count = session.count(confirmed);
    for (String table : List.of(events, existing)) {
      session.execute(
          "DELETE FROM %s a USING %s b WHERE %s".formatted(table, confirmed, key.equal("a", "b")));
    }
    session.drop(confirmed);
    return count;
  }

  /** The keys whose live row is not what it was, each with its {@code outcome}. */
  private String changedKeys(String states, String existing) {
    return fill(
        """
        SELECT ${columns}, new.t, old.file_no, old.pos,
               CASE WHEN old.live IS NULL THEN CASE WHEN new.op = 'U' THEN 'inserted' END
                    WHEN new.op = 'I' THEN 'imputed'
                    WHEN new.op IS DISTINCT FROM 'U' THEN 'deleted'
                    WHEN old.blind OR ${differs} THEN 'updated' END AS outcome
        FROM (FROM ${states} WHERE next_period IS NULL) new FULL JOIN (FROM ${existing} WHERE live) old ON ${sameKey}
        WHERE outcome IS NOT NULL\
        """,
        "columns",
        Sql.list(
            log.schema().aliases(),
            c ->
                (key.aliases().contains(c)
                        ? "coalesce(new.%1$s, old.%1$s)".formatted(c)
                        : "new." + c)
                    + " AS "
                    + c),
        "differs",
        plan.differs("new", "old"),
        "states",
        states,
        "existing",
        existing,
        "sameKey",
        key.equal("new", "old"));
  }

  private KeyCounts count(String events, String changes, long confirmed) {
    return session
        .list(
            fill(
                """
                SELECT count(*) FILTER (outcome = 'inserted'), count(*) FILTER (outcome = 'updated'),
                       count(*) FILTER (outcome = 'deleted'), count(*) FILTER (outcome = 'imputed'),
                       (SELECT count(*) FROM (SELECT DISTINCT ${key} FROM ${unchanged} WHERE ${isNew}))
                FROM ${changes}\
                """,
                "key",
                key,
                "unchanged",
                key.notAmong(events, changes),
                "isNew",
                Sql.in("input", LedgerEntry.ids(log.after(plan.counted()))),
                "changes",
                changes),
            row ->
                new KeyCounts(
                    row.getLong(1),
                    row.getLong(2),
                    row.getLong(3),
                    row.getLong(4),
                    row.getLong(5) + confirmed))
        .get(0);
  }

  private Impact impact(String states, Load load, long confirmed) {
    return session
        .list(
            """
            SELECT count(*) FILTER (op = 'U' AND period < %1$d AND coalesce(next_period, %1$d) >= %1$d),
                   count(*) FILTER (op = 'I' AND period = %1$d) FROM %2$s\
            """
                .formatted(load.period(), states),
            row -> new Impact(row.getLong(1) + confirmed, row.getLong(2)))
        .get(0);
  }

  /** A version that the table already has stays where it is, so its applied time does not move. */
  private void reconcileHistory(String states, String existing) {
    String versions = new Versions(log, log.settings().history()).of(states);
    if (plan.reached() == 0) {
      outputs.add(HISTORY_ROWS, versions);
      return;
    }
    String wanted = session.keep("versions", versions);
    String held = "(FROM " + existing + " WHERE late OR open)";
    String same =
        "%s AND a.valid_from = b.valid_from AND a.valid_to IS NOT DISTINCT FROM b.valid_to AND a.ended_by IS NOT DISTINCT FROM b.ended_by AND a.is_deleted = b.is_deleted AND NOT %s"
            .formatted(key.equal("a", "b"), plan.differs("a", "b"));
    outputs.add(
        HISTORY_ROWS, "SELECT a.* FROM %s a ANTI JOIN %s b ON %s".formatted(wanted, held, same));
    outputs.add(
        HISTORY_DEAD,
        "SELECT file_no, pos FROM %s a ANTI JOIN %s b ON %s".formatted(held, wanted, same));
    session.drop(wanted);
  }
}
