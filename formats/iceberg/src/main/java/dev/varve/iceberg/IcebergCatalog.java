package dev.varve.iceberg;

import dev.varve.VarveException;
import dev.varve.internal.base.schema.Type;
import dev.varve.internal.format.Catalog;
import dev.varve.internal.format.Discrepancy;
import dev.varve.internal.format.LakeAccess;
import dev.varve.internal.format.Layout;
import dev.varve.internal.format.Removal;
import dev.varve.internal.format.StaleRead;
import dev.varve.internal.format.Storage;
import dev.varve.internal.format.Table;
import dev.varve.internal.format.TableName;
import dev.varve.internal.format.Write;
import java.io.Closeable;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.Transaction;
import org.apache.iceberg.exceptions.NoSuchNamespaceException;
import org.apache.iceberg.exceptions.NoSuchTableException;
import org.apache.iceberg.exceptions.NotFoundException;
import org.apache.iceberg.io.FileIO;
import org.jspecify.annotations.Nullable;

/** A lake behind any Iceberg catalog. */
final class IcebergCatalog implements Catalog {
  private final org.apache.iceberg.catalog.Catalog catalog;
  private final CatalogSettings settings;
  private final LakeAccess lake;
  private final Pointers pointers;
  private final CatalogEntries entries;
  private final TableFiles tableFiles;
  private final NewTables newTables;
  private @Nullable FileIO fileIo;

  IcebergCatalog(
      org.apache.iceberg.catalog.Catalog catalog, CatalogSettings settings, LakeAccess lake) {
    this.catalog = catalog;
    this.settings = settings;
    this.lake = lake;
    this.tableFiles = new TableFiles(lake, new Vectors(lake.sessions()));
    this.pointers = new Pointers(settings);
    this.entries = new CatalogEntries(catalog, lake, pointers);
    this.newTables = new NewTables(catalog, entries, settings, lake);
  }

  @Override
  public List<TableName> tables() {
    try {
      return entries.tables();
    } catch (RuntimeException e) {
      throw cannotList(e);
    }
  }

  /** A REST catalog decides for itself where its tables lie. */
  @Override
  public List<Discrepancy> discrepancies(Predicate<TableName> tables) {
    try {
      return settings.kind() == CatalogSettings.Kind.REST
          ? List.of()
          : recovery().discrepancies(tables);
    } catch (RuntimeException e) {
      throw cannotList(e);
    }
  }

  /**
   * Only on a local disk can every command afford to look into every folder. Elsewhere it looks if
   * the catalog shows no lake in this place.
   */
  @Override
  public boolean needsChecking() {
    try {
      return catalog instanceof LocalJdbcCatalog
          || (settings.kind() != CatalogSettings.Kind.REST && !hasLedgerInPlace());
    } catch (RuntimeException e) {
      throw cannotList(e);
    }
  }

  @Override
  public Optional<Table> load(TableName name) {
    try {
      org.apache.iceberg.Table table = loadInLake(name);
      return NewTables.isOnlyReserved(table)
          ? Optional.empty()
          : Optional.of(new IcebergTable(name, table, tableFiles));
    } catch (NoSuchTableException | NoSuchNamespaceException e) {
      return Optional.empty();
    } catch (NotFoundException e) {
      throw VarveException.causedBy(
          e,
          "Cannot open %s: %s. If the lake was moved, or its catalog was put back from an older"
              + " copy, run 'varve recover'.",
          name,
          VarveException.describe(e));
    }
  }

  @Override
  public Write begin(TableName name, @Nullable Table base, Layout layout) {
    IcebergTypes.requireDistinctPaths(layout.fields());
    if (base instanceof IcebergTable table) {
      Transaction change = table.newTransaction();
      return write(
          table, change, LayoutChange.apply(change, layout, lake.naming()), layout.storage());
    }
    return newTables.begin(name, entries.identifierOf(name), layout);
  }

  @Override
  public Write begin(Table base, Storage storage) {
    IcebergTable table = (IcebergTable) base;
    return write(table, table.newTransaction(), false, storage);
  }

  @Override
  public IcebergHousekeeping housekeeping(Table table) {
    return new IcebergHousekeeping((IcebergTable) table, this::everyTable);
  }

  @Override
  public Removal removal(TableName name) {
    IcebergRemoval removal =
        new IcebergRemoval(catalog, settings, name, entries.identifierOf(name), this::everyTable);
    try {
      return removal.of(new IcebergTable(name, loadInLake(name), tableFiles));
    } catch (NoSuchTableException | NoSuchNamespaceException e) {
      return removal.ofRemains(false, this::fileIo);
    } catch (NotFoundException e) {
      return removal.ofRemains(true, this::fileIo);
    }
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
  public synchronized void close() {
    FileIO files = fileIo;
    try (files;
        pointers) {
      if (catalog instanceof Closeable closeable) {
        closeable.close();
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  CatalogRecovery recovery() {
    return new CatalogRecovery(entries, settings, lake);
  }

  private boolean hasLedgerInPlace() {
    return pointers
        .of(entries.identifierOf(TableName.LEDGER))
        .filter(file -> !MovedLake.pointsElsewhere(lake, file))
        .isPresent();
  }

  private org.apache.iceberg.Table loadInLake(TableName name) {
    // A purge may delete the metadata file that the catalog has just named.
    org.apache.iceberg.Table table =
        StaleRead.retrying(() -> catalog.loadTable(entries.identifierOf(name)));
    requireInLake(name, table.location());
    return table;
  }

  /** One whose metadata file is gone is left out. */
  private Stream<TableMetadata> everyTable() {
    return tables().stream().flatMap(name -> entries.current(entries.identifierOf(name)).stream());
  }

  private synchronized FileIO fileIo() {
    if (fileIo == null) {
      fileIo = settings.newFileIo();
    }
    return fileIo;
  }

  private VarveException cannotList(RuntimeException failure) {
    return VarveException.causedBy(
        failure, "Cannot list the catalog of %s: %s", lake.root(), settings.describe(failure));
  }

  private Write write(
      IcebergTable table, Transaction change, boolean changesLayout, Storage storage) {
    return new IcebergWrite(
        table.name(),
        table,
        new IcebergWrite.Plan(change, changesLayout, storage, () -> change),
        lake.transfers());
  }

  /** A copy of a lake still points at the original, and writing to it would damage both. */
  private void requireInLake(TableName name, String location) {
    if (!settings.isInLake(location)) {
      throw VarveException.failed(
          "%s lies at %s, outside the lake %s. %s",
          name,
          location,
          settings.ownFolder(),
          settings.kind() == CatalogSettings.Kind.GLUE
              ? "Lakes that share Glue each need their own lake.namespace_prefix."
              : "If the lake was moved or copied, run 'varve recover'.");
    }
  }
}
