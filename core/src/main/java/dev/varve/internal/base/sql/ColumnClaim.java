package dev.varve.internal.base.sql;

import java.io.Serializable;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/**
 * The columns that a {@link Relation} was declared to have, yet to be compared with DuckDB's own.
 * Claims are made only while Java's assertions are on, as they are in tests. They travel with the
 * SQL, and a session checks them before it runs a statement.
 *
 * @param form the same for claims that differ only in numbers and literals. One of each is checked
 */
record ColumnClaim(String from, List<String> columns, long form) implements Serializable {
  private static final boolean ENABLED = ColumnClaim.class.desiredAssertionStatus();
  private static final Set<Long> CONFIRMED = ConcurrentHashMap.newKeySet();

  /** The same SQL, which claims to have some columns. */
  static Sql on(Sql sql, boolean isQuery, List<String> columns) {
    if (!ENABLED) {
      return sql;
    }
    long form = formOf(sql.text(), columns);
    return CONFIRMED.contains(form)
        ? sql
        : sql.claiming(new ColumnClaim(isQuery ? "(" + sql + ")" : sql.text(), columns, form));
  }

  void check(Statement statement) throws SQLException {
    if (CONFIRMED.contains(form)) {
      return;
    }
    List<String> actual = new ArrayList<>();
    try (ResultSet described = statement.executeQuery("DESCRIBE FROM " + from)) {
      while (described.next()) {
        actual.add(described.getString(1));
      }
    }
    if (!actual.equals(columns)) {
      throw new AssertionError(
          "Declared " + columns + ", but DuckDB finds " + actual + ": " + from);
    }
    CONFIRMED.add(form);
  }

  private static long formOf(String text, List<String> columns) {
    long hash = columns.hashCode();
    boolean inLiteral = false;
    for (int i = 0; i < text.length(); i++) {
      char next = text.charAt(i);
      inLiteral ^= next == '\'';
      if (!inLiteral && !Character.isDigit(next)) {
        hash = 1_000_003 * hash + next;
      }
    }
    return hash;
  }
}
