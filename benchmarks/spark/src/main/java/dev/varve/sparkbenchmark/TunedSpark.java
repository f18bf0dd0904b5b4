package dev.varve.sparkbenchmark;

import java.util.List;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;

/** The peer's process. It takes a lake and statements, and prints their rows. */
public final class TunedSpark {
  private static final String CATALOG = "spark.sql.catalog.varve";

  private TunedSpark() {}

  public static void main(String[] arguments) {
    SparkSession spark =
        SparkSession.builder()
            .config("spark.ui.enabled", false)
            .config("spark.sql.session.timeZone", "UTC")
            .config(
                "spark.sql.extensions",
                "org.apache.iceberg.spark.extensions.IcebergSparkSessionExtensions")
            .config(CATALOG, "org.apache.iceberg.spark.SparkCatalog")
            .config(CATALOG + ".type", "jdbc")
            .config(CATALOG + ".uri", "jdbc:sqlite:" + arguments[0] + "/catalog.db")
            .config(CATALOG + ".warehouse", "file://" + arguments[0])
            .config("spark.sql.shuffle.partitions", 2)
            // These three have the table filtered by the changed keys before it is shuffled.
            .config("spark.sql.autoBroadcastJoinThreshold", -1)
            .config("spark.sql.optimizer.runtime.bloomFilter.applicationSideScanSizeThreshold", 0)
            .config("spark.sql.optimizer.runtime.bloomFilter.creationSideThreshold", "1g")
            .getOrCreate();
    try {
      for (String statement : List.of(arguments).subList(1, arguments.length)) {
        for (Row row : spark.sql(statement).collectAsList()) {
          System.out.println(row.mkString(":"));
        }
      }
    } finally {
      spark.stop();
    }
  }
}
