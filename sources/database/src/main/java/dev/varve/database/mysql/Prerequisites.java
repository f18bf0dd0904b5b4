package dev.varve.database.mysql;

import static java.util.Objects.requireNonNullElse;

import dev.varve.database.capture.Jdbc;
import dev.varve.internal.base.sql.Sql;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;

/** What the server and the user must allow. */
final class Prerequisites {
  /** Each setting's value, where the server has that setting. */
  private static final Map<String, String> SETTINGS =
      new TreeMap<>(
          Map.of(
              "binlog_format", "ROW",
              "binlog_row_image", "FULL",
              "binlog_row_value_options", "",
              "log_bin_compress", "OFF"));

  private Prerequisites() {}

  static List<String> lacking(Jdbc jdbc, boolean mariaDb, String database) throws SQLException {
    Map<String, String> variables = new HashMap<>();
    jdbc.list(
            Sql.of("SHOW GLOBAL VARIABLES WHERE variable_name LIKE '%bin%'"),
            row -> Map.entry(row.getString(1), requireNonNullElse(row.getString(2), "")))
        .forEach(variable -> variables.put(variable.getKey(), variable.getValue()));
    List<String> problems = new ArrayList<>();
    if (!"ON".equals(variables.get("log_bin"))) {
      problems.add("The binary log is off. Add log_bin to the server's options, and restart it.");
    }
    SETTINGS.forEach(
        (name, wanted) -> {
          if (!variables.getOrDefault(name, wanted).equals(wanted)) {
            problems.add(
                "%s is %s. Put this in the server's options too: SET GLOBAL %1$s = '%s';"
                    .formatted(name, variables.get(name), wanted));
          }
        });
    List<String> grants = jdbc.list(Sql.of("SHOW GRANTS"), row -> row.getString(1));
    String user = jdbc.text(Sql.of("SELECT current_user()"));
    int at = user.lastIndexOf('@');
    String account = quoted(user.substring(0, at)) + "@" + quoted(user.substring(at + 1));
    List<String> missing =
        Stream.of("RELOAD", "REPLICATION SLAVE", mariaDb ? "BINLOG MONITOR" : "REPLICATION CLIENT")
            .filter(privilege -> !has(grants, privilege, " ON *.* "))
            .toList();
    if (!missing.isEmpty()) {
      problems.add(
          "%s may not read the log or take a snapshot. Run: GRANT %s ON *.* TO %1$s;"
              .formatted(account, String.join(", ", missing)));
    }
    if (!has(grants, "SELECT", " ON ")) {
      problems.add(
          "%s may not read the tables. Run: GRANT SELECT ON %s.* TO %1$s;"
              .formatted(account, quoted(database)));
    }
    return problems;
  }

  static String quoted(String name) {
    return '`' + name.replace("`", "``") + '`';
  }

  private static boolean has(List<String> grants, String privilege, String scope) {
    return grants.stream()
        .filter(grant -> grant.contains(scope))
        .map(grant -> grant.substring(0, grant.indexOf(scope)))
        .anyMatch(granted -> granted.contains("ALL PRIVILEGES") || granted.contains(privilege));
  }
}
