package dev.varve.database.postgres;

import com.google.errorprone.annotations.CompileTimeConstant;
import dev.varve.database.capture.Jdbc;
import dev.varve.internal.base.sql.Sql;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** What the server and the user must allow. */
final class Prerequisites {
  private Prerequisites() {}

  /**
   * @param user quoted, for statements
   */
  static List<String> lacking(Jdbc jdbc, Slot slot, Publications publications, String user)
      throws SQLException {
    if (jdbc.holds(Sql.of("SELECT pg_is_in_recovery()"))) {
      return List.of("The server is a standby. Name the primary in source.database.url.");
    }
    List<String> problems = new ArrayList<>(publications.problems());
    if (!jdbc.text(Sql.of("SHOW wal_level")).equals("logical")) {
      problems.add(
          "wal_level is not logical. Run this, and restart the server: ALTER SYSTEM SET wal_level ="
              + " logical;");
    }
    Optional<Slot.State> state = slot.state();
    if (state.isEmpty()) {
      room(jdbc, "max_replication_slots", "pg_replication_slots").ifPresent(problems::add);
    } else if (!state.get().here()) {
      problems.add(
          "The slot %s belongs to another database. Name a free one in source.database.slot."
              .formatted(slot.name()));
    }
    if (state.filter(Slot.State::active).isEmpty()) {
      room(jdbc, "max_wal_senders", "pg_stat_replication").ifPresent(problems::add);
    }
    replication(jdbc, user).ifPresent(problems::add);
    List<Sql> missing = publications.toCreate();
    if (!missing.isEmpty()
        && !jdbc.holds(Sql.of("SELECT has_database_privilege(current_database(), 'CREATE')"))) {
      problems.add(
          "%s may not make publications. Run: GRANT CREATE ON DATABASE %s TO %1$s; or make them yourself: %s"
              .formatted(
                  user,
                  jdbc.text(Sql.of("SELECT quote_ident(current_database())")),
                  Sql.join(" ", missing).text()));
    }
    return problems;
  }

  private static Optional<String> room(
      Jdbc jdbc, @CompileTimeConstant String setting, @CompileTimeConstant String view)
      throws SQLException {
    int most = Integer.parseInt(jdbc.text(Sql.of("SHOW %s", Sql.of(setting))));
    return jdbc.holds(Sql.of("SELECT count(*) < ? FROM %s", Sql.of(view)), most)
        ? Optional.empty()
        : Optional.of(
            "%s is used up. Run this, and restart the server: ALTER SYSTEM SET %1$s = %s;"
                .formatted(setting, most + 5));
  }

  /** Amazon RDS has a role in place of the attribute. */
  private static Optional<String> replication(Jdbc jdbc, String user) throws SQLException {
    boolean allowed =
        jdbc.holds(
            Sql.of(
                """
                SELECT bool_or(CASE WHEN rolname = current_user THEN rolsuper OR rolreplication
                                    ELSE pg_has_role(oid, 'MEMBER') END)
                FROM pg_roles WHERE rolname IN (current_user, 'rds_replication')\
                """));
    String statement =
        jdbc.holds(Sql.of("SELECT to_regrole('rds_replication') IS NULL"))
            ? "ALTER ROLE %s REPLICATION;".formatted(user)
            : "GRANT rds_replication TO %s;".formatted(user);
    return allowed
        ? Optional.empty()
        : Optional.of("%s may not read the log. Run: %s".formatted(user, statement));
  }
}
