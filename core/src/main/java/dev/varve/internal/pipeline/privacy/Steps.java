package dev.varve.internal.pipeline.privacy;

import static dev.varve.internal.base.sql.Sql.number;

import dev.varve.internal.base.sql.SelectList;
import dev.varve.internal.base.sql.Sql;
import dev.varve.internal.exec.Rows;
import java.util.Collection;

/** Rows to which columns are added one after another, each under a name of its own. */
final class Steps {
  private Rows rows;
  private int added;

  Steps(Rows rows) {
    this.rows = rows;
  }

  /** Gives the name of a new column. A constant needs none. */
  Sql add(Sql value) {
    if (value.equals(Sql.TRUE) || value.equals(Sql.FALSE)) {
      return value;
    }
    return add(Sql.of("step_%s", number(added++)), value);
  }

  Sql add(Sql name, Sql value) {
    rows = rows.with(SelectList.of().with(name, value));
    return name;
  }

  void then(Rows.Step step) {
    rows = rows.map(step);
  }

  Rows rows() {
    return rows;
  }

  /** Any of some conditions, which is a constant if all are. */
  static Sql anyOf(Collection<Sql> conditions) {
    return Sql.any(
        conditions.stream().filter(condition -> !condition.equals(Sql.FALSE)).toList(),
        condition -> Sql.of("(%s)", condition));
  }
}
