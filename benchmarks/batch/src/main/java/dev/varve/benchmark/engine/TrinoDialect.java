package dev.varve.benchmark.engine;

import static java.util.stream.Collectors.joining;

import dev.varve.benchmark.data.Column;
import dev.varve.benchmark.data.Job;
import dev.varve.benchmark.data.Output;
import dev.varve.benchmark.data.Scripts;
import dev.varve.benchmark.measure.BenchmarkFailure;
import dev.varve.benchmark.measure.Folders;
import dev.varve.benchmark.measure.Processes;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** Trino on Iceberg. As in Athena, the input is an external Hive table. */
record TrinoDialect(String heap, Path scratch) implements Dialect {
  private static final String INPUT = "input.main.files";

  @Override
  public List<String> command(Path lake) throws IOException {
    List<String> command = Jvm.command(installed("TRINO_JAVA_HOME"), heap, scratch);
    command.add("--add-modules=jdk.incubator.vector");
    command.addAll(List.of("-cp", "@" + installed("VARVE_ENGINES").resolve("trino.class-path")));
    command.add(Processes.CHECKOUT.resolve("benchmarks/batch/trino/TrinoShell.java").toString());
    command.addAll(List.of(lake.toString(), Folders.empty(scratch.resolve("input")).toString()));
    return command;
  }

  @Override
  public List<String> preparation(Step step) throws IOException {
    if (step.job().onlyReads()) {
      return List.of();
    }
    String columns =
        step.data().columns(step.job()).stream()
            .map(column -> column.name() + " " + type(column))
            .collect(joining(", "));
    return List.of(
        "CREATE SCHEMA IF NOT EXISTS lake.main",
        "CREATE SCHEMA IF NOT EXISTS input.main",
        "DROP TABLE IF EXISTS " + INPUT,
        "CREATE TABLE %s (op VARCHAR, ts VARCHAR, %s) WITH (format = 'PARQUET', external_location = 'local://%s')"
            .formatted(INPUT, columns, step.input()));
  }

  @Override
  public List<String> work(Step step) throws IOException {
    String table = step.trial().output().table();
    Job job = step.job();
    if (job.onlyReads()) {
      return List.of(job.query(step.trial().shape(), table));
    }
    List<String> columns = step.data().columns(job).stream().map(Column::name).toList();
    Map<String, String> values = step.values(table);
    values.put("input", INPUT);
    values.put("values", columns.stream().map(name -> "change." + name).collect(joining(", ")));
    values.put(
        "assignments",
        columns.stream().map(name -> name + " = change." + name).collect(joining(", ")));
    boolean history = step.trial().output() == Output.HISTORY;
    String action = history && job.isDisordered() ? "refold" : "merge";
    if (history && job == Job.RELOAD) {
      values.put("input", "(" + Scripts.statements("trino-reload-changes", values).get(0) + ")");
    } else if (job.isLoad()) {
      action = "load";
    }
    List<String> statements = new ArrayList<>();
    if (job == Job.NEW_COLUMN) {
      statements.add("ALTER TABLE %s ADD COLUMN %s VARCHAR".formatted(table, Job.ADDED_COLUMN));
    }
    statements.addAll(Scripts.statements(step.script("trino", action), values));
    return statements;
  }

  private static String type(Column column) {
    return switch (column.type()) {
      case "FLOAT" -> "REAL";
      case "TIMESTAMP" -> "TIMESTAMP(6)";
      default -> column.type();
    };
  }

  private static Path installed(String variable) {
    String value = System.getenv(variable);
    if (value == null) {
      throw new BenchmarkFailure("Trino is not installed. Run .ci/install-engines to see why.");
    }
    return Path.of(value);
  }
}
