package dev.varve.internal.base.sql;

import com.google.errorprone.annotations.CompileTimeConstant;
import java.io.Serializable;
import java.util.List;

/** The columns by which rows are matched. They compare part by part, and NULL equals NULL. */
public interface KeyColumns extends SqlPart, Serializable {
  List<Sql> aliases();

  static KeyColumns of(List<Sql> aliases) {
    return new Plain(aliases);
  }

  /** Columns of which nothing else is known. */
  record Plain(List<Sql> aliases) implements KeyColumns {}

  /** The aliases, separated by commas. */
  @Override
  default Sql sql() {
    return Sql.list(aliases());
  }

  /** A select list of just these columns. */
  default SelectList selected() {
    return SelectList.ofAliases(aliases());
  }

  /** The condition that two relations' rows have the same key. */
  default Sql equal(@CompileTimeConstant String left, @CompileTimeConstant String right) {
    // A key of one part is never NULL, and plain equality lets DuckDB skip row groups.
    Sql operator = aliases().size() == 1 ? Sql.of("=") : Sql.of("IS NOT DISTINCT FROM");
    Sql one = Sql.of(left);
    Sql other = Sql.of(right);
    return Sql.all(
        aliases(), part -> Sql.of("%1$s.%2$s %3$s %4$s.%2$s", one, part, operator, other));
  }

  /** Narrows a relation to the rows whose key is in another. */
  default Relation among(Relation rows, SqlPart keys) {
    return Relation.ofQuery(
        Sql.of("SELECT a.* FROM %s a SEMI JOIN %s b ON %s", rows, keys, equal("a", "b")),
        rows.columns());
  }

  default Relation notAmong(Relation rows, SqlPart keys) {
    return Relation.ofQuery(
        Sql.of("SELECT a.* FROM %s a ANTI JOIN %s b ON %s", rows, keys, equal("a", "b")),
        rows.columns());
  }
}
