package dev.varve.internal.pipeline.merge;

import dev.varve.KeyCounts;
import dev.varve.internal.base.sql.Relation;
import dev.varve.internal.base.sql.SelectList;
import dev.varve.internal.base.sql.Session;
import dev.varve.internal.base.sql.Sql;
import dev.varve.internal.base.sql.SqlTemplate;
import dev.varve.internal.config.Output;
import dev.varve.internal.exec.KeySet;
import dev.varve.internal.exec.Rows;
import dev.varve.internal.exec.TaskRunner;
import dev.varve.internal.state.changelog.Key;
import dev.varve.internal.state.changelog.TableLog;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * The shortcut for a key with one new change, later than all its old ones. If that change certainly
 * alters the row, it ends one version and begins the next, and nothing has to be sorted. Every
 * other key is left to the fold.
 */
final class SingleChanges {
  private final Session session;
  private final TaskRunner runner;
  private final TableLog log;
  private final Key key;
  private final Output readFrom;
  private final ChangedKeys changed;

  /**
   * The open rows of the changed keys. Each has its change's {@code new_op} and {@code new_t}, and
   * is {@code replaced} if that change certainly ends it.
   */
  private final Rows probed;

  private final Optional<KeySet> others;

  /** The seeds are the open rows of the changed keys that are not late, and perhaps of others. */
  SingleChanges(Merge merge, ChangedKeys changed, Rows seeds, Optional<KeySet> late) {
    this.session = merge.session();
    this.runner = merge.runner();
    this.log = merge.log();
    this.key = log.key();
    this.readFrom = merge.basis().output();
    this.changed = changed;
    this.probed = probe(seeds);
    List<Rows> keys =
        new ArrayList<>(
            List.of(
                changed.keys().rows().where(Sql.of("only_op IS NULL")),
                probed.where(Sql.of("NOT replaced"))));
    late.ifPresent(some -> keys.add(some.rows()));
    this.others = KeySet.ofDistinct(runner, "folded", key, keys);
  }

  /** The keys that are left to the fold; empty if there are none. */
  Optional<KeySet> otherKeys() {
    return others;
  }

  /** The open rows of those keys. */
  Rows otherSeeds() {
    return probed
        .where(Sql.of("NOT replaced"))
        .map((task, rows) -> rows.without("replaced", "new_op", "new_t"));
  }

  /** What the single changes among some new ones do to the tables. */
  RowChanges apply(Rows changes) {
    Rows ended =
        probed
            .where(Sql.of("replaced"))
            .with(
                SelectList.of()
                    .with("ends", Sql.of("new_t"))
                    .with("cause", Sql.of("CASE new_op WHEN 'U' THEN 'update' ELSE 'delete' END")));
    return RowChanges.beginning(log, withoutOthers(changes).where(Sql.of("op = 'U'")), count())
        .plus(RowChanges.ending(log, readFrom, ended));
  }

  private Rows withoutOthers(Rows rows) {
    return others.map(keys -> keys.notAmong(rows)).orElse(rows);
  }

  private Rows probe(Rows seeds) {
    Sql same = key.equal("old", "new");
    Sql hash = log.schema().hash(log.values(), Sql.of("old."));
    Rows rows =
        changed
            .keys()
            .join(
                seeds,
                both ->
                    Relation.ofQuery(
                        SqlTemplate.of(
                                """
                                SELECT old.*, only_op AS new_op, first_t AS new_t,
                                       only_op IS NOT NULL AND live AND first_t > old.t
                                         AND (only_op = 'D' OR keys_only OR new.values_hash <> ${hash}) AS replaced
                                FROM ${old} old JOIN ${new} new ON ${same}\
                                """)
                            .with("hash", hash)
                            .with("old", both.get(0))
                            .with("new", both.get(1))
                            .with("same", same),
                        SelectList.of(both.get(0).columns())
                            .and("new_op", "new_t", "replaced")
                            .names()));
    return runner.keep("probed", rows);
  }

  private KeyCounts count() {
    Rows own = withoutOthers(changed.keys().rows());
    Relation sums =
        runner.gather(
            "counting",
            Rows.union(
                List.of(
                    own.select(
                        SelectList.of().with("op", Sql.of("only_op")).with("ends", Sql.FALSE)),
                    probed
                        .where(Sql.of("replaced"))
                        .select(
                            SelectList.of().with("op", Sql.of("new_op")).with("ends", Sql.TRUE)))),
            (task, some) -> some.countedBy("op", "ends"));
    return session
        .list(
            Sql.of(
                """
                SELECT sum(n) FILTER (op = 'U' AND NOT ends)::BIGINT, sum(n) FILTER (op = 'U' AND ends)::BIGINT,
                       sum(n) FILTER (op = 'D' AND NOT ends)::BIGINT, sum(n) FILTER (op = 'D' AND ends)::BIGINT FROM %s\
                """,
                sums),
            row ->
                new KeyCounts(
                    row.getLong(1) - row.getLong(2),
                    row.getLong(2),
                    row.getLong(4),
                    0,
                    row.getLong(3) - row.getLong(4)))
        .get(0);
  }
}
