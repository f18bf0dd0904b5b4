package dev.varve.onspark;

import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.DriverManager;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.SparkSession;

/**
 * Runs under spark-submit, in a folder with a source and a settings file. With the platform's own
 * table formats in use, it has Varve write a lake of each, and saves what the platform reads there.
 */
public final class PlatformProgram {
  private PlatformProgram() {}

  public static void main(String[] formats) throws Exception {
    Path folder = Path.of("").toAbsolutePath();
    String catalog = "spark.sql.catalog.varve";
    SparkSession spark =
        SparkSession.builder()
            .config("spark.ui.enabled", false)
            .config("spark.log.level", "WARN")
            .config("spark.sql.codegen.wholeStage", false)
            .config("spark.sql.shuffle.partitions", 1)
            .config("spark.databricks.delta.snapshotPartitions", 1)
            .config("spark.sql.extensions", "io.delta.sql.DeltaSparkSessionExtension")
            .config(
                "spark.sql.catalog.spark_catalog",
                "org.apache.spark.sql.delta.catalog.DeltaCatalog")
            .config(catalog, "org.apache.iceberg.spark.SparkCatalog")
            .config(catalog + ".type", "jdbc")
            .config(catalog + ".uri", "jdbc:sqlite:" + folder.resolve("iceberg/catalog.db"))
            .config(catalog + ".warehouse", "file://" + folder.resolve("iceberg"))
            .getOrCreate();
    // The platform's SQLite comes first, with its JDBC driver and its native library.
    DriverManager.getConnection("jdbc:sqlite::memory:").close();

    for (String format : formats) {
      String[] command = {"run", "--lake", format, "--format", format};
      Class.forName("dev.varve.spark.Submit", true, Thread.currentThread().getContextClassLoader())
          .getMethod("main", String[].class)
          .invoke(null, (Object) command);

      Dataset<org.apache.spark.sql.Row> history =
          format.equals("iceberg")
              ? spark.table("varve.main.orders__history")
              : spark
                  .read()
                  .format(format)
                  .load(folder.resolve(format + "/main/orders__history").toString());
      Files.write(
          folder.resolve(format + ".txt"),
          history.select("id", "state", "_is_current").collectAsList().stream()
              .map(row -> row.mkString(" | "))
              .sorted()
              .toList());
    }
    spark.stop();
  }
}
