package dev.varve.database.postgres;

import static dev.varve.internal.base.sql.Sql.identifier;
import static dev.varve.internal.base.sql.Sql.literal;

import dev.varve.VarveException;
import dev.varve.database.capture.Jdbc;
import dev.varve.internal.base.sql.Sql;
import java.sql.SQLException;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Varve's publications, which are named after its slot. */
record Publications(Jdbc jdbc, String slot) {
  private static final String ALL = "insert, update, delete, truncate";

  String ofChanges() {
    return slot;
  }

  /** For tables without a replica identity. */
  String ofInserts() {
    return slot + "_ins";
  }

  /** Both, as the server takes them. Debezium wants a publication of this very name, too. */
  String list() {
    return ofChanges() + "," + ofInserts();
  }

  /** The statements that make those which are missing. */
  List<Sql> toCreate() throws SQLException {
    List<String> existing = existing();
    return names().stream()
        .filter(name -> !existing.contains(name))
        .map(name -> Sql.of("CREATE PUBLICATION %s WITH %s;", identifier(name), options(name)))
        .toList();
  }

  /** Those that someone has altered would pass over changes. */
  List<String> problems() throws SQLException {
    return jdbc.list(
        Sql.of(
            """
            SELECT pubname FROM pg_publication
            WHERE pubname IN (?, ?) AND NOT (pubviaroot AND pubinsert AND pubtruncate AND NOT puballtables
                                             AND pubupdate = (pubname = ?) AND pubdelete = pubupdate)\
            """),
        row ->
            "The publication %1$s has been altered, and may have passed over changes. To start afresh, run: DROP PUBLICATION %1$s;"
                .formatted(row.getString(1)),
        ofChanges(),
        ofInserts(),
        ofChanges());
  }

  /** Takes a table out of each publication but one, which may be none. */
  void removeFromOthers(PgTable table, @Nullable String wanted) {
    Stream.of(ofChanges(), ofInserts())
        .filter(name -> table.publications().containsKey(name) && !name.equals(wanted))
        .forEach(name -> alter(name, Sql.of("DROP"), table));
  }

  /** Returns whether it was not there yet. */
  boolean add(PgTable table, String name) {
    boolean absent = !table.publications().containsKey(name);
    if (absent) {
      alter(name, Sql.of("ADD"), table);
    }
    return absent;
  }

  List<String> drop() throws SQLException {
    List<String> existing = existing();
    for (String name : existing) {
      jdbc.execute(Sql.of("DROP PUBLICATION %s", identifier(name)));
    }
    return existing;
  }

  private void alter(String name, Sql action, PgTable table) {
    Sql statement =
        Sql.of("ALTER PUBLICATION %s %s TABLE %s", identifier(name), action, table.only());
    try {
      jdbc.execute(statement);
    } catch (SQLException e) {
      throw VarveException.external(
          "The database refused '%s'. %s", statement, VarveException.describe(e));
    }
  }

  private List<String> existing() throws SQLException {
    return jdbc.list(
        Sql.of("SELECT pubname FROM pg_publication WHERE pubname IN (?, ?, ?) ORDER BY 1"),
        row -> row.getString(1),
        names().toArray());
  }

  private List<String> names() {
    return List.of(ofChanges(), ofInserts(), list());
  }

  private Sql options(String name) {
    return Sql.of(
        "(publish = %s, publish_via_partition_root = true)",
        literal(name.equals(ofInserts()) ? "insert, truncate" : ALL));
  }
}
