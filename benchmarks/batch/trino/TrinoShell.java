package trino;

import io.trino.Session;
import io.trino.plugin.hive.HivePlugin;
import io.trino.plugin.iceberg.IcebergPlugin;
import io.trino.spi.type.TimeZoneKey;
import io.trino.testing.MaterializedRow;
import io.trino.testing.StandaloneQueryRunner;
import io.trino.testing.TestingSession;
import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.io.PrintStream;
import java.util.Map;
import java.util.stream.Collectors;

/**
 * Trino in one process, speaking the protocol of the benchmark's Session. It is run from source,
 * since it needs Java 25. The arguments are the lake, and a folder for the catalog of input files.
 */
public class TrinoShell {
  public static void main(String[] arguments) {
    PrintStream answers = System.out;
    System.setOut(System.err);
    try {
      serve(start(arguments[0], arguments[1]), answers);
    } catch (Throwable e) {
      e.printStackTrace();
    }
    // The engine's threads would keep the process alive, and its caller waiting.
    System.exit(0);
  }

  private static StandaloneQueryRunner start(String lake, String inputCatalog) {
    int cores = Runtime.getRuntime().availableProcessors();
    Session session =
        TestingSession.testSessionBuilder()
            .setCatalog("lake")
            .setSchema("main")
            .setTimeZoneKey(TimeZoneKey.UTC_KEY)
            // The input has no statistics, so left to choose, Trino may hash the stored rows.
            .setSystemProperty("join_distribution_type", "PARTITIONED")
            .setSystemProperty("task_concurrency", "" + Integer.highestOneBit(Math.max(2, cores)))
            .build();
    // The testing server listens on loopback only. It always has four worker threads, which is
    // Trino's default for two cores.
    Map<String, String> fitted =
        Map.of("query.max-memory-per-node", "80%", "memory.heap-headroom-per-node", "15%");
    StandaloneQueryRunner trino =
        new StandaloneQueryRunner(session, server -> server.overrideProperties(fitted));
    trino.installPlugin(new IcebergPlugin());
    trino.installPlugin(new HivePlugin());
    trino.createCatalog(
        "lake",
        "iceberg",
        Map.of(
            "iceberg.catalog.type", "TESTING_FILE_METASTORE",
            "hive.metastore.catalog.dir", "file://" + lake,
            "iceberg.unique-table-location", "false",
            "iceberg.extended-statistics.collect-on-write", "false",
            "fs.local.enabled", "true",
            "local.location", "/"));
    trino.createCatalog(
        "input",
        "hive",
        Map.of(
            "hive.metastore", "file",
            "hive.metastore.catalog.dir", "local://" + inputCatalog,
            "hive.timestamp-precision", "MICROSECONDS",
            "fs.local.enabled", "true",
            "local.location", "/"));
    return trino;
  }

  private static void serve(StandaloneQueryRunner trino, PrintStream answers) throws Exception {
    BufferedReader statements = new BufferedReader(new InputStreamReader(System.in, "UTF-8"));
    for (String sql; (sql = statements.readLine()) != null; ) {
      var done = trino.executeWithPlan(trino.getDefaultSession(), sql);
      for (MaterializedRow row : done.result()) {
        answers.println(
            row.getFields().stream()
                .map(String::valueOf)
                .collect(Collectors.joining(",", "row ", "")));
      }
      var query = trino.getCoordinator().getQueryManager().getFullQueryInfo(done.queryId());
      answers.println("done " + query.getQueryStats().getPhysicalInputDataSize().toBytes());
    }
  }
}
