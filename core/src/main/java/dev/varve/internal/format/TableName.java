package dev.varve.internal.format;

import static java.util.Comparator.comparing;

import dev.varve.VarveException;
import dev.varve.internal.base.util.Names;
import java.io.Serializable;
import java.util.Collection;
import java.util.List;
import org.apache.commons.io.FilenameUtils;

/** The name of a table in a lake, with its namespace. */
public record TableName(String namespace, String name)
    implements Comparable<TableName>, Serializable {
  /** The namespace of tables whose source gives them none. */
  public static final String MAIN = "main";

  /** The namespace of the lake's own tables. */
  public static final String VARVE = "varve";

  /** The first table of any lake, by which a lake is recognised. */
  public static final TableName LEDGER = new TableName(VARVE, "ledger");

  /** Reads {@code shop.orders}, or {@code orders} as {@code main.orders}. */
  public static TableName parse(String text) {
    int dot = text.indexOf('.');
    return dot < 0
        ? new TableName(MAIN, text)
        : new TableName(text.substring(0, dot), text.substring(dot + 1));
  }

  /** The error for a name that fits no table. It suggests one, spelt as fully as the name is. */
  public static VarveException unknown(String name, Collection<TableName> known) {
    List<String> spellings =
        known.stream().map(table -> name.contains(".") ? table.toString() : table.name()).toList();
    return VarveException.wrongSettings(
        "No table is called '%s'.%s", name, Names.suggestion(name, spellings));
  }

  public TableName withSuffix(String suffix) {
    return new TableName(namespace, name + suffix);
  }

  /** Whether a name, with or without its namespace and with any {@code *} or {@code ?}, fits. */
  public boolean matches(String pattern) {
    String wanted = Names.fold(pattern);
    return FilenameUtils.wildcardMatch(Names.fold(toString()), wanted)
        || (!pattern.contains(".") && FilenameUtils.wildcardMatch(Names.fold(name), wanted));
  }

  @Override
  public int compareTo(TableName other) {
    return comparing(TableName::namespace).thenComparing(TableName::name).compare(this, other);
  }

  @Override
  public String toString() {
    return namespace + "." + name;
  }
}
