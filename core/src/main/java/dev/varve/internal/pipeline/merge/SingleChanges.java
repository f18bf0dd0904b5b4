package dev.varve.internal.pipeline.merge;

import static dev.varve.internal.base.sql.Sql.fill;

import dev.varve.KeyCounts;
import dev.varve.internal.base.sql.Session;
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
  private final Rows met;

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
    this.met = meet(starts);
    List<Rows> keys =
        new ArrayList<>(
            List.of(touched.keys().rows().where("only_op IS NULL"), met.where("NOT direct")));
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
    return met.where("NOT direct").select("* EXCLUDE (direct, new_op, new_t)");
  }

  Direct of(Rows changes) {
    Rows own = others == null ? changes : others.notAmong(changes);
    Rows ended =
        met.where("direct")
            .select(
                "*, new_t AS ends, CASE new_op WHEN 'U' THEN 'update' ELSE 'delete' END AS cause");
    return new Direct(own.where("op = 'U'"), ended, count(), null);
  }

  private Rows meet(Rows starts) {
    String same = key.equal("old", "new");
    String hash = log.schema().hash(log.values(), "old.");
    Rows rows =
        touched
            .keys()
            .join(
                starts,
                both ->
                    fill(
                        """
                        SELECT old.*, only_op AS new_op, first_t AS new_t,
                               only_op IS NOT NULL AND live AND first_t > old.t AND (only_op = 'D' OR blind OR new.values_hash <> ${hash}) AS direct
                        FROM ${old} old JOIN ${new} new ON ${same}\
                        """,
                        "hash",
                        hash,
                        "old",
                        both.get(0),
                        "new",
                        both.get(1),
                        "same",
                        same));
    return runner.keep("met", rows);
  }

  private KeyCounts count() {
    Rows own = others == null ? touched.keys().rows() : others.notAmong(touched.keys().rows());
    String sums =
        runner.gather(
            "counting",
            Rows.union(
                List.of(
                    own.select("only_op AS op, false AS ends"),
                    met.where("direct").select("new_op AS op, true AS ends"))),
            (task, some) -> "(SELECT op, ends, count(*) AS n FROM " + some + " GROUP BY ALL)");
    return session
        .list(
            """
            SELECT sum(n) FILTER (op = 'U' AND NOT ends)::BIGINT, sum(n) FILTER (op = 'U' AND ends)::BIGINT,
                   sum(n) FILTER (op = 'D' AND NOT ends)::BIGINT, sum(n) FILTER (op = 'D' AND ends)::BIGINT FROM %s\
            """
                .formatted(sums),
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
