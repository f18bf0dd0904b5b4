package dev.varve.internal.state.changelog;

import static java.util.Objects.requireNonNull;

import dev.varve.internal.base.sql.Session;
import dev.varve.internal.config.Output;
import dev.varve.internal.format.Catalog;
import dev.varve.internal.format.TableName;
import dev.varve.internal.state.ledger.Entry;
import dev.varve.internal.state.ledger.Ledger;
import dev.varve.internal.state.ledger.Recorded;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;

/** What tables have taken, for a source that must know before it can offer them anything. */
public final class Taken {
  private Taken() {}

  /** The ledger's entries that count, for each table of the lake. */
  public static Map<TableName, List<Entry>> entries(Session session, Catalog catalog) {
    Map<TableName, LogState> states = new TreeMap<>();
    for (TableName name : catalog.tables()) {
      Output.CHANGELOG
          .sourceOf(name)
          .ifPresent(table -> state(catalog, table).ifPresent(state -> states.put(table, state)));
    }
    Map<TableName, List<Entry>> entries = new TreeMap<>();
    if (!states.isEmpty()) {
      Map<TableName, List<Entry>> rows = new Ledger(catalog).read(session, states.keySet());
      states.forEach(
          (table, state) ->
              entries.put(
                  table, Recorded.of(requireNonNull(rows.get(table)), state.attempt()).entries()));
    }
    return entries;
  }

  /** A table's columns and key, without its entries. */
  public static Known columns(Catalog catalog, TableName table) {
    return state(catalog, table).map(state -> state.known(List.of())).orElse(Known.NOTHING);
  }

  private static Optional<LogState> state(Catalog catalog, TableName table) {
    return catalog.load(Output.CHANGELOG.of(table)).filter(LogState::isChangelog).map(LogState::of);
  }
}
