package dev.varve.hudi;

import static java.util.stream.Collectors.joining;

import dev.varve.internal.base.schema.Field;
import dev.varve.internal.format.TableName;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Properties;
import org.apache.hudi.common.model.HoodieTableType;
import org.apache.hudi.common.model.HoodieTimelineTimeZone;
import org.apache.hudi.common.table.HoodieTableConfig;
import org.apache.hudi.common.table.HoodieTableMetaClient;
import org.apache.hudi.common.table.HoodieTableVersion;
import org.apache.hudi.keygen.constant.KeyGeneratorType;

/** The contents of a table's {@code hoodie.properties}. */
final class TableProperties {
  private TableProperties() {}

  static byte[] of(TableName name, Shape shape) {
    HoodieTableVersion version = HoodieTableVersion.fromVersionCode(shape.version().code());
    List<String> partitions = Field.names(Partitions.columns(shape));
    HoodieTableMetaClient.TableBuilder table =
        HoodieTableMetaClient.newTableBuilder()
            .setTableType(HoodieTableType.COPY_ON_WRITE)
            .setDatabaseName(name.namespace())
            .setTableName(name.name())
            .setTableVersion(version)
            .setTimelineLayoutVersion(version.getTimelineLayoutVersion().getVersion())
            .setBaseFileFormat("PARQUET")
            .setPopulateMetaFields(true)
            .setHiveStylePartitioningEnable(true)
            .setUrlEncodePartitioning(true)
            .setShouldDropPartitionColumns(false)
            .setCommitTimezone(HoodieTimelineTimeZone.UTC);
    if (!partitions.isEmpty()) {
      table.setPartitionFields(String.join(",", partitions));
    }
    if (!shape.key().isEmpty()) {
      table.setRecordKeyFields(shape.key().stream().map(StoredColumns::name).collect(joining(",")));
    }
    KeyGeneratorType generator = generator(shape.key().size(), partitions.size());
    Properties properties = table.setKeyGeneratorType(generator.name()).build();
    // Hudi 0.14 knows a key generator only by its class.
    properties.put(HoodieTableConfig.KEY_GENERATOR_CLASS_NAME.key(), generator.getClassName());
    properties.putAll(shape.properties());
    properties.put(
        HoodieTableConfig.TABLE_CHECKSUM.key(),
        String.valueOf(HoodieTableConfig.generateChecksum(properties)));
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    try {
      properties.store(out, null);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return out.toByteArray();
  }

  private static KeyGeneratorType generator(int keyColumns, int partitionColumns) {
    if (partitionColumns == 0) {
      return KeyGeneratorType.NON_PARTITION;
    }
    return keyColumns <= 1 && partitionColumns == 1
        ? KeyGeneratorType.SIMPLE
        : KeyGeneratorType.COMPLEX;
  }
}
