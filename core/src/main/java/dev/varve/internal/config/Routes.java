package dev.varve.internal.config;

import dev.varve.VarveException;
import dev.varve.internal.format.TableName;
import java.io.Serializable;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Predicate;

/** Which table of the lake each origin feeds, by the tables' {@link From} settings. */
public final class Routes implements Serializable {
  private static final long serialVersionUID = 1L;

  public static final Routes NONE = new Routes(Map.of());

  private final TreeMap<TableName, From> tables;
  private final ConcurrentHashMap<TableOrigin, TableName> found = new ConcurrentHashMap<>();

  Routes(Map<TableName, From> tables) {
    this.tables = new TreeMap<>(tables);
  }

  /** The tables that have {@code from}. */
  public Set<TableName> tables() {
    return tables.keySet();
  }

  public From from(TableName table) {
    return tables.getOrDefault(table, new From(List.of()));
  }

  /** Fails if two tables ask for the origin. */
  public TableName tableOf(TableOrigin origin) {
    return tables.isEmpty()
        ? origin.tableName()
        : found.computeIfAbsent(origin, same -> askingFor(origin).orElseGet(origin::tableName));
  }

  /** The table whose {@code from} matches the origin. */
  public Optional<TableName> askingFor(TableOrigin origin) {
    List<TableName> asking = where(from -> from.matches(origin));
    if (asking.size() > 1) {
      throw VarveException.wrongSettings(
          "The 'from' of both %s and %s matches %s. An origin can feed only one table.",
          asking.get(0), asking.get(1), origin);
    }
    return asking.stream().findFirst();
  }

  /** The other tables that may get input which, without {@code from}, would go to this one. */
  public List<TableName> mayTakeFrom(TableName name) {
    return where(from -> from.mayMatch(name)).stream()
        .filter(other -> !other.equals(name))
        .toList();
  }

  private List<TableName> where(Predicate<From> test) {
    return tables.entrySet().stream()
        .filter(table -> test.test(table.getValue()))
        .map(Map.Entry::getKey)
        .toList();
  }
}
