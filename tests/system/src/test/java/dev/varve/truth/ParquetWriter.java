package dev.varve.truth;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;

/** Makes Parquet files with a DuckDB that is not Varve's. */
final class ParquetWriter implements AutoCloseable {
  private final Connection duckdb = DriverManager.getConnection("jdbc:duckdb:");
  private final Path file;

  ParquetWriter(Path folder) throws SQLException {
    file = folder.resolve("written.parquet");
    try (Statement statement = duckdb.createStatement()) {
      statement.execute("SET autoinstall_known_extensions = false");
      statement.execute("SET threads = 1");
    }
  }

  byte[] write(String query, String compression) {
    try (Statement statement = duckdb.createStatement()) {
      statement.execute("COPY (%s) TO '%s' (COMPRESSION %s)".formatted(query, file, compression));
      return Files.readAllBytes(file);
    } catch (SQLException | IOException e) {
      throw new AssertionError(e);
    }
  }

  @Override
  public void close() throws SQLException {
    duckdb.close();
  }
}
