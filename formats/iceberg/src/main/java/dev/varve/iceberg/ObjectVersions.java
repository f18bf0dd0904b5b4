package dev.varve.iceberg;

import dev.varve.VarveException;
import dev.varve.internal.base.store.Location;
import dev.varve.internal.base.store.Store;
import java.time.Instant;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.util.LocationUtil;
import org.jspecify.annotations.Nullable;

/** The old versions that a bucket keeps of a table's files, of which Iceberg knows nothing. */
final class ObjectVersions {
  private ObjectVersions() {}

  static void remove(
      IcebergTable table, Instant writtenBy, Supplier<Stream<TableMetadata>> everyTable) {
    TableMetadata own = table.metadata();
    for (Location folder : folders(own)) {
      try (Store store = Store.of(folder, client(table.io(), folder))) {
        if (Location.parse(own.location()).contains(folder) || !isShared(folder, own, everyTable)) {
          store.removeOldVersions(folder, writtenBy);
        } else if (store.hasOldVersions(folder, writtenBy)) {
          throw VarveException.external(
              "Old object versions are left in %s/, where those of %s cannot be told from other"
                  + " tables'. Delete the noncurrent versions there yourself.",
              folder, table.name());
        }
      }
    }
  }

  /** For a table that is gone, and had its files in the usual places. */
  static void removeBelow(FileIO io, Location table) {
    if (!table.isLocal()) {
      try (Store store = Store.of(table, client(io, table))) {
        store.removeOldVersions(table.child("data"), Instant.now());
        store.removeOldVersions(table.child(MetadataFolder.NAME), Instant.now());
      }
    }
  }

  private static boolean isShared(
      Location folder, TableMetadata own, Supplier<Stream<TableMetadata>> everyTable) {
    return everyTable
        .get()
        .filter(other -> !other.uuid().equals(own.uuid()))
        .flatMap(other -> folders(other).stream())
        .anyMatch(other -> other.contains(folder) || folder.contains(other));
  }

  /** Those in S3 to which a table writes. */
  private static List<Location> folders(TableMetadata table) {
    String location = LocationUtil.stripTrailingSlash(table.location());
    return Stream.of(
            location + "/data",
            location + "/metadata",
            table.property(TableProperties.WRITE_DATA_LOCATION, ""),
            table.property(TableProperties.WRITE_METADATA_LOCATION, ""))
        .filter(folder -> folder.matches("s3[an]?://.+"))
        .map(Location::parse)
        .distinct()
        .toList();
  }

  /** It has the catalog's endpoint and credentials. Its type is the AWS module's business. */
  private static @Nullable Object client(FileIO io, Location folder) {
    try {
      return io.getClass().getMethod("client", String.class).invoke(io, folder + "/");
    } catch (NoSuchMethodException notS3FileIO) {
      return null;
    } catch (ReflectiveOperationException e) {
      throw new IllegalStateException("Cannot reach " + folder, e);
    }
  }
}
