package dev.varve.internal.command.erase;

import static java.util.Comparator.comparing;
import static java.util.Objects.requireNonNull;

import dev.varve.EraseOptions;
import dev.varve.Erasure;
import dev.varve.ErasurePending;
import dev.varve.Receipt;
import dev.varve.VarveException;
import dev.varve.internal.base.sql.Session;
import dev.varve.internal.config.Config;
import dev.varve.internal.config.Output;
import dev.varve.internal.format.Catalog;
import dev.varve.internal.format.StaleRead;
import dev.varve.internal.format.TableName;
import dev.varve.internal.pipeline.erase.Eraser;
import dev.varve.internal.pipeline.erase.Holdings;
import dev.varve.internal.pipeline.erase.Purge;
import dev.varve.internal.pipeline.workspace.OutputTables;
import dev.varve.internal.pipeline.workspace.TableChoice;
import dev.varve.internal.pipeline.workspace.TableNames;
import dev.varve.internal.pipeline.workspace.Workspace;
import dev.varve.internal.state.erasures.ErasedHashes;
import dev.varve.internal.state.erasures.ErasureFile;
import dev.varve.internal.state.erasures.Erasures;
import dev.varve.internal.state.runs.Runs;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiFunction;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The {@code erase} command. */
public final class Erase {
  private final Workspace workspace;
  private final Session session;
  private final Catalog catalog;
  private final EraseOptions options;
  private final @Nullable TableName table;
  private final List<Receipt.Table> parts = new ArrayList<>();
  private final List<String> problems = new ArrayList<>();
  private boolean byColumn;

  private Erase(Workspace workspace, Session session, EraseOptions options) {
    this.workspace = workspace;
    this.session = session;
    this.catalog = workspace.catalog();
    this.options = options;
    this.table =
        options.table() == null ? null : TableChoice.one(workspace.sourceTables(), options.table());
  }

  /** Without values it only finishes the erasures that were interrupted. */
  public static Receipt execute(Config config, EraseOptions options) {
    return execute(config, options, true);
  }

  /** For one table, in the form that release 0.1.0 had. It takes any key, seen or not. */
  public static Erasure inTable(
      Config config, String table, List<Map<String, @Nullable String>> keys, boolean dryRun) {
    Receipt receipt = execute(config, EraseOptions.from(table, keys).withDryRun(dryRun), false);
    Receipt.Table part = receipt.tables().get(0);
    Erasure erasure =
        new Erasure(
            part.table(),
            keys.size(),
            part.changelogRows(),
            part.rejects(),
            part.sources(),
            part.unreadRejects());
    if (!receipt.problems().isEmpty()) {
      throw new ErasurePending(erasure, String.join(" ", receipt.problems()));
    }
    return erasure;
  }

  private static Receipt execute(Config config, EraseOptions options, boolean checksKeys) {
    if (options.exported() != null
        && (options.table() != null
            || !options.values().isEmpty()
            || !options.onlyTables().isEmpty())) {
      throw VarveException.wrongSettings("--import takes no table and no values.");
    }
    if (!hasRequest(options) && options.dryRun()) {
      throw VarveException.wrongSettings("Name a key to erase, such as id=7.");
    }
    if (options.table() != null && !options.onlyTables().isEmpty()) {
      throw VarveException.wrongSettings("--table goes with --everywhere.");
    }
    BiFunction<Workspace, Session, Receipt> work =
        (workspace, session) -> new Erase(workspace, session, options).run(checksKeys);
    if (options.exported() != null && !options.dryRun()) {
      // The lake may be new.
      return Workspace.with(
          config,
          false,
          workspace -> {
            try (Session session = workspace.session()) {
              return work.apply(workspace, session);
            }
          });
    }
    return options.dryRun() ? Workspace.read(config, work) : Workspace.change(config, work);
  }

  /** Writes the record of erasures to a new file, and returns how many hashes it has. */
  public static long export(Config config, Path file) {
    return Workspace.read(
        config, (workspace, session) -> new ErasureFile(session, workspace.catalog()).write(file));
  }

  private static boolean hasRequest(EraseOptions options) {
    return !options.values().isEmpty() || options.exported() != null;
  }

  private Receipt run(boolean checksKeys) {
    List<Map<String, @Nullable String>> values = options.values();
    List<TableName> scope =
        table != null
            ? Stream.concat(
                    Stream.of(table),
                    RelatedTable.of(catalog, table).stream().map(RelatedTable::name))
                .toList()
            : TableChoice.matching(workspace.sourceTables(), options.onlyTables());
    List<Long> unseen = List.of();
    if (hasRequest(options)) {
      unseen = StaleRead.retrying(() -> request(scope, checksKeys));
    }
    if (!options.dryRun()) {
      carryOut(scope);
    }
    parts.sort(comparing(part -> !part.table().equals(String.valueOf(table))));
    List<Receipt.Warning> warnings =
        byColumn
            ? StaleRead.retrying(() -> scope.stream().flatMap(this::warningsOn).toList())
            : List.of();
    parts.removeIf(
        part -> !part.table().equals(String.valueOf(table)) && part.isInconclusive(warnings));
    return new Receipt(
        options.dryRun(),
        Instant.now(),
        values.stream().flatMap(one -> one.keySet().stream()).distinct().toList(),
        values.size(),
        unseen,
        List.copyOf(parts),
        warnings,
        List.copyOf(problems));
  }

  private Stream<Receipt.Warning> warningsOn(TableName name) {
    SearchGaps gaps =
        new SearchGaps(
            name,
            requireNonNull(OutputTables.load(catalog, name).state()),
            GivenValues.column(options.values()));
    Optional<Receipt.Table> searched =
        parts.stream().filter(part -> part.table().equals(name.toString())).findFirst();
    return Stream.of(
            gaps.unsearchable()
                .or(
                    () ->
                        searched
                            .filter(Receipt.Table::foundNothing)
                            .flatMap(none -> gaps.hashed())),
            searched.flatMap(part -> gaps.otherSpellings(session, catalog, options.values())),
            gaps.nested())
        .flatMap(Optional::stream);
  }

  /** Previews or records it. Returns the numbers of the values that were never seen. */
  private List<Long> request(List<TableName> scope, boolean checksKeys) {
    parts.clear();
    problems.clear();
    Request request =
        options.exported() != null
            ? Request.carried(session, catalog, scope, options.exported())
            : table != null
                ? Request.inTable(session, catalog, table, options.values())
                : Request.byColumn(
                    session,
                    catalog,
                    scope,
                    options.values(),
                    options.onlyTables().isEmpty(),
                    Map.of());
    problems.addAll(request.problems());
    byColumn = options.exported() == null && !request.isOfKeys();
    boolean checks =
        options.dryRun() || (!options.evenIfUnseen() && (checksKeys || !request.isOfKeys()));
    List<TableName> readable = new ArrayList<>();
    for (TableName holder : checks ? request.holders() : List.<TableName>of()) {
      try {
        Holdings holdings = request.in(holder);
        readable.add(holder);
        if (options.dryRun()) {
          parts.add(holdings.preview());
        }
      } catch (VarveException damaged) {
        if (holder.equals(table) || StaleRead.mayExplain(damaged)) {
          throw damaged;
        }
        if (options.dryRun()) {
          problems.add(
              "%s cannot be searched: %s".formatted(holder, VarveException.describe(damaged)));
        }
      }
    }
    List<Long> unseen = checks ? request.unseenIn(readable) : List.of();
    if (options.dryRun()) {
      return unseen;
    }
    if (!unseen.isEmpty()) {
      throw VarveException.wrongSettings(
          "%s Nothing was erased. If it is right, pass --even-if-unseen.",
          Receipt.describeUnseen(unseen, options.values().size()));
    }
    if (table == null && options.onlyTables().isEmpty()) {
      requestPurgeOfStopped();
    }
    request.record();
    return unseen;
  }

  /** What one table refuses does not hold the others back. */
  private void carryOut(List<TableName> scope) {
    StaleRead.retrying(
        () -> {
          new ErasedHashes(session, catalog).seal();
          return true;
        });
    Map<TableName, List<String>> open = new Erasures(session, catalog).unfinished();
    open.keySet().retainAll(scope);
    if (open.isEmpty() && !hasRequest(options)) {
      repeatNotice();
    }
    open.forEach(
        (name, requests) -> {
          Eraser eraser = new Eraser(session, workspace, name);
          try {
            if (eraser.carryOut(requests)) {
              parts.add(eraser.receipt(requests));
              eraser.filesLeft().ifPresent(problems::add);
            }
          } catch (RuntimeException e) {
            if (name.equals(table)) {
              throw e;
            }
            problems.add(
                "The erasure in %s is unfinished: %s".formatted(name, VarveException.describe(e)));
          }
        });
    for (TableName name : new Erasures(session, catalog).unfinishedPurges().keySet()) {
      // The purges of the table of erasures, and those of requestPurgeOfStopped.
      if (catalog.load(Output.CHANGELOG.of(name)).isEmpty()) {
        try {
          new Purge(session, workspace, name).finish();
        } catch (VarveException e) {
          problems.add(VarveException.describe(e));
        }
      }
    }
  }

  /** A table that stopped short of its first commit has no rows, but the reason can quote some. */
  private void requestPurgeOfStopped() {
    Runs.latest(session, new Runs(catalog).table().relation()).keySet().stream()
        .map(TableName::parse)
        .filter(name -> TableNames.unfit(name).isEmpty())
        .filter(name -> catalog.load(Output.CHANGELOG.of(name)).isEmpty())
        .forEach(name -> new Purge(session, workspace, name).request(0));
  }

  /** There is nothing to do, unless a service has yet to delete an erasure's files. */
  private void repeatNotice() {
    Optional<String> notice =
        table == null ? Optional.empty() : new Eraser(session, workspace, table).filesLeft();
    if (notice.isEmpty()) {
      throw VarveException.wrongSettings(
          "Name a key to erase, such as id=7. No erasure%s is unfinished.",
          table == null ? "" : " in " + table);
    }
    problems.add(notice.get());
    parts.add(new Receipt.Table(String.valueOf(table), 0, 0, 0, 0, 0, List.of(), List.of()));
  }
}
