package dev.varve.iceberg;

import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableOperations;
import org.apache.iceberg.encryption.EncryptionManager;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.io.LocationProvider;

/** Passes everything but the commit on to a table's own operations. */
interface ForwardingOperations extends TableOperations {
  TableOperations table();

  @Override
  default TableMetadata current() {
    return table().current();
  }

  @Override
  default TableMetadata refresh() {
    return table().refresh();
  }

  @Override
  default FileIO io() {
    return table().io();
  }

  @Override
  default EncryptionManager encryption() {
    return table().encryption();
  }

  @Override
  default String metadataFileLocation(String fileName) {
    return table().metadataFileLocation(fileName);
  }

  @Override
  default LocationProvider locationProvider() {
    return table().locationProvider();
  }

  @Override
  default TableOperations temp(TableMetadata uncommitted) {
    return table().temp(uncommitted);
  }

  @Override
  default long newSnapshotId() {
    return table().newSnapshotId();
  }

  @Override
  default boolean requireStrictCleanup() {
    return table().requireStrictCleanup();
  }
}
