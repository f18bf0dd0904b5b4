package dev.varve.internal.pipeline.retention;

import dev.varve.internal.base.sql.Relation;
import dev.varve.internal.base.sql.Session;
import dev.varve.internal.base.sql.Sql;
import dev.varve.internal.base.util.StoredJson;
import dev.varve.internal.config.Output;
import dev.varve.internal.format.Catalog;
import dev.varve.internal.format.DataFile;
import dev.varve.internal.format.Edit;
import dev.varve.internal.format.Table;
import dev.varve.internal.format.Write;
import dev.varve.internal.format.parquet.Rewriter;
import dev.varve.internal.format.parquet.RowGroups;
import dev.varve.internal.format.parquet.Scan;
import dev.varve.internal.pipeline.merge.OutputTable;
import dev.varve.internal.state.changelog.OutputMarker;
import dev.varve.internal.state.changelog.TableLog;
import java.util.ArrayList;
import java.util.List;

/** Takes expired versions out of a history's files, and their dead rows out of a mirror's too. */
final class OutputEdit {
  private OutputEdit() {}

  /**
   * Commits it, for a table that is up to date with the log as it was before the removal.
   *
   * @param losing the {@linkplain Cuts#keys cuts} of the keys that have lost a change
   */
  static void commit(
      Session session,
      Catalog catalog,
      TableLog after,
      Output output,
      Table table,
      Relation losing) {
    List<DataFile> files =
        table.files().stream()
            .filter(file -> output == Output.HISTORY || !file.deletes().isEmpty())
            .toList();
    RowGroups.announce(session, files);
    Relation live = rows(after, output, table, files);
    List<DataFile> onDisk = files.stream().map(DataFile::withDeadRowsShown).toList();
    List<Sql> expired = new ArrayList<>();
    if (output == Output.HISTORY) {
      expired.add(among(after, live, losing, Sql.of("(until IS NULL OR valid_to <= until)")));
    }
    if (files.stream().anyMatch(file -> !file.deletes().isEmpty())) {
      // Naming a dead row has its file written again, which leaves it out.
      expired.add(
          Sql.of(
              "FROM (%s) ANTI JOIN %s USING (file_no, pos)",
              among(after, rows(after, output, table, onDisk), losing, Sql.TRUE), live));
    }
    Write write = catalog.begin(table, after.settings().layout(output).storage());
    write.commit(
        expired.isEmpty()
            ? Edit.adding(List.of())
            : new Rewriter(session, write.shape())
                .without(files, session.keep("expired", Sql.join(" UNION ALL ", expired))),
        StoredJson.write(OutputMarker.reached(after, output)));
  }

  private static Sql among(TableLog log, Relation rows, Relation losing, Sql condition) {
    return Sql.of(
        "SELECT file_no, pos FROM %s a JOIN %s b ON %s WHERE %s",
        rows, losing, Cuts.sameIdentity(log, Sql.of("a"), Sql.of("b")), condition);
  }

  private static Relation rows(TableLog log, Output output, Table table, List<DataFile> files) {
    return OutputTable.read(
        new Scan(table.fields(), files), log.schema().fields(), output, log.settings(), all -> all);
  }
}
