package dev.varve.internal.pipeline.fold;

import dev.varve.internal.base.sql.Relation;
import dev.varve.internal.base.sql.Session;
import dev.varve.internal.base.sql.Sql;
import dev.varve.internal.base.sql.SqlTemplate;
import dev.varve.internal.base.util.Micros;
import dev.varve.internal.state.changelog.TableLog;
import dev.varve.internal.state.loads.Load;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The steps that order and date snapshots' rows among the changes of some keys. */
final class SnapshotOrder {
  private static final long GREATEST_DRIFT = Micros.of(Duration.ofMinutes(15));
  private static final long GREATEST_STEP_BACK = Micros.of(Duration.ofMinutes(1));

  private static final SqlTemplate AFTER =
      SqlTemplate.load(SnapshotOrder.class, "after_snapshot.sql");
  private static final SqlTemplate AFTER_POSITION =
      SqlTemplate.load(SnapshotOrder.class, "after_position.sql");
  private static final SqlTemplate ROWS =
      SqlTemplate.load(SnapshotOrder.class, "snapshot_rows.sql");

  /**
   * A key keeps to one stream, so its events in two go by their stamps, unless files show more. A
   * truncate goes to any partition.
   */
  private static final Sql DESCRIBED =
      Sql.of(
          """
          {'stamp': reading.stamp, 'seq': reading.seq, 'server': reading.server, 'captured': reading.captured} AS snapshot_row,
          {'stamp': change.stamp, 'seq': change.seq, 'server': change.server, 'captured': change.captured,
           'part': change.part} AS other,
          CASE WHEN change.server IS NULL THEN NULL
               WHEN change.stream = reading.stream AND change.part IS NOT DISTINCT FROM reading.part
                 THEN if((change.stream_rank, change.place) > (reading.stream_rank, reading.place), 1, -1)
               WHEN change.op = 'T' THEN NULL
               WHEN change.stamp >= reading.stamp THEN 1
               WHEN change.part IS NOT NULL THEN -1 END AS sent\
          """);

  private final TableLog log;
  private final @Nullable Sql truncates;
  private final List<Load> snapshots;

  /** Whether some row of a snapshot that is no load lies among changes. */
  private final boolean mixed;

  /** Whether some change may be stamped earlier than a snapshot that it follows. */
  private final boolean ahead;

  /** No event lies before {@code fromPeriod}. {@code truncates} is null if there are none. */
  SnapshotOrder(
      Session session, TableLog log, Relation events, @Nullable Sql truncates, int fromPeriod) {
    this.log = log;
    this.truncates = truncates;
    this.snapshots =
        log.timeline().loads().stream()
            .filter(load -> load.isSnapshot() && load.period() >= fromPeriod)
            .toList();
    List<Boolean> found =
        !log.state().events()
            ? List.of(false, false)
            : session
                .list(
                    Sql.of(
                        """
                        SELECT bool_or(tier = 1 AND snapshot) AND first_change IS NOT NULL,
                               first_change < greatest(max(t) FILTER (snapshot), %s)
                        FROM %s, (SELECT least(min(t), %s) AS first_change FROM %s WHERE tier = 1 AND NOT snapshot)
                        GROUP BY first_change\
                        """,
                        Sql.number(
                            snapshots.stream()
                                .mapToLong(Load::time)
                                .max()
                                .orElse(Long.MIN_VALUE + 1)),
                        events,
                        truncates == null ? Sql.NULL : Sql.of("(SELECT min(t) FROM %s)", truncates),
                        events),
                    row -> List.of(row.getBoolean(1), row.getBoolean(2)))
                .stream()
                .findFirst()
                .orElse(List.of(false, false));
    this.mixed = found.get(0);
    this.ahead = found.get(1);
  }

  /** SQL for whether a change comes after a snapshot's row: see {@code after_snapshot.sql}. */
  static Sql isAfter(Sql change, Sql row, Sql sent) {
    // MySQL and Oracle stamp changes in whole seconds.
    Sql byTime =
        Sql.of(
            "(%1$s.stamp + if(mod(%1$s.stamp, 1000000) = 0, 999999, 0) >= %2$s.stamp)",
            change, row);
    return AFTER
        .with("change", change)
        .with("row", row)
        .with("sent", sent)
        .with("byTime", byTime)
        .with("byPosition", AFTER_POSITION.with("change", change).with("row", row))
        .with("skew", Load.GREATEST_SKEW)
        .with("drift", GREATEST_DRIFT)
        .with("stepBack", GREATEST_STEP_BACK)
        .sql();
  }

  /** A query of events, with the rows of snapshots that are no loads in their places. */
  Sql placed(Sql events) {
    if (!mixed) {
      return events;
    }
    Sql described =
        Sql.of(
            "%s, reading.input, reading.row_no, %s",
            Sql.list(log.key().aliases(), part -> Sql.of("reading.%s", part)), DESCRIBED);
    return ROWS.with("placed", events)
        .with("key", log.key())
        .with("sameKey", log.key().equal("change", "reading"))
        .with("described", described)
        .with(
            "truncates",
            truncates == null
                ? Sql.EMPTY
                : Sql.of(
                    "UNION ALL SELECT %s FROM readings reading JOIN %s change USING (%s)",
                    described,
                    truncates,
                    log.shard().map(shard -> Sql.of("period, %s", shard)).orElse(Sql.of("period"))))
        .with("after", isAfter(Sql.of("other"), Sql.of("snapshot_row"), Sql.of("sent")))
        .sql();
  }

  /**
   * A query of ordered events, in which what a snapshot states is dated no later than the changes
   * that follow it.
   */
  Sql dated(Sql events) {
    if (!ahead) {
      return events;
    }
    return Sql.of(
        """
        SELECT * REPLACE (CASE WHEN snapshot OR (tier = 0 AND %s)
          THEN least(t, min(t) FILTER (tier = 1 AND NOT snapshot) OVER (PARTITION BY %s ORDER BY n DESC ROWS UNBOUNDED PRECEDING))
          ELSE t END AS t)
        FROM (%s)\
        """,
        snapshots.isEmpty()
            ? Sql.FALSE
            : Sql.in(
                Sql.of("period"), snapshots.stream().map(load -> (long) load.period()).toList()),
        log.key(),
        events);
  }
}
