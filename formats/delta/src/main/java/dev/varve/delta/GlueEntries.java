package dev.varve.delta;

import dev.varve.Recovery;
import dev.varve.aws.GlueTables;
import dev.varve.internal.format.LakeAccess;
import dev.varve.internal.format.TableName;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import software.amazon.awssdk.services.glue.model.Column;
import software.amazon.awssdk.services.glue.model.StorageDescriptor;

/**
 * Registers Delta tables in Glue. Athena and Spark take only the place from there, and read the
 * log.
 */
final class GlueEntries implements AutoCloseable {
  private static final Map<String, String> PARAMETERS =
      Map.of("table_type", "DELTA", "spark.sql.sources.provider", "delta");

  private final GlueTables glue;
  private final Map<TableName, GlueTables.Entry> registered = new ConcurrentHashMap<>();

  GlueEntries(LakeAccess lake) {
    this.glue = GlueTables.open(lake, "Delta");
  }

  /** For a new table. An earlier one of its name may have been dropped by another process. */
  void requireFree(DeltaLog log) {
    registered.remove(log.name());
    glue.requireFree(log.name(), log.folder());
  }

  void remove(DeltaLog log) {
    registered.remove(log.name());
    glue.remove(log.name(), log.folder(), PARAMETERS);
  }

  void register(DeltaTable table) {
    GlueTables.Entry entry = entry(table);
    if (!entry.equals(registered.get(table.name()))) {
      glue.register(entry);
      registered.put(table.name(), entry);
    }
  }

  Recovery recover(List<TableName> tables, LakeAccess lake) {
    return glue.recover(tables, lake);
  }

  @Override
  public void close() {
    glue.close();
  }

  private static GlueTables.Entry entry(DeltaTable table) {
    List<String> partitioning = table.definition().partitionColumns();
    Map<String, Column> columns = new LinkedHashMap<>();
    table
        .shownFields()
        .forEach(field -> columns.put(field.name(), GlueTables.column(field.name(), field.type())));
    List<Column> keys = partitioning.stream().map(columns::get).filter(Objects::nonNull).toList();
    partitioning.forEach(columns::remove);
    String location = table.log().folder().text();
    // Not Parquet's formats: with those, Hive would read the folder's dead files too.
    StorageDescriptor storage =
        StorageDescriptor.builder()
            .location(location)
            .columns(columns.values())
            .inputFormat("org.apache.hadoop.mapred.SequenceFileInputFormat")
            .outputFormat("org.apache.hadoop.hive.ql.io.HiveSequenceFileOutputFormat")
            .serdeInfo(
                serde ->
                    serde
                        .serializationLibrary("org.apache.hadoop.hive.serde2.lazy.LazySimpleSerDe")
                        .parameters(Map.of("serialization.format", "1", "path", location)))
            .build();
    return new GlueTables.Entry(table.name(), storage, keys, PARAMETERS);
  }
}
