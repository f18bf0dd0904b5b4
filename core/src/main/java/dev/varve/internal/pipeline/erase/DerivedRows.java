package dev.varve.internal.pipeline.erase;

import static dev.varve.internal.base.sql.Sql.literal;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.varve.VarveException;
import dev.varve.internal.base.schema.Column;
import dev.varve.internal.base.schema.Field;
import dev.varve.internal.base.schema.Renames;
import dev.varve.internal.base.schema.Schema;
import dev.varve.internal.base.sql.Relation;
import dev.varve.internal.base.sql.Session;
import dev.varve.internal.base.sql.Sql;
import dev.varve.internal.base.util.Json;
import dev.varve.internal.config.AddedColumn;
import dev.varve.internal.config.Output;
import dev.varve.internal.config.Tuning;
import dev.varve.internal.exec.Rows;
import dev.varve.internal.format.Catalog;
import dev.varve.internal.format.DataFile;
import dev.varve.internal.format.Table;
import dev.varve.internal.format.Write;
import dev.varve.internal.format.parquet.Rewriter;
import dev.varve.internal.format.parquet.Scan;
import dev.varve.internal.pipeline.fold.Fold;
import dev.varve.internal.pipeline.merge.CatchUp;
import dev.varve.internal.pipeline.merge.PlannedCommit;
import dev.varve.internal.pipeline.merge.Refold;
import dev.varve.internal.pipeline.source.Remarks;
import dev.varve.internal.pipeline.workspace.OutputTables;
import dev.varve.internal.state.changelog.BareDeletes;
import dev.varve.internal.state.changelog.Key;
import dev.varve.internal.state.changelog.OutputMarker;
import dev.varve.internal.state.changelog.TableLog;
import dev.varve.internal.state.erasures.ErasedRows;
import dev.varve.internal.state.erasures.Erasures;
import dev.varve.internal.state.ledger.InputIds;
import dev.varve.internal.state.ledger.Rejects;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;

/** Takes erased rows out of a source table's mirror and history, and out of their files. */
final class DerivedRows {
  private final Session session;
  private final Catalog catalog;
  private final TableLog log;
  private final ErasedRows erased;

  DerivedRows(Session session, Catalog catalog, TableLog log, ErasedRows erased) {
    this.session = session;
    this.catalog = catalog;
    this.log = log;
    this.erased = erased;
  }

  /**
   * For each table, one of the {@link Erasures#NOTE}s, whose {@code row} counts its erased rows.
   */
  List<Relation> notes() {
    List<Relation> notes = new ArrayList<>();
    tables()
        .forEach(
            (output, table) ->
                notes.add(
                    Relation.ofQuery(
                        Sql.of(
                            """
                            SELECT %s AS kind, NULL::BIGINT AS input, count(*) AS "row", NULL::BIGINT AS "copy",
                                   NULL::VARCHAR AS file, NULL::%s AS message
                            FROM %s WHERE %s HAVING count(*) > 0\
                            """,
                            literal(output.word()),
                            Rejects.MESSAGE,
                            rows(table, table.files()),
                            isErased(table)),
                        Erasures.NOTE)));
    return notes;
  }

  /** Takes a log from whose changelog and rejects the rows are gone. */
  void remove(Tuning tuning) {
    tables().values().forEach(this::requireTrusted);
    Optional<Rows> keys = Optional.empty();
    if (erased.leavesDeletes()) {
      new CatchUp(session, catalog, tuning, new Remarks())
          .plan(log, tables(), Set.of(), List.of(), false)
          .commits()
          .forEach(PlannedCommit::make);
      keys = alteredKeys();
      // A crash can come between their commits, so each is compared with the changelog by itself.
      for (Output output : log.settings().derived()) {
        Table table = catalog.load(output.of(log.table())).orElseThrow();
        Refold.of(session, catalog, log, output, table, keys).forEach(PlannedCommit::make);
      }
    }
    for (Map.Entry<Output, Table> table : tables().entrySet()) {
      removeFromFiles(table.getKey(), table.getValue(), keys);
    }
  }

  /** Empty for all keys: a key change hands values on, and a load's reject keeps its key alive. */
  private Optional<Rows> alteredKeys() {
    if (log.entries().stream()
        .anyMatch(
            entry ->
                Fold.linksKeys(entry)
                    || (log.timeline().loadOf(entry.id()).isPresent()
                        && entry.contents().rejected() > 0))) {
      return Optional.empty();
    }
    Key key = log.key();
    Relation bare =
        log.changelog()
            .unfiltered()
            .rows(
                InputIds.of(log.taken()),
                key.aliases(),
                List.of(AddedColumn.OP, AddedColumn.BEFORE))
            .where(BareDeletes.isOne());
    return Optional.of(Rows.in(session.keep("altered", bare.select(key.selected()))));
  }

  /** Rows that are dead are still on the disk, so they are looked through too. */
  private void removeFromFiles(Output output, Table table, Optional<Rows> altered) {
    List<DataFile> files = table.files();
    Relation onDisk = rows(table, files.stream().map(DataFile::withDeadRowsShown).toList());
    Sql dead =
        session.keep(
            "dead", Sql.of("SELECT file_no, pos FROM %s WHERE %s", onDisk, isErased(table)));
    String marker = table.marker().orElseThrow();
    if (erased.leavesDeletes() && !log.settings().derived().contains(output)) {
      // Nothing keeps this table up to date. If it is wanted again, it must be made anew.
      ObjectNode reset = Json.read(marker, ObjectNode.class).put("batch", 0);
      marker = Json.write(reset);
    } else if (erased.leavesDeletes()
        && files.stream().anyMatch(file -> !file.deletes().isEmpty())) {
      // A version of the row's next owner may have had values from an erased one.
      session.execute(
          Sql.of(
              "INSERT INTO %s SELECT file_no, pos FROM %s ANTI JOIN %s live USING (file_no, pos)",
              dead,
              altered.map(keys -> log.key().among(onDisk, keys.relation(session))).orElse(onDisk),
              rows(table, files)));
    }
    // The commit is made even without rows, to stop a merge that was planned before the erasure.
    Write write = catalog.begin(table, log.settings().layout(output).storage());
    write.commit(new Rewriter(session, write.shape()).without(files, dead), marker);
  }

  private void requireTrusted(Table table) {
    if (table.foreignChange().isPresent()) {
      throw VarveException.internal(
          "%s cannot be trusted: %s. Let 'varve rebuild %s' repair it, then erase again.",
          table.name(), table.foreignChange().get(), log.table());
    }
  }

  private Map<Output, Table> tables() {
    return OutputTables.load(catalog, log.table()).derived();
  }

  private static Relation rows(Table table, List<DataFile> files) {
    List<Field> columns = OutputMarker.of(table).columns();
    Scan scan = new Scan(table.fields(), files);
    IntStream.range(0, columns.size()).forEach(i -> scan.column(Schema.alias(i), columns.get(i)));
    return scan.relation();
  }

  /** A table that is behind has other columns than the changelog. */
  private Sql isErased(Table table) {
    Renames renames = log.schema().renames();
    List<Column> columns =
        OutputMarker.of(table).columns().stream()
            .map(
                field ->
                    new Column(renames.column(field.name()), field.type(), List.of(), List.of()))
            .toList();
    return erased.with(new Schema(columns, renames)).inRow();
  }
}
