package dev.varve.benchmark.engine;

import java.util.List;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.delta.DeltaLog;

/** The Spark process. What cannot be set by a statement comes as system properties. */
public final class SparkShell {
  /** Not SQL. Delta keeps a table's log in memory, and cannot tell that it was put back. */
  static final String FORGET_DELTA_LOGS = "FORGET DELTA LOGS";

  private SparkShell() {}

  public static void main(String[] args) {
    SparkSession spark =
        SparkSession.builder()
            .appName("benchmark")
            .master("local[*]")
            .config("spark.driver.host", "127.0.0.1")
            .config("spark.ui.enabled", "false")
            .getOrCreate();
    Shell.serve(
        args,
        statement -> {
          if (statement.equals(FORGET_DELTA_LOGS)) {
            DeltaLog.clearCache();
            return List.of();
          }
          List<String> rows =
              spark.sql(statement).collectAsList().stream().map(row -> row.mkString(",")).toList();
          return statement.startsWith("SELECT") ? rows : List.of();
        });
    spark.stop();
  }
}
