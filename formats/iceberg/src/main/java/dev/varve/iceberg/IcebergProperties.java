package dev.varve.iceberg;

import static org.apache.iceberg.util.PropertyUtil.propertyAsInt;
import static org.apache.iceberg.util.PropertyUtil.propertyAsLong;

import dev.varve.VarveException;
import dev.varve.internal.base.util.Names;
import dev.varve.internal.format.Layout;
import dev.varve.internal.format.Storage;
import java.util.List;
import java.util.Map;
import org.apache.iceberg.RowLevelOperationMode;
import org.apache.iceberg.TableProperties;

/** The table properties that Varve sets, and those that steer what it writes. */
final class IcebergProperties {
  static final int VECTORS_VERSION = 3;

  static final Map<String, String> NEW_TABLE =
      Map.of(
          TableProperties.FORMAT_VERSION, "2",
          TableProperties.METADATA_DELETE_AFTER_COMMIT_ENABLED, "true",
          TableProperties.METADATA_PREVIOUS_VERSIONS_MAX, "20",
          TableProperties.COMMIT_NUM_RETRIES, "10",
          TableProperties.COMMIT_MIN_RETRY_WAIT_MS, "20");

  private static final List<String> CODECS =
      List.of("zstd", "snappy", "gzip", "brotli", "lz4_raw", "uncompressed");

  private IcebergProperties() {}

  /** The least format version that a layout needs. A table's version never goes down. */
  static int formatVersion(Layout layout) {
    String asked = layout.properties().getOrDefault(TableProperties.FORMAT_VERSION, "2");
    if (!asked.equals("2") && !asked.equals("3")) {
      throw VarveException.failed(
          "The property format-version cannot be '%s'. Write 2 or 3.", asked);
    }
    return layout.storage().mode() == Storage.Mode.DELETION_VECTORS
        ? VECTORS_VERSION
        : propertyAsInt(layout.properties(), TableProperties.FORMAT_VERSION, 2);
  }

  static Storage storage(Map<String, String> properties, Storage asked) {
    boolean copies =
        Names.same(
            RowLevelOperationMode.COPY_ON_WRITE.modeName(),
            properties.getOrDefault(TableProperties.MERGE_MODE, ""));
    String codec =
        Names.fold(
            properties.getOrDefault(TableProperties.PARQUET_COMPRESSION, asked.compression()));
    return new Storage(
        copies ? Storage.Mode.COPY_ON_WRITE : asked.modeOr(Storage.Mode.POSITION_DELETES),
        propertyAsLong(properties, TableProperties.WRITE_TARGET_FILE_SIZE_BYTES, asked.fileBytes()),
        asked.rewriteBelow(),
        CODECS.contains(codec) ? codec : asked.compression());
  }
}
