package dev.varve.internal.pipeline.erase;

import dev.varve.Receipt;
import dev.varve.VarveException;
import dev.varve.internal.base.sql.Session;
import dev.varve.internal.base.util.StoredJson;
import dev.varve.internal.config.Output;
import dev.varve.internal.format.Catalog;
import dev.varve.internal.format.Edit;
import dev.varve.internal.format.StaleRead;
import dev.varve.internal.format.Table;
import dev.varve.internal.format.TableName;
import dev.varve.internal.pipeline.workspace.OutputTables;
import dev.varve.internal.pipeline.workspace.Workspace;
import dev.varve.internal.state.changelog.ChangelogMarker;
import dev.varve.internal.state.changelog.TableLog;
import dev.varve.internal.state.erasures.ErasedHashes;
import dev.varve.internal.state.erasures.ErasedRows;
import dev.varve.internal.state.erasures.Erasures;
import dev.varve.internal.state.erasures.NamedField;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;

/** Carries out a table's erasures. Every step is safe to repeat. */
public final class Eraser {
  private final Session session;
  private final Workspace workspace;
  private final Catalog catalog;
  private final Erasures erasures;
  private final TableName name;
  private final Purge purge;

  public Eraser(Session session, Workspace workspace, TableName name) {
    this.session = session;
    this.workspace = workspace;
    this.catalog = workspace.catalog();
    this.erasures = new Erasures(session, catalog);
    this.name = name;
    this.purge = new Purge(session, workspace, name);
  }

  /** Finishes the erasures that a crash has interrupted. Returns what went wrong. */
  public static List<String> resumeAll(Session session, Workspace workspace) {
    new ErasedHashes(session, workspace.catalog()).seal();
    return resume(session, workspace, table -> true);
  }

  /** Carries out those that a run's own input has called for. Returns what went wrong. */
  public static List<String> sweepAll(Session session, Workspace workspace) {
    Set<TableName> due = new Erasures(session, workspace.catalog()).awaitingSweep();
    return due.isEmpty() ? List.of() : resume(session, workspace, due::contains);
  }

  private static List<String> resume(
      Session session, Workspace workspace, Predicate<TableName> wanted) {
    List<String> problems = new ArrayList<>();
    Map<TableName, List<String>> open = new Erasures(session, workspace.catalog()).unfinished();
    open.keySet().removeIf(wanted.negate());
    open.forEach(
        (table, requests) -> {
          try {
            Eraser eraser = new Eraser(session, workspace, table);
            if (eraser.carryOut(requests)) {
              eraser.filesLeft().ifPresent(problems::add);
            }
          } catch (RuntimeException e) {
            problems.add(
                "An erasure in %s is unfinished: %s".formatted(table, VarveException.describe(e)));
          }
        });
    return problems;
  }

  /** Returns false if the table only had to learn of them, since it lacks their columns. */
  public boolean carryOut(List<String> requests) {
    return StaleRead.retrying(
        () -> {
          if (erasures.areNotices(name, requests) && tookNotice(requests)) {
            erasures.finish(name, requests);
            return false;
          }
          if (erasures.purgedAt(name, requests).isEmpty()) {
            purge.requireNoUnlistedHolder();
            new Holdings(session, catalog, name, this::erased)
                .remove(erasures, requests.get(0), workspace.tuning());
          }
          purge.carryOut(
              requests,
              ("The keys are out of %s, but old files still hold them. Once the following is put"
                      + " right, 'varve erase %1$s --yes' or the next run finishes the erasure.")
                  .formatted(name));
          return true;
        });
  }

  /** What some requests have removed so far. */
  public Receipt.Table receipt(List<String> requests) {
    return StaleRead.retrying(
        () -> {
          TableLog log = TableLog.read(session, catalog, name, changelog());
          return Receipts.of(
              session,
              catalog,
              log,
              session.keep("notes", erasures.notes(name, requests)),
              erased(log.state()));
        });
  }

  /**
   * A notice, while a service may have yet to delete the files that the latest erasure left to it.
   */
  public Optional<String> filesLeft() {
    return purge.filesLeft("the erased keys");
  }

  /**
   * Marks the changelog, which also makes a batch in flight start again. Returns false if the table
   * has gained one of the columns meanwhile.
   */
  private boolean tookNotice(List<String> requests) {
    OutputTables.load(catalog, name).requireSoundChangelog();
    Table changelog = changelog();
    ChangelogMarker state = ChangelogMarker.of(changelog);
    if (erasures.columnsOf(requests).stream()
        .anyMatch(
            column -> new NamedField(column, state.schema(), state.tableSettings()).exists())) {
      return false;
    }
    catalog
        .begin(changelog, state.tableSettings().layout(Output.CHANGELOG).storage())
        .commit(Edit.adding(List.of()), StoredJson.write(state.withErasures()));
    return true;
  }

  private Table changelog() {
    return catalog.load(Output.CHANGELOG.of(name)).orElseThrow();
  }

  private ErasedRows erased(ChangelogMarker state) {
    return new ErasedHashes(session, catalog).of(name, state);
  }
}
