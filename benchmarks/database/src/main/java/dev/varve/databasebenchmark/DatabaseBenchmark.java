package dev.varve.databasebenchmark;

import dev.varve.internal.base.util.Scratch;
import dev.varve.localdatabases.LocalPostgres;
import dev.varve.localdatabases.SqlDatabase;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Locale;
import java.util.concurrent.Callable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** Times whole processes, with PostgreSQL on the same machine, and checks what they wrote. */
@Command(
    name = "bin/benchmark database",
    mixinStandardHelpOptions = true,
    description = "Copies pgbench_accounts, and catches up on updates to it.")
public final class DatabaseBenchmark implements Callable<Integer> {
  private static final int ROWS_PER_SCALE = 100_000;
  private static final String TOTALS =
      "select count(*) || ' ' || sum(abalance::bigint * aid) as totals from pgbench_accounts";

  @Option(names = "--scale", description = "pgbench's, in 100,000 rows (default: 50).")
  private int scale = 50;

  @Option(names = "--updates", description = "Of random rows (default: 2000000).")
  private int updates = 2_000_000;

  @Option(names = "--per-transaction", description = "Updates in a transaction (default: 10).")
  private int perTransaction = 10;

  public static void main(String[] arguments) {
    System.exit(new CommandLine(new DatabaseBenchmark()).execute(arguments));
  }

  @Override
  public Integer call() throws IOException, InterruptedException {
    Path programs =
        LocalPostgres.installed()
            .orElseThrow(
                () -> new IOException("PostgreSQL is missing. Run .ci/install-databases."));
    Path folder = Files.createTempDirectory("database-benchmark");
    try (LocalPostgres server =
        new LocalPostgres(programs, "shared_buffers = 1GB", "max_wal_size = 8GB")) {
      SqlDatabase database = server.newDatabase();
      if (server.pgbench(database, "-i", "-q", "-s", String.valueOf(scale)).waitFor() != 0) {
        throw new IOException("pgbench could not fill the database.");
      }
      database.execute("CHECKPOINT");
      measure(database, new Checkout(folder, database));
    } finally {
      Scratch.remove(folder);
    }
    return 0;
  }

  private void measure(SqlDatabase database, Checkout varve)
      throws IOException, InterruptedException {
    long rows = (long) scale * ROWS_PER_SCALE;
    System.out.println("| Step | Rows | Seconds | Rows a second | CPU seconds | Peak MB |");
    System.out.println("|---|---|---|---|---|---|");
    print("First copy, into all three tables", rows, varve.timedRun());
    varve.require(TOTALS, database.value(TOTALS));
    print("Debezium's snapshot, writing nothing", rows, DebeziumSnapshot.time(database, rows));
    database.execute(
        "SET synchronous_commit = off",
        """
        DO $$ BEGIN
          PERFORM setseed(0);
          FOR n IN 1..%d LOOP
            UPDATE pgbench_accounts SET abalance = abalance + n %% 1000 + 1 WHERE aid = (SELECT 1 + floor(random() * %d)::int);
            IF n %% %d = 0 THEN COMMIT; END IF;
          END LOOP;
        END $$\
        """
            .formatted(updates, rows, perTransaction),
        "VACUUM ANALYZE pgbench_accounts",
        "CHECKPOINT");
    print(
        "Catching up, %d updates a transaction".formatted(perTransaction),
        updates,
        varve.timedRun());
    varve.require(TOTALS, database.value(TOTALS));
    varve.require("select count(*) from pgbench_accounts__changes", String.valueOf(rows + updates));
  }

  private static void print(String step, long rows, Cost cost) {
    System.out.printf(
        Locale.ROOT,
        "| %s | %,d | %.1f | %,.0f | %.1f | %s |%n",
        step,
        rows,
        cost.seconds(),
        rows / cost.seconds(),
        cost.cpuSeconds(),
        cost.peakMegabytes() == null ? "-" : cost.peakMegabytes());
  }
}
