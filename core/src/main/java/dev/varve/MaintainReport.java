package dev.varve;

import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What upkeep did, or with {@code dryRun} would do. */
public record MaintainReport(boolean dryRun, List<Table> tables, List<Expiry> expiries) {
  public MaintainReport {
    tables = List.copyOf(tables);
    expiries = List.copyOf(expiries);
  }

  public MaintainReport(boolean dryRun, List<Table> tables) {
    this(dryRun, tables, List.of());
  }

  /**
   * What {@code keep_history} has removed from a source table.
   *
   * @param horizon the time before which the versions had ended
   * @param changes rows of the changelog
   */
  public record Expiry(String table, Instant horizon, long versions, long changes, long rejects) {}

  /**
   * The work on one table of the lake.
   *
   * @param indexFilesTidied manifests merged, and delete files dropped that applied to nothing
   * @param problem why the work stopped early, if it did
   */
  public record Table(
      String table,
      long filesCompacted,
      long bytesCompacted,
      long deadRowsRemoved,
      long indexFilesTidied,
      long commitsExpired,
      long orphansRemoved,
      @Nullable String problem) {}

  public ExitStatus exitStatus() {
    return tables.stream().anyMatch(table -> table.problem() != null)
        ? ExitStatus.FAILED
        : ExitStatus.DONE;
  }
}
