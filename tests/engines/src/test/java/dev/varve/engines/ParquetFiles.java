package dev.varve.engines;

import static java.util.stream.Collectors.joining;

import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.duckdb.DuckDBAppender;
import org.duckdb.DuckDBConnection;

/** Writes source files with DuckDB. */
final class ParquetFiles {
  private ParquetFiles() {}

  static void write(Path file, String query) throws SQLException {
    try (Connection duckDb = connect()) {
      copy(duckDb, query, file);
    }
  }

  /** Writes each value as its text cast to its column's DuckDB type. */
  static void write(Path file, Map<String, String> types, List<List<Object>> rows)
      throws SQLException {
    try (Connection duckDb = connect()) {
      String texts = types.keySet().stream().map(name -> name + " VARCHAR").collect(joining(", "));
      execute(duckDb, "CREATE TABLE texts (" + texts + ")");
      try (DuckDBAppender appender =
          duckDb.unwrap(DuckDBConnection.class).createAppender("main", "texts")) {
        for (List<Object> row : rows) {
          appender.beginRow();
          for (Object value : row) {
            appender.append(Objects.toString(value, null));
          }
          appender.endRow();
        }
      }
      String casts =
          types.entrySet().stream()
              .map(column -> "%1$s::%2$s AS %1$s".formatted(column.getKey(), column.getValue()))
              .collect(joining(", "));
      copy(duckDb, "SELECT " + casts + " FROM texts", file);
    }
  }

  private static Connection connect() throws SQLException {
    Connection duckDb = DriverManager.getConnection("jdbc:duckdb:");
    execute(duckDb, "SET autoinstall_known_extensions = false");
    return duckDb;
  }

  private static void copy(Connection duckDb, String query, Path file) throws SQLException {
    execute(duckDb, "COPY (%s) TO '%s'".formatted(query, file.toString().replace("'", "''")));
  }

  private static void execute(Connection duckDb, String sql) throws SQLException {
    try (Statement statement = duckDb.createStatement()) {
      statement.execute(sql);
    }
  }
}
