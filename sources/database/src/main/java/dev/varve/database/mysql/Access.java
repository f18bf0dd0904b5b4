package dev.varve.database.mysql;

import static java.util.Objects.requireNonNullElse;

import dev.varve.VarveException;
import dev.varve.database.capture.DatabaseSettings;
import dev.varve.database.capture.Jdbc;
import dev.varve.database.debezium.Connector;
import dev.varve.internal.base.util.Names;
import dev.varve.internal.format.TableName;
import io.debezium.connector.mariadb.MariaDbConnector;
import io.debezium.connector.mysql.MySqlConnector;
import io.debezium.relational.history.MemorySchemaHistory;
import java.sql.Driver;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Properties;
import java.util.Set;
import java.util.concurrent.ThreadLocalRandom;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * How Varve and Debezium reach the server. MySQL and MariaDB each have a driver and a connector.
 */
final class Access {
  private static final Pattern HOST = Pattern.compile("(\\[.*]|[^:,]+)(?::(\\d+))?");

  private Access() {}

  static Jdbc open(DatabaseSettings database) throws SQLException {
    Properties properties = new Properties();
    properties.put("user", user(database));
    database.password().ifPresent(password -> properties.put("password", password));
    properties.put("connectTimeout", "10000");
    Driver driver =
        database.scheme().equals("mariadb")
            ? new org.mariadb.jdbc.Driver()
            : new com.mysql.cj.jdbc.Driver();
    return new Jdbc(driver.connect(database.jdbcUrl(database.scheme()), properties));
  }

  static Map<String, String> connector(
      DatabaseSettings database, boolean mariaDb, Set<TableName> tables) {
    Matcher host = HOST.matcher(database.hosts());
    if (!host.matches()) {
      throw VarveException.wrongSettings(
          "source.database.url must name one server, as positions in a binary log belong to one.");
    }
    Map<String, String> settings = new HashMap<>();
    // A driver's parameters are spelt for it alone.
    if (mariaDb == database.scheme().equals("mariadb")) {
      database.parameters().forEach((name, value) -> settings.put("driver." + name, value));
    } else if (!database.parameters().isEmpty()) {
      throw VarveException.wrongSettings(
          "source.database.url has parameters, so it must begin with %s:// for this server.",
          mariaDb ? "mariadb" : "mysql");
    }
    Optional.ofNullable(database.parameters().get("sslMode"))
        .ifPresent(mode -> settings.put("database.ssl.mode", Names.fold(mode)));
    settings.put(
        "connector.class", (mariaDb ? MariaDbConnector.class : MySqlConnector.class).getName());
    settings.put("database.hostname", host.group(1));
    settings.put("database.port", requireNonNullElse(host.group(2), "3306"));
    settings.put("database.user", user(database));
    database.password().ifPresent(password -> settings.put("database.password", password));
    // The server drops a reader when another comes with the same id.
    settings.put(
        "database.server.id",
        String.valueOf(ThreadLocalRandom.current().nextInt(1 << 30, Integer.MAX_VALUE)));
    settings.put("database.include.list", Pattern.quote(database.database()));
    settings.put("table.include.list", Connector.only(tables));
    settings.put("schema.history.internal", MemorySchemaHistory.class.getName());
    settings.put("schema.history.internal.store.only.captured.tables.ddl", "true");
    settings.put("include.schema.changes", "false");
    settings.put("bigint.unsigned.handling.mode", "precise");
    settings.put("enable.time.adjuster", "false");
    return settings;
  }

  private static String user(DatabaseSettings database) {
    return database.user().orElse(System.getProperty("user.name"));
  }
}
