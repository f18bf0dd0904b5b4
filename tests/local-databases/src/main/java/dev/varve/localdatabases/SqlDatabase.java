package dev.varve.localdatabases;

import static java.util.Objects.requireNonNullElse;

import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.StringJoiner;

/** One database of a local server, as its administrator uses it. */
public record SqlDatabase(String url, String user, String password) {
  public Connection connect() throws SQLException {
    return DriverManager.getConnection("jdbc:" + url, user, password);
  }

  /** Each in a transaction of its own. */
  public void execute(String... statements) {
    try (Connection connection = connect();
        Statement statement = connection.createStatement()) {
      statement.setEscapeProcessing(false);
      for (String sql : statements) {
        statement.execute(sql);
      }
    } catch (SQLException e) {
      throw new IllegalStateException(e);
    }
  }

  /** Each row as text, such as {@code 1 | bolt | NULL}, sorted. */
  public List<String> lines(String query) {
    try (Connection connection = connect();
        PreparedStatement statement = connection.prepareStatement(query);
        ResultSet rows = statement.executeQuery()) {
      List<String> lines = new ArrayList<>();
      while (rows.next()) {
        lines.add(line(rows));
      }
      return lines.stream().sorted().toList();
    } catch (SQLException e) {
      throw new IllegalStateException(e);
    }
  }

  public String value(String query) {
    return lines(query).get(0);
  }

  private static String line(ResultSet row) throws SQLException {
    StringJoiner line = new StringJoiner(" | ");
    for (int i = 1; i <= row.getMetaData().getColumnCount(); i++) {
      line.add(requireNonNullElse(row.getString(i), "NULL"));
    }
    return line.toString();
  }
}
