package dev.varve.internal.base.sql;

import java.util.List;

/** The columns by which rows are matched. They compare part by part, and NULL equals NULL. */
public interface KeyColumns {
  List<String> aliases();

  static KeyColumns of(List<String> aliases) {
    return new Plain(aliases);
  }

  /** Columns of which nothing else is known. */
  record Plain(List<String> aliases) implements KeyColumns {}

  default String list() {
    return String.join(", ", aliases());
  }

  /** The condition that two relations' rows have the same key. */
  default String equal(String left, String right) {
    // A key of one part is never NULL, and plain equality lets DuckDB skip row groups.
    String operator = aliases().size() == 1 ? " = " : " IS NOT DISTINCT FROM ";
    return Sql.all(aliases(), part -> left + "." + part + operator + right + "." + part);
  }

  /** Narrows a relation to the rows whose key is in another. */
  default String among(String rows, String keys) {
    return "(SELECT a.* FROM %s a SEMI JOIN %s b ON %s)".formatted(rows, keys, equal("a", "b"));
  }

  default String notAmong(String rows, String keys) {
    return "(SELECT a.* FROM %s a ANTI JOIN %s b ON %s)".formatted(rows, keys, equal("a", "b"));
  }
}
