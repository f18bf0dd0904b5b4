package dev.varve.internal.command.status;

import static dev.varve.internal.base.sql.Sql.literal;
import static dev.varve.internal.base.sql.Sql.number;

import dev.varve.Prices;
import dev.varve.Report;
import dev.varve.Report.Activity;
import dev.varve.Status;
import dev.varve.TableRun;
import dev.varve.TableStatus.SchemaChange;
import dev.varve.internal.base.sql.Relation;
import dev.varve.internal.base.sql.Session;
import dev.varve.internal.base.sql.Sql;
import dev.varve.internal.base.sql.SqlTemplate;
import dev.varve.internal.base.util.Micros;
import dev.varve.internal.format.Catalog;
import dev.varve.internal.state.runs.Runs;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Sums up {@code varve.runs}. */
final class RunTotals {
  private static final int SCHEMA_CHANGES = 20;
  private static final int MOST_STEPS = 48;
  private static final long DAY = 86_400;
  private static final List<Long> STEP_SECONDS =
      List.of(1L, 5L, 15L, 60L, 300L, 900L, 3600L, 3 * 3600L, 6 * 3600L, 12 * 3600L);

  private final Session session;
  private final Relation all;
  private final Sql recent;

  RunTotals(Session session, Catalog catalog, Instant since) {
    this.session = session;
    this.all = new Runs(catalog).table().relation();
    this.recent =
        Sql.of(
            "(FROM %s WHERE finished_at >= make_timestamptz(%s))", all, number(Micros.of(since)));
  }

  Map<String, TableRun> latest() {
    return Runs.latest(session, all);
  }

  /** A run's cost is shared among its recorded tables by the time spent on each. */
  Map<String, Double> costs(Prices prices) {
    Map<String, Double> costs = new HashMap<>();
    session.forEach(
        Sql.of(
            """
            SELECT table_name, sum(share * cores), sum(share * memory_bytes)
            FROM (SELECT table_name, cores, memory_bytes,
                         run_seconds * weight / sum(weight) OVER (PARTITION BY run) AS share
                  FROM (SELECT *, greatest(seconds, 0.001) AS weight FROM %s))
            GROUP BY table_name\
            """,
            recent),
        row -> costs.put(row.getString(1), prices.compute(row.getDouble(2), row.getDouble(3))));
    return costs;
  }

  Map<String, List<SchemaChange>> schemaChanges() {
    Map<String, List<SchemaChange>> changes = new HashMap<>();
    session.forEach(
        Sql.of(
            """
            SELECT table_name, epoch_us(finished_at), change
            FROM (SELECT table_name, finished_at, unnest(schema_changes) AS change FROM %s)
            QUALIFY row_number() OVER (PARTITION BY table_name ORDER BY finished_at DESC, change) <= %s
            ORDER BY finished_at, change\
            """,
            all, number(SCHEMA_CHANGES)),
        row ->
            changes
                .computeIfAbsent(row.getString(1), table -> new ArrayList<>())
                .add(new SchemaChange(Micros.toInstant(row.getLong(2)), row.getString(3))));
    return changes;
  }

  Report report(Status status) {
    Sql runs =
        Sql.of(
            "(FROM %s WHERE table_name IN (SELECT unnest([%s]::VARCHAR[])))",
            recent, Sql.list(status.tables(), table -> literal(table.table())));
    long step =
        step(
            session.number(
                Sql.of(
                    "SELECT ceil(epoch(max(finished_at)) - epoch(min(finished_at))) FROM %s",
                    runs)));
    List<Activity> together = new ArrayList<>();
    Map<String, List<Activity>> byTable = new HashMap<>();
    session.forEach(
        SqlTemplate.of(
                """
                SELECT table_name, step, count(DISTINCT run),
                       sum(keys.inserted + keys.updated + keys.deleted + keys.imputed),
                       CASE WHEN table_name IS NULL THEN max(run_seconds) ELSE max(seconds) END, max(lag_seconds)
                FROM (SELECT *, epoch_ms(finished_at) // 1000 // ${step} * ${step} AS step FROM ${runs})
                GROUP BY GROUPING SETS ((table_name, step), (step)) ORDER BY step\
                """)
            .with("step", step)
            .with("runs", runs),
        row -> {
          String table = row.getString(1);
          (table == null ? together : byTable.computeIfAbsent(table, name -> new ArrayList<>()))
              .add(
                  new Activity(
                      Instant.ofEpochSecond(row.getLong(2)),
                      row.getLong(3),
                      row.getLong(4),
                      row.getDouble(5),
                      (Double) row.getObject(6)));
        });
    return new Report(status, step, together, byTable);
  }

  /** The shortest round step that keeps a plot readable, and a page of many plots small. */
  private static long step(long spanSeconds) {
    return STEP_SECONDS.stream()
        .filter(step -> spanSeconds / step < MOST_STEPS)
        .findFirst()
        .orElse((spanSeconds / DAY / MOST_STEPS + 1) * DAY);
  }
}
