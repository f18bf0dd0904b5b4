package dev.varve.internal.ingest;

import dev.varve.internal.lake.Edit;
import dev.varve.internal.lake.Write;
import dev.varve.internal.ledger.Entry;
import dev.varve.internal.log.Log;
import dev.varve.internal.tasks.Rows;
import java.util.List;

/**
 * A batch whose files are written, but not committed.
 *
 * @param log as it will be after the commit
 * @param rejects for {@link Rejects#append}
 */
public record Staged(Log log, Write write, Edit edit, List<Rows> rejects) {
  public List<Entry> newEntries() {
    return log.after(log.batch() - 1);
  }
}
