package dev.varve.internal.pipeline.merge;

import dev.varve.internal.base.schema.Field;
import dev.varve.internal.base.sql.KeyColumns;
import dev.varve.internal.base.sql.Relation;
import dev.varve.internal.base.sql.SelectList;
import dev.varve.internal.base.sql.Session;
import dev.varve.internal.base.sql.Sql;
import dev.varve.internal.config.Output;
import dev.varve.internal.config.TableSettings;
import dev.varve.internal.exec.ByKey;
import dev.varve.internal.exec.Rows;
import dev.varve.internal.exec.Size;
import dev.varve.internal.exec.TaskRunner;
import dev.varve.internal.format.StoredField;
import dev.varve.internal.format.Table;
import dev.varve.internal.format.parquet.Scan;
import dev.varve.internal.pipeline.fold.Events;
import dev.varve.internal.pipeline.fold.Fold;
import dev.varve.internal.pipeline.fold.Keyless;
import dev.varve.internal.pipeline.fold.LargeValues;
import dev.varve.internal.pipeline.fold.LinkedKeys;
import dev.varve.internal.pipeline.fold.Versions;
import dev.varve.internal.state.changelog.TableLog;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** Compares a mirror or history with what today's fold makes of the input that it has reached. */
public final class StoredOrder {
  private static final List<String> OF_VERSIONS =
      List.of("valid_from", "valid_to", "ended_by", "is_deleted");

  private StoredOrder() {}

  /** Whether a table without a key has loads that may repeat a row. */
  public static boolean mayRepeatRows(TableLog log) {
    return Keyless.repeatsUntil(log).isPresent();
  }

  /** The tables must have the log's columns, and have reached its batch. */
  public static boolean differs(Session session, TableLog log, Map<Output, Table> tables) {
    List<Output> outputs = List.copyOf(tables.keySet());
    List<Rows> inputs = new ArrayList<>();
    tables.forEach((output, table) -> inputs.add(rows(log, output, table)));
    long rows = TableLog.rows(log.entries()) + Size.sum(inputs, Rows::size).rows();
    inputs.add(new Events(log).of(log.entries()));
    return TaskRunner.of(session)
        .byKey(
            "checking the order",
            new ByKey(
                KeyColumns.of(log.identity().aliases()),
                inputs,
                LinkedKeys.all(session, log),
                rows,
                log.changelog().rowBytes()),
            (task, parts, unused) -> rangeDiffers(task, log, outputs, parts))
        .results()
        .contains(true);
  }

  private static Rows rows(TableLog log, Output output, Table table) {
    List<StoredField> stored = table.fields();
    List<Field> columns = log.schema().fields();
    TableSettings settings = log.settings();
    return Rows.numbered(
        table.files(),
        (task, files, narrow) ->
            OutputTable.read(new Scan(stored, files), columns, output, settings, narrow));
  }

  /** Takes a relation for each table, and then the events. */
  private static boolean rangeDiffers(
      Session session, TableLog log, List<Output> outputs, List<Relation> parts) {
    Relation events = session.keep("events", parts.get(outputs.size()));
    Fold fold = log.settings().key().isEmpty() ? null : Fold.of(session, log, events, 0);
    LargeValues large = fold == null ? LargeValues.none(session, events) : fold.largeValues();
    // States; without a key, versions.
    Relation folded =
        session.keep(
            "folded", fold == null ? Keyless.versions(session, log, events) : fold.states());
    boolean differs = false;
    for (int i = 0; i < outputs.size() && !differs; i++) {
      boolean history = outputs.get(i) == Output.HISTORY;
      SelectList compared =
          SelectList.ofAliases(log.schema().aliases())
              .and(SelectList.of(history ? OF_VERSIONS : List.of()));

      Relation expected =
          session.keep(
              "expected", (history ? versions(log, folded) : live(log, folded)).select(compared));
      Relation found = session.keep("found", large.referenced(parts.get(i).select(compared)));
      differs =
          session.count(expected) != session.count(found)
              || session.count(Sql.of("(FROM %s EXCEPT ALL FROM %s)", expected, found)) > 0;
      session.drop(expected, found);
    }
    if (fold != null) {
      fold.release();
    }
    session.drop(events, folded);
    return differs;
  }

  private static Relation versions(TableLog log, Relation folded) {
    return log.settings().key().isEmpty()
        ? folded
        : new Versions(log, log.settings().history()).of(folded);
  }

  private static Relation live(TableLog log, Relation folded) {
    return folded.where(
        log.settings().key().isEmpty()
            ? Sql.of("valid_to IS NULL")
            : Sql.of("next_period IS NULL AND op = 'U'"));
  }
}
