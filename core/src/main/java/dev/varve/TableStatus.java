package dev.varve;

import com.fasterxml.jackson.annotation.JsonValue;
import dev.varve.internal.base.util.Names;
import java.time.Instant;
import java.util.List;
import java.util.function.ToLongFunction;
import org.jspecify.annotations.Nullable;

/**
 * The state of one source table.
 *
 * @param late whether it misses {@link StatusOptions#maxLag}
 * @param rows live ones; null if there is neither mirror nor history to count them in
 * @param newestChange of those applied, by the source's clock; null if none carries a time
 * @param lagSeconds from then until now
 * @param rejects its rows in {@code varve.rejects}
 * @param lastRun the last that had something to record; it names pending files and held loads
 * @param problems what needs attention, as sentences
 * @param schemaChanges the latest few, oldest first
 * @param computeDollars its share of the runs since {@link Status#since}
 */
public record TableStatus(
    String table,
    State state,
    boolean late,
    @Nullable Long rows,
    @Nullable Instant newestChange,
    @Nullable Double lagSeconds,
    long rejects,
    @Nullable TableRun lastRun,
    List<String> problems,
    List<SchemaChange> schemaChanges,
    List<FileHealth> files,
    double computeDollars,
    double storageDollarsPerMonth) {
  public TableStatus {
    problems = List.copyOf(problems);
    schemaChanges = List.copyOf(schemaChanges);
    files = List.copyOf(files);
  }

  /** The first that applies. */
  public enum State {
    /** Its metadata or its ledger rows cannot be read. */
    DAMAGED,
    /** A reload needs to be accepted, or waits for parts. */
    HELD,
    STOPPED,
    /** A file cannot be read. */
    PENDING,
    /** The mirror or the history does not reflect the changelog. */
    BEHIND,
    /**
     * It holds a change that is stamped in the future, and so outranks later ones, or changes that
     * an earlier release put in another order.
     */
    MISDATED,
    LATE,
    OK;

    @JsonValue
    public String word() {
      return Names.fold(name());
    }
  }

  /** A column that was added, renamed or given another type. */
  public record SchemaChange(Instant at, String change) {}

  /**
   * The live files of a mirror, a history or a changelog.
   *
   * @param smallFiles data files under 8 MB
   * @param rows live ones
   * @param deadRows that readers have to skip; an estimate, as is {@code rows}, if another engine
   *     marked them
   */
  public record FileHealth(
      String table,
      long dataFiles,
      long smallFiles,
      long deleteFiles,
      long bytes,
      long rows,
      long deadRows) {}

  public long total(ToLongFunction<FileHealth> measure) {
    return files.stream().mapToLong(measure).sum();
  }

  /** The part of its stored rows that is dead, from 0 to 1. */
  public double deadShare() {
    long dead = total(FileHealth::deadRows);
    return dead == 0 ? 0 : (double) dead / (dead + total(FileHealth::rows));
  }
}
