package dev.varve.internal.command.verify;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.groupingBy;

import dev.varve.Finding.Check;
import dev.varve.Verification.Verdict;
import dev.varve.internal.base.sql.Session;
import dev.varve.internal.exec.TaskRunner;
import dev.varve.internal.format.Table;
import dev.varve.internal.format.TableName;
import dev.varve.internal.pipeline.merge.CatchUp;
import dev.varve.internal.pipeline.workspace.OutputLag;
import dev.varve.internal.pipeline.workspace.OutputTables;
import dev.varve.internal.pipeline.workspace.Workspace;
import dev.varve.internal.state.changelog.OutputMarker;
import dev.varve.internal.state.changelog.TableLog;
import dev.varve.internal.state.erasures.Erasures;
import dev.varve.internal.state.expiries.Expiries;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** All checks of one source table. Rows are compared only where their files are sound. */
final class TableCheck {
  private final Workspace workspace;
  private final Session session;
  private final TableName name;
  private final @Nullable Path against;
  private final Findings findings;
  private long changes;
  private @Nullable Long liveRows;

  TableCheck(
      Workspace workspace,
      Session session,
      TableName name,
      @Nullable Path against,
      Findings findings) {
    this.findings = findings;
    this.workspace = workspace;
    this.session = session;
    this.name = name;
    this.against = against;
  }

  Verdict run() {
    TaskRunner.of(session).about(name.toString());
    findings.attempt(name, this::check);
    return new Verdict(name.toString(), changes, liveRows, findings.list(), findings.notes());
  }

  private void check() {
    OutputTables tables = OutputTables.load(workspace.catalog(), name);
    Table changelog = requireNonNull(tables.changelog());
    List<OutputLag> readable = new ArrayList<>();
    for (OutputLag lag : OutputLag.of(name, tables)) {
      Table table = lag.table();
      if (table == null) {
        lag.caveat().ifPresent(caveat -> findings.add(Check.FILES, caveat));
      } else if (FileCheck.run(table, findings)) {
        lag.caveat().ifPresent(findings::note);
        readable.add(lag);
      }
    }
    if (!FileCheck.run(changelog, findings)) {
      return;
    }
    TableLog log = TableLog.read(session, workspace.catalog(), name, changelog);
    Map<Long, Long> lost = new Expiries(session, workspace.catalog(), name).lostRows(log.state());
    new Erasures(session, workspace.catalog())
        .rowsByInput(log)
        .forEach((input, rows) -> lost.merge(input, rows, Long::sum));
    changes = LedgerCheck.run(session, log, changelog, lost, findings);
    if (!CatchUp.isPossible(log.schema(), log.settings()) && against == null) {
      liveRows = 0L;
      return;
    }
    try {
      recompute(log, readable.stream().filter(lag -> follows(log, lag)).toList());
    } catch (RuntimeException e) {
      throw against == null ? e : SourceProtection.told(e, log);
    }
    if (!findings.list().isEmpty()
        && readable.stream()
            .anyMatch(lag -> OutputMarker.of(requireNonNull(lag.table())).followsEarlierOrder())) {
      findings.note(
          "An earlier release made %1$s. 'varve rebuild %1$s' applies today's rules."
              .formatted(name));
    }
  }

  /** A table that is behind is held to the batches that it has seen. */
  private void recompute(TableLog log, List<OutputLag> lags) {
    Map<Long, List<OutputLag>> byBatch =
        new TreeMap<>(lags.stream().collect(groupingBy(OutputLag::batch)));
    ExportedTable export =
        against == null ? null : ExportedTable.read(session, log, against, findings);
    List<OutputLag> current = requireNonNullElse(byBatch.remove(log.batch()), List.of());
    liveRows = new Recomputation(session, log, findings).compare(current, export);
    byBatch.forEach(
        (batch, behind) ->
            new Recomputation(session, log.asOf(batch), findings).compare(behind, null));
  }

  /** Whether the table's rows can be expected to be what this log gives. */
  private boolean follows(TableLog log, OutputLag lag) {
    OutputMarker outputMarker = OutputMarker.of(requireNonNull(lag.table()));
    List<String> rules = outputMarker.changedRules(log, lag.output());
    String problem = null;
    if (!outputMarker.log().equals(log.state().attempt().log())
        || outputMarker.batch() > log.batch()) {
      problem = "holds input that the changelog lacks. Restore the changelog";
    } else if (!rules.isEmpty()) {
      problem =
          "was made with other settings for: %s. Apply them with 'varve rebuild %s'"
              .formatted(String.join(", ", rules), name);
    } else if (outputMarker.precedesRemovalIn(log.state())) {
      problem = "still holds expired rows, and cannot be compared before the next run";
    } else if (lag.isBehind() && !log.schema().fields().containsAll(outputMarker.columns())) {
      problem = "is behind a change of type or name, and cannot be compared before the next run";
    }
    if (problem == null && !log.remembers(outputMarker.batch())) {
      problem =
          "is further behind than the ledger can look back, and cannot be compared before the next"
              + " run";
    }
    if (problem != null) {
      findings.add(Check.PROGRESS, lag.name() + " " + problem + ".");
    }
    return problem == null;
  }
}
