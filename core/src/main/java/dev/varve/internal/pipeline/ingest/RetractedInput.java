package dev.varve.internal.pipeline.ingest;

import static dev.varve.internal.base.sql.Sql.identifier;
import static java.util.Objects.requireNonNull;

import dev.varve.internal.base.schema.Column;
import dev.varve.internal.base.schema.Schema;
import dev.varve.internal.base.schema.TextValues;
import dev.varve.internal.base.schema.TimeText;
import dev.varve.internal.base.sql.Relation;
import dev.varve.internal.base.sql.SelectList;
import dev.varve.internal.base.sql.Session;
import dev.varve.internal.base.sql.Sql;
import dev.varve.internal.config.AddedColumn;
import dev.varve.internal.exec.Rows;
import dev.varve.internal.exec.TaskRunner;
import dev.varve.internal.format.FileShape;
import dev.varve.internal.format.NewFile;
import dev.varve.internal.format.TableName;
import dev.varve.internal.pipeline.source.Replayed;
import dev.varve.internal.state.changelog.Changelog;
import dev.varve.internal.state.changelog.ChangelogMarker;
import dev.varve.internal.state.ledger.Attempt;
import dev.varve.internal.state.ledger.InputStats;
import dev.varve.internal.state.ledger.LedgerEntry;
import dev.varve.internal.state.ledger.Rejects;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.TreeSet;

/**
 * Carries retracted input over into a changelog that is written again, so that the retraction can
 * still be undone. It must have no say in the columns, so its values are kept as text. A column
 * also gets those that fit it, by which {@code explain} and {@code erase} find a key.
 *
 * @param files the changelog's new files for its rows
 * @param rejects its rejects, staged under the new attempt
 * @param counts how many rows and rejects each entry has among them, by id
 */
record RetractedInput(List<NewFile> files, List<Rows> rejects, Map<Long, InputStats> counts) {
  static final RetractedInput NONE = new RetractedInput(List.of(), List.of(), Map.of());

  static RetractedInput write(
      Session session, TableName table, ChangelogMarker state, FileShape shape, Replayed replayed) {
    List<NewFile> files = List.of();
    List<Rows> rejects = List.of();
    List<Rows> kinds = new ArrayList<>();
    if (replayed.retractedRows() != null) {
      Map<AddedColumn, Sql> added = new EnumMap<>(AddedColumn.class);
      state.added().forEach(column -> added.put(column, column.alias()));
      files =
          Changelog.write(
              session, shape, state, added, replayed.retractedRows().with(fittingValues(state)));
      kinds.add(
          replayed
              .retractedRows()
              .select(
                  SelectList.of()
                      .with("input", Sql.of("_input"))
                      .with("rejected", Sql.FALSE)
                      .with("keyless", Sql.FALSE)));
    }
    if (replayed.retractedRejects() != null) {
      rejects =
          List.of(
              Rejects.stage(
                  session,
                  table,
                  state.attempt(),
                  replayed
                      .retractedRejects()
                      .with(SelectList.of().with("row_no", identifier("row")))));
      kinds.add(
          replayed
              .retractedRejects()
              .select(
                  SelectList.of("input")
                      .with("rejected", Sql.TRUE)
                      .with("keyless", Sql.of("key IS NULL"))));
    }
    return kinds.isEmpty()
        ? NONE
        : new RetractedInput(files, rejects, count(session, Rows.union(kinds), replayed.entries()));
  }

  /**
   * The ledger's entries: those of the batch's inputs with their retracted rows added, and the
   * rest.
   */
  List<LedgerEntry> among(List<LedgerEntry> staged, Replayed replayed, Attempt attempt) {
    Map<Long, LedgerEntry> all = new TreeMap<>();
    replayed.entries().forEach(old -> all.put(old.id(), emptied(old.with(attempt))));
    staged.forEach(entry -> all.put(entry.id(), entry));
    return all.values().stream()
        .map(
            entry -> {
              InputStats own = entry.contents();
              InputStats more = counts.getOrDefault(entry.id(), InputStats.NOTHING);
              return entry.with(
                  own.counting(
                      own.logged() + more.logged(),
                      own.rejected() + more.rejected(),
                      own.rejectedWithoutKey() + more.rejectedWithoutKey()));
            })
        .toList();
  }

  /** All the rows that it keeps are stored with it, also those that repeat others. */
  private static LedgerEntry emptied(LedgerEntry old) {
    LedgerEntry empty = old.with(old.contents().counting(0, 0, 0));
    return old.load() == null ? empty : empty.with(old.part().with(null));
  }

  private static SelectList fittingValues(ChangelogMarker state) {
    SelectList values = SelectList.of();
    TimeText times = state.tableSettings().capture().times();
    List<Column> columns = state.schema().columns();
    for (int i = 0; i < columns.size(); i++) {
      Sql text = Changelog.entry(AddedColumn.AS_WRITTEN.alias(), columns.get(i));
      values.with(Schema.alias(i), TextValues.parse(text, columns.get(i).type(), times));
    }
    return values;
  }

  private static Map<Long, InputStats> count(
      Session session, Rows kinds, List<LedgerEntry> entries) {
    TreeSet<Long> ids = new TreeSet<>(entries.stream().map(LedgerEntry::id).toList());
    Map<Long, InputStats> counts = new HashMap<>();
    Relation sums =
        TaskRunner.of(session)
            .gather(
                "counting", kinds, (task, some) -> some.countedBy("input", "rejected", "keyless"));
    session.forEach(
        sums.query(),
        row -> {
          long rows = row.getLong(4);
          counts.merge(
              requireNonNull(ids.floor(row.getLong(1))),
              InputStats.NOTHING.counting(
                  row.getBoolean(2) ? 0 : rows,
                  row.getBoolean(2) ? rows : 0,
                  row.getBoolean(3) ? rows : 0),
              InputStats::plus);
        });
    return counts;
  }
}
