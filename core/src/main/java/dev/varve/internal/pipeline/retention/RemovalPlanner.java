package dev.varve.internal.pipeline.retention;

import static dev.varve.internal.base.sql.Sql.number;

import dev.varve.VarveException;
import dev.varve.internal.base.sql.Relation;
import dev.varve.internal.base.sql.SelectList;
import dev.varve.internal.base.sql.Session;
import dev.varve.internal.base.sql.Sql;
import dev.varve.internal.exec.KeySet;
import dev.varve.internal.exec.Rows;
import dev.varve.internal.exec.TaskRunner;
import dev.varve.internal.format.Edit;
import dev.varve.internal.format.FileShape;
import dev.varve.internal.pipeline.fold.LinkedKeys;
import dev.varve.internal.state.changelog.Horizon;
import dev.varve.internal.state.changelog.TableLog;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * Works out a removal of expired rows from a changelog, and writes it to scratch space. Before
 * anything is committed, the new files are folded again: a key whose kept versions would not come
 * out exactly the same is left whole.
 */
final class RemovalPlanner {
  /** Leaving one key whole can alter the verdict on a key that is linked to it. */
  private static final int TRIES = 3;

  /**
   * What is to be committed.
   *
   * @param after the log as it will be
   * @param losing a table of the {@linkplain Cuts#keys cuts} of the keys that lose a change
   * @param lost as in {@link ChangelogEdit.Staged}
   * @param versions how many go
   * @param changes how many of the changelog's rows go
   * @param spared how many keys are left whole
   */
  record Plan(
      TableLog after,
      Edit edit,
      Relation losing,
      Map<Long, Long> lost,
      long versions,
      long changes,
      long spared) {}

  private final Session session;
  private final TaskRunner runner;
  private final TableLog log;
  private final long horizon;

  RemovalPlanner(Session session, TableLog log, long horizon) {
    this.session = session;
    this.runner = TaskRunner.of(session);
    this.log = log;
    this.horizon = horizon;
  }

  /** Empty if nothing has expired. */
  Optional<Plan> plan(Aged aged, FileShape shape) {
    boolean allKeys = aged.reachesAllKeys();
    Optional<KeySet> keys = allKeys ? Optional.empty() : aged.keys(session);
    Cuts cuts =
        allKeys || keys.isPresent() ? Cuts.of(session, log, horizon, keys).orElse(null) : null;
    if (cuts == null) {
      return Optional.empty();
    }
    Relation spared =
        session.keep("spared", cuts.keys().relation(session).select(identity()).none());
    for (int tries = 0; tries < TRIES; tries++) {
      Relation judged = besides(spared, cuts.keys());
      Sql isSpared = Sql.of("hash(%1$s) IN (SELECT hash(%1$s) FROM %2$s)", log.identity(), spared);
      ChangelogEdit.Staged staged =
          new ChangelogEdit(
                  session,
                  log,
                  horizon,
                  judged,
                  besides(spared, cuts.events()),
                  cuts.wholeRows().relation(session))
              .stage(shape, aged.old(), allKeys ? Sql.of("NOT %s", isSpared) : Sql.FALSE)
              .orElse(new ChangelogEdit.Staged(Edit.adding(List.of()), Map.of(), 0));
      long left = session.count(spared);
      if (staged.lost().isEmpty() && left == 0) {
        return Optional.empty();
      }
      Relation losing = session.keep("losing", judged.where(Sql.of("loses")));
      Relation versions = marked(cuts.versions().relation(session), losing);
      TableLog after = after(staged.edit(), losing, left == 0);
      Relation altered = altered(versions, after, keys);
      if (session.count(altered) == 0) {
        return Optional.of(
            new Plan(
                after,
                staged.edit(),
                losing,
                staged.lost(),
                session.count(versions.where(Sql.of("goes"))),
                staged.removed(),
                left));
      }
      session.insert(spared, altered);
    }
    throw VarveException.internal(
        "Nothing was removed, since the versions that stay would not have come out the same."
            + " Please report this.");
  }

  /** For a removal that takes only rejects. */
  Plan ofNoRows() {
    SelectList columns =
        log.schema()
            .nullsBut(List.of())
            .with("until", Sql.of("NULL::BIGINT"))
            .with("since", Sql.of("NULL::BIGINT"))
            .with("since_seq", Sql.of("NULL::VARCHAR"))
            .with("ended", Sql.FALSE);
    Relation none = Relation.ofQuery(Sql.of("SELECT %s LIMIT 0", columns), columns.names());
    Edit edit = Edit.adding(List.of());
    return new Plan(after(edit, none, true), edit, none, Map.of(), 0, 0, 0);
  }

  /** The same versions, each with whether it {@code goes}. */
  private Relation marked(Relation versions, Relation losing) {
    return Relation.ofQuery(
        Sql.of(
            "SELECT a.*, NOT stays AND loses IS TRUE AS goes FROM %s a LEFT JOIN %s b ON %s",
            versions, losing, Cuts.sameIdentity(log, Sql.of("a"), Sql.of("b"))),
        SelectList.of(versions.columns()).and("goes").names());
  }

  /** A table of the keys for which a log gives other versions than those that are to stay. */
  private Relation altered(Relation versions, TableLog after, Optional<KeySet> keys) {
    SelectList compared = identity().and("digest");
    List<Relation> sides = new ArrayList<>();
    sides.add(
        versions
            .where(Sql.of("NOT goes"))
            .select(compared)
            .with(SelectList.of().with("side", number(1))));
    // Keys that only the removal unlinks must be folded again too.
    Optional<KeySet> folded =
        keys.isEmpty()
            ? keys
            : KeySet.ofDistinct(
                runner,
                "folded",
                log.key(),
                Stream.concat(
                        Stream.of(keys.get().rows()),
                        Stream.ofNullable(LinkedKeys.all(session, log)))
                    .toList());
    Cuts.of(session, after, horizon, folded)
        .ifPresent(
            again ->
                sides.add(
                    again
                        .versions()
                        .relation(session)
                        .select(compared)
                        .with(SelectList.of().with("side", number(-1)))));
    return session.keep(
        "altered",
        Relation.union(sides)
            .groupedBy(compared.names(), SelectList.of().with("more", Sql.of("sum(side)")))
            .where(Sql.of("more <> 0"))
            .groupedBy(identity().names(), SelectList.of()));
  }

  /** With keys that are left whole, the next removal must look at all input again. */
  private TableLog after(Edit edit, Relation losing, boolean complete) {
    String sequence =
        log.settings().capture().sequence().isEmpty()
            ? null
            : session
                .list(
                    Sql.of("SELECT max(since_seq) FROM %s", losing),
                    row -> Optional.ofNullable(row.getString(1)))
                .get(0)
                .orElse(null);
    Horizon.Removal removal =
        Horizon.Removal.of(horizon, sequence).following(log.state().removal());
    Horizon applied = Horizon.of(session, horizon, complete ? log.batch() : 0, removal);
    return log.edited(log.state().with(applied.withUnfinished(true)), edit);
  }

  private Relation besides(Relation spared, Rows rows) {
    Relation all = rows.relation(session);
    return Relation.ofQuery(
        Sql.of(
            "SELECT a.* FROM %s a ANTI JOIN %s b ON %s",
            all, spared, Cuts.sameIdentity(log, Sql.of("a"), Sql.of("b"))),
        all.columns());
  }

  private SelectList identity() {
    return log.identity().selected();
  }
}
