package dev.varve.iceberg;

import static java.util.Objects.requireNonNull;

import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.Map;
import org.apache.iceberg.CatalogProperties;
import org.apache.iceberg.TableOperations;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.jdbc.JdbcCatalog;
import org.apache.iceberg.jdbc.JdbcClientPool;
import org.apache.iceberg.jdbc.UncheckedInterruptedException;
import org.apache.iceberg.jdbc.UncheckedSQLException;

/**
 * Iceberg's JDBC catalog for a lake on a local disk. It marks {@link PendingCommits}, and can say
 * where every table stands in one query, so that each command can afford to check it.
 */
final class LocalJdbcCatalog extends JdbcCatalog {
  private final JdbcClientPool connections;

  private LocalJdbcCatalog(JdbcClientPool connections) {
    super(null, properties -> connections, true);
    this.connections = connections;
  }

  static LocalJdbcCatalog open(CatalogSettings settings) {
    Map<String, String> properties = settings.properties();
    LocalJdbcCatalog catalog =
        new LocalJdbcCatalog(
            new JdbcClientPool(requireNonNull(properties.get(CatalogProperties.URI)), properties));
    try {
      catalog.initialize(settings.name(), properties);
    } catch (RuntimeException e) {
      catalog.connections.close();
      throw e;
    }
    return catalog;
  }

  /** The location of each table's current metadata file. */
  Map<TableIdentifier, String> metadataLocations() {
    try {
      return connections.run(
          connection -> {
            try (PreparedStatement query =
                connection.prepareStatement(
                    "SELECT table_namespace, table_name, metadata_location FROM iceberg_tables"
                        + " WHERE catalog_name = ?")) {
              query.setString(1, name());
              Map<TableIdentifier, String> locations = new HashMap<>();
              try (ResultSet rows = query.executeQuery()) {
                while (rows.next()) {
                  locations.put(
                      TableIdentifier.of(rows.getString(1), rows.getString(2)), rows.getString(3));
                }
              }
              return locations;
            }
          });
    } catch (SQLException e) {
      throw new UncheckedSQLException(e, "Failed to list the tables");
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new UncheckedInterruptedException(e, "Interrupted while listing the tables");
    }
  }

  @Override
  protected TableOperations newTableOps(TableIdentifier table) {
    return new PendingCommits(super.newTableOps(table));
  }
}
