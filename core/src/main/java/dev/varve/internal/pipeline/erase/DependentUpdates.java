package dev.varve.internal.pipeline.erase;

import dev.varve.internal.base.sql.Relation;
import dev.varve.internal.base.sql.SelectList;
import dev.varve.internal.base.sql.Session;
import dev.varve.internal.base.sql.Sql;
import dev.varve.internal.base.sql.SqlTemplate;
import dev.varve.internal.config.AddedColumn;
import dev.varve.internal.exec.Rows;
import dev.varve.internal.pipeline.fold.Events;
import dev.varve.internal.pipeline.fold.Fold;
import dev.varve.internal.state.changelog.BareDeletes;
import dev.varve.internal.state.changelog.Key;
import dev.varve.internal.state.changelog.RepeatedRows;
import dev.varve.internal.state.changelog.TableLog;
import dev.varve.internal.state.erasures.ErasedRows;
import dev.varve.internal.state.ledger.InputIds;
import dev.varve.internal.state.ledger.InputStats;
import dev.varve.internal.state.ledger.LedgerEntry;
import dev.varve.internal.state.ledger.Retraction;
import java.util.List;
import java.util.Optional;
import java.util.function.UnaryOperator;

/**
 * Finds the partial updates that build on an erased change. One that has a value of its own for the
 * columns that erase rows is somebody else's, and so are those after it. It also finds the deletes
 * that end an erased version, and have other values of it.
 *
 * @param rows (input, row_no), the key, and the {@code role} that dependent.sql gives
 */
record DependentUpdates(Relation rows, Key key) {
  private static final SqlTemplate DEPENDENT =
      SqlTemplate.load(DependentUpdates.class, "dependent.sql");

  /** Whether a log can have any such updates. */
  static boolean arePossible(TableLog log, ErasedRows erased) {
    return (erased.leavesDeletes()
            || (!log.settings().key().isEmpty() && !log.retractions().undoable().isEmpty()))
        && log.taken().stream().anyMatch(entry -> entry.contents().hasGaps());
  }

  /**
   * Whether one of the keys that some inputs delete has both a bare delete and one that may end it.
   */
  static boolean mayBeEnded(
      Session session, TableLog log, ErasedRows erased, List<LedgerEntry> inputs) {
    if (!erased.leavesDeletes()) {
      return false;
    }
    Key key = log.key();
    Sql unowned = erased.isUnownedDelete();
    Relation deleted =
        session.keep(
            "deleted",
            deletes(log, inputs)
                .where(Sql.of("%s OR %s", BareDeletes.wasRow(), unowned))
                .select(key.selected()));
    if (session.count(deleted) == 0) {
      return false;
    }
    Relation bare =
        session.keep(
            "bare",
            key.among(deletes(log, log.taken()).where(BareDeletes.wasRow()), deleted)
                .select(key.selected()));
    return session.count(bare) > 0
        && session.count(key.among(unownedDeletes(log, erased), bare).limit(1)) > 0;
  }

  private static Relation deletes(TableLog log, List<LedgerEntry> inputs) {
    return log.changelog()
        .unfiltered()
        .rows(
            InputIds.of(inputs),
            log.schema().aliases(),
            List.of(AddedColumn.INPUT, AddedColumn.ROW, AddedColumn.OP, AddedColumn.BEFORE))
        .where(Sql.of("_op = 'delete'"));
  }

  private static Relation unownedDeletes(TableLog log, ErasedRows erased) {
    return deletes(log, log.taken())
        .where(erased.isUnownedDelete())
        .select(
            SelectList.of()
                .with("input", Sql.of("_input"))
                .with("row_no", Sql.of("_row"))
                .and(log.key().selected()));
  }

  /** Those of all keys, retracted or not. Empty if there are none. */
  static Optional<DependentUpdates> all(Session session, TableLog log, ErasedRows erased) {
    if (!arePossible(log, erased)
        && !(erased.leavesDeletes() && session.count(unownedDeletes(log, erased).limit(1)) > 0)) {
      return Optional.empty();
    }
    Relation found = find(session, log, erased, UnaryOperator.identity());
    if (!log.retractions().undoable().isEmpty()) {
      Relation retracted =
          log.retracted()
              .changelog()
              .rows(
                  InputIds.of(log.taken()), List.of(), List.of(AddedColumn.INPUT, AddedColumn.ROW));
      session.insert(
          found,
          find(session, undone(log), erased, UnaryOperator.identity())
              .where(Sql.of("[input, row_no] IN (SELECT [_input, _row] FROM %s)", retracted)));
    }
    return ifAny(session, found, log);
  }

  /** Those of the keys that some inputs change. */
  static Optional<DependentUpdates> near(
      Session session, TableLog log, ErasedRows erased, List<LedgerEntry> inputs) {
    Relation changed = new Events(log).of(inputs).relation(session).select(log.key().selected());
    return ifAny(session, find(session, log, erased, keys -> log.key().among(keys, changed)), log);
  }

  /** The condition that a changelog row is one that goes. */
  Sql isRemoved() {
    return isAmong(rows.where(Sql.of("role = 'follows'")));
  }

  /**
   * The condition that it is one that changes its key or ends it, and so must stay as a bare
   * delete.
   */
  Sql isLeftBare() {
    return isAmong(rows.where(Sql.of("role <> 'follows'")));
  }

  /** The rows of one message share their number. Within a list, NULL equals NULL. */
  private Sql isAmong(Relation some) {
    return Sql.of(
        "([row(_input, _row, %1$s)] IN (SELECT [row(input, row_no, %1$s)] FROM %2$s))", key, some);
  }

  private static Optional<DependentUpdates> ifAny(Session session, Relation found, TableLog log) {
    return session.count(found) == 0
        ? Optional.empty()
        : Optional.of(new DependentUpdates(found, log.key()));
  }

  /** The log as it would be if its retractions were undone. */
  private static TableLog undone(TableLog log) {
    return log.with(new Retraction(Retraction.Action.UNDO, log.retractions().undoable()));
  }

  /** Each turn follows the erased rows through one more change of key. */
  private static Relation find(
      Session session, TableLog log, ErasedRows erased, UnaryOperator<Relation> narrow) {
    Key key = log.key();
    Relation ends =
        session.keep(
            "erased_changes",
            log.changelog()
                .unfiltered()
                .rows(
                    InputIds.of(log.taken()),
                    log.schema().aliases(),
                    List.of(
                        AddedColumn.INPUT,
                        AddedColumn.ROW,
                        AddedColumn.OP,
                        AddedColumn.BEFORE,
                        AddedColumn.AS_WRITTEN))
                .where(
                    Sql.of(
                        "%s OR (_op <> 'delete' AND (%s OR %s))",
                        BareDeletes.wasRow(),
                        erased.leavesDelete(),
                        erased.leavesDelete(AddedColumn.AS_WRITTEN.alias())))
                .select(
                    SelectList.of()
                        .with("input", Sql.of("_input"))
                        .with("row_no", Sql.of("_row"))
                        .and(key.selected())));
    Relation keys = session.keep("erased_keys", narrow.apply(ends.select(key.selected())));
    Relation found =
        session.keep(
            "dependent", ends.with(SelectList.of().with("role", Sql.of("NULL::VARCHAR"))).none());
    boolean goesOn = session.count(keys) > 0;
    while (goesOn) {
      Relation more = session.keep("turn", turn(session, log, erased, ends, keys));
      Relation moved = more.where(Sql.of("role = 'moves'"));
      goesOn = session.count(moved) > 0;
      // A later turn finds the others again, but takes the moves for erased changes.
      session.insert(found, goesOn ? moved : more);
      session.insert(ends, moved.without("role"));
      session.insert(keys, moved.select(key.selected()));
    }
    return found;
  }

  private static Relation turn(
      Session session, TableLog log, ErasedRows erased, Relation ends, Relation keys) {
    Key key = log.key();
    Rows all = new Events(log).of(log.entries());
    Relation events = all.relation(session, some -> key.among(some, keys));
    Sql isEnd =
        Sql.of(
            "(erased OR (op = 'U' AND %2$s) OR [row(input, row_no, %1$s)] IN (SELECT [row(input,"
                + " row_no, %1$s)] FROM %3$s))",
            key, erased.leavesDelete(), ends);
    Sql isPartial =
        Sql.of(
            "NOT erased AND op = 'U' AND (missing IS NOT NULL OR patch IS NOT NULL) AND %s",
            erased.lacksOwner());
    UnaryOperator<Relation> judge =
        rows -> rows.replacing("erased", isEnd).with(SelectList.of().with("partial", isPartial));
    Relation judged = session.keep("judged", judge.apply(events));
    // The fold only has to order them, with each erased change as the row that it was.
    Relation plain =
        session.keep(
            "events",
            judged
                .replacing("op", Sql.of("CASE WHEN erased THEN 'U' ELSE op END"))
                .replacing("patch", Sql.of("NULL::VARCHAR"))
                .replacing("erased", Sql.FALSE)
                .without("partial"));
    List<LedgerEntry> linking =
        log.entries().stream()
            .filter(
                entry ->
                    entry.contents().has(InputStats.Trait.BEFORE_IMAGES)
                        && entry.contents().hasGaps())
            .toList();
    Relation arrivals =
        linking.isEmpty()
            ? judged.none()
            : judge.apply(
                new Events(log).of(linking).relation(session).where(Sql.of("link IS NOT NULL")));
    return Relation.ofQuery(
        DEPENDENT
            .with("key", key)
            .with("ownKey", Sql.list(key.aliases(), part -> Sql.of("e.%s", part)))
            .with("sameKey", key.equal("e", "judged"))
            .with("filled", Fold.of(session, log, plain, 0).filled())
            .with("judged", judged)
            .with("arrivals", arrivals)
            .with("deletes", key.among(unownedDeletes(log, erased), keys))
            .with("unnumbered", RepeatedRows.UNNUMBERED),
        SelectList.of("input", "row_no").and(key.selected()).and("role").names());
  }
}
