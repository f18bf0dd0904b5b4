package dev.varve.benchmark.data;

import static java.util.stream.Collectors.joining;

import io.trino.tpcds.Results;
import io.trino.tpcds.Session;
import io.trino.tpcds.Table;
import io.trino.tpcds.column.StoreSalesColumn;
import java.io.BufferedWriter;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Iterator;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;

/** The first rows of TPC-DS's store_sales, from Trino's generator. */
final class StoreSales {
  /** A little under what the table has for each unit of scale. */
  private static final double ROWS_PER_SCALE = 2_500_000;

  private StoreSales() {}

  /** Writes them as Parquet, numbered in a column {@code n}. */
  static void write(long rows, Path file, DuckDb duckDb) throws IOException {
    Path text = file.resolveSibling("sales.csv");
    Session session =
        Session.getDefaultSession()
            .withTable(Table.STORE_SALES)
            .withScale(Math.ceil(rows / ROWS_PER_SCALE));
    Iterator<List<List<String>>> sales =
        Results.constructResults(Table.STORE_SALES, session).iterator();
    try (BufferedWriter out = Files.newBufferedWriter(text)) {
      for (long n = 0; n < rows; n++) {
        out.write(Long.toString(n));
        for (String value : sales.next().get(0)) {
          out.append(',').append(Objects.toString(value, ""));
        }
        out.newLine();
      }
    }
    String columns =
        Stream.of(StoreSalesColumn.values())
            .map(column -> column.getName() + ": " + DuckDb.quote(type(column)))
            .collect(joining(", "));
    Path partial = file.resolveSibling("partial.parquet");
    duckDb.execute(
        "COPY (FROM read_csv(%s, header = false, columns = {n: 'BIGINT', %s})) TO %s"
            .formatted(DuckDb.quote(text), columns, DuckDb.quote(partial)));
    Files.move(partial, file);
    Files.delete(text);
  }

  private static String type(StoreSalesColumn column) {
    return switch (column.getType().getBase()) {
      case DECIMAL -> "DECIMAL(7, 2)";
      case INTEGER -> "INTEGER";
      default -> "BIGINT";
    };
  }
}
