package dev.varve;

import java.time.Duration;
import java.time.ZoneId;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Another pipeline's history, which has a row for each version of a key, and how to read it. The
 * columns of dbt's snapshots, Fivetran's history mode and Varve's own histories are known by the
 * name of {@code validFrom}, and need no further options.
 *
 * @param files CSV or Parquet files, or folders of them, here or in S3
 * @param validFrom the column with the time at which a version began
 * @param validTo the column with the time at which it ended; NULL or in the future if it is open
 * @param endGap how long before the next version's start a version's end lies: zero, or as much as
 *     a day for inclusive ends. Null means zero, but stops the import if the ends look inclusive
 * @param deleted a column that is true in a row which stands for a delete
 * @param excludedColumns names or patterns of columns that are not the table's data
 * @param zone of those two columns' times where they name none; null for the table's
 * @param dryRun whether only to report what would change
 */
public record ImportOptions(
    List<String> files,
    String validFrom,
    String validTo,
    @Nullable Duration endGap,
    @Nullable String deleted,
    List<String> excludedColumns,
    @Nullable ZoneId zone,
    boolean dryRun) {
  public ImportOptions {
    files = List.copyOf(files);
    excludedColumns = List.copyOf(excludedColumns);
  }

  public static ImportOptions of(List<String> files, String validFrom, String validTo) {
    return new ImportOptions(files, validFrom, validTo, null, null, List.of(), null, false);
  }

  public ImportOptions withEndGap(@Nullable Duration value) {
    return new ImportOptions(
        files, validFrom, validTo, value, deleted, excludedColumns, zone, dryRun);
  }

  public ImportOptions withDeleted(@Nullable String value) {
    return new ImportOptions(
        files, validFrom, validTo, endGap, value, excludedColumns, zone, dryRun);
  }

  public ImportOptions withExcludedColumns(List<String> value) {
    return new ImportOptions(files, validFrom, validTo, endGap, deleted, value, zone, dryRun);
  }

  public ImportOptions withZone(@Nullable ZoneId value) {
    return new ImportOptions(
        files, validFrom, validTo, endGap, deleted, excludedColumns, value, dryRun);
  }

  public ImportOptions withDryRun(boolean value) {
    return new ImportOptions(
        files, validFrom, validTo, endGap, deleted, excludedColumns, zone, value);
  }
}
