package dev.varve.cli;

import dev.varve.internal.base.sql.Sql;
import dev.varve.internal.pipeline.run.WarmUp;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.Map;

/** Goes through the usual commands once, so that the build can archive the classes they load. */
public final class ClassArchiveTraining {
  private static final Map<String, String> MORE_SETTINGS =
      Map.of("delta", "write_mode: deletion_vectors, properties: {delta.checkpointInterval: 1}");
  private static final String ROWS =
      """
      SELECT %s AS ts, md5(n::VARCHAR) AS id, n, n::INTEGER AS i, n::DECIMAL(9, 2) AS price,
        n / 3 AS d, n::FLOAT AS f, n = 0 AS flag, DATE '2024-01-01' AS day,
        TIMESTAMP '2024-01-01' AS moment, TIMESTAMPTZ '2024-01-01' AS instant
      FROM range(%s) AS numbers(n)\
      """;

  private ClassArchiveTraining() {}

  /** Takes a folder to work in, and the formats to train on. */
  public static void main(String[] arguments) throws IOException, SQLException {
    for (String format : List.of(arguments).subList(1, arguments.length)) {
      train(Path.of(arguments[0], format), format);
    }
    System.exit(0);
  }

  private static void train(Path folder, String format) throws IOException, SQLException {
    Path items = Files.createDirectories(folder.resolve("raw/items"));
    Path orders = Files.createDirectories(folder.resolve("raw/orders"));
    String settings =
        Files.writeString(
                folder.resolve("varve.yaml"),
                "{source: {path: raw}, lake: {path: lake, format: %s}, defaults: {key: id, time: ts, rewrite_below: 0, %s}}"
                    .formatted(format, MORE_SETTINGS.getOrDefault(format, "")))
            .toString();
    Files.writeString(
        items.resolve("LOAD00000001.csv"), "ts,id,n\n2024-03-01,1,1\n2024-03-01,2,2\n");
    run("run", "-c", settings);
    Files.writeString(items.resolve("20240302-000000000.csv"), "Op,ts,id,n\nU,2024-03-02,1,3\n");
    writeParquet(orders.resolve("LOAD00000001.parquet"), Sql.of("'2024-03-01 00:00:00.0'"), 20);
    run("run", "-c", settings, "--json");
    writeParquet(
        orders.resolve("20240302-000000000.parquet"),
        Sql.of("if(n = 0, 'D', 'U') AS Op, '2024-03-02 00:00:00.0'"),
        2);
    run("run", "-c", settings, "--from", folder.resolve("raw").toString(), "--key", "id");
    run("query", "-c", settings, "--as-of", "2024-03-02", "from items");
    run("explain", "-c", settings, "items", "id=1");
    run("status", "-c", settings);
  }

  private static void writeParquet(Path file, Sql start, int rows) throws SQLException {
    try (Connection duckDb = DriverManager.getConnection("jdbc:duckdb:");
        Statement statement = duckDb.createStatement()) {
      Sql query = Sql.of(ROWS, start, Sql.number(rows));
      statement.execute(Sql.of("COPY (%s) TO %s", query, Sql.literal(file.toString())).text());
    }
  }

  private static void run(String... command) {
    StringWriter printed = new StringWriter();
    PrintWriter out = new PrintWriter(printed);
    if (WarmUp.during(() -> Main.execute(out, out, command)) != 0) {
      throw new IllegalStateException(printed.toString());
    }
  }
}
