package dev.varve.internal.pipeline.erase;

import static java.util.Objects.requireNonNull;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.varve.Erasure;
import dev.varve.ErasurePending;
import dev.varve.VarveException;
import dev.varve.internal.base.schema.Column;
import dev.varve.internal.base.schema.Field;
import dev.varve.internal.base.schema.Schema;
import dev.varve.internal.base.sql.Relation;
import dev.varve.internal.base.sql.SelectList;
import dev.varve.internal.base.sql.Session;
import dev.varve.internal.base.sql.Sql;
import dev.varve.internal.base.util.StoredJson;
import dev.varve.internal.config.AddedColumn;
import dev.varve.internal.config.Output;
import dev.varve.internal.exec.Rows;
import dev.varve.internal.format.Catalog;
import dev.varve.internal.format.CommitConflict;
import dev.varve.internal.format.DataFile;
import dev.varve.internal.format.Discrepancy;
import dev.varve.internal.format.Edit;
import dev.varve.internal.format.Housekeeping.FileService;
import dev.varve.internal.format.NewFile;
import dev.varve.internal.format.StaleRead;
import dev.varve.internal.format.Table;
import dev.varve.internal.format.TableName;
import dev.varve.internal.format.Write;
import dev.varve.internal.format.parquet.Rewriter;
import dev.varve.internal.format.parquet.RowGroups;
import dev.varve.internal.format.parquet.Scan;
import dev.varve.internal.pipeline.fold.SplitKeyChanges;
import dev.varve.internal.pipeline.workspace.OutputTables;
import dev.varve.internal.pipeline.workspace.Workspace;
import dev.varve.internal.state.changelog.Changelog;
import dev.varve.internal.state.changelog.ChangelogMarker;
import dev.varve.internal.state.changelog.OutputMarker;
import dev.varve.internal.state.changelog.TableLog;
import dev.varve.internal.state.erasures.ErasedKeys;
import dev.varve.internal.state.erasures.Erasures;
import dev.varve.internal.state.ledger.Rejects;
import dev.varve.internal.state.ledger.SystemTable;
import dev.varve.internal.state.runs.Runs;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Carries out a table's erasures. Every step is safe to repeat. */
public final class Eraser {
  private static final int TRIES = 5;

  private final Session session;
  private final Workspace workspace;
  private final Catalog catalog;
  private final Erasures erasures;
  private final TableName name;
  private final ErasureReport report;

  public Eraser(Session session, Workspace workspace, TableName name) {
    this.session = session;
    this.workspace = workspace;
    this.catalog = workspace.catalog();
    this.erasures = new Erasures(session, catalog);
    this.name = name;
    this.report = new ErasureReport(session, catalog, name);
  }

  /** Finishes the erasures that a crash has interrupted. Returns what went wrong. */
  public static List<String> resumeAll(Session session, Workspace workspace) {
    List<String> problems = new ArrayList<>();
    new Erasures(session, workspace.catalog())
        .unfinished()
        .forEach(
            (table, requests) -> {
              try {
                new Eraser(session, workspace, table).carryOut(requests, 0);
              } catch (ErasurePending e) {
                problems.add(VarveException.describe(e));
              } catch (RuntimeException e) {
                problems.add(
                    "An erasure in %s is unfinished: %s"
                        .formatted(table, VarveException.describe(e)));
              }
            });
    return problems;
  }

  @CanIgnoreReturnValue
  public Erasure carryOut(List<String> requests, long keys) {
    for (int tries = 1; ; tries++) {
      try {
        Optional<Instant> purged = erasures.purgedAt(name, requests);
        if (purged.isPresent()) {
          removeOldVersions(purged.get());
        } else {
          removeEverywhere(requests.get(0));
          purge(requests);
        }
        erasures.finish(name, requests);
        TableLog log =
            TableLog.read(
                session, catalog, name, catalog.load(Output.CHANGELOG.of(name)).orElseThrow());
        Erasure erasure = report.of(log, erasures.lostRows(log, requests), keys);
        requireNoFilesLeft(erasure);
        return erasure;
      } catch (RuntimeException e) {
        if (tries == TRIES || !StaleRead.mayExplain(e)) {
          throw e;
        }
      }
    }
  }

  /** The changelog's commit comes first: it makes any batch in flight start again, and filter. */
  private void removeEverywhere(String request) {
    requireNoUnlistedHolder();
    ErasedKeys keys = erasures.keys(name);
    OutputTables tables = OutputTables.load(catalog, name);
    tables.requireSoundChangelog();
    Table changelog = requireNonNull(tables.changelog());
    ChangelogMarker state = requireNonNull(tables.state());
    removeFromChangelog(
        changelog,
        state,
        keys,
        request,
        tables.derived().values().stream()
            .mapToLong(table -> OutputMarker.of(table).batch())
            .min()
            .orElse(Long.MAX_VALUE));
    OutputTables.load(catalog, name)
        .derived()
        .forEach((output, table) -> removeFromDerived(table, state, output, keys));

    SystemTable rejects = new Rejects(catalog).table();
    report.countRejects(
        report.isErasedReject(keys, state), erased -> rejects.replace(session, erased, null));
    new Runs(catalog).forgetValues(session, name);
  }

  /**
   * A purge makes old versions of its own, and so does later upkeep. If each try had to delete
   * those too, an erasure that waits for a lock to end would never finish.
   */
  private void purge(List<String> requests) {
    forEachHolder(workspace::clearStaging, table -> catalog.purge(table.name()));
    try {
      removeOldVersions(Instant.now());
    } catch (VarveException e) {
      erasures.notePurged(name, requests);
      throw e;
    }
  }

  private void removeOldVersions(Instant writtenBy) {
    forEachHolder(
        () -> workspace.removeStagedVersions(writtenBy),
        table -> catalog.housekeeping(table).removeOldVersions(writtenBy));
  }

  /** What one table refuses does not hold the others back. */
  private void forEachHolder(Runnable inStaging, Consumer<Table> inTable) {
    List<Runnable> steps = new ArrayList<>(List.of(inStaging));
    holders().forEach(table -> steps.add(() -> inTable.accept(table)));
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
          "The keys are out of %s, but old files still hold them. Once the following is put right,"
              + " 'varve erase %1$s --yes' or the next run finishes the erasure.%n  %s",
          name,
          String.join(
              System.lineSeparator() + "  ",
              refusals.stream().map(VarveException::describe).toList()));
    }
  }

  /** The tables whose files may hold the keys. */
  private Stream<TableName> holderNames() {
    return Stream.concat(
        Stream.of(Output.values()).map(output -> output.of(name)),
        Stream.of(Rejects.NAME, Runs.NAME));
  }

  private List<Table> holders() {
    return holderNames().flatMap(table -> catalog.load(table).stream()).toList();
  }

  /** A table that was dropped without its files would keep the keys, and could come back. */
  private void requireNoUnlistedHolder() {
    List<TableName> absent = holderNames().filter(table -> catalog.load(table).isEmpty()).toList();
    List<Discrepancy> unlisted =
        absent.isEmpty() ? List.of() : catalog.discrepancies(absent::contains);
    if (!unlisted.isEmpty()) {
      throw VarveException.internal(
          "The catalog does not list %s, whose files may still hold the keys. Run 'varve recover',"
              + " or delete the folder. Then 'varve erase %s --yes' or the next run finishes the"
              + " erasure.",
          unlisted.stream().map(Discrepancy::table).toList(), name);
    }
  }

  /** Fails while a service may have yet to delete the files that the latest erasure left to it. */
  public void requireNoFilesLeft(Erasure erasure) {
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
      return;
    }
    Instant due = erasures.lastFinished(name).orElse(Instant.EPOCH).plus(service.delay());
    if (due.isAfter(Instant.now())) {
      throw new ErasurePending(
          erasure,
          ("No snapshot of %s has the erased keys, but the old data and manifest files of %s still"
                  + " do. Only %s can delete those, and it should have by about %s. %s Varve cannot"
                  + " see when they are gone, and has nothing more to do.")
              .formatted(
                  name,
                  tables,
                  service.name(),
                  LocalDate.ofInstant(due, ZoneOffset.UTC),
                  service.terms()));
    }
  }

  /**
   * Superseded rows go too, since a cut line can hold a person's data under half of their key.
   *
   * @param applied the batch that mirror and history have reached. They need a superseded row until
   *     they have lost it
   */
  private void removeFromChangelog(
      Table changelog, ChangelogMarker state, ErasedKeys keys, String request, long applied) {
    Schema schema = state.schema();
    TableLog log = TableLog.read(session, catalog, name, changelog);
    Sql superseded = SupersededRows.unneeded(session, log, applied);
    List<DataFile> files = changelog.files();
    RowGroups.announce(session, files);
    Relation logged =
        SplitKeyChanges.paired(log, log.entries(), Changelog.of(changelog, state).rowsOf(files))
            .where(
                Sql.of(
                    "%s OR %s OR %s",
                    keys.inRow(schema),
                    keys.inOldKey(schema, AddedColumn.BEFORE.alias()),
                    superseded));
    Relation touched =
        session.keep(
            "touched",
            logged
                .with(
                    SelectList.of()
                        .with("op", Sql.of("_op"))
                        .with("old", Sql.of("_before"))
                        .with("unavailable", Sql.of("_unavailable"))
                        .with("as_written", Sql.of("_as_written")))
                .without("_op", "_before", "_unavailable", "_as_written"));
    Relation completed = Heirs.completed(session, log, touched.where(Sql.of("NOT %s", superseded)));
    Relation kept =
        session.keep("kept", keys.scrub(schema, state.tableSettings().key(), completed));
    Sql lost =
        Sql.of(
            "SELECT _input AS input, %s::BIGINT AS batch, _row AS \"row\" FROM %s ANTI JOIN %s"
                + " USING (file_no, pos)",
            Sql.number(state.attempt().batch()), touched, kept);
    if (session.count(Sql.of("(%s)", lost)) > 0) {
      erasures.noteRows(name, request, lost);
    }
    Map<AddedColumn, Sql> added = new EnumMap<>(AddedColumn.class);
    state.added().forEach(column -> added.put(column, column.alias()));
    added.putAll(
        Map.of(
            AddedColumn.OP,
            Sql.of("op"),
            AddedColumn.BEFORE,
            Sql.of("old"),
            AddedColumn.UNAVAILABLE,
            Sql.of("unavailable"),
            AddedColumn.AS_WRITTEN,
            Sql.of("as_written")));
    Write write =
        catalog.begin(changelog, state.tableSettings().layout(Output.CHANGELOG).storage());
    Edit edit = new Rewriter(session, write.shape()).without(files, touched.sql());
    List<NewFile> rewritten = new ArrayList<>(edit.added());
    rewritten.addAll(Changelog.write(session, write.shape(), state, added, Rows.in(kept)));
    write.commit(
        new Edit(rewritten, edit.removed(), Map.of()), StoredJson.write(state.withErasures()));
  }

  /** Rows that are dead are still on the disk, so they are looked through too. */
  private void removeFromDerived(
      Table table, ChangelogMarker state, Output output, ErasedKeys keys) {
    List<Field> columns = OutputMarker.of(table).columns();
    Schema own =
        new Schema(
            columns.stream()
                .map(
                    field ->
                        new Column(
                            state.schema().renames().column(field.name()),
                            field.type(),
                            List.of(),
                            List.of()))
                .toList(),
            state.schema().renames());
    List<DataFile> files = table.files();
    Scan scan = new Scan(table.fields(), files.stream().map(DataFile::withDeadRowsShown).toList());
    IntStream.range(0, columns.size()).forEach(i -> scan.column(Schema.alias(i), columns.get(i)));
    Sql dead =
        session.keep(
            "dead",
            Sql.of("SELECT file_no, pos FROM %s WHERE %s", scan.relation(), keys.inRow(own)));
    if (table.foreignChange().isPresent()) {
      throw VarveException.internal(
          "%s cannot be trusted: %s. Let 'varve rebuild %s' repair it, then erase again.",
          table.name(), table.foreignChange().get(), name);
    }
    // The commit is made even without rows, to stop a merge that was planned before the erasure.
    Write write = catalog.begin(table, state.tableSettings().layout(output).storage());
    write.commit(
        new Rewriter(session, write.shape()).without(files, dead), table.marker().orElseThrow());
  }
}
