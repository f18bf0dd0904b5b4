package dev.varve.iceberg;

import static java.util.Objects.requireNonNull;

import dev.varve.VarveException;
import dev.varve.internal.base.schema.Field;
import dev.varve.internal.base.store.Location;
import dev.varve.internal.format.CommitConflict;
import dev.varve.internal.format.LakeAccess;
import dev.varve.internal.format.Layout;
import dev.varve.internal.format.Naming;
import dev.varve.internal.format.TableName;
import dev.varve.internal.format.Write;
import java.util.function.Supplier;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableOperations;
import org.apache.iceberg.Transaction;
import org.apache.iceberg.Transactions;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.exceptions.AlreadyExistsException;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.io.LocationProvider;
import org.jspecify.annotations.Nullable;

/**
 * Creates tables and their namespaces.
 *
 * <p>Most catalogs create a table with its first rows. Some REST catalogs cannot, S3 Tables among
 * them, so there an empty table is made just before. Until it has a commit, it counts as absent.
 */
final class NewTables {
  private static final String RESERVED = "varve.created-empty";

  private final org.apache.iceberg.catalog.Catalog catalog;
  private final CatalogEntries entries;
  private final CatalogSettings settings;
  private final LakeAccess lake;

  NewTables(
      org.apache.iceberg.catalog.Catalog catalog,
      CatalogEntries entries,
      CatalogSettings settings,
      LakeAccess lake) {
    this.catalog = catalog;
    this.entries = entries;
    this.settings = settings;
    this.lake = lake;
  }

  static boolean isOnlyReserved(org.apache.iceberg.Table table) {
    return table.currentSnapshot() == null && table.properties().containsKey(RESERVED);
  }

  Write begin(TableName name, TableIdentifier id, Layout layout) {
    Naming naming = lake.naming();
    naming.requireDistinct(Field.names(layout.fields()));
    Schema schema =
        IcebergTypes.schema(
            layout.fields().stream()
                .map(field -> new Field(naming.name(field.name()), field.type()))
                .toList());
    if (settings.kind() == CatalogSettings.Kind.REST) {
      return inTwoSteps(name, id, layout, schema);
    }
    try {
      Transaction creation =
          catalog
              .buildTable(id, schema)
              .withLocation(location(name))
              .withProperties(IcebergProperties.NEW_TABLE)
              .createTransaction();
      LayoutChange.apply(creation, layout, lake.naming());
      return write(
          name,
          creation,
          layout,
          () -> {
            entries.createNamespace(id.namespace());
            return creation;
          });
    } catch (AlreadyExistsException e) {
      throw new CommitConflict(name, e);
    }
  }

  private Write inTwoSteps(TableName name, TableIdentifier id, Layout layout, Schema schema) {
    if (catalog.tableExists(id)) {
      org.apache.iceberg.Table left = catalog.loadTable(id);
      if (!isOnlyReserved(left)) {
        throw new CommitConflict(name, new AlreadyExistsException("%s exists", id));
      }
      Transaction first = laidOut(left, layout);
      return write(name, first, layout, () -> first);
    }
    TableMetadata empty =
        TableMetadata.newTableMetadata(
            schema, PartitionSpec.unpartitioned(), "plan", IcebergProperties.NEW_TABLE);
    Transaction plan =
        Transactions.createTableTransaction(id.toString(), new UncommittedOperations(), empty);
    LayoutChange.apply(plan, layout, lake.naming());
    return write(
        name,
        plan,
        layout,
        () -> {
          entries.createNamespace(id.namespace());
          org.apache.iceberg.Table made =
              catalog
                  .buildTable(id, plan.table().schema())
                  .withProperties(IcebergProperties.NEW_TABLE)
                  .withProperty(
                      OwnColumns.PROPERTY,
                      requireNonNull(plan.table().properties().get(OwnColumns.PROPERTY)))
                  .withProperty(RESERVED, "true")
                  .create();
          if (!made.schema().asStruct().equals(plan.table().schema().asStruct())) {
            throw VarveException.failed(
                "The catalog numbers the columns of %s in a way of its own, which Varve cannot"
                    + " foresee. Drop the table, and use another catalog.",
                name);
          }
          return laidOut(made, layout);
        });
  }

  private Transaction laidOut(org.apache.iceberg.Table table, Layout layout) {
    Transaction first = RecheckedOperations.newTransaction(table);
    LayoutChange.apply(first, layout, lake.naming());
    return first;
  }

  private Write write(TableName name, Transaction plan, Layout layout, Supplier<Transaction> real) {
    return new IcebergWrite(
        name, null, new IcebergWrite.Plan(plan, true, layout.storage(), real), lake.transfers());
  }

  /** Glue would put a table in its database's folder, which may be anywhere. */
  private @Nullable String location(TableName name) {
    Location folder = settings.ownFolder();
    if (folder == null || settings.kind() != CatalogSettings.Kind.GLUE) {
      return null;
    }
    return LocalFileIO.location(folder.child(name.namespace()).child(name.name()));
  }

  /** Behind a transaction that only works out a layout, and is never committed. */
  private static final class UncommittedOperations implements TableOperations {
    @Override
    public @Nullable TableMetadata current() {
      return null;
    }

    @Override
    public @Nullable TableMetadata refresh() {
      return null;
    }

    @Override
    public void commit(TableMetadata base, TableMetadata next) {
      throw new UnsupportedOperationException("A plan is not committed");
    }

    @Override
    public FileIO io() {
      throw new UnsupportedOperationException("A plan has no files");
    }

    @Override
    public String metadataFileLocation(String fileName) {
      throw new UnsupportedOperationException("A plan has no files");
    }

    @Override
    public LocationProvider locationProvider() {
      throw new UnsupportedOperationException("A plan has no files");
    }
  }
}
