package dev.varve.internal.pipeline.workspace;

import dev.varve.VarveException;
import dev.varve.internal.base.util.Names;
import dev.varve.internal.format.TableName;
import java.util.Collection;
import java.util.List;
import java.util.stream.Stream;

/** Resolves the table names that a user gives, with or without their namespaces. */
public final class TableChoice {
  private TableChoice() {}

  /** The tables with a changelog, and those that runs name but that stopped short of one. */
  public static List<TableName> known(Workspace workspace, Collection<String> inRuns) {
    return Stream.concat(workspace.sourceTables().stream(), inRuns.stream().map(TableName::parse))
        .distinct()
        .sorted()
        .toList();
  }

  /** The one table that a name means. */
  public static TableName one(Collection<TableName> known, String name) {
    List<TableName> exact =
        known.stream()
            .filter(table -> Names.same(table.toString(), name) || Names.same(table.name(), name))
            .toList();
    if (exact.isEmpty()) {
      throw TableName.unknown(name, known);
    }
    if (exact.size() > 1) {
      throw VarveException.wrongSettings(
          "Several tables are called '%s'. Add the namespace: %s.", name, exact);
    }
    return exact.get(0);
  }

  /** The tables that some names or patterns match; all for none. Each must match a table. */
  public static List<TableName> matching(Collection<TableName> known, List<String> patterns) {
    for (String pattern : patterns) {
      if (known.stream().noneMatch(table -> table.matches(pattern))) {
        throw TableName.unknown(pattern, known);
      }
    }
    return known.stream()
        .filter(table -> patterns.isEmpty() || patterns.stream().anyMatch(table::matches))
        .toList();
  }
}
