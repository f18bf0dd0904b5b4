package dev.varve.benchmark.engine;

import dev.varve.benchmark.data.Job;
import dev.varve.benchmark.data.Output;
import dev.varve.benchmark.data.Scripts;
import dev.varve.benchmark.plan.Layout;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** Spark with one table format's own connector. */
record SparkDialect(String connector, String heap, Path scratch) implements Dialect {
  private static final List<String> OPENED_PACKAGES =
      List.of(
          "java.lang",
          "java.lang.invoke",
          "java.net",
          "java.nio",
          "java.util",
          "sun.nio.ch",
          "sun.util.calendar");

  @Override
  public List<String> command(Path lake) throws IOException {
    List<String> command = Jvm.command(heap, scratch);
    OPENED_PACKAGES.forEach(name -> command.add("--add-opens=java.base/" + name + "=ALL-UNNAMED"));
    SparkTuning.atStart(connector, lake).forEach(setting -> command.add("-D" + setting));
    command.add(SparkShell.class.getName());
    return command;
  }

  @Override
  public List<String> forgetting(Step step) {
    List<String> statements =
        new ArrayList<>(
            List.of("DROP VIEW IF EXISTS latest", "DROP VIEW IF EXISTS steps", "RESET"));
    if (step.layout() == Layout.HUDI) {
      statements.add("DROP TABLE IF EXISTS " + table(step));
    } else if (connector.equals("delta") && step.number() == 0) {
      statements.add(SparkShell.FORGET_DELTA_LOGS);
      if (step.job() != Job.LOAD) {
        // A session that had written the table would hold its log.
        statements.add("SELECT id FROM " + table(step) + " LIMIT 1");
      }
    }
    return statements;
  }

  @Override
  public List<String> preparation(Step step) {
    List<String> statements = new ArrayList<>();
    SparkTuning.forJob(step.layout(), step.job()).forEach(each -> statements.add("SET " + each));
    if (step.layout() == Layout.HUDI && step.job() != Job.LOAD) {
      // Hudi's SQL reaches a folder only through the session's catalog.
      statements.add(
          "CREATE TABLE %s USING hudi LOCATION '%s'".formatted(table(step), step.table()));
    }
    return statements;
  }

  @Override
  public List<String> work(Step step) throws IOException {
    Job job = step.job();
    if (job.onlyReads()) {
      return List.of(job.query(step.trial().shape(), table(step)));
    }
    Map<String, String> values = step.values(table(step));
    if (step.layout() == Layout.PARQUET) {
      return rewrite(step, values);
    }
    values.put("using", SparkTuning.using(step.layout(), step.table()));
    List<String> statements = new ArrayList<>();
    if (step.kindOfInput().isCsv()) {
      statements.addAll(csvView(step, values));
      values.put("load", "load_files");
    } else {
      values.put("load", "parquet.`" + step.input() + "/LOAD*.parquet`");
    }
    if (job == Job.NEW_COLUMN) {
      statements.add(
          "ALTER TABLE %s ADD COLUMNS (%s STRING)".formatted(table(step), Job.ADDED_COLUMN));
    }
    statements.addAll(Scripts.statements(step.script("spark", action(step)), values));
    if (job == Job.RELOAD && step.trial().output() == Output.HISTORY) {
      statements.add(Scripts.statements("spark-history-merge", values).get(1));
    }
    if (step.layout() == Layout.ICEBERG_REWRITE) {
      // With the default of 200 shuffle partitions, a cached table would keep them all.
      statements.replaceAll(sql -> sql.replace("CACHE TABLE", "CREATE TEMPORARY VIEW"));
    }
    return statements;
  }

  private static List<String> csvView(Step step, Map<String, String> values) {
    values.put("header", Boolean.toString(step.kindOfInput().hasHeader()));
    // Spark's VARCHAR needs a length.
    return Scripts.statements("spark-csv", values).stream()
        .map(sql -> sql.replace(" VARCHAR", " STRING"))
        .toList();
  }

  private static String action(Step step) {
    if (step.job().isLoad()) {
      return step.job().id();
    }
    // Teams use the general statement throughout.
    boolean general = step.job().isDisordered() || step.layout() == Layout.ICEBERG_REWRITE;
    return general && step.trial().output() == Output.HISTORY ? "refold" : "merge";
  }

  private static List<String> rewrite(Step step, Map<String, String> values) {
    values.put("next", version(step, step.job() == Job.LOAD ? 0 : step.number() + 1).toString());
    if (step.job() == Job.NEW_COLUMN) {
      values.put(
          "table",
          "(SELECT *, CAST(NULL AS STRING) AS %s FROM %s)"
              .formatted(Job.ADDED_COLUMN, table(step)));
    }
    return Scripts.statements(
        step.script("parquet", step.job().isLoad() ? "load" : "merge"), values);
  }

  private static String table(Step step) {
    return switch (step.layout()) {
      case DELTA, DELTA_VECTORS -> "delta.`" + step.table() + "`";
      case HUDI -> step.trial().output().table();
      case PARQUET -> "parquet.`" + version(step, step.job().onlyReads() ? 1 : step.number()) + "`";
      default -> "lake.main." + step.trial().output().table();
    };
  }

  /** Plain Parquet cannot be overwritten while it is read, so each version has its folder. */
  private static Path version(Step step, int number) {
    return step.table().resolve("v%02d".formatted(number));
  }
}
