package dev.varve.internal.pipeline.merge;

import dev.varve.internal.base.sql.Session;
import dev.varve.internal.config.Output;
import dev.varve.internal.exec.KeySet;
import dev.varve.internal.exec.Rows;
import dev.varve.internal.format.Catalog;
import dev.varve.internal.format.DataFile;
import dev.varve.internal.format.Table;
import dev.varve.internal.state.changelog.TableLog;
import java.util.List;
import java.util.Optional;

/** Plans the commit that makes a mirror or history follow changes to its changelog's old rows. */
public final class Refold {
  private Refold() {}

  /**
   * Writes only the rows that differ.
   *
   * @param table must have reached the log's batch
   * @param keys those to fold, with the key's aliases; empty for all
   */
  public static List<PlannedCommit> of(
      Session session,
      Catalog catalog,
      TableLog log,
      Output output,
      Table table,
      Optional<Rows> keys) {
    OutputTable basis = new OutputTable(catalog, log, output, table, log.batch());
    Merge merge = new Merge(session, log, List.of(basis), List.of(), false);
    if (keys.isEmpty()) {
      return new FoldAll(FoldAll.Reason.PAST_ALTERED).run(merge).result().commits();
    }
    Optional<KeySet> some =
        KeySet.ofDistinct(merge.runner(), "refolded", log.key(), List.of(keys.get()));
    if (some.isEmpty()) {
      return List.of();
    }
    List<DataFile> files = basis.files(List.of());
    Rows events = merge.runner().keep("events", some.get().among(merge.events().of(log.entries())));
    Merge.Folded folded =
        merge.fold(
            FoldInput.ofAllEvents(
                events,
                some.get().among(basis.rows(files, List.of())),
                Optional.empty(),
                1 + 2 * merge.runner().count(events)));
    return merge.write(folded.changes(), files, List.of()).commits();
  }
}
