package dev.varve.internal.base.sql;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import java.io.Serializable;
import java.util.Collection;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Rows that a query can read: what follows FROM, with the names of its columns. Its SQL carries the
 * remote files that it reads.
 *
 * <p>One is declared from SQL and a list of columns, which tests compare with DuckDB's own (see
 * {@link ColumnClaim}). The operations here make others from it, and work their columns out.
 *
 * <pre>{@code
 * Relation.ofQuery(Sql.of("SELECT 1 AS id, 'Ann' AS name"), "id", "name")
 *     .where(Sql.of("id > 0"))
 *     .with(SelectList.of().with("initial", Sql.of("name[1]")))
 *     .without("name")
 * }</pre>
 */
public final class Relation implements SqlPart, Serializable {
  private static final long serialVersionUID = 1L;

  private final Sql body;

  /** Whether the body is a query, which needs brackets to follow FROM. */
  private final boolean isQuery;

  private final List<String> columns;

  private Relation(Sql body, boolean isQuery, List<String> columns) {
    this.body = body;
    this.isQuery = isQuery;
    this.columns = List.copyOf(columns);
  }

  /** Declares the columns of a table, or of a call such as {@code read_parquet}. */
  public static Relation ofTable(Sql table, List<String> columns) {
    return new Relation(ColumnClaim.on(table, false, columns), false, columns);
  }

  /** Declares the columns of a query. */
  public static Relation ofQuery(SqlPart query, List<String> columns) {
    return new Relation(ColumnClaim.on(query.sql(), true, columns), true, columns);
  }

  public static Relation ofQuery(SqlPart query, String... columns) {
    return ofQuery(query, List.of(columns));
  }

  /** The rows of at least one relation. All must have the same columns, in the same order. */
  public static Relation union(List<Relation> all) {
    Relation first = all.get(0);
    all.forEach(first::requireSameColumns);
    return all.size() == 1
        ? first
        : new Relation(
            Sql.unionAll(all.stream().map(Relation::query).toList()), false, first.columns);
  }

  /** In order, without quotes. */
  public List<String> columns() {
    return columns;
  }

  /** What follows FROM. */
  @Override
  public Sql sql() {
    return isQuery ? Sql.of("(%s)", body) : body;
  }

  /** The query of all its rows. */
  public Sql query() {
    return isQuery ? body : Sql.of("FROM %s", body);
  }

  public Relation where(SqlPart condition) {
    return new Relation(Sql.of("FROM %s WHERE %s", this, condition), true, columns);
  }

  /** The same columns, without rows. */
  public Relation none() {
    return limit(0);
  }

  /** At most so many of its rows, whichever they are. */
  public Relation limit(long rows) {
    return new Relation(Sql.of("FROM %s LIMIT %s", this, Sql.number(rows)), true, columns);
  }

  public Relation select(String... names) {
    return select(SelectList.of(names));
  }

  public Relation select(SelectList list) {
    require(list.passedOn());
    return new Relation(Sql.of("SELECT %s FROM %s", list, this), true, list.names());
  }

  /** Adds any number of columns at the end. Each value can use those before it. */
  public Relation with(SelectList more) {
    return more.names().isEmpty()
        ? this
        : new Relation(
            Sql.of("SELECT *, %s FROM %s", more, this),
            true,
            SelectList.of(columns).and(more).names());
  }

  /** One row for each group: the columns that it is grouped by, then some aggregates. */
  public Relation groupedBy(List<String> groups, SelectList aggregates) {
    require(groups);
    SelectList all = SelectList.of(groups).and(aggregates);
    return new Relation(
        Sql.of("SELECT %s FROM %s GROUP BY %s", all, this, SelectList.of(groups)),
        true,
        all.names());
  }

  /** One row for each group: the columns that it is grouped by, then {@code n}, its row count. */
  public Relation countedBy(String... groups) {
    return groupedBy(List.of(groups), SelectList.of().with("n", Sql.of("count(*)")));
  }

  /** Gives a column other values. */
  public Relation replacing(String name, SqlPart value) {
    require(List.of(name));
    return new Relation(
        Sql.of("SELECT * REPLACE (%s AS %s) FROM %s", value, Sql.identifier(name), this),
        true,
        columns);
  }

  public Relation without(String... names) {
    return without(List.of(names));
  }

  public Relation without(Collection<String> names) {
    if (names.isEmpty()) {
      return this;
    }
    require(names);
    Set<String> left = Set.copyOf(names);
    return new Relation(
        Sql.of("SELECT * EXCLUDE (%s) FROM %s", Sql.list(names, Sql::identifier), this),
        true,
        columns.stream().filter(column -> !left.contains(column)).toList());
  }

  /** Fails with the name of the first of some columns that it lacks. */
  @CanIgnoreReturnValue
  public Relation require(Collection<String> names) {
    return require(names, "The rows");
  }

  @CanIgnoreReturnValue
  Relation require(Collection<String> names, String subject) {
    Set<String> present = Set.copyOf(columns);
    for (String name : names) {
      if (!present.contains(name)) {
        throw new IllegalArgumentException(
            subject + " lack the column '" + name + "'. They have " + columns);
      }
    }
    return this;
  }

  /** A union and an insert match columns by position. */
  void requireSameColumns(Relation other) {
    if (!other.columns.equals(columns)) {
      throw new IllegalArgumentException(
          "Cannot put rows of " + other.columns + " with rows of " + columns);
    }
  }

  /** The table into which its rows have been copied. */
  Relation keptAs(Sql table) {
    return new Relation(table, false, columns);
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof Relation relation
        && relation.body.equals(body)
        && relation.columns.equals(columns);
  }

  @Override
  public int hashCode() {
    return body.hashCode();
  }

  @Override
  public String toString() {
    return sql().text();
  }
}
