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
import dev.varve.internal.format.DataFile;
import dev.varve.internal.format.Edit;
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
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/** Carries out a table's erasures. Every step is safe to repeat. */
public final class Eraser {
  private static final int TRIES = 5;

  private final Session session;
  private final Purge purge;
  private final Catalog catalog;
  private final Erasures erasures;
  private final TableName name;
  private final ErasureReport report;

  public Eraser(Session session, Workspace workspace, TableName name) {
    this.session = session;
    this.purge = new Purge(session, workspace, name);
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
        if (erasures.purgedAt(name, requests).isEmpty()) {
          removeEverywhere(requests.get(0));
        }
        purge.carryOut(
            requests,
            ("The keys are out of %s, but old files still hold them. Once the following is put"
                    + " right, 'varve erase %1$s --yes' or the next run finishes the erasure.")
                .formatted(name));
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
    purge.requireNoUnlistedHolder();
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
  }

  /** Fails while a service may have yet to delete the files that the latest erasure left to it. */
  public void requireNoFilesLeft(Erasure erasure) {
    purge
        .filesLeft("the erased keys")
        .ifPresent(
            notice -> {
              throw new ErasurePending(erasure, notice);
            });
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
