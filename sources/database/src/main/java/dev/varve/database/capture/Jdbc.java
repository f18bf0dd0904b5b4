package dev.varve.database.capture;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.varve.internal.base.sql.Session;
import dev.varve.internal.base.sql.Sql;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import org.slf4j.LoggerFactory;

/** Small queries on a database's connection. */
public record Jdbc(Connection connection) implements AutoCloseable {
  public <T> List<T> list(Sql sql, Session.RowMapper<T> mapper, Object... parameters)
      throws SQLException {
    try (PreparedStatement statement = connection.prepareStatement(sql.text())) {
      for (int i = 0; i < parameters.length; i++) {
        statement.setObject(i + 1, parameters[i]);
      }
      try (ResultSet rows = statement.executeQuery()) {
        List<T> values = new ArrayList<>();
        while (rows.next()) {
          values.add(mapper.map(rows));
        }
        return values;
      }
    }
  }

  /** The first column of the only row. */
  @CanIgnoreReturnValue
  public String text(Sql sql, Object... parameters) throws SQLException {
    return list(sql, row -> row.getString(1), parameters).get(0);
  }

  public boolean holds(Sql sql, Object... parameters) throws SQLException {
    return list(sql, row -> row.getBoolean(1), parameters).get(0);
  }

  public void execute(Sql sql) throws SQLException {
    try (Statement statement = connection.createStatement()) {
      statement.setEscapeProcessing(false);
      statement.execute(sql.text());
    }
  }

  @Override
  public void close() {
    try {
      connection.close();
    } catch (SQLException e) {
      LoggerFactory.getLogger(Jdbc.class).debug("The connection was broken already", e);
    }
  }
}
