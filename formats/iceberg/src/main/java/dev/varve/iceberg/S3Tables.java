package dev.varve.iceberg;

import dev.varve.internal.format.Housekeeping.FileService;
import java.time.Duration;

/** Amazon S3 Tables, whose files can be written and read, but neither listed nor deleted. */
final class S3Tables {
  static final FileService SERVICE =
      new FileService(
          "S3 Tables",
          Duration.ofDays(3 + 10),
          "That is the default of the table bucket's unreferenced file removal (unreferencedDays 3,"
              + " then nonCurrentDays 10); check that it is on with 'aws s3tables"
              + " get-table-bucket-maintenance-configuration'.");

  private S3Tables() {}

  /** AWS reserves the suffix, so it tells such a table behind any catalog. */
  static boolean holds(IcebergTable table) {
    return table.metadata().location().matches("s3[an]?://[^/]+--table-s3(/.*)?");
  }
}
