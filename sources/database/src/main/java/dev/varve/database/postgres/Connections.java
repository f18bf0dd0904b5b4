package dev.varve.database.postgres;

import static java.util.Objects.requireNonNullElse;

import dev.varve.database.capture.DatabaseSettings;
import dev.varve.database.capture.Jdbc;
import dev.varve.internal.base.sql.Sql;
import io.debezium.jdbc.JdbcConfiguration;
import io.debezium.jdbc.JdbcConnection;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.Map;
import java.util.Properties;
import java.util.Set;
import org.postgresql.Driver;

/** Opens Varve's connections and Debezium's alike, so that a value is spelt the same on each. */
public final class Connections implements JdbcConnection.ConnectionFactory {
  private static final String URL = "varve.url";

  private static final String SESSION =
      """
      SET TimeZone = 'UTC'; SET IntervalStyle = postgres; SET bytea_output = hex; SET lc_monetary = 'C';
      SET extra_float_digits = 3; SET standard_conforming_strings = on; SET row_security = off;
      SET statement_timeout = 0; SET idle_in_transaction_session_timeout = 0; SET idle_session_timeout = 0;
      SET search_path = pg_catalog\
      """;

  /** A statement of Varve's that waits for a lock would keep others waiting behind it. */
  private static final String OWN_SESSION =
      "SET lock_timeout = '10s'; SET synchronous_commit = local";

  static Jdbc open(DatabaseSettings database) throws SQLException {
    Properties properties = new Properties();
    properties.putAll(properties(database));
    Jdbc jdbc = connect(properties);
    jdbc.execute(Sql.of(OWN_SESSION));
    return jdbc;
  }

  /** The connector's settings that lead it here. */
  static Map<String, String> forConnector(DatabaseSettings database) {
    Map<String, String> settings = new HashMap<>();
    properties(database).forEach((name, value) -> settings.put("database." + name, value));
    settings.put("database.connection.factory.class", Connections.class.getName());
    // Debezium insists on these, although the URL decides.
    settings.put("database.hostname", "in-the-url");
    settings.put("database.dbname", database.database());
    return settings;
  }

  @Override
  public Connection connect(JdbcConfiguration config) throws SQLException {
    Properties properties = config.asProperties();
    properties.keySet().removeAll(Set.of("hostname", "port", "dbname"));
    return connect(properties).connection();
  }

  private static Map<String, String> properties(DatabaseSettings database) {
    Map<String, String> properties = new HashMap<>();
    properties.put(URL, database.jdbcUrl("postgresql"));
    properties.put(
        "user",
        database
            .user()
            .orElse(requireNonNullElse(System.getenv("PGUSER"), System.getProperty("user.name"))));
    database.password().ifPresent(password -> properties.put("password", password));
    properties.put("ApplicationName", "varve");
    properties.put("tcpKeepAlive", "true");
    return properties;
  }

  private static Jdbc connect(Properties properties) throws SQLException {
    Connection connection = new Driver().connect(properties.getProperty(URL), properties);
    if (connection == null) {
      throw new SQLException("The driver does not understand this address");
    }
    Jdbc jdbc = new Jdbc(connection);
    if (connection.getMetaData().getDatabaseMajorVersion() < 14) {
      jdbc.close();
      throw new SQLException("Varve needs PostgreSQL 14 or later");
    }
    jdbc.execute(Sql.of(SESSION));
    return jdbc;
  }
}
