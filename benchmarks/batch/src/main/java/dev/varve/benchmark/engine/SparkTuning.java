package dev.varve.benchmark.engine;

import dev.varve.benchmark.data.Job;
import dev.varve.benchmark.plan.Layout;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;

/** How Spark is set up for each kind of table. */
final class SparkTuning {
  private static final String CATALOG = "spark.sql.catalog.lake";

  /** Level 1 is what Varve writes; the default, 3, is slower. */
  private static final List<String> FITTED =
      List.of(
          "spark.sql.shuffle.partitions=" + Runtime.getRuntime().availableProcessors(),
          "spark.sql.parquet.outputTimestampType=TIMESTAMP_MICROS",
          "spark.sql.parquet.compression.codec=zstd",
          "parquet.compression.codec.zstd.level=1");

  /** The changes are broadcast or hashed, so that the stored rows are never sorted. */
  private static final List<String> HASH_JOINS =
      List.of(
          "spark.sql.autoBroadcastJoinThreshold=256m", "spark.sql.join.preferSortMergeJoin=false");

  private static final List<String> BLOOM_FILTERS =
      List.of(
          // Spark builds no Bloom filter from a side small enough to broadcast, although a MERGE
          // cannot broadcast it.
          "spark.sql.autoBroadcastJoinThreshold=-1",
          // By default only scans of 10 GB or more get one, and only from 10 MB of keys.
          "spark.sql.optimizer.runtime.bloomFilter.applicationSideScanSizeThreshold=0",
          "spark.sql.optimizer.runtime.bloomFilter.creationSideThreshold=1g");

  private SparkTuning() {}

  /** Layouts with the same connector can share a process. */
  static String connector(Layout layout) {
    return layout == Layout.PARQUET ? "iceberg" : layout.format();
  }

  /** What must be set when the process starts. */
  static List<String> atStart(String connector, Path lake) {
    return switch (connector) {
      case "delta" ->
          List.of(
              "spark.sql.extensions=io.delta.sql.DeltaSparkSessionExtension",
              "spark.sql.catalog.spark_catalog=org.apache.spark.sql.delta.catalog.DeltaCatalog",
              "spark.hadoop.parquet.compression.codec.zstd.level=1",
              // By default 50 tasks read the log.
              "spark.databricks.delta.snapshotPartitions=1");
      case "hudi" ->
          List.of(
              "spark.sql.extensions=org.apache.spark.sql.hudi.HoodieSparkSessionExtension",
              "spark.sql.catalog.spark_catalog=org.apache.spark.sql.hudi.catalog.HoodieCatalog",
              "spark.serializer=org.apache.spark.serializer.KryoSerializer",
              "spark.kryo.registrator=org.apache.spark.HoodieSparkKryoRegistrar",
              // What Varve writes.
              "spark.hoodie.write.table.version=6",
              "spark.hoodie.parquet.compression.codec=zstd",
              "spark.hadoop.parquet.compression.codec.zstd.level=1",
              // Both spare listings of an object store, and on one local disk only cost time.
              "spark.hoodie.metadata.enable=false",
              "spark.hoodie.embed.timeline.server=false");
      default ->
          List.of(
              "spark.sql.extensions=org.apache.iceberg.spark.extensions.IcebergSparkSessionExtensions",
              CATALOG + "=org.apache.iceberg.spark.SparkCatalog",
              // A catalog of files, without a cache, lets the lake be put back under a session.
              CATALOG + ".type=hadoop",
              CATALOG + ".cache-enabled=false",
              CATALOG + ".warehouse=file://" + lake);
    };
  }

  /** What is set for a job. Iceberg's copy-on-write is left as teams find it. */
  static List<String> forJob(Layout layout, Job job) {
    if (layout == Layout.ICEBERG_REWRITE) {
      return List.of();
    }
    boolean mergesOnRead = layout == Layout.ICEBERG && !job.onlyReads();
    return Stream.of(FITTED, mergesOnRead ? BLOOM_FILTERS : HASH_JOINS)
        .flatMap(List::stream)
        .toList();
  }

  /** What follows the name in CREATE TABLE. */
  static String using(Layout layout, Path folder) {
    return switch (layout) {
      case ICEBERG ->
          "USING iceberg TBLPROPERTIES ('write.merge.mode' = 'merge-on-read',"
              + " 'write.distribution-mode' = 'none', 'write.merge.distribution-mode' = 'none',"
              + " 'write.parquet.compression-level' = '1')";
      case DELTA, DELTA_VECTORS ->
          "USING delta TBLPROPERTIES ('delta.enableDeletionVectors' = '%s')"
              .formatted(layout == Layout.DELTA_VECTORS);
      case HUDI ->
          "USING hudi LOCATION '%s' TBLPROPERTIES (type = 'cow', primaryKey = 'id', 'hoodie.write.table.version' = '6')"
              .formatted(folder);
      default -> "USING " + layout.format();
    };
  }
}
