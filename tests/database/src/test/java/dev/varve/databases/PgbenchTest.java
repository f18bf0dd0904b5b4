package dev.varve.databases;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.varve.RunOptions;
import dev.varve.Watch;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.Callable;
import org.awaitility.core.ConditionFactory;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** Kills and restarts under a steady load. -Dvarve.kills sets the number of kills. */
class PgbenchTest extends PostgresTest {
  private static final int KILLS = Integer.getInteger("varve.kills", 2);
  private static final String BALANCES =
      """
      select count(distinct total) as sums from (
        select sum(abalance) as total from pgbench_accounts union all select sum(tbalance) from pgbench_tellers
        union all select sum(bbalance) from pgbench_branches union all select coalesce(sum(delta), 0) from pgbench_history)\
      """;

  private final Random random = new Random(1);
  private Process load;

  @AfterEach
  void stopLoad() {
    if (load != null) {
      load.destroy();
      load.onExit().join();
    }
  }

  @Test
  void killsAndRestartsLoseAndDoubleNothing() throws Exception {
    assertThat(server.pgbench(database, "-i", "-q").waitFor()).isZero();
    job.configure("tables: {pgbench_history: {mode: append}}\ninterval: 500ms\nmetrics: 'off'");
    startLoad();

    killWhen(() -> !slots("slot_name").isEmpty());
    Path firstCommit = job.lake().resolve("varve");
    killWhen(() -> Files.exists(firstCommit));
    for (int i = 0; i < KILLS; i++) {
      killWhen(this::isReading);
    }
    server.crash();
    server.start();
    startLoad();

    try (Watch watch = job.api().watch(RunOptions.defaults(), report -> {})) {
      awaitAcknowledgement();
      assertThat(job.expect(0, "verify", "--source", "pgbench_tellers", "pgbench_history"))
          .contains("Compared with the database");
      server.stop();
      server.start();
      startLoad();
      awaitAcknowledgement();
    }
    String during = database.value("SELECT to_json(clock_timestamp()) #>> '{}'");
    awaitTransactions();
    stopLoad();
    patiently()
        .until(
            () ->
                database
                    .lines("SELECT FROM pg_stat_activity WHERE application_name = 'pgbench'")
                    .isEmpty());
    assertThat(job.run()).doesNotContain("Copied it again");

    Map.of(
            "accounts", "aid, abalance",
            "tellers", "tid, tbalance",
            "branches", "bid, bbalance",
            "history", "aid, tid, delta")
        .forEach(
            (table, columns) ->
                assertThat(job.lines("public.pgbench_" + table, columns.split(", ")))
                    .isEqualTo(database.lines("SELECT " + columns + " FROM pgbench_" + table)));
    assertThat(job.lines("public.pgbench_branches__changes", "_sequence")).doesNotHaveDuplicates();
    assertThat(job.expect(0, "query", "--output", "csv", BALANCES))
        .isEqualToIgnoringNewLines("sums1");
    assertThat(job.expect(0, "query", "--output", "csv", "--as-of", during, BALANCES))
        .isEqualToIgnoringNewLines("sums1");
    job.verifyExactly();
  }

  private void startLoad() {
    stopLoad();
    load = server.pgbench(database, "-n", "-c", "3", "-R", "100", "-T", "3600");
  }

  private boolean isReading() {
    return slots("active").contains("t");
  }

  /** Kills a watch at a random moment soon after it has come to some point. */
  private void killWhen(Callable<Boolean> point) throws Exception {
    patiently().until(() -> !isReading());
    Process watch = job.start("run", "--watch");
    try {
      patiently().until(point);
      Thread.sleep(isReading() ? random.nextInt(3000) : random.nextInt(100));
      assertThat(watch.isAlive()).isTrue();
    } finally {
      watch.destroyForcibly().waitFor();
    }
  }

  private void awaitAcknowledgement() {
    String now = database.value("SELECT pg_current_wal_lsn()");
    patiently().until(() -> slots("confirmed_flush_lsn > '" + now + "'").contains("t"));
  }

  private void awaitTransactions() {
    String count = "SELECT count(*) FROM pgbench_history";
    long before = Long.parseLong(database.value(count));
    patiently().until(() -> Long.parseLong(database.value(count)) > before + 10);
  }

  private static ConditionFactory patiently() {
    return await().atMost(Duration.ofMinutes(3));
  }
}
