package dev.varve.internal.command.verify;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.groupingBy;

import dev.varve.Finding.Check;
import dev.varve.Verification.Verdict;
import dev.varve.internal.base.sql.Session;
import dev.varve.internal.exec.Engine;
import dev.varve.internal.format.Table;
import dev.varve.internal.format.TableName;
import dev.varve.internal.pipeline.merge.Derivation;
import dev.varve.internal.pipeline.workspace.Snapshot;
import dev.varve.internal.pipeline.workspace.Standing;
import dev.varve.internal.pipeline.workspace.Workspace;
import dev.varve.internal.state.changelog.Log;
import dev.varve.internal.state.changelog.Progress;
import dev.varve.internal.state.erasures.Erasures;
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
    Engine.of(session).about(name.toString());
    findings.attempt(name, this::check);
    return new Verdict(name.toString(), changes, liveRows, findings.list(), findings.notes());
  }

  private void check() {
    Snapshot tables = Snapshot.load(workspace.catalog(), name);
    Table changelog = requireNonNull(tables.changelog());
    List<Standing> readable = new ArrayList<>();
    for (Standing standing : Standing.of(name, tables)) {
      Table table = standing.table();
      if (table == null) {
        standing.caveat().ifPresent(caveat -> findings.add(Check.FILES, caveat));
      } else if (FileCheck.run(table, findings)) {
        standing.caveat().ifPresent(findings::note);
        readable.add(standing);
      }
    }
    if (!FileCheck.run(changelog, findings)) {
      return;
    }
    Log log = Log.read(session, workspace.catalog(), name, changelog);
    changes =
        LedgerCheck.run(
            session,
            log,
            changelog,
            new Erasures(session, workspace.catalog()).rowsByInput(log, List.of()),
            findings);
    if (!Derivation.isPossible(log.schema(), log.settings()) && against == null) {
      liveRows = 0L;
      return;
    }
    recompute(log, readable.stream().filter(standing -> follows(log, standing)).toList());
  }

  /** A table that is behind is held to the batches that it has seen. */
  private void recompute(Log log, List<Standing> standings) {
    Map<Long, List<Standing>> byBatch =
        new TreeMap<>(standings.stream().collect(groupingBy(Standing::batch)));
    Export export = against == null ? null : Export.read(session, log, against, findings);
    List<Standing> current = requireNonNullElse(byBatch.remove(log.batch()), List.of());
    liveRows = new Recomputation(session, log, findings).compare(current, export);
    byBatch.forEach(
        (batch, behind) ->
            new Recomputation(session, log.asOf(batch), findings).compare(behind, null));
  }

  /** Whether the table's rows can be expected to be what this log gives. */
  private boolean follows(Log log, Standing standing) {
    Progress progress = Progress.of(requireNonNull(standing.table()));
    List<String> rules = progress.changedRules(log, standing.output());
    String problem = null;
    if (!progress.log().equals(log.state().attempt().log()) || progress.batch() > log.batch()) {
      problem = "holds input that the changelog lacks. Restore the changelog";
    } else if (!rules.isEmpty()) {
      problem =
          "was made with other settings for: %s. Apply them with 'varve rebuild %s'"
              .formatted(String.join(", ", rules), name);
    } else if (standing.isBehind() && !log.schema().fields().containsAll(progress.columns())) {
      problem = "is behind a change of type or name, and cannot be compared before the next run";
    }
    if (problem == null
        && log.entries().stream().anyMatch(entry -> entry.straddles(progress.batch()))) {
      problem =
          "is further behind than the ledger can look back, and cannot be compared before the next"
              + " run";
    }
    if (problem != null) {
      findings.add(Check.PROGRESS, standing.name() + " " + problem + ".");
    }
    return problem == null;
  }
}
