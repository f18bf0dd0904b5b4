package dev.varve.benchmark.engine;

import static java.util.stream.Collectors.joining;

import dev.varve.benchmark.data.Column;
import dev.varve.benchmark.data.Dataset;
import dev.varve.benchmark.data.Input;
import dev.varve.benchmark.data.Job;
import dev.varve.benchmark.plan.Layout;
import dev.varve.benchmark.plan.Trial;
import java.io.IOException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * One call of an engine.
 *
 * @param number its place among the job's steps, from 0
 */
public record Step(Trial trial, int number, Dataset data, Path lake) {
  Job job() {
    return trial.job();
  }

  Layout layout() {
    return trial.contender().layout();
  }

  Input kindOfInput() {
    return trial.shape().input();
  }

  List<Column> columns() throws IOException {
    return data.columns(job());
  }

  /** The folder of the table that a peer writes. */
  Path table() {
    return trial.output().folder(lake);
  }

  /** The folder of the new files. A peer is not asked to find them. */
  Path input() throws IOException {
    return data.files(job(), number);
  }

  /** The name of a peer's script, such as {@code spark-history-merge}. */
  String script(String engine, String action) {
    return engine + "-" + trial.output().id() + "-" + action;
  }

  /** The placeholders that peers' scripts share. */
  Map<String, String> values(String table) throws IOException {
    List<String> columns = columns().stream().map(Column::name).toList();
    Map<String, String> values = new HashMap<>();
    values.put("table", table);
    values.put("raw", input().toString());
    values.put("columns", String.join(", ", columns));
    values.put(
        "typed_columns",
        columns().stream().map(each -> each.name() + " " + each.type()).collect(joining(", ")));
    values.put("key_and_nulls", "id" + ", NULL".repeat(columns.size() - 1));
    return values;
  }
}
