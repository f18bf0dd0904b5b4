package dev.varve.internal.base.sql;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import java.io.Serializable;
import java.util.List;
import java.util.Set;

/** The columns that one kind of row has, which one step gives and the next takes. */
public final class RowShape implements Serializable {
  private static final long serialVersionUID = 1L;

  private final String kind;
  private final SelectList columns;

  /**
   * Declares a shape.
   *
   * @param kind what such rows are called, in the plural
   * @param columns in order. One that is given a value has that as its default
   */
  public RowShape(String kind, SelectList columns) {
    this.kind = kind;
    this.columns = SelectList.of().and(columns);
  }

  public List<String> columns() {
    return columns.names();
  }

  /** The shape of rows that have more columns at the end. */
  public RowShape and(String... more) {
    return new RowShape(kind, SelectList.of().and(columns).and(more));
  }

  /** Fails with the name of a column that the rows lack. They may have others too. */
  @CanIgnoreReturnValue
  public Relation check(Relation rows) {
    return rows.require(columns(), "The " + kind);
  }

  /** Declares that a query gives just these columns. */
  public Relation of(SqlPart query) {
    return Relation.ofQuery(query, columns());
  }

  /**
   * Makes rows of this shape from others. A column that is not given has its default, or is passed
   * on if it has none.
   */
  public Relation select(Relation rows, SelectList given) {
    Set<String> named = Set.copyOf(given.names());
    SelectList all = SelectList.of();
    columns()
        .forEach(name -> all.with(name, (named.contains(name) ? given : columns).valueOf(name)));
    return rows.select(all).require(named, "The " + kind);
  }
}
