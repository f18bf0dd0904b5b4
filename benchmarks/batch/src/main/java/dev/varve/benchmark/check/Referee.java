package dev.varve.benchmark.check;

import static java.util.stream.Collectors.joining;

import dev.varve.benchmark.data.Column;
import dev.varve.benchmark.data.DuckDb;
import dev.varve.benchmark.data.Output;
import dev.varve.benchmark.measure.BenchmarkFailure;
import dev.varve.benchmark.plan.Layout;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;

/** Reads a table with its format's library and DuckDB, whichever engine wrote it. */
public final class Referee {
  private Referee() {}

  public static String fingerprint(Layout layout, Output output, List<Column> columns, Path lake)
      throws IOException {
    List<LiveFile> files = LiveFiles.of(layout, output.folder(lake));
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
      return duckDb.rows(output.fingerprint(columns, live)).get(0);
    }
  }

  public static void requireEqual(String subject, String found, String expected) {
    if (!found.equals(expected)) {
      throw new BenchmarkFailure("%s is %s, but must be %s.".formatted(subject, found, expected));
    }
  }
}
