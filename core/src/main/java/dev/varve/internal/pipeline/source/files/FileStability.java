package dev.varve.internal.pipeline.source.files;

import dev.varve.internal.base.util.Micros;
import dev.varve.internal.format.TableName;
import dev.varve.internal.state.ledger.Origin.Stamp;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * What a watch remembers of its last listing: which files are being written, and which tables are
 * idle.
 */
final class FileStability {
  /** A file that has been left alone this long needs no second look. */
  private static final long LONG_AGO = Micros.of(Duration.ofMinutes(1));

  private Map<String, Stamp> lastListing = Map.of();
  private Map<String, Stamp> listing = new HashMap<>();
  private Map<TableName, List<SourceFile>> settled = new HashMap<>();
  private Set<TableName> unfinished = Set.of();

  /** Whether a file may still be growing. Ask once a round for every file. */
  boolean isBeingWritten(SourceFile file) {
    if (file.handle().isAtomic()) {
      return false;
    }
    listing.put(file.path(), file.stamp());
    Stamp last = lastListing.get(file.path());
    return last == null
        ? file.stamp().modified() > Micros.now() - LONG_AGO
        : !last.equals(file.stamp());
  }

  /** Whether a table has the same files as when it last took all there was. */
  boolean isIdle(TableName table, List<SourceFile> files, boolean beingWritten) {
    return files.equals(beingWritten ? settled.remove(table) : settled.put(table, files))
        && !beingWritten;
  }

  /** The tables that have taken all that there was at some listing. */
  Set<TableName> settled() {
    return Set.copyOf(settled.keySet());
  }

  /** The tables that had trouble in the last round. */
  Set<TableName> unfinished() {
    return unfinished;
  }

  void roundEnded(Set<TableName> unfinished) {
    this.unfinished = unfinished;
    lastListing = listing;
    listing = new HashMap<>();
    settled.keySet().removeAll(unfinished);
  }

  void forgetTables() {
    settled = new HashMap<>();
  }
}
