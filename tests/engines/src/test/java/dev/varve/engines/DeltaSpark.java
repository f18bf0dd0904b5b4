package dev.varve.engines;

import io.delta.sql.DeltaSparkSessionExtension;
import java.nio.file.Path;
import java.util.List;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;

/** Spark with Delta's own connector, reading one lake. */
final class DeltaSpark extends Spark {
  private final Path lake;
  private final SparkSession delta;

  /** A session of its own on the shared context, since extensions cannot be added to one. */
  DeltaSpark(Path lake) {
    this.lake = lake;
    this.delta =
        SparkSession.builder()
            .withExtensions(new DeltaSparkSessionExtension())
            .config(
                "spark.sql.catalog.spark_catalog",
                "org.apache.spark.sql.delta.catalog.DeltaCatalog")
            .config("spark.databricks.delta.snapshotPartitions", 1)
            .create();
  }

  @Override
  Dataset<Row> table(String name) {
    return delta.sql("SELECT * FROM " + path(name));
  }

  /** Runs a statement in which {@code %s} stands for a table. */
  List<List<Object>> on(String table, String statement) {
    return rows(delta.sql(statement.formatted(path(table))));
  }

  private String path(String table) {
    return "delta.`" + lake.resolve("main").resolve(table) + "`";
  }
}
