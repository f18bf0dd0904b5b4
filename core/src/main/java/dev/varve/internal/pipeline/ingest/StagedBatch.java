package dev.varve.internal.pipeline.ingest;

import dev.varve.internal.exec.Rows;
import dev.varve.internal.format.Edit;
import dev.varve.internal.format.Write;
import dev.varve.internal.state.changelog.TableLog;
import dev.varve.internal.state.ledger.LedgerEntry;
import java.util.List;

/**
 * A batch whose files are written, but not committed.
 *
 * @param log as it will be after the commit
 * @param rejects for {@link Rejects#append}
 */
public record StagedBatch(TableLog log, Write write, Edit edit, List<Rows> rejects) {
  public List<LedgerEntry> newEntries() {
    return log.after(log.batch() - 1);
  }
}
