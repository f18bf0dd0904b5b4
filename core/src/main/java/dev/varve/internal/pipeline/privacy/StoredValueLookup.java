package dev.varve.internal.pipeline.privacy;

import static dev.varve.internal.base.sql.Sql.literal;

import dev.varve.internal.base.schema.Column;
import dev.varve.internal.base.schema.Conversion;
import dev.varve.internal.base.schema.Renames;
import dev.varve.internal.base.schema.Schema;
import dev.varve.internal.base.sql.Relation;
import dev.varve.internal.base.sql.SelectList;
import dev.varve.internal.base.sql.Session;
import dev.varve.internal.base.sql.Sql;
import dev.varve.internal.base.sql.SqlTemplate;
import dev.varve.internal.base.util.Names;
import dev.varve.internal.base.util.Words;
import dev.varve.internal.exec.Rows;
import dev.varve.internal.exec.TaskRunner;
import dev.varve.internal.pipeline.fold.Fold;
import dev.varve.internal.pipeline.fold.LinkedKeys;
import dev.varve.internal.pipeline.source.Remarks;
import dev.varve.internal.state.changelog.TableLog;
import dev.varve.internal.state.ledger.InputIds;
import dev.varve.internal.state.ledger.InputStats;
import dev.varve.internal.state.ledger.LedgerEntry;
import java.util.List;

/** Folds the keys of some rows of a staged batch, to learn what each row's key held before it. */
public final class StoredValueLookup {
  private static final SqlTemplate LOOKUP =
      SqlTemplate.load(StoredValueLookup.class, "stored_values.sql");

  private final Session session;
  private final TableLog log;
  private final Protector rules;

  /** Takes the log as it would be with the batch. */
  public StoredValueLookup(Session session, TableLog log, Protector rules) {
    this.session = session;
    this.log = log;
    this.rules = rules;
  }

  /** For rows that are given by their {@code input} and {@code row_no}. */
  public StoredValues of(List<Rows> rows) {
    if (log.settings().key().isEmpty()) {
      return StoredValues.NONE;
    }
    Renames renames = log.schema().renames();
    List<Column> columns =
        columnsRead().stream()
            .filter(column -> rules.isStoredAsItComes(column.name()))
            .filter(column -> !rules.ruleOf(column.name()).expectsMembers())
            .toList();
    Relation open = TaskRunner.of(session).gather("open", Rows.union(rows), (task, some) -> some);
    return new StoredValues(
        Rows.in(lookUp(session.keep("open", open), columns, batch())),
        columns.stream().map(Column::field).toList(),
        renames);
  }

  /**
   * For rows of a committed log on which the settings have yet to act.
   *
   * @param rowsInBatch by how much the row numbers of one batch differ from the next one's, where
   *     an entry sums several up
   */
  public StoredValues ofLogged(List<Rows> rows, long rowsInBatch) {
    if (log.settings().key().isEmpty()) {
      return StoredValues.NONE;
    }
    Relation open =
        session.keep(
            "open",
            TaskRunner.of(session)
                .gather("open", Rows.union(rows), (task, some) -> some)
                .select(
                    SelectList.of()
                        .with("given_input", Sql.of("input"))
                        .with("given_row", Sql.of("row_no"))
                        .with("input", Sql.of("input + row_no // %s", Sql.number(rowsInBatch)))
                        .with("row_no", Sql.of("mod(row_no, %s)", Sql.number(rowsInBatch)))));
    Relation found =
        Relation.ofQuery(
            Sql.of(
                "SELECT given_input AS input, given_row AS row_no, was_inside, stored FROM %s JOIN"
                    + " %s USING (input, row_no)",
                lookUp(open, columnsRead(), log.entries()), open),
            "input",
            "row_no",
            "was_inside",
            "stored");
    return new StoredValues(
        Rows.in(session.keep("stored", found)),
        columnsRead().stream().map(Column::field).toList(),
        rules.renames());
  }

  /** A row that was outside the filter left no values, which a partial update could build on. */
  public void noteIncompleteEntries(Remarks remarks) {
    List<LedgerEntry> partial =
        batch().stream()
            .filter(
                entry ->
                    !entry.contents().unavailable().isEmpty()
                        || entry.contents().has(InputStats.Trait.PATCHES))
            .toList();
    if (rules.privacy().where() == null || partial.isEmpty() || log.settings().key().isEmpty()) {
      return;
    }
    Relation open =
        session.keep(
            "open",
            log.changelog()
                .rows(InputIds.of(partial))
                .where(
                    Sql.of(
                        "_op IN ('insert', 'update') AND (_unavailable IS NOT NULL OR _patch IS NOT"
                            + " NULL)"))
                .select(
                    SelectList.of()
                        .with("input", Sql.of("_input"))
                        .with("row_no", Sql.of("_row"))));
    long rows =
        session.count(lookUp(open, List.of(), batch()).where(Sql.of("was_inside IS FALSE")));
    if (rows > 0) {
      remarks.note(
          ("%s brought a row into the filter without all its values. Those are NULL until the"
                  + " source sends them, as a full load does.")
              .formatted(Words.count(rows, "change")));
    }
  }

  private List<LedgerEntry> batch() {
    return log.after(log.batch() - 1);
  }

  private List<Column> columnsRead() {
    return log.schema().columns().stream()
        .filter(
            column ->
                rules.columnsRead().stream()
                    .anyMatch(read -> rules.renames().isOf(read, column.name())))
        .toList();
  }

  private Relation lookUp(Relation open, List<Column> columns, List<LedgerEntry> inputs) {
    Sql keys =
        session.keep(
            "keys",
            Sql.of(
                "SELECT DISTINCT %s FROM %s SEMI JOIN %s ON input = _input AND row_no = _row",
                log.key(), log.changelog().rows(InputIds.of(inputs)), open));
    Fold fold = LinkedKeys.fold(session, log, keys);
    Relation found =
        session.keep(
            "stored",
            Relation.ofQuery(
                LOOKUP
                    .with("filled", fold.largeValues().resolved(fold.filled()))
                    .with("open", open)
                    .with("key", log.key())
                    .with("names", Sql.list(columns, column -> literal(Names.fold(column.name()))))
                    .with(
                        "texts",
                        Sql.list(
                            columns,
                            column ->
                                Conversion.toText(
                                    Schema.alias(log.schema().indexOf(column.name())),
                                    column.type()))),
                "input",
                "row_no",
                "was_inside",
                "stored"));
    fold.release();
    return found;
  }
}
