package dev.varve.delta;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import java.nio.file.FileAlreadyExistsException;
import java.time.Instant;
import java.util.List;
import java.util.Locale;

/** Writes a table's checkpoints, which spare readers the commits before them. */
final class Checkpoints {
  private Checkpoints() {}

  static boolean isDue(DeltaTable table) {
    return table.listing().commitsSinceCheckpoint()
        >= DeltaProperties.checkpointInterval(table.definition());
  }

  /** Makes sure that the version has one, and that readers are sent to no earlier one. */
  static void ensure(DeltaTable table) {
    if (!table.listing().hasCheckpoint(table.version())) {
      write(table, Instant.now().minus(DeltaProperties.tombstoneLife(table.definition())));
      point(table);
    } else if (table
        .listing()
        .find(String.format(Locale.ROOT, "%020d.checkpoint.parquet", table.version()))
        .isPresent()) {
      point(table);
    }
  }

  /** One that names no removed file. False if the version has another already. */
  static boolean writeWithoutTombstones(DeltaTable table) {
    boolean written = write(table, Instant.ofEpochMilli(Long.MAX_VALUE));
    point(table);
    return written;
  }

  @CanIgnoreReturnValue
  private static boolean write(DeltaTable table, Instant removedSince) {
    return table
        .log()
        .attempt(
            "checkpoint",
            () -> {
              try {
                Kernel.checkpoint(table.engine(), table.snapshot(), removedSince);
                return true;
              } catch (FileAlreadyExistsException e) {
                return false;
              }
            });
  }

  private static void point(DeltaTable table) {
    if (table.version() >= table.listing().lastCheckpoint()) {
      // On a local disk, Hadoop would hold the new pointer to the checksum of the one that it
      // wrote.
      table
          .listing()
          .find("._last_checkpoint.crc")
          .ifPresent(file -> table.log().delete(List.of(file.location())));
      table
          .log()
          .run(
              "checkpoint",
              () ->
                  Kernel.pointAtCheckpoint(
                      table.engine(), table.snapshot(), table.entries().size()));
    }
  }
}
