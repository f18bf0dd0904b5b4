package dev.varve.internal.pipeline.ingest;

import dev.varve.internal.exec.Rows;
import dev.varve.internal.format.Edit;
import dev.varve.internal.format.Write;
import dev.varve.internal.state.changelog.TableLog;
import dev.varve.internal.state.ledger.InputFields;
import dev.varve.internal.state.ledger.LedgerEntry;
import java.util.List;
import java.util.Map;

/**
 * A batch whose files are written, but not committed.
 *
 * @param log as it will be after the commit
 * @param rejects for {@link Rejects#append}
 * @param fields those of the inputs that it logs, by id
 */
public record StagedBatch(
    TableLog log, Write write, Edit edit, List<Rows> rejects, Map<Long, InputFields> fields) {

  /** The entries of the inputs that it logs, for the first time or again. */
  public List<LedgerEntry> entries() {
    return log.taken().stream().filter(entry -> fields.containsKey(entry.id())).toList();
  }
}
