package dev.varve.internal.state.changelog;

import static java.util.stream.Collectors.toSet;

import dev.varve.internal.base.sql.SelectList;
import dev.varve.internal.base.sql.Sql;
import dev.varve.internal.config.AddedColumn;
import dev.varve.internal.exec.Rows;
import dev.varve.internal.state.ledger.InputIds;
import dev.varve.internal.state.ledger.LedgerEntry;
import dev.varve.internal.state.ledger.RepeatedSets;
import dev.varve.internal.state.ledger.Repeats;
import dev.varve.internal.state.ledger.RowSet;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** Reads all the rows that some inputs brought, also those that the changelog stores only once. */
public final class ReceivedRows {
  private final TableLog log;
  private final Changelog changelog;
  private final boolean everyRepeat;

  private ReceivedRows(TableLog log, Changelog changelog, boolean everyRepeat) {
    this.log = log;
    this.changelog = changelog;
    this.everyRepeat = everyRepeat;
  }

  public static ReceivedRows of(TableLog log) {
    return new ReceivedRows(log, log.changelog(), true);
  }

  /** With the columns of {@link Changelog#bySlot}. */
  public ReceivedRows bySlot() {
    return new ReceivedRows(log, changelog.bySlot(), everyRepeat);
  }

  /** For a look at which values there are. It spares the repeats of a row that it has given. */
  public ReceivedRows sparingRepeats() {
    return new ReceivedRows(log, changelog, false);
  }

  /** As {@link Changelog#scan}. */
  public Rows scan(List<LedgerEntry> inputs, List<Sql> aliases, List<AddedColumn> added) {
    Rows stored = changelog.scan(InputIds.of(inputs), aliases, added);
    return repeated(inputs, aliases, added)
        .map(rows -> Rows.union(List.of(stored, rows)))
        .orElse(stored);
  }

  /** Only the rows that are not stored with their inputs; empty if there are none. */
  public Optional<Rows> repeated(
      List<LedgerEntry> inputs, List<Sql> aliases, List<AddedColumn> added) {
    List<RowSelection.Span> spans = spans(inputs);
    if (spans.isEmpty()) {
      return Optional.empty();
    }
    RowSelection selection = log.repeats().selection(InputIds.NONE, RowSet.EMPTY, spans);
    RepeatedRows repeated = RepeatedRows.of(log, selection, inputs);
    List<AddedColumn> read =
        Stream.concat(added.stream(), Stream.of(AddedColumn.INPUT, AddedColumn.ROW))
            .distinct()
            .toList();
    SelectList columns = SelectList.ofAliases(aliases);
    added.forEach(column -> columns.and(column.standardName()));
    columns.and("file_no", "pos");
    return Optional.of(
        changelog
            .unfiltered()
            .scan(selection.inputs(), aliases, read)
            .map((task, rows) -> repeated.in(task, rows).select(columns)));
  }

  private List<RowSelection.Span> spans(List<LedgerEntry> inputs) {
    RepeatedSets sets = log.repeats().sets();
    List<LedgerEntry> repeating = inputs.stream().filter(entry -> Repeats.in(entry) > 0).toList();
    sets.fetch(repeating);
    Set<Long> ids = inputs.stream().map(LedgerEntry::id).collect(toSet());
    List<RowSelection.Span> spans = new ArrayList<>();
    RowSet given = RowSet.EMPTY;
    for (LedgerEntry part : repeating) {
      RowSet rows = sets.of(part);
      if (!everyRepeat) {
        rows = rows.of(holder -> !ids.contains(holder)).minus(given);
        given = given.or(rows);
      }
      if (!rows.isEmpty()) {
        spans.add(new RowSelection.Span(rows, part.id(), null));
      }
    }
    return spans;
  }
}
