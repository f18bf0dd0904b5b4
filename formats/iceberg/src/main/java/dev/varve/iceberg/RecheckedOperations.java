package dev.varve.iceberg;

import org.apache.iceberg.BaseTable;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableOperations;
import org.apache.iceberg.Transaction;
import org.apache.iceberg.Transactions;
import org.apache.iceberg.exceptions.CommitFailedException;

/**
 * Table operations that check whether a refused commit took effect after all. A catalog's client
 * that loses its connection repeats the request, which is then refused because the first one
 * succeeded. Iceberg would take that for a conflict, and delete manifests that the table now needs.
 */
record RecheckedOperations(TableOperations table) implements ForwardingOperations {
  static Transaction newTransaction(Table table) {
    BaseTable base = (BaseTable) table;
    return Transactions.newTransaction(
        base.name(), new RecheckedOperations(base.operations()), base.reporter());
  }

  @Override
  public void commit(TableMetadata base, TableMetadata next) {
    try {
      table.commit(base, next);
    } catch (CommitFailedException e) {
      Snapshot ours = next.currentSnapshot();
      boolean isNew = ours != null && base.snapshot(ours.snapshotId()) == null;
      if (!isNew || table.refresh().snapshot(ours.snapshotId()) == null) {
        throw e;
      }
    }
  }
}
