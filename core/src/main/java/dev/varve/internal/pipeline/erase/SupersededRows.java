package dev.varve.internal.pipeline.erase;

import static java.util.stream.Collectors.toSet;

import dev.varve.internal.base.sql.Relation;
import dev.varve.internal.base.sql.Session;
import dev.varve.internal.base.sql.Sql;
import dev.varve.internal.config.AddedColumn;
import dev.varve.internal.state.changelog.Changelog;
import dev.varve.internal.state.changelog.RowSelection;
import dev.varve.internal.state.changelog.TableLog;
import dev.varve.internal.state.ledger.InputIds;
import dev.varve.internal.state.ledger.InputPart;
import dev.varve.internal.state.ledger.LedgerEntry;
import dev.varve.internal.state.ledger.Retractions;
import dev.varve.internal.state.ledger.RowSet;
import java.util.List;
import java.util.Set;

/** Tells the rows of a file's shorter versions that nothing needs any longer. */
final class SupersededRows {
  private SupersededRows() {}

  /**
   * The condition that a changelog row is one. A row stays while another load repeats it.
   *
   * @param applied the batch that mirror and history have reached
   */
  static Sql unneeded(Session session, TableLog log, long applied) {
    Retractions then = log.retractions().upTo(applied);
    Sql superseded = InputPart.contain(then.superseded(), Changelog.PLACE);
    Set<Long> parts =
        log.taken().stream()
            .filter(entry -> entry.load() != null && then.isSuperseded(entry))
            .map(LedgerEntry::id)
            .collect(toSet());
    if (parts.isEmpty()) {
      return superseded;
    }
    RowSet repeated = RowSet.EMPTY;
    for (LedgerEntry entry : log.taken()) {
      if (!parts.contains(entry.id())) {
        repeated = repeated.or(log.repeats().sets().of(entry).of(parts::contains));
      }
    }
    RowSelection selection =
        log.repeats()
            .selection(InputIds.NONE, RowSet.EMPTY, List.of(RowSelection.Span.of(repeated)));
    Relation rows =
        log.changelog()
            .unfiltered()
            .rows(selection.inputs(), List.of(), List.of(AddedColumn.INPUT, AddedColumn.ROW));
    Relation needed =
        session.keep("repeated", selection.pick(session, rows).select("_input", "_row"));
    return Sql.of(
        "(%s AND [_input, _row] NOT IN (SELECT [_input, _row] FROM %s))", superseded, needed);
  }
}
