package dev.varve.internal.command.verify;

import static java.util.Objects.requireNonNull;

import dev.varve.Finding.Check;
import dev.varve.VarveException;
import dev.varve.internal.base.sql.Session;
import dev.varve.internal.format.TableName;
import dev.varve.internal.pipeline.source.LiveSource;
import dev.varve.internal.pipeline.source.LiveSource.LiveTable;
import dev.varve.internal.pipeline.workspace.Workspace;
import dev.varve.internal.state.changelog.TableState;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** Compares mirrors with the live database, all at one moment of it. */
final class SourceChecks {
  private SourceChecks() {}

  static Map<TableName, Findings> run(
      LiveSource database, Workspace workspace, List<TableName> tables) {
    Map<TableName, Findings> results = new HashMap<>();
    try (Session shared = workspace.session();
        LiveSource.Probe probe = database.probe(shared, workspace.catalog())) {
      Map<TableName, SourceCheck> checks = new TreeMap<>();
      for (TableName table : tables) {
        Findings findings = new Findings();
        results.put(table, findings);
        findings.attempt(
            table,
            () ->
                SourceCheck.of(shared, workspace.catalog(), table)
                    .ifPresentOrElse(
                        check -> checks.put(table, check),
                        () -> findings.note("Not compared with the database: it has no mirror.")));
      }
      Map<TableName, TableState> mirrored = new TreeMap<>();
      checks.forEach((table, check) -> mirrored.put(table, check.mirrored()));
      Map<TableName, Map<String, LiveTable>> live = probe.read(shared, mirrored);
      checks.forEach(
          (table, check) ->
              compare(
                  workspace,
                  check,
                  live.getOrDefault(table, Map.of()),
                  requireNonNull(results.get(table))));
    }
    return results;
  }

  private static void compare(
      Workspace workspace, SourceCheck check, Map<String, LiveTable> byShard, Findings findings) {
    if (byShard.isEmpty()) {
      findings.note("Not compared with the database: it is excluded, or is not there.");
    }
    byShard.forEach(
        (shard, live) -> {
          try (Session session = workspace.session()) {
            check.run(session, live, shard, findings);
          } catch (RuntimeException e) {
            findings.add(
                Check.SOURCE,
                "Cannot compare %s with the database. %s"
                    .formatted(
                        shard.isEmpty() ? "it" : "the shard " + shard, VarveException.describe(e)));
          }
        });
  }
}
