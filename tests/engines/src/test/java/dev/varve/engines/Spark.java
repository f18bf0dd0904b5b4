package dev.varve.engines;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;

/** Spark with Iceberg's own runtime, reading one lake. All tests share one Spark context. */
class Spark {
  private static final SparkSession SHARED =
      SparkSession.builder()
          .master("local[2]")
          .config("spark.driver.host", "127.0.0.1")
          .config("spark.ui.enabled", false)
          .config("spark.sql.warehouse.dir", "target/spark-warehouse")
          .config("spark.sql.shuffle.partitions", 2)
          .config("spark.sql.session.timeZone", "UTC")
          .config("spark.sql.datetime.java8API.enabled", true)
          // Generating code takes longer than these queries do.
          .config("spark.sql.codegen.wholeStage", false)
          .getOrCreate();

  // Every lake's catalog has the same name, and a session has one catalog of a name.
  private final SparkSession session = SHARED.newSession();

  /** For a subclass that reads another format. */
  Spark() {}

  Spark(Path lake) {
    Manual.catalog("Spark", lake)
        .lines()
        .map(line -> line.split("=", 2))
        .forEach(property -> session.conf().set(property[0], property[1]));
    session.conf().set("spark.sql.catalog.varve.cache-enabled", false);
    session.conf().set("spark.sql.defaultCatalog", "varve");
  }

  SparkSession session() {
    return session;
  }

  Dataset<Row> table(String name) {
    return session.table("main." + name);
  }

  List<List<Object>> query(String sql) {
    return rows(session.sql(sql));
  }

  long count(String from) {
    return session.sql("SELECT count(*) FROM " + from).head().getLong(0);
  }

  /** Rows as lists that are equal when their values are. */
  static List<List<Object>> rows(Dataset<Row> result) {
    return result.collectAsList().stream().map(Spark::values).toList();
  }

  private static List<Object> values(Row row) {
    List<Object> values = new ArrayList<>();
    for (int i = 0; i < row.size(); i++) {
      values.add(row.get(i) instanceof byte[] bytes ? Binary.of(bytes) : row.get(i));
    }
    return values;
  }
}
