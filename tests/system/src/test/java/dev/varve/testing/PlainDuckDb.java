package dev.varve.testing;

import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;

/** A DuckDB that is not Varve's, for looking into a lake's files. */
public final class PlainDuckDb {
  private PlainDuckDb() {}

  /** The first column of a query's rows, as text, sorted. */
  public static List<String> values(String query) {
    try (Connection duck = DriverManager.getConnection("jdbc:duckdb:");
        Statement statement = duck.createStatement()) {
      statement.execute("SET autoinstall_known_extensions = false");
      List<String> values = new ArrayList<>();
      try (ResultSet rows = statement.executeQuery(query)) {
        while (rows.next()) {
          values.add(rows.getString(1));
        }
      }
      return values.stream().sorted().toList();
    } catch (SQLException e) {
      throw new AssertionError(e);
    }
  }
}
