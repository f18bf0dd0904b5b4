package dev.varve.databasebenchmark;

import dev.varve.database.debezium.Connector;
import dev.varve.localdatabases.SqlDatabase;
import io.debezium.connector.postgresql.PostgresConnector;
import java.net.URI;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import org.apache.kafka.connect.source.SourceRecord;

/** Debezium's own snapshot of the table in this process, with its records counted and dropped. */
final class DebeziumSnapshot {
  private DebeziumSnapshot() {}

  static Cost time(SqlDatabase database, long rows) {
    URI address = URI.create(database.url());
    Map<String, String> connector = new HashMap<>();
    connector.put("connector.class", PostgresConnector.class.getName());
    connector.put("database.hostname", address.getHost());
    connector.put("database.port", String.valueOf(address.getPort()));
    connector.put("database.dbname", address.getPath().substring(1));
    connector.put("database.user", database.user());
    connector.put("database.password", database.password());
    connector.put("plugin.name", "pgoutput");
    connector.put("table.include.list", "public.pgbench_accounts");
    connector.put("snapshot.mode", "initial_only");
    // Larger batches and short pauses are in Debezium's favour.
    connector.put("max.batch.size", "8192");
    connector.put("max.queue.size", "32768");
    connector.put("max.queue.size.in.bytes", "0");
    connector.put("poll.interval.ms", "1");
    long start = System.nanoTime();
    Duration cpu = cpu();
    try (Connector engine = new Connector(connector, Map.of())) {
      for (long read = 0; read < rows; ) {
        SourceRecord record = engine.poll();
        read += record == null || record.key() == null ? 0 : 1;
      }
      return new Cost((System.nanoTime() - start) / 1e9, cpu().minus(cpu).toMillis() / 1e3, null);
    }
  }

  private static Duration cpu() {
    return ProcessHandle.current().info().totalCpuDuration().orElseThrow();
  }
}
