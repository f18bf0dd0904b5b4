package dev.varve.internal.state.changelog;

import static java.util.Objects.requireNonNull;

import dev.varve.internal.base.sql.Session;
import dev.varve.internal.config.Output;
import dev.varve.internal.format.Catalog;
import dev.varve.internal.format.TableName;
import dev.varve.internal.state.ledger.CommittedEntries;
import dev.varve.internal.state.ledger.Ledger;
import dev.varve.internal.state.ledger.LedgerEntry;
import dev.varve.internal.state.ledger.Retractions;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;

/**
 * Looks up the inputs that tables have already taken, for a source that must know them before it
 * can offer new ones.
 */
public final class TakenInputs {
  private TakenInputs() {}

  /** The input that each table of the lake has taken, retracted or not. */
  public static Map<TableName, List<LedgerEntry>> entries(Session session, Catalog catalog) {
    return entries(session, catalog, markers(catalog));
  }

  /** The marker of each table's changelog. */
  public static Map<TableName, ChangelogMarker> markers(Catalog catalog) {
    Map<TableName, ChangelogMarker> states = new TreeMap<>();
    for (TableName name : catalog.tables()) {
      Output.CHANGELOG
          .sourceOf(name)
          .ifPresent(table -> state(catalog, table).ifPresent(state -> states.put(table, state)));
    }
    return states;
  }

  /** The input that some tables have taken, up to their markers. */
  public static Map<TableName, List<LedgerEntry>> entries(
      Session session, Catalog catalog, Map<TableName, ChangelogMarker> states) {
    Map<TableName, List<LedgerEntry>> entries = new TreeMap<>();
    if (!states.isEmpty()) {
      Map<TableName, List<LedgerEntry>> rows = new Ledger(catalog).read(session, states.keySet());
      states.forEach(
          (table, state) ->
              entries.put(
                  table,
                  CommittedEntries.of(requireNonNull(rows.get(table)), state.attempt()).entries()));
    }
    return entries;
  }

  /** The retractions of those tables that have any. */
  public static Map<TableName, Retractions> retractions(Session session, Catalog catalog) {
    Map<TableName, Retractions> all = new TreeMap<>();
    for (TableName table : new Ledger(catalog).retracting(session)) {
      catalog
          .load(Output.CHANGELOG.of(table))
          .ifPresent(
              changelog ->
                  all.put(table, TableLog.read(session, catalog, table, changelog).retractions()));
    }
    return all;
  }

  /** A table's columns and key, without its entries. */
  public static TableState columns(Catalog catalog, TableName table) {
    return state(catalog, table)
        .map(state -> state.known(List.of(), Retractions.NONE))
        .orElse(TableState.NOTHING);
  }

  private static Optional<ChangelogMarker> state(Catalog catalog, TableName table) {
    return catalog
        .load(Output.CHANGELOG.of(table))
        .filter(ChangelogMarker::isChangelog)
        .map(ChangelogMarker::of);
  }
}
