package dev.varve.iceberg;

import dev.varve.VarveException;
import dev.varve.internal.lake.Catalog;
import dev.varve.internal.lake.LakeAccess;
import dev.varve.internal.lake.Layout;
import dev.varve.internal.lake.StaleRead;
import dev.varve.internal.lake.Storage;
import dev.varve.internal.lake.Table;
import dev.varve.internal.lake.TableName;
import dev.varve.internal.lake.Write;
import dev.varve.internal.schema.Type;
import dev.varve.internal.store.Location;
import java.io.Closeable;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.iceberg.BaseTable;
import org.apache.iceberg.Transaction;
import org.apache.iceberg.catalog.Namespace;
import org.apache.iceberg.catalog.SupportsNamespaces;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.exceptions.ForbiddenException;
import org.apache.iceberg.exceptions.NoSuchNamespaceException;
import org.apache.iceberg.exceptions.NoSuchTableException;
import org.apache.iceberg.exceptions.NotFoundException;
import org.jspecify.annotations.Nullable;

/** A lake behind any Iceberg catalog. */
final class IcebergCatalog implements Catalog {
  private final org.apache.iceberg.catalog.Catalog catalog;
  private final CatalogSettings settings;
  private final LakeAccess lake;
  private final TableFiles tableFiles;
  private final NewTables newTables;

  IcebergCatalog(
      org.apache.iceberg.catalog.Catalog catalog, CatalogSettings settings, LakeAccess lake) {
    this.catalog = catalog;
    this.settings = settings;
    this.lake = lake;
    this.tableFiles = new TableFiles(lake, new Vectors(lake.sessions()));
    this.newTables = new NewTables(catalog, settings, lake);
  }

  @Override
  public List<TableName> tables() {
    try {
      List<String> all =
          ((SupportsNamespaces) catalog)
              .listNamespaces().stream().map(Namespace::toString).toList();
      // A lake's own SQLite file holds no other lake, whatever the namespaces are called.
      return (lake.catalog().isEmpty() ? all : lake.naming().own(all))
          .stream().map(Namespace::of).flatMap(this::tablesIn).toList();
    } catch (RuntimeException e) {
      throw VarveException.failed(
          "Cannot list the catalog of %s: %s", lake.root(), settings.describe(e));
    }
  }

  @Override
  public Optional<Table> load(TableName name) {
    try {
      // A purge may delete the metadata file that the catalog has just named.
      org.apache.iceberg.Table table =
          StaleRead.retrying(() -> catalog.loadTable(identifierOf(name)));
      requireInLake(name, table.location());
      return NewTables.isOnlyReserved(table)
          ? Optional.empty()
          : Optional.of(new IcebergTable(name, table, tableFiles));
    } catch (NoSuchTableException | NoSuchNamespaceException e) {
      return Optional.empty();
    } catch (NotFoundException e) {
      throw VarveException.failed(
          "Cannot open %s: %s. Iceberg records absolute paths, so a lake cannot be moved.",
          name, VarveException.describe(e));
    }
  }

  @Override
  public Write begin(TableName name, @Nullable Table base, Layout layout) {
    PracticeCommit.startOnce();
    if (base instanceof IcebergTable table) {
      Transaction change = table.newTransaction();
      return write(
          table, change, LayoutChange.apply(change, layout, lake.naming()), layout.storage());
    }
    return newTables.begin(name, identifierOf(name), layout);
  }

  @Override
  public Write begin(Table base, Storage storage) {
    IcebergTable table = (IcebergTable) base;
    return write(table, table.newTransaction(), false, storage);
  }

  @Override
  public IcebergHousekeeping housekeeping(Table table) {
    return new IcebergHousekeeping(
        (IcebergTable) table,
        () ->
            tables().stream()
                .map(
                    name ->
                        ((BaseTable) catalog.loadTable(identifierOf(name)))
                            .operations()
                            .current()));
  }

  @Override
  public void purge(TableName name) {
    load(name).ifPresent(table -> housekeeping(table).purge());
  }

  @Override
  public boolean widensInPlace(Type from, Type to) {
    return IcebergTypes.promotes(from, to);
  }

  @Override
  public void close() {
    if (catalog instanceof Closeable closeable) {
      try {
        closeable.close();
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }
  }

  private Write write(
      IcebergTable table, Transaction change, boolean changesLayout, Storage storage) {
    return new IcebergWrite(
        table.name(),
        table,
        new IcebergWrite.Plan(change, changesLayout, storage, () -> change),
        lake.transfers());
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

  /** A copy of a lake still points at the original, and writing to it would damage both. */
  private void requireInLake(TableName name, String location) {
    Location folder = settings.ownFolder();
    if (folder != null && !real(folder).contains(real(Location.parse(location)))) {
      throw VarveException.failed(
          "%s lies at %s, outside the lake %s. %s",
          name,
          location,
          folder,
          settings.kind() == CatalogSettings.Kind.GLUE
              ? "Lakes that share Glue each need their own lake.namespace_prefix."
              : "Iceberg records absolute paths, so a lake cannot be copied or moved.");
    }
  }

  private static Location real(Location location) {
    try {
      return location.isLocal() ? Location.of(location.path().toRealPath()) : location;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private TableIdentifier identifierOf(TableName name) {
    return TableIdentifier.of(lake.naming().namespace(name), lake.naming().name(name.name()));
  }
}
