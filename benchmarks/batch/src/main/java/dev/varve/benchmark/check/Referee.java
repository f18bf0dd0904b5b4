package dev.varve.benchmark.check;

import static java.util.stream.Collectors.joining;

import dev.varve.benchmark.data.Column;
import dev.varve.benchmark.data.DuckDb;
import dev.varve.benchmark.data.Input;
import dev.varve.benchmark.data.Output;
import dev.varve.benchmark.measure.BenchmarkFailure;
import dev.varve.benchmark.plan.Contender;
import dev.varve.benchmark.plan.Layout;
import dev.varve.benchmark.plan.Trial;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.function.UnaryOperator;

/** Reads a table with its format's library and DuckDB, whichever engine wrote it. */
public final class Referee {
  private Referee() {}

  public static String fingerprint(Layout layout, Output output, List<Column> columns, Path lake)
      throws IOException {
    return answer(layout, output.folder(lake), lake, rows -> output.fingerprint(columns, rows));
  }

  /** The same for what a trial has written, whatever its input was. */
  public static String fingerprint(Trial trial, Output output, List<Column> columns, Path lake)
      throws IOException {
    return answer(
        trial.contender().layout(),
        output.folder(lake),
        lake,
        rows -> output.fingerprint(columns, asInSource(trial, columns, rows)));
  }

  private static String asInSource(Trial trial, List<Column> columns, String rows) {
    Input input = trial.shape().input();
    if (input == Input.DEBEZIUM && trial.contender().program() == Contender.Program.DUCKDB) {
      // The floor keeps the events as they came.
      return """
      (SELECT after.* FROM %s
      QUALIFY source.lsn = max(source.lsn) OVER (PARTITION BY coalesce(after.id, before.id))
        AND op <> 'd')\
      """
          .formatted(rows);
    }
    if (input != Input.PARQUET && trial.contender().equals(Contender.VARVE)) {
      String casts = columns.stream().map(Referee::narrowed).collect(joining(", "));
      return "(SELECT * REPLACE (%s) FROM %s)".formatted(casts, rows);
    }
    return rows;
  }

  /** An inferred type is wider than the source's. Only text gives a decimal's nearest float. */
  private static String narrowed(Column column) {
    String through = List.of("FLOAT", "DOUBLE").contains(column.type()) ? "::VARCHAR" : "";
    return "%s%s::%s AS %s".formatted(column.name(), through, column.type(), column.name());
  }

  /** The one row of a query, which is made from the relation of the table's live rows. */
  public static String answer(Layout layout, Path table, Path lake, UnaryOperator<String> query)
      throws IOException {
    List<LiveFile> files = LiveFiles.of(layout, table);
    try (DuckDb duckDb = new DuckDb(lake.resolveSibling("referee"))) {
      duckDb.execute("CREATE TABLE dead (filename VARCHAR, file_row_number BIGINT)");
      for (LiveFile file : files) {
        file.deadRows()
            .map(rows -> "SELECT %s, pos FROM (%s)".formatted(DuckDb.quote(file.path()), rows))
            .ifPresent(rows -> duckDb.execute("INSERT INTO dead " + rows));
      }
      String live =
          """
          read_parquet([%s], union_by_name = true, filename = true, file_row_number = true)
          ANTI JOIN dead USING (filename, file_row_number)\
          """
              .formatted(
                  files.stream().map(LiveFile::path).map(DuckDb::quote).collect(joining(", ")));
      return duckDb.rows(query.apply(live)).get(0);
    }
  }

  public static void requireEqual(String subject, String found, String expected) {
    if (!found.equals(expected)) {
      throw new BenchmarkFailure("%s is %s, but must be %s.".formatted(subject, found, expected));
    }
  }
}
