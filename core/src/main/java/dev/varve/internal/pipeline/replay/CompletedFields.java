package dev.varve.internal.pipeline.replay;

import static java.util.Objects.requireNonNull;

import dev.varve.internal.base.schema.Column;
import dev.varve.internal.base.schema.Renames;
import dev.varve.internal.base.schema.Schema;
import dev.varve.internal.base.sql.SelectList;
import dev.varve.internal.base.sql.Session;
import dev.varve.internal.base.sql.Sql;
import dev.varve.internal.base.util.Names;
import dev.varve.internal.config.AddedColumn;
import dev.varve.internal.exec.Rows;
import dev.varve.internal.exec.TaskRunner;
import dev.varve.internal.format.Catalog;
import dev.varve.internal.state.changelog.TableLog;
import dev.varve.internal.state.expiries.Expiries;
import dev.varve.internal.state.ledger.InputField;
import dev.varve.internal.state.ledger.InputFields;
import dev.varve.internal.state.ledger.InputIds;
import dev.varve.internal.state.ledger.LedgerEntry;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;

/**
 * Retention writes into some rows the values that they had left out. Those may be of fields that
 * their input never had, or had in a narrower type.
 */
final class CompletedFields {
  private CompletedFields() {}

  /**
   * Gives the entries that may have such rows a field for each column in which they have a value.
   */
  static void addTo(Map<Long, InputFields> fields, Session session, Catalog catalog, TableLog log) {
    NavigableMap<Long, LedgerEntry> completed = new TreeMap<>();
    Expiries.among(new Expiries(session, catalog, log.table()).lostRows(log.state()), log.entries())
        .stream()
        .filter(entry -> entry.contents().hasGaps())
        .forEach(entry -> completed.put(entry.id(), entry));
    if (completed.isEmpty()) {
      return;
    }
    Schema schema = log.schema();
    SelectList counts = SelectList.of();
    schema.aliases().forEach(alias -> counts.with(alias, Sql.of("count(%s)", alias)));
    Rows rows =
        log.changelog()
            .scan(InputIds.of(completed.values()), schema.aliases(), List.of(AddedColumn.INPUT));
    session.forEach(
        TaskRunner.of(session)
            .gather("counting", rows, (task, some) -> some.groupedBy(List.of("_input"), counts))
            .query(),
        row -> {
          Long id = requireNonNull(completed.floorKey(row.getLong(1)));
          for (int i = 0; i < schema.columns().size(); i++) {
            Column column = schema.columns().get(i);
            if (row.getLong(i + 2) > 0) {
              fields.computeIfPresent(id, (same, own) -> with(own, column, schema.renames()));
            }
          }
        });
  }

  private static InputFields with(InputFields own, Column column, Renames renames) {
    List<InputField> all = new ArrayList<>(own.fields());
    int index = Names.indexOf(own.names().stream().map(renames::column).toList(), column.name());
    InputField whole = new InputField(column.name(), column.type(), InputField.Form.TYPED);
    if (index < 0) {
      all.add(whole);
    } else {
      all.set(index, all.get(index).plus(whole));
    }
    return own.with(all);
  }
}
