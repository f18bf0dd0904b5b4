package dev.varve;

import java.util.List;

/**
 * Choices for one run.
 *
 * @param dryRun do all the work and report every problem, but write nothing to the lake
 * @param tables names or patterns of the tables to run; empty for all
 * @param acceptedLoads tables whose held reload is to be applied as it is
 * @param acceptedGaps tables that may go on although messages of theirs are gone from Kafka
 * @param truncated tables whose files have vanished because the source table was truncated
 * @param acceptedSources tables that now come from another server or database
 */
public record RunOptions(
    boolean dryRun,
    List<String> tables,
    List<String> acceptedLoads,
    List<String> acceptedGaps,
    List<String> truncated,
    List<String> acceptedSources) {
  public RunOptions {
    tables = List.copyOf(tables);
    acceptedLoads = List.copyOf(acceptedLoads);
    acceptedGaps = List.copyOf(acceptedGaps);
    truncated = List.copyOf(truncated);
    acceptedSources = List.copyOf(acceptedSources);
  }

  public static RunOptions defaults() {
    return new RunOptions(false, List.of(), List.of(), List.of(), List.of(), List.of());
  }

  public RunOptions withDryRun(boolean value) {
    return new RunOptions(value, tables, acceptedLoads, acceptedGaps, truncated, acceptedSources);
  }

  public RunOptions withTables(List<String> value) {
    return new RunOptions(dryRun, value, acceptedLoads, acceptedGaps, truncated, acceptedSources);
  }

  public RunOptions withAcceptedLoads(List<String> value) {
    return new RunOptions(dryRun, tables, value, acceptedGaps, truncated, acceptedSources);
  }

  public RunOptions withAcceptedGaps(List<String> value) {
    return new RunOptions(dryRun, tables, acceptedLoads, value, truncated, acceptedSources);
  }

  public RunOptions withTruncated(List<String> value) {
    return new RunOptions(dryRun, tables, acceptedLoads, acceptedGaps, value, acceptedSources);
  }

  public RunOptions withAcceptedSources(List<String> value) {
    return new RunOptions(dryRun, tables, acceptedLoads, acceptedGaps, truncated, value);
  }
}
