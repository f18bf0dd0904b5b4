package dev.varve.internal.pipeline.drop;

import static dev.varve.internal.base.sql.Sql.literal;
import static java.util.stream.Collectors.collectingAndThen;
import static java.util.stream.Collectors.toList;

import dev.varve.Drop;
import dev.varve.ErrorCategory;
import dev.varve.VarveException;
import dev.varve.internal.base.sql.Session;
import dev.varve.internal.base.sql.Sql;
import dev.varve.internal.config.Output;
import dev.varve.internal.format.Catalog;
import dev.varve.internal.format.CommitConflict;
import dev.varve.internal.format.Removal;
import dev.varve.internal.format.StaleRead;
import dev.varve.internal.format.TableName;
import dev.varve.internal.pipeline.workspace.TableNames;
import dev.varve.internal.pipeline.workspace.Workspace;
import dev.varve.internal.state.changelog.TableLog;
import dev.varve.internal.state.drops.Drops;
import dev.varve.internal.state.erasures.Erasures;
import dev.varve.internal.state.expiries.Expiries;
import dev.varve.internal.state.ledger.ImportMark;
import dev.varve.internal.state.ledger.Ledger;
import dev.varve.internal.state.ledger.OffsetRange;
import dev.varve.internal.state.ledger.Rejects;
import dev.varve.internal.state.ledger.SystemTable;
import dev.varve.internal.state.runs.Runs;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/**
 * Drops a source table. Every step is safe to repeat.
 *
 * <p>Nothing shows whether the process that made an unfinished request is still alive, so another
 * may finish that request and start the table anew while the first is still deleting. The first
 * then finds its request finished, and drops the table again: it may have damaged the new one.
 */
public final class Dropper {
  private static final int TRIES = 5;

  private final Session session;
  private final Catalog catalog;
  private final Drops drops;
  private final TableName name;
  private final Sql ofTable;

  public Dropper(Session session, Workspace workspace, TableName name) {
    this.session = session;
    this.catalog = workspace.catalog();
    this.drops = new Drops(catalog);
    this.name = name;
    this.ofTable = Sql.of("table_name = %s", literal(name.toString()));
  }

  /** Finishes the drops that began by some time and were interrupted. Returns what went wrong. */
  public static List<String> resumeAll(
      Session session, Workspace workspace, List<Drops.Request> requests, Instant begunBy) {
    Map<TableName, List<String>> unfinished = new LinkedHashMap<>();
    requests.stream()
        .filter(request -> !request.finished() && !request.begunAt().isAfter(begunBy))
        .forEach(
            request ->
                unfinished
                    .computeIfAbsent(request.table(), table -> new ArrayList<>())
                    .add(request.id()));
    List<String> problems = new ArrayList<>();
    unfinished.forEach(
        (table, ids) -> {
          try {
            new Dropper(session, workspace, table).carryOut(ids);
          } catch (RuntimeException e) {
            problems.add(VarveException.describe(e));
          }
        });
    return problems;
  }

  /** What would go. It fails if the table cannot be dropped. */
  public Drop preview() {
    new Ledger(catalog).table().requireUnchanged();
    List<String> tables = new ArrayList<>();
    List<String> notes = new ArrayList<>();
    long files = 0;
    long bytes = 0;
    for (TableName table : tables()) {
      Removal removal = catalog.removal(table);
      files += removal.files();
      bytes += removal.bytes();
      if (removal.finding() == Removal.Finding.OWN_TABLE) {
        tables.add(table.toString());
      } else if (removal.finding() == Removal.Finding.FOREIGN_TABLE) {
        notes.add("Varve did not make %s, and leaves it alone.".formatted(table));
      }
    }
    Sql imported = Sql.of("%s AND starts_with(file, %s)", ofTable, literal(ImportMark.PREFIX));
    if (session.count(new Ledger(catalog).table().relation().where(imported)) > 0) {
      notes.add("It has imported history, which no run brings back.");
    }
    return new Drop(
        name.toString(),
        true,
        tables,
        files,
        bytes,
        count(new Ledger(catalog).table()),
        count(new Rejects(catalog).table()),
        notes);
  }

  /**
   * Drops the table under a request of its own.
   *
   * @param interrupted earlier requests for the table, which end with this one
   */
  public void carryOut(Collection<String> interrupted) {
    List<String> refusals;
    try {
      refusals = removeAndFinish(interrupted);
    } catch (RuntimeException e) {
      throw VarveException.causedBy(
          e,
          "The drop of %s is unfinished; 'varve drop %1$s' or the next run goes on with it. %s",
          name,
          VarveException.describe(e));
    }
    if (!refusals.isEmpty()) {
      throw VarveException.external(
          "%s has been dropped, but old files may still hold its rows. Once the following is put"
              + " right, 'varve drop %1$s' removes them, and the table too if a run has made it"
              + " anew.%n  %s",
          name, String.join(System.lineSeparator() + "  ", refusals));
    }
  }

  private List<String> removeAndFinish(Collection<String> interrupted) {
    for (int tries = 0; tries < TRIES; tries++) {
      String request = drops.begin(session, name, takenOffsets());
      List<String> refusals = new ArrayList<>();
      if (removeAll(request, refusals)) {
        drops.finish(
            session, name, Stream.concat(interrupted.stream(), Stream.of(request)).toList());
        return refusals;
      }
    }
    throw new CommitConflict(name, new IllegalStateException("Others kept finishing the drop"));
  }

  /** Returns false as soon as another process has finished the request. */
  private boolean removeAll(String request, List<String> refusals) {
    List<Runnable> steps = new ArrayList<>();
    steps.add(() -> new Runs(catalog).table().replace(session, ofTable, null));
    for (TableName table : tables()) {
      steps.add(
          () -> {
            Removal removal = catalog.removal(table);
            removal.work().run();
            unlessRefused(removal.removeOldVersions(), refusals);
          });
    }
    steps.add(() -> new Rejects(catalog).table().replace(session, ofTable, null));
    steps.add(() -> new Ledger(catalog).table().replace(session, ofTable, null));
    for (TableName quoting : List.of(Rejects.NAME, Runs.NAME)) {
      steps.add(() -> unlessRefused(() -> purge(quoting), refusals));
    }
    steps.add(() -> new Erasures(session, catalog).tableDropped(name));
    steps.add(() -> new Expiries(session, catalog, name).tableDropped());
    for (Runnable step : steps) {
      StaleRead.retrying(
          () -> {
            step.run();
            return true;
          });
      if (drops.read(session).stream()
          .anyMatch(found -> found.id().equals(request) && found.finished())) {
        return false;
      }
    }
    return true;
  }

  /** The old files of a table that quotes the source's values hold them still. */
  private void purge(TableName shared) {
    catalog.purge(shared);
    catalog
        .load(shared)
        .ifPresent(table -> catalog.housekeeping(table).removeOldVersions(Instant.now()));
  }

  /**
   * A lock or a tag can keep old files for years, and must not keep the table from starting anew.
   */
  private static void unlessRefused(Runnable step, List<String> refusals) {
    try {
      step.run();
    } catch (VarveException e) {
      if (StaleRead.mayExplain(e)) {
        throw e;
      }
      refusals.add(VarveException.describe(e));
    }
  }

  /**
   * The changelog goes last, so that no table outlasts what it was made from. A name that a run has
   * refused has no tables, and those under it are another's.
   */
  private List<TableName> tables() {
    return TableNames.unfit(name).isPresent()
        ? List.of()
        : Stream.of(Output.MIRROR, Output.HISTORY, Output.CHANGELOG)
            .map(output -> output.of(name))
            .toList();
  }

  private List<OffsetRange> takenOffsets() {
    try {
      return catalog.load(Output.CHANGELOG.of(name)).stream()
          .flatMap(changelog -> TableLog.read(session, catalog, name, changelog).entries().stream())
          .flatMap(entry -> entry.origin().offsets().stream())
          .collect(collectingAndThen(toList(), OffsetRange::merged));
    } catch (VarveException e) {
      // A table that is damaged can be dropped too.
      if (e.category() == ErrorCategory.EXTERNAL) {
        throw e;
      }
      return List.of();
    }
  }

  private long count(SystemTable table) {
    return session.count(Sql.of("%s WHERE %s", table.relation(), ofTable));
  }
}
