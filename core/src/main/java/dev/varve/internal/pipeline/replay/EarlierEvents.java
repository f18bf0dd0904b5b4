package dev.varve.internal.pipeline.replay;

import dev.varve.internal.base.sql.SelectList;
import dev.varve.internal.base.sql.Session;
import dev.varve.internal.base.sql.Sql;
import dev.varve.internal.config.AddedColumn;
import dev.varve.internal.exec.Rows;
import dev.varve.internal.exec.TaskRunner;
import dev.varve.internal.state.changelog.Key;
import dev.varve.internal.state.changelog.TableLog;
import dev.varve.internal.state.ledger.InputIds;
import dev.varve.internal.state.ledger.LedgerEntry;
import dev.varve.internal.state.ledger.SnapshotPart;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Finds what today's order needs to know of the events that release 0.1.0 logged, and what it
 * cannot mend in them.
 */
final class EarlierEvents {
  private static final String SNAPSHOTS =
      "a snapshot's rows are placed by their position and their stream";
  private static final String SHARED =
      "changes that share a log position count as they were first sent";

  private final Session session;
  private final TableLog log;

  EarlierEvents(Session session, TableLog log) {
    this.session = session;
    this.log = log;
  }

  /** In words, the mended rules that may bear on them. */
  List<String> mendedRules() {
    List<String> rules = new ArrayList<>();
    if (has(Sql.of("_snapshot"))) {
      rules.add(SNAPSHOTS);
    }
    if (has(
        Sql.of(
            "NOT _snapshot AND _sequence IS NOT NULL AND (_changed_at = _captured_at OR"
                + " regexp_matches(_sequence, ':| .* '))"))) {
      rules.add(SHARED);
    }
    return rules;
  }

  /** What the changelog lacks, so that no rebuild can apply it. */
  List<String> beyondRepair() {
    List<String> notes = new ArrayList<>();
    String advice =
        " A rebuild cannot mend that. If the source still has them, 'varve drop %s' and a run read them again."
            .formatted(log.table());
    if (hasUnorderedChanges()) {
      notes.add(
          "Release 0.1.0 logged changes of one key with one time and no log position, so they count"
              + " in the order of their files. It read no positions of SQL Server, Oracle and other"
              + " databases."
              + advice);
    }
    if (has(Sql.of("_snapshot AND epoch_us(_changed_at) = 0 AND _captured_at IS NOT NULL"))) {
      notes.add(
          "Release 0.1.0 dated some snapshots' rows 1970, so they override no change." + advice);
    }
    return notes;
  }

  /** Some entries, in which each part of a snapshot says where it starts. */
  List<LedgerEntry> withStarts(List<LedgerEntry> entries) {
    List<LedgerEntry> parts =
        entries.stream()
            .filter(entry -> entry.snapshot() != null && entry.snapshot().start() == null)
            .toList();
    if (parts.isEmpty()) {
      return entries;
    }
    SelectList first =
        SelectList.of()
            .with(
                "start",
                Sql.of(
                    "min({'place': coalesce(_offset, _row), 'topic': coalesce(_topic, ''), 'part':"
                        + " coalesce(_topic_partition, 0), 'captured': epoch_us(_captured_at)})"));
    Map<Long, SnapshotPart.Start> starts = new HashMap<>();
    session.forEach(
        Sql.of(
            "SELECT _input, start.topic, start.part, start.place, start.captured FROM (SELECT"
                + " _input, min(start) AS start FROM %s GROUP BY _input)",
            TaskRunner.of(session)
                .gather(
                    "checking the order",
                    rows(parts, List.of()),
                    (task, some) -> some.groupedBy(List.of("_input"), first))),
        row ->
            starts.put(
                row.getLong(1),
                new SnapshotPart.Start(
                    row.getString(2), row.getInt(3), row.getLong(4), (Long) row.getObject(5))));
    return entries.stream()
        .map(
            entry ->
                entry.snapshot() != null && starts.containsKey(entry.id())
                    ? entry.with(entry.snapshot().with(starts.get(entry.id())))
                    : entry)
        .toList();
  }

  private boolean hasUnorderedChanges() {
    Key key = log.key();
    Sql unplaced =
        Sql.of(
            "_server <> '' AND _sequence IS NULL AND NOT _snapshot AND _op IN ('insert', 'update')"
                + " AND _offset IS NULL");
    if (key.aliases().isEmpty() || !has(unplaced)) {
      return false;
    }
    TaskRunner runner = TaskRunner.of(session);
    Rows changes =
        rows(log.entries(), key.aliases())
            .where(unplaced)
            .select(key.selected().and("_changed_at"));
    List<String> columns = key.selected().and("_changed_at").names();
    return runner.count(
            runner.keepByKey(
                "ties",
                key,
                List.of(changes),
                parts ->
                    parts
                        .get(0)
                        .groupedBy(columns, SelectList.of().with("n", Sql.of("count(*)")))
                        .where(Sql.of("n > 1"))))
        > 0;
  }

  private boolean has(Sql condition) {
    return log.state().events()
        && TaskRunner.of(session).count(rows(log.entries(), List.of()).where(condition)) > 0;
  }

  private Rows rows(List<LedgerEntry> inputs, List<Sql> aliases) {
    return log.changelog()
        .scan(
            InputIds.of(inputs),
            aliases,
            List.of(
                AddedColumn.INPUT,
                AddedColumn.ROW,
                AddedColumn.OP,
                AddedColumn.CHANGED_AT,
                AddedColumn.SEQUENCE,
                AddedColumn.TOPIC,
                AddedColumn.TOPIC_PARTITION,
                AddedColumn.OFFSET,
                AddedColumn.CAPTURED_AT,
                AddedColumn.SERVER,
                AddedColumn.SNAPSHOT));
  }
}
