package dev.varve.internal.command.verify;

import dev.varve.VarveException;
import dev.varve.Verification;
import dev.varve.Verification.Verdict;
import dev.varve.VerifyOptions;
import dev.varve.internal.base.sql.Session;
import dev.varve.internal.config.Config;
import dev.varve.internal.format.TableName;
import dev.varve.internal.pipeline.source.LiveSource;
import dev.varve.internal.pipeline.workspace.TableChoice;
import dev.varve.internal.pipeline.workspace.Workspace;
import dev.varve.internal.state.ledger.Ledger;
import dev.varve.internal.state.ledger.Rejects;
import dev.varve.internal.state.runs.Runs;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The verify command: checks a lake's tables, one at a time, so that each has all the memory. */
public final class Verify {
  private Verify() {}

  public static Verification execute(Config config, VerifyOptions options) {
    try (LiveSource database = options.source() ? database(config) : null) {
      return Workspace.read(config, (workspace, session) -> verify(workspace, options, database));
    }
  }

  private static LiveSource database(Config config) {
    return LiveSource.of(config)
        .orElseThrow(
            () ->
                VarveException.wrongSettings(
                    "--source needs a database to compare with. Pass the settings that name"
                        + " source.database with -c."));
  }

  private static Verification verify(
      Workspace workspace, VerifyOptions options, @Nullable LiveSource database) {
    List<TableName> tables = TableChoice.matching(workspace.sourceTables(), options.tables());
    if (options.against() != null && tables.size() != 1) {
      throw VarveException.wrongSettings(
          "--against compares one table, but %d are chosen. Name it, as in 'varve verify orders"
              + " --against export.csv'.",
          tables.size());
    }
    List<Verdict> verdicts = new ArrayList<>();
    for (TableName own : List.of(Ledger.NAME, Rejects.NAME, Runs.NAME)) {
      Findings findings = new Findings();
      findings.attempt(
          own,
          () -> workspace.catalog().load(own).ifPresent(table -> FileCheck.run(table, findings)));
      if (!findings.list().isEmpty()) {
        verdicts.add(new Verdict(own.toString(), 0, null, findings.list(), List.of()));
      }
    }
    Map<TableName, Findings> compared =
        database == null ? Map.of() : SourceChecks.run(database, workspace, tables);
    for (TableName table : tables) {
      try (Session session = workspace.session()) {
        Findings findings = compared.getOrDefault(table, new Findings());
        verdicts.add(new TableCheck(workspace, session, table, options.against(), findings).run());
      }
    }
    return new Verification(verdicts);
  }
}
