package dev.varve.internal.base.sql;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import java.io.Serializable;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * Builds what follows SELECT, and knows the names that it gives. A column is either passed on as it
 * is, or computed. No name can be given twice.
 */
public final class SelectList implements SqlPart, Serializable {
  private static final long serialVersionUID = 1L;

  /** Each column's value; empty if it is passed on. */
  private final Map<String, Sql> values = new LinkedHashMap<>();

  private SelectList() {}

  public static SelectList of(String... columns) {
    return new SelectList().and(columns);
  }

  public static SelectList of(Collection<String> columns) {
    return new SelectList().and(columns);
  }

  /** Passes on the columns that some SQL names, such as a key's aliases. */
  public static SelectList ofAliases(Collection<? extends SqlPart> aliases) {
    return of(Sql.names(aliases));
  }

  @CanIgnoreReturnValue
  public SelectList and(String... columns) {
    return and(List.of(columns));
  }

  @CanIgnoreReturnValue
  public SelectList and(Collection<String> columns) {
    columns.forEach(column -> with(column, Sql.EMPTY));
    return this;
  }

  @CanIgnoreReturnValue
  public SelectList and(SelectList more) {
    more.values.forEach(this::with);
    return this;
  }

  @CanIgnoreReturnValue
  public SelectList with(SqlPart alias, SqlPart value) {
    return with(alias.sql().name(), value);
  }

  @CanIgnoreReturnValue
  public SelectList with(String name, SqlPart value) {
    if (values.putIfAbsent(name, value.sql()) != null) {
      throw new IllegalArgumentException("Two columns are called '" + name + "'");
    }
    return this;
  }

  public List<String> names() {
    return List.copyOf(values.keySet());
  }

  /** The columns that the rows must have already. */
  List<String> passedOn() {
    return values.keySet().stream().filter(name -> valueOf(name).isEmpty()).toList();
  }

  /** Empty if the column is not computed. */
  Sql valueOf(String name) {
    return values.getOrDefault(name, Sql.EMPTY);
  }

  @Override
  public Sql sql() {
    return Sql.list(
        values.keySet(),
        name ->
            valueOf(name).isEmpty()
                ? Sql.identifier(name)
                : Sql.of("%s AS %s", valueOf(name), Sql.identifier(name)));
  }
}
