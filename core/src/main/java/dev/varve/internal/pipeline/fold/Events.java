package dev.varve.internal.pipeline.fold;

import static dev.varve.internal.base.sql.Sql.literal;

import dev.varve.internal.base.schema.Column;
import dev.varve.internal.base.schema.Conversion;
import dev.varve.internal.base.schema.Schema;
import dev.varve.internal.base.schema.Sequences;
import dev.varve.internal.base.sql.Session;
import dev.varve.internal.base.sql.Sql;
import dev.varve.internal.base.sql.SqlTemplate;
import dev.varve.internal.config.AddedColumn;
import dev.varve.internal.exec.Rows;
import dev.varve.internal.format.DataFile;
import dev.varve.internal.state.changelog.Changelog;
import dev.varve.internal.state.changelog.Key;
import dev.varve.internal.state.changelog.TableLog;
import dev.varve.internal.state.ledger.InputStats;
import dev.varve.internal.state.ledger.LedgerEntry;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import java.util.function.IntFunction;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;

/**
 * Changelog rows as the events that the {@link Fold} takes. Besides the schema's aliases they have:
 *
 * <ul>
 *   <li>{@code op}: U (the row now is this), D (delete), X (tombstone) or K (a load had the key, in
 *       a rejected row)
 *   <li>{@code period}, {@code tier} (-1 for a seed, 0 for a load's row, 1 for a change), {@code
 *       seq}, {@code stamp}, {@code name_rank}, {@code place}, {@code path_rank}, {@code server},
 *       {@code snapshot}, {@code part}: the order
 *   <li>{@code t}: the time, in microseconds
 *   <li>{@code missing}: the names of unavailable columns
 *   <li>{@code moves}: whether this is one half of a key change that leaves values unavailable
 *   <li>{@code patch}: the steps of a partial update
 *   <li>{@code input} and {@code row_no}: the changelog row
 * </ul>
 */
public final class Events implements Serializable {
  private static final long serialVersionUID = 1L;

  private static final SqlTemplate EVENTS = SqlTemplate.load(Events.class, "events.sql");

  private static final Set<AddedColumn> UNUSED =
      EnumSet.of(
          AddedColumn.SOURCE_FILE,
          AddedColumn.BATCH,
          AddedColumn.INGESTED_AT,
          AddedColumn.AS_WRITTEN,
          AddedColumn.TOPIC,
          AddedColumn.CAPTURED_AT,
          AddedColumn.PUBLISHED_AT);

  private final TableLog log;
  private final Key key;

  public Events(TableLog log) {
    this.log = log;
    this.key = log.key();
  }

  /** The events of some inputs. Narrow them by key, and little is computed for the others. */
  public Rows of(List<LedgerEntry> inputs) {
    Rows logged =
        Rows.of(
            log.changelog().filesOf(LedgerEntry.ids(inputs)),
            (session, files, narrow) -> logged(session, inputs, files, narrow));
    List<LedgerEntry> rejecting =
        inputs.stream()
            .filter(
                entry ->
                    log.timeline().loadOf(entry.id()).isPresent()
                        && entry.contents().rejected() > entry.contents().rejectedWithoutKey())
            .toList();
    if (rejecting.isEmpty() || key.aliases().isEmpty()) {
      return logged;
    }
    Rows kept =
        log.rejectedKeys()
            .apply(rejecting)
            .making(
                (session, rejects) ->
                    Sql.of(
                        "(%s)",
                        placed(
                            keptKeys(rejects),
                            Placement.of(session, log, inputs),
                            Sql.of("'K'"),
                            Sql.FALSE)));
    return Rows.union(List.of(logged, kept));
  }

  private Sql logged(
      Session session, List<LedgerEntry> inputs, List<DataFile> files, UnaryOperator<Sql> narrow) {
    Sql placement = Placement.of(session, log, inputs);
    Sql all =
        log.changelog().rows(files, LedgerEntry.ids(inputs), log.schema().aliases(), used(inputs));
    Sql rows =
        log.has(InputStats.Trait.TRUNCATES)
            ? Sql.of("(FROM %s WHERE _op <> 'truncate')", all)
            : all;
    List<LedgerEntry> moving =
        key.aliases().isEmpty()
            ? List.of()
            : inputs.stream()
                .filter(
                    entry ->
                        entry.holdsChanges()
                            && entry.contents().has(InputStats.Trait.BEFORE_IMAGES))
                .toList();
    List<Sql> parts = new ArrayList<>();
    parts.add(
        placed(
            narrow.apply(rows),
            placement,
            Sql.of("CASE _op WHEN 'delete' THEN 'D' WHEN 'tombstone' THEN 'X' ELSE 'U' END"),
            moving.isEmpty() ? Sql.FALSE : changesKey()));
    if (!moving.isEmpty()) {
      parts.add(placed(narrow.apply(oldKeys(files, moving)), placement, Sql.of("'D'"), Sql.TRUE));
    }
    return Sql.unionAll(parts);
  }

  private static List<AddedColumn> used(List<LedgerEntry> inputs) {
    boolean oldValues =
        inputs.stream().anyMatch(entry -> entry.contents().has(InputStats.Trait.BEFORE_IMAGES));
    return Changelog.ADDED.stream()
        .filter(column -> !UNUSED.contains(column) && (oldValues || column != AddedColumn.BEFORE))
        .toList();
  }

  /** A table of the truncates, as events with the op T and no columns of the schema. */
  public Sql truncates(Session session) {
    List<LedgerEntry> inputs = log.truncating();
    Sql rows =
        Sql.of("(FROM %s WHERE _op = 'truncate')", log.changelog().rows(LedgerEntry.ids(inputs)));
    return session.keep(
        "truncates",
        Sql.of(
            "SELECT * EXCLUDE (%s) FROM (%s)",
            Sql.list(log.schema().aliases()),
            placed(rows, Placement.of(session, log, log.entries()), Sql.of("'T'"), Sql.FALSE)));
  }

  /**
   * Events that stand for all that came before: each key's state as a table holds it.
   *
   * @param rows with the schema's aliases, {@code live} and {@code t}
   */
  public Sql seeds(Sql rows, int period) {
    return SqlTemplate.of(
            """
            SELECT ${columns}, CASE WHEN live THEN 'U' ELSE 'D' END AS op,
                   ${period} AS period, -1 AS tier, NULL::VARCHAR AS seq,
                   t AS stamp, 0::BIGINT AS name_rank, 0::BIGINT AS row_no, 0::BIGINT AS path_rank, t,
                   NULL::VARCHAR[] AS missing, false AS moves, 0::BIGINT AS input, 0::BIGINT AS place,
                   NULL::VARCHAR AS server, false AS snapshot, NULL::INTEGER AS part, NULL::VARCHAR AS patch
            FROM ${rows}\
            """)
        .with("columns", Sql.list(log.schema().aliases()))
        .with("period", period)
        .with("rows", rows)
        .sql();
  }

  private Sql placed(Sql rows, Sql placement, Sql op, Sql changesKey) {
    return EVENTS
        .with("columns", Sql.list(log.schema().aliases()))
        .with("op", op)
        .with("seq", Sequences.sortable(Sql.of("_sequence")))
        .with(
            "server",
            log.settings().capture().sequence().isEmpty()
                ? Sql.of("_server")
                : Sql.of("NULL::VARCHAR"))
        .with("changesKey", changesKey)
        .with("rows", rows)
        .with("placement", placement)
        .sql();
  }

  private Sql changesKey() {
    List<Integer> parts = IntStream.range(0, key.aliases().size()).boxed().toList();
    return Sql.of(
        "(_op <> 'delete' AND _before IS NOT NULL AND %s)",
        Sql.any(parts, i -> Sql.of("%s IS DISTINCT FROM %s", oldPart(i), key.aliases().get(i))));
  }

  /** A part that the before-image leaves empty has not changed. */
  private Sql oldPart(int part) {
    Column column = key.columns().get(part);
    return Sql.of(
        "coalesce(%s, %s)",
        Conversion.fromText(Changelog.entry(Sql.of("_before"), column), column.type()),
        key.aliases().get(part));
  }

  private Sql oldKeys(List<DataFile> files, List<LedgerEntry> inputs) {
    return SqlTemplate.of(
"""
(SELECT ${columns}, _changed_at, _sequence, _row, _input, _unavailable, _offset, _server,
        false AS _snapshot, _topic_partition, NULL::VARCHAR AS _patch
 FROM (FROM ${rows} WHERE ${changesKey}))\
""")
        .with("columns", keyOnly(this::oldPart))
        .with(
            "rows",
            log.changelog().rows(files, LedgerEntry.ids(inputs), key.aliases(), used(inputs)))
        .with("changesKey", changesKey())
        .sql();
  }

  private Sql keptKeys(Sql rejects) {
    return SqlTemplate.of(
            """
            (SELECT ${columns}, make_timestamptz(0) AS _changed_at, NULL::VARCHAR AS _sequence, 0::BIGINT AS _row,
                    input AS _input, NULL::VARCHAR[] AS _unavailable, NULL::BIGINT AS _offset, NULL::VARCHAR AS _server,
                    false AS _snapshot, NULL::INTEGER AS _topic_partition, NULL::VARCHAR AS _patch
             FROM (SELECT input,
                          map_from_entries(list_transform(map_entries(key), lambda e: (lower(e.key), e.value))) AS key
                   FROM ${rejects}))\
            """)
        .with(
            "columns",
            keyOnly(
                part -> {
                  Column column = key.columns().get(part);
                  Sql text =
                      Sql.of(
                          "coalesce(%s)",
                          Sql.list(
                              column.allNames(), name -> Sql.of("key[lower(%s)]", literal(name))));
                  return Conversion.fromText(text, column.type());
                }))
        .with("rejects", rejects)
        .sql();
  }

  private Sql keyOnly(IntFunction<Sql> keyPart) {
    List<Column> columns = log.schema().columns();
    return Sql.list(
        IntStream.range(0, columns.size())
            .mapToObj(
                i -> {
                  int part = key.aliases().indexOf(Schema.alias(i));
                  return Sql.of(
                      "%s AS %s",
                      part < 0 ? Conversion.nullOf(columns.get(i).type()) : keyPart.apply(part),
                      Schema.alias(i));
                })
            .toList());
  }
}
