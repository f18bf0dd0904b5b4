package dev.varve;

import java.util.List;

/**
 * What {@link Varve#drop} removed, or in a dry run would remove.
 *
 * @param table the source table's full name
 * @param tables those of its mirror, history and changelog of which the lake had anything
 * @param files in those tables' folders
 * @param notes on what was left alone
 */
public record Drop(
    String table,
    boolean dryRun,
    List<String> tables,
    long files,
    long bytes,
    long ledgerRows,
    long rejects,
    List<String> notes) {
  public Drop {
    tables = List.copyOf(tables);
    notes = List.copyOf(notes);
  }
}
