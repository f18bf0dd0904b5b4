package dev.varve.internal.pipeline.merge;

import dev.varve.KeyCounts;
import dev.varve.internal.base.sql.Session;
import dev.varve.internal.base.sql.Sql;
import dev.varve.internal.base.sql.SqlTemplate;
import dev.varve.internal.config.HistorySettings;
import dev.varve.internal.exec.KeySet;
import dev.varve.internal.exec.Rows;
import dev.varve.internal.exec.TaskRunner;
import dev.varve.internal.pipeline.fold.Fold;
import dev.varve.internal.state.changelog.Key;
import dev.varve.internal.state.changelog.TableLog;
import dev.varve.internal.state.ledger.InputStats;
import dev.varve.internal.state.ledger.LedgerEntry;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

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
  private final ChangedKeys touched;

  /**
   * The table's open rows of the touched keys, each with {@code direct}, and its change's op and
   * time.
   */
  private final Rows probed;

  private final @Nullable KeySet others;

  /**
   * @param starts the open rows of the touched keys that are not late, and perhaps of other keys
   */
  SingleChanges(
      Session session, TableLog log, ChangedKeys touched, Rows starts, @Nullable KeySet late) {
    this.session = session;
    this.runner = TaskRunner.of(session);
    this.log = log;
    this.key = log.key();
    this.touched = touched;
    this.probed = probe(starts);
    List<Rows> keys =
        new ArrayList<>(
            List.of(
                touched.keys().rows().where(Sql.of("only_op IS NULL")),
                probed.where(Sql.of("NOT direct"))));
    if (late != null) {
      keys.add(late.rows());
    }
    this.others = KeySet.ofDistinct(runner, "folded", key, keys).orElse(null);
  }

  /** Whether the log's rules leave a new row just as its change states it. */
  static boolean suits(TableLog log, List<LedgerEntry> news) {
    HistorySettings history = log.settings().history();
    return log.settings().rowTime() == null
        && history.ignored().isEmpty()
        && !history.recordDeletes()
        && !log.has(InputStats.Trait.TRUNCATES)
        && log.entries().stream().noneMatch(Fold::linksKeys)
        && news.stream().noneMatch(entry -> entry.contents().hasGaps());
  }

  /** The keys that are left to the fold; null if there are none. */
  @Nullable KeySet others() {
    return others;
  }

  /** The open rows of those. */
  Rows otherStarts() {
    return probed.where(Sql.of("NOT direct")).select(Sql.of("* EXCLUDE (direct, new_op, new_t)"));
  }

  Direct of(Rows changes) {
    Rows own = others == null ? changes : others.notAmong(changes);
    Rows ended =
        probed
            .where(Sql.of("direct"))
            .select(
                Sql.of(
                    "*, new_t AS ends, CASE new_op WHEN 'U' THEN 'update' ELSE 'delete' END AS"
                        + " cause"));
    return new Direct(own.where(Sql.of("op = 'U'")), ended, count(), null);
  }

  private Rows probe(Rows starts) {
    Sql same = key.equal("old", "new");
    Sql hash = log.schema().hash(log.values(), Sql.of("old."));
    Rows rows =
        touched
            .keys()
            .join(
                starts,
                both ->
                    SqlTemplate.of(
                            """
                            SELECT old.*, only_op AS new_op, first_t AS new_t,
                                   only_op IS NOT NULL AND live AND first_t > old.t
                                     AND (only_op = 'D' OR blind OR new.values_hash <> ${hash}) AS direct
                            FROM ${old} old JOIN ${new} new ON ${same}\
                            """)
                        .with("hash", hash)
                        .with("old", both.get(0))
                        .with("new", both.get(1))
                        .with("same", same)
                        .sql());
    return runner.keep("probed", rows);
  }

  private KeyCounts count() {
    Rows own = others == null ? touched.keys().rows() : others.notAmong(touched.keys().rows());
    Sql sums =
        runner.gather(
            "counting",
            Rows.union(
                List.of(
                    own.select(Sql.of("only_op AS op, false AS ends")),
                    probed.where(Sql.of("direct")).select(Sql.of("new_op AS op, true AS ends")))),
            (task, some) -> Sql.of("(SELECT op, ends, count(*) AS n FROM %s GROUP BY ALL)", some));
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
