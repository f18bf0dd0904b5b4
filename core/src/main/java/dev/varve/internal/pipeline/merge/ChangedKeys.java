package dev.varve.internal.pipeline.merge;

import static dev.varve.internal.base.sql.Sql.number;

import dev.varve.internal.base.sql.Relation;
import dev.varve.internal.base.sql.SelectList;
import dev.varve.internal.base.sql.Session;
import dev.varve.internal.base.sql.Sql;
import dev.varve.internal.base.sql.SqlTemplate;
import dev.varve.internal.exec.KeySet;
import dev.varve.internal.exec.Rows;
import dev.varve.internal.exec.TaskRunner;
import dev.varve.internal.format.Bounds;
import dev.varve.internal.state.changelog.Key;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The keys that have new changes.
 *
 * @param keys each with its {@code first_t}, {@code first_seq} ('' if a change has none), {@code
 *     tombstone}, {@code has_snapshot_row} and {@code server}. A key with one change also has its
 *     {@code only_op} and {@code values_hash}
 * @param early whether some key has a tombstone, or a change from before the table's last load
 * @param firstTime among the other keys, as is {@code firstSequence}
 * @param bounds see {@link KeyBounds}
 */
record ChangedKeys(
    KeySet keys,
    long count,
    boolean early,
    long firstTime,
    @Nullable String firstSequence,
    List<Bounds> bounds) {

  /**
   * A change up to {@code lastLoad} lies before a load that the table already reflects. {@code
   * hash} is SQL over a change.
   */
  static ChangedKeys by(Session session, Key key, Rows changes, Sql hash, long lastLoad) {
    TaskRunner runner = TaskRunner.of(session);
    Rows keys =
        runner.keepByKey(
            "changed",
            key,
            List.of(
                changes.select(
                    key.selected()
                        .and("t", "seq", "op", "server", "snapshot")
                        .with("values_hash", hash))),
            events ->
                events
                    .get(0)
                    .groupedBy(
                        Sql.names(key.aliases()),
                        SelectList.of()
                            .with("first_t", Sql.of("min(t)"))
                            .with("first_seq", Sql.of("min(coalesce(seq, ''))"))
                            .with("has_snapshot_row", Sql.of("bool_or(snapshot)"))
                            .with("tombstone", Sql.of("bool_or(op = 'X')"))
                            .with(
                                "server",
                                Sql.of("CASE WHEN min(server) = max(server) THEN min(server) END"))
                            .with(
                                "only_op",
                                Sql.of(
                                    "CASE WHEN count(*) = 1 THEN nullif(any_value(op), 'X') END"))
                            .with("values_hash", Sql.of("any_value(values_hash)"))));
    Relation spans =
        runner.gather(
            "spans",
            keys,
            (task, some) ->
                Relation.ofQuery(
                    SqlTemplate.of(
                            """
                            SELECT bool_or(first_t <= ${lastLoad} OR tombstone) AS early,
                                   min(first_t) FILTER (first_t > ${lastLoad}) AS t,
                                   min(first_seq) FILTER (first_t > ${lastLoad}) AS seq,
                                   ${bounds}, count(*) AS n
                            FROM ${keys}\
                            """)
                        .with("lastLoad", lastLoad)
                        .with("bounds", KeyBounds.ofPiece(key))
                        .with("keys", some),
                    "early",
                    "t",
                    "seq",
                    "low",
                    "high",
                    "bounded",
                    "n"));
    return session
        .list(
            Sql.of(
                """
                SELECT bool_or(early), coalesce(min(t), %s), min(seq), sum(n)::BIGINT, %s
                FROM %s\
                """,
                number(Long.MAX_VALUE), KeyBounds.OF_ALL, spans),
            row ->
                new ChangedKeys(
                    new KeySet(runner, key, keys),
                    row.getLong(4),
                    row.getBoolean(1),
                    row.getLong(2),
                    row.getString(3),
                    KeyBounds.read(key, row)))
        .get(0);
  }
}
