package dev.varve.benchmark.data;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.varve.benchmark.measure.BenchmarkFailure;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.StringJoiner;

/** A database in memory, which downloads nothing. */
public final class DuckDb implements AutoCloseable {
  private final Connection connection;

  public DuckDb(Path scratch) {
    try {
      connection = DriverManager.getConnection("jdbc:duckdb:");
    } catch (SQLException e) {
      throw new IllegalStateException(e);
    }
    execute("SET autoinstall_known_extensions = false");
    execute("SET temp_directory = " + quote(scratch.resolve("spill")));
    // Idle sessions of the peers hold much of the machine's memory.
    execute("SET memory_limit = '6GB'");
  }

  public static String quote(Object text) {
    return "'" + text.toString().replace("'", "''") + "'";
  }

  public void execute(String sql) {
    rows(sql);
  }

  /** Each row's values, with commas between them. */
  @CanIgnoreReturnValue
  public List<String> rows(String sql) {
    try (Statement statement = connection.createStatement()) {
      List<String> rows = new ArrayList<>();
      if (statement.execute(sql)) {
        ResultSet result = statement.getResultSet();
        while (result.next()) {
          StringJoiner row = new StringJoiner(",");
          for (int column = 1; column <= result.getMetaData().getColumnCount(); column++) {
            row.add(result.getString(column));
          }
          rows.add(row.toString());
        }
      }
      return rows;
    } catch (SQLException e) {
      throw new BenchmarkFailure("DuckDB failed: " + e.getMessage());
    }
  }

  @Override
  public void close() {
    try {
      connection.close();
    } catch (SQLException e) {
      throw new IllegalStateException(e);
    }
  }
}
