package dev.varve.hudi;

import dev.varve.Recovery;
import dev.varve.aws.GlueTables;
import dev.varve.internal.base.schema.Field;
import dev.varve.internal.format.LakeAccess;
import dev.varve.internal.format.TableName;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;
import org.apache.hudi.common.util.PartitionPathEncodeUtils;
import software.amazon.awssdk.services.glue.model.Column;
import software.amazon.awssdk.services.glue.model.StorageDescriptor;

/** Registers Hudi tables in Glue. Athena takes their columns and their partitions from there. */
final class GlueRegistry implements AutoCloseable {
  private static final Map<String, String> PARAMETERS =
      Map.of("spark.sql.sources.provider", "hudi");

  /** Partitions leave Glue only with a purge or a new partitioning, so those date the rest. */
  private record Registered(
      GlueTables.Entry table, Set<String> partitions, long purge, String partitionedSince) {
    boolean covers(Registered other) {
      return table.equals(other.table)
          && purge == other.purge
          && partitionedSince.equals(other.partitionedSince)
          && partitions.containsAll(other.partitions);
    }
  }

  private final GlueTables glue;
  private final Map<TableName, Registered> registered = new ConcurrentHashMap<>();

  GlueRegistry(LakeAccess lake) {
    this.glue = GlueTables.open(lake, "Hudi");
  }

  void remove(TableFolder folder) {
    registered.remove(folder.name());
    glue.remove(folder.name(), folder.location(""), PARAMETERS);
  }

  /** For a new table. An earlier one of its name may have been dropped by another process. */
  void requireFree(TableFolder folder) {
    registered.remove(folder.name());
    glue.requireFree(folder.name(), folder.location(""));
  }

  /** For a commit that is being published, which no other can follow meanwhile. */
  void publish(TableFolder folder, State state) {
    if (state.landmarks().purge() == state.number() || !state.effects().retired().isEmpty()) {
      // Before the table changes: Glue finds a partition only by as many values as it has keys.
      new GluePartitions(glue, folder.name()).keepOnly(partitions(folder, state).values());
    }
    register(folder, state);
  }

  /** Adds what Glue lacks. An emptied partition stays, as it does in the table's folder. */
  void register(TableFolder folder, State state) {
    Registered wanted =
        new Registered(
            entry(folder, state.shape()),
            state.partitions(),
            state.landmarks().purge(),
            state.landmarks().partitionedSince());
    Registered known = registered.get(folder.name());
    if (known == null || !known.covers(wanted)) {
      glue.register(wanted.table());
      if (!state.shape().partitioning().isEmpty()) {
        new GluePartitions(glue, folder.name()).add(partitions(folder, state));
      }
      registered.put(folder.name(), wanted);
    }
  }

  Recovery recover(List<TableName> tables, LakeAccess lake) {
    return glue.recover(tables, lake);
  }

  @Override
  public void close() {
    glue.close();
  }

  private static Map<List<String>, StorageDescriptor> partitions(TableFolder folder, State state) {
    StorageDescriptor table = entry(folder, state.shape()).storage();
    Map<List<String>, StorageDescriptor> partitions = new LinkedHashMap<>();
    for (String path : state.partitions()) {
      partitions.put(
          Stream.of(path.split("/"))
              .map(part -> StringUtils.substringAfter(part, "="))
              .map(PartitionPathEncodeUtils::unescapePathName)
              .toList(),
          table.copy(storage -> storage.location(folder.location(path).text())));
    }
    return partitions;
  }

  /** Engines know a Hudi table by its input format. */
  private static GlueTables.Entry entry(TableFolder folder, Shape shape) {
    List<Field> keys = Partitions.columns(shape);
    List<Column> columns =
        Stream.concat(StoredColumns.META.stream(), StoredColumns.of(shape).stream())
            .filter(column -> !Field.names(keys).contains(column.name()))
            .map(column -> GlueTables.column(column.name(), column.type()))
            .toList();
    String location = folder.location("").text();
    return new GlueTables.Entry(
        folder.name(),
        StorageDescriptor.builder()
            .location(location)
            .columns(columns)
            .inputFormat("org.apache.hudi.hadoop.HoodieParquetInputFormat")
            .outputFormat("org.apache.hadoop.hive.ql.io.parquet.MapredParquetOutputFormat")
            .serdeInfo(
                serde ->
                    serde
                        .serializationLibrary(
                            "org.apache.hadoop.hive.ql.io.parquet.serde.ParquetHiveSerDe")
                        .parameters(Map.of("serialization.format", "1", "path", location)))
            .build(),
        keys.stream().map(key -> GlueTables.column(key.name(), key.type())).toList(),
        PARAMETERS);
  }
}
