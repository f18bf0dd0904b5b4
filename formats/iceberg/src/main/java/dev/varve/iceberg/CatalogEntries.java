package dev.varve.iceberg;

import dev.varve.internal.format.LakeAccess;
import dev.varve.internal.format.StaleRead;
import dev.varve.internal.format.TableName;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.iceberg.BaseTable;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.catalog.Catalog;
import org.apache.iceberg.catalog.Namespace;
import org.apache.iceberg.catalog.SupportsNamespaces;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.exceptions.ForbiddenException;
import org.apache.iceberg.exceptions.NoSuchNamespaceException;
import org.apache.iceberg.exceptions.NoSuchTableException;
import org.apache.iceberg.exceptions.NotFoundException;

/** The lake's namespaces and tables as a catalog lists them, under the catalog's names. */
final class CatalogEntries {
  private final Catalog catalog;
  private final LakeAccess lake;
  private final Pointers pointers;

  CatalogEntries(Catalog catalog, LakeAccess lake, Pointers pointers) {
    this.pointers = pointers;
    this.catalog = catalog;
    this.lake = lake;
  }

  List<TableName> tables() {
    List<String> all =
        ((SupportsNamespaces) catalog).listNamespaces().stream().map(Namespace::toString).toList();
    // A lake's own SQLite file holds no other lake, whatever the namespaces are called.
    return (lake.catalog().isEmpty() ? all : lake.naming().own(all))
        .stream().map(Namespace::of).flatMap(this::tablesIn).toList();
  }

  TableIdentifier identifierOf(TableName name) {
    return TableIdentifier.of(lake.naming().namespace(name), lake.naming().name(name.name()));
  }

  /** The location of each table's current metadata file. */
  Map<TableIdentifier, String> metadataLocations() {
    if (catalog instanceof LocalJdbcCatalog local) {
      return local.metadataLocations();
    }
    Map<TableIdentifier, String> locations = new HashMap<>();
    for (TableName name : tables()) {
      TableIdentifier id = identifierOf(name);
      pointers.of(id).ifPresent(file -> locations.put(id, file));
    }
    return locations;
  }

  /** Empty if the table is gone, or its metadata file is. */
  Optional<TableMetadata> current(TableIdentifier id) {
    try {
      return Optional.of(
          StaleRead.retrying(() -> ((BaseTable) catalog.loadTable(id)).operations().current()));
    } catch (NoSuchTableException | NoSuchNamespaceException | NotFoundException e) {
      return Optional.empty();
    }
  }

  /** Takes a table's name out of the catalog. No file is deleted. */
  void forget(TableIdentifier id) {
    catalog.dropTable(id, false);
  }

  /** Points a table's name at a metadata file. No file is written or deleted. */
  void register(TableIdentifier id, String metadataFile) {
    createNamespace(id.namespace());
    forget(id);
    catalog.registerTable(id, metadataFile);
  }

  synchronized void createNamespace(Namespace namespace) {
    SupportsNamespaces all = (SupportsNamespaces) catalog;
    try {
      if (!all.namespaceExists(namespace)) {
        all.createNamespace(namespace);
      }
    } catch (RuntimeException e) {
      // Catalogs differ in how they report that another process has just created it.
      if (!all.namespaceExists(namespace)) {
        throw e;
      }
    }
  }

  /** Glue has other teams' databases too, and a role may see their names but not their tables. */
  private Stream<TableName> tablesIn(Namespace namespace) {
    Optional<String> own = lake.naming().inLake(namespace.toString());
    try {
      return own.stream()
          .flatMap(
              name ->
                  catalog.listTables(namespace).stream().map(id -> new TableName(name, id.name())))
          .toList()
          .stream();
    } catch (RuntimeException e) {
      boolean denied =
          e instanceof ForbiddenException
              || e.getClass().getSimpleName().equals("AccessDeniedException");
      if (denied
          && lake.naming().namespacePrefix().isEmpty()
          && !own.equals(Optional.of(TableName.VARVE))) {
        return Stream.empty();
      }
      throw e;
    }
  }
}
