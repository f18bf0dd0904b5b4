package dev.varve.internal.pipeline.erase;

import static java.util.Objects.requireNonNull;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.varve.VarveException;
import dev.varve.internal.base.sql.Session;
import dev.varve.internal.config.Output;
import dev.varve.internal.format.Catalog;
import dev.varve.internal.format.CommitConflict;
import dev.varve.internal.format.Discrepancy;
import dev.varve.internal.format.Housekeeping.FileService;
import dev.varve.internal.format.StaleRead;
import dev.varve.internal.format.Table;
import dev.varve.internal.format.TableName;
import dev.varve.internal.pipeline.workspace.OutputTables;
import dev.varve.internal.pipeline.workspace.Workspace;
import dev.varve.internal.state.changelog.ChangelogMarker;
import dev.varve.internal.state.changelog.OutputMarker;
import dev.varve.internal.state.changelog.TableLog;
import dev.varve.internal.state.erasures.Erasures;
import dev.varve.internal.state.ledger.Ledger;
import dev.varve.internal.state.ledger.Rejects;
import dev.varve.internal.state.runs.Runs;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Consumer;
import java.util.stream.Stream;

/**
 * Removes what a table's old commits, files, statistics, notes and object versions still hold, once
 * its current rows and rejects have lost it. Every step is safe to repeat.
 */
public final class Purge {
  private final Session session;
  private final Workspace workspace;
  private final Catalog catalog;
  private final Erasures erasures;
  private final TableName name;

  public Purge(Session session, Workspace workspace, TableName name) {
    this.session = session;
    this.workspace = workspace;
    this.catalog = workspace.catalog();
    this.erasures = new Erasures(session, catalog);
    this.name = name;
  }

  /**
   * Records that a purge is due once the table's changelog, mirror and history have all reached a
   * batch. Call it before that batch commits, so that no crash can lose the purge.
   */
  public void request(long batch) {
    requireNoUnlistedHolder();
    erasures.requestPurge(name, batch);
  }

  /** Carries out the requests that are due. Returns whether none is left. */
  @CanIgnoreReturnValue
  public boolean finish() {
    Map<String, Long> open = erasures.unfinishedPurges().getOrDefault(name, Map.of());
    long reached = open.values().stream().allMatch(batch -> batch == 0) ? 0 : batchReached();
    List<String> due =
        open.entrySet().stream()
            .filter(each -> each.getValue() <= reached)
            .map(Map.Entry::getKey)
            .toList();
    // Only a batch that has logged the rows again leaves ledger rows and rejects outdated.
    boolean replayed = due.stream().anyMatch(request -> requireNonNull(open.get(request)) > 0);
    if (!due.isEmpty()) {
      StaleRead.retrying(
          () -> {
            carryOut(
                due,
                replayed,
                ("Old files of %s still hold values that were removed from it. Once the following"
                        + " is put right, the next run deletes them.")
                    .formatted(name));
            return true;
          });
    }
    return due.size() == open.size();
  }

  /** The tables whose changelog has lost values that their old files may still hold. */
  public static Set<TableName> unfinished(Session session, Catalog catalog) {
    Set<TableName> tables = new TreeSet<>();
    new Erasures(session, catalog)
        .unfinishedPurges()
        .forEach(
            (table, batches) ->
                catalog
                    .load(Output.CHANGELOG.of(table))
                    .filter(
                        changelog ->
                            ChangelogMarker.of(changelog).attempt().batch()
                                >= Collections.min(batches.values()))
                    .ifPresent(any -> tables.add(table)));
    return tables;
  }

  /** Finishes the purges that a crash or a refusal has interrupted. Returns what went wrong. */
  public static List<String> resumeAll(Session session, Workspace workspace) {
    List<String> problems = new ArrayList<>();
    for (TableName table : new Erasures(session, workspace.catalog()).unfinishedPurges().keySet()) {
      try {
        new Purge(session, workspace, table).finish();
      } catch (RuntimeException e) {
        problems.add(
            "A purge of %s is unfinished: %s".formatted(table, VarveException.describe(e)));
      }
    }
    return problems;
  }

  private long batchReached() {
    OutputTables tables = OutputTables.load(catalog, name);
    ChangelogMarker state = tables.state();
    return tables.derived().values().stream()
        .mapToLong(table -> OutputMarker.of(table).batch())
        .reduce(state == null ? 0 : state.attempt().batch(), Math::min);
  }

  /**
   * Purges, and marks some requests as done.
   *
   * <p>A purge makes old versions of its own, and so does later upkeep. If each try had to delete
   * those too, a purge that waits for a lock to end would never finish.
   *
   * @param ifRefused what the error says before it lists the refusals
   */
  void carryOut(List<String> requests, String ifRefused) {
    carryOut(requests, false, ifRefused);
  }

  private void carryOut(List<String> requests, boolean replayed, String ifRefused) {
    List<TableName> more = replayed ? List.of(Ledger.NAME) : List.of();
    Optional<Instant> purged = erasures.purgedAt(name, requests);
    if (purged.isEmpty()) {
      if (replayed) {
        removeOutdatedRecords();
      }
      new Runs(catalog).forgetValues(session, name, replayed);
      forEachHolder(more, workspace::clearStaging, table -> catalog.purge(table.name()), ifRefused);
    }
    Instant writtenBy = purged.orElseGet(Instant::now);
    try {
      forEachHolder(
          more,
          () -> workspace.removeStagedVersions(writtenBy),
          table -> catalog.housekeeping(table).removeOldVersions(writtenBy),
          ifRefused);
    } catch (VarveException e) {
      if (purged.isEmpty()) {
        erasures.notePurged(name, requests);
      }
      throw e;
    }
    erasures.finish(name, requests);
  }

  private void removeOutdatedRecords() {
    TableLog log = OutputTables.load(catalog, name).soundLog(session, catalog, name);
    new Rejects(catalog)
        .removeSuperseded(session, name, log.taken(), log.retractions(), log.batch());
    new Ledger(catalog).forgetContents(session, name, log.state().replayedIn());
  }

  /** What one table refuses does not hold the others back. */
  private void forEachHolder(
      List<TableName> more, Runnable inStaging, Consumer<Table> inTable, String ifRefused) {
    List<Runnable> steps = new ArrayList<>(List.of(inStaging));
    Stream.concat(holders().stream(), more.stream().flatMap(table -> catalog.load(table).stream()))
        .forEach(table -> steps.add(() -> inTable.accept(table)));
    List<VarveException> refusals = new ArrayList<>();
    for (Runnable step : steps) {
      try {
        step.run();
      } catch (CommitConflict e) {
        throw e;
      } catch (VarveException e) {
        refusals.add(e);
      }
    }
    if (!refusals.isEmpty()) {
      throw VarveException.causedBy(
          refusals.get(0),
          "%s%n  %s",
          ifRefused,
          String.join(
              System.lineSeparator() + "  ",
              refusals.stream().map(VarveException::describe).toList()));
    }
  }

  /** The tables whose files may hold the table's values. */
  private Stream<TableName> holderNames() {
    return Stream.concat(
        Stream.of(Output.values()).map(output -> output.of(name)),
        Stream.of(Rejects.NAME, Runs.NAME));
  }

  private List<Table> holders() {
    return holderNames().flatMap(table -> catalog.load(table).stream()).toList();
  }

  /** A table that was dropped without its files would keep the values, and could come back. */
  void requireNoUnlistedHolder() {
    List<TableName> absent = holderNames().filter(table -> catalog.load(table).isEmpty()).toList();
    List<Discrepancy> unlisted =
        absent.isEmpty() ? List.of() : catalog.discrepancies(absent::contains);
    if (!unlisted.isEmpty()) {
      throw VarveException.internal(
          "The catalog does not list %s, whose files may still hold what is to go. Run 'varve"
              + " recover', or delete the folder. Then repeat the command.",
          unlisted.stream().map(Discrepancy::table).toList());
    }
  }

  /**
   * A notice, while a service may have yet to delete the files that the latest purge left to it.
   *
   * @param removed what they hold, such as "the erased keys"
   */
  public Optional<String> filesLeft(String removed) {
    List<TableName> tables = new ArrayList<>();
    FileService service = null;
    for (Table table : holders()) {
      Optional<FileService> found = catalog.housekeeping(table).fileService();
      if (found.isPresent()) {
        service = found.get();
        tables.add(table.name());
      }
    }
    if (service == null) {
      return Optional.empty();
    }
    Instant due = erasures.lastFinished(name).orElse(Instant.EPOCH).plus(service.delay());
    if (!due.isAfter(Instant.now())) {
      return Optional.empty();
    }
    return Optional.of(
        ("No snapshot of %s has %s, but the old data and manifest files of %s still"
                + " do. Only %s can delete those, and it should have by about %s. %s Varve cannot"
                + " see when they are gone, and has nothing more to do.")
            .formatted(
                name,
                removed,
                tables,
                service.name(),
                LocalDate.ofInstant(due, ZoneOffset.UTC),
                service.terms()));
  }
}
