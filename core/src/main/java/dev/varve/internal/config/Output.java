package dev.varve.internal.config;

import dev.varve.internal.base.util.Names;
import dev.varve.internal.format.TableName;
import java.util.Optional;

/** The three tables that Varve keeps for a source table. */
public enum Output {
  CHANGELOG("__changes"),
  HISTORY("__history"),
  MIRROR("");

  private final String suffix;

  Output(String suffix) {
    this.suffix = suffix;
  }

  public TableName of(TableName source) {
    return source.withSuffix(suffix);
  }

  /** The source table, if the name is one that this output would have. */
  public Optional<TableName> sourceOf(TableName table) {
    String name = table.name();
    return name.endsWith(suffix)
        ? Optional.of(
            new TableName(table.namespace(), name.substring(0, name.length() - suffix.length())))
        : Optional.empty();
  }

  public String word() {
    return Names.fold(name());
  }
}
