package dev.varve.engines;

import java.nio.file.Path;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import org.apache.spark.sql.DataFrameReader;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;

/** Spark with Hudi's own connector, reading one lake. */
final class HudiSpark extends Spark {
  private static final DateTimeFormatter INSTANT =
      DateTimeFormatter.ofPattern("yyyyMMddHHmmssSSS").withZone(ZoneOffset.UTC);

  private final Path lake;

  HudiSpark(Path lake) {
    this.lake = lake;
  }

  @Override
  Dataset<Row> table(String name) {
    return reader().load(folder(name));
  }

  Dataset<Row> asOf(String name, Instant time) {
    return reader().option("as.of.instant", INSTANT.format(time)).load(folder(name));
  }

  /** The rows that commits after a time have written. */
  Dataset<Row> since(String name, Instant time) {
    return reader()
        .option("hoodie.datasource.query.type", "incremental")
        .option("hoodie.datasource.read.begin.instanttime", INSTANT.format(time))
        .load(folder(name));
  }

  String folder(String name) {
    return lake.resolve("main").resolve(name).toString();
  }

  private DataFrameReader reader() {
    return session().read().format("hudi");
  }
}
