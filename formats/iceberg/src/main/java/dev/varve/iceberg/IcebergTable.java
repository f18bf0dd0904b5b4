package dev.varve.iceberg;

import static java.util.Comparator.comparing;
import static java.util.Objects.requireNonNull;

import dev.varve.iceberg.LastCommit.Finding;
import dev.varve.internal.base.schema.Type;
import dev.varve.internal.format.Bounds;
import dev.varve.internal.format.DataFile;
import dev.varve.internal.format.StoredField;
import dev.varve.internal.format.Table;
import dev.varve.internal.format.TableName;
import dev.varve.internal.format.TableStats;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.iceberg.BaseMetastoreTableOperations;
import org.apache.iceberg.BaseTable;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.SnapshotSummary;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableOperations;
import org.apache.iceberg.TableScan;
import org.apache.iceberg.Transaction;
import org.apache.iceberg.expressions.Expressions;
import org.apache.iceberg.io.CloseableIterable;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.util.SnapshotUtil;
import org.jspecify.annotations.Nullable;

/** An Iceberg table at one snapshot. */
final class IcebergTable implements Table {
  /** Properties survive the expiry of snapshots, which summaries do not. */
  static final String MARKER = "varve.marker";

  private final TableName name;
  private final org.apache.iceberg.Table table;
  private final TableMetadata metadata;
  private final @Nullable Snapshot snapshot;
  private final Schema schema;
  private final TableFiles tableFiles;
  private final Map<String, FileScanTask> listed = new ConcurrentHashMap<>();
  private @Nullable Finding finding;

  IcebergTable(TableName name, org.apache.iceberg.Table table, TableFiles tableFiles) {
    this(name, table, table.currentSnapshot(), table.schema(), tableFiles);
  }

  private IcebergTable(
      TableName name,
      org.apache.iceberg.Table table,
      @Nullable Snapshot snapshot,
      Schema schema,
      TableFiles tableFiles) {
    this.tableFiles = tableFiles;
    this.name = name;
    this.table = table;
    this.metadata = ((BaseTable) table).operations().current();
    this.snapshot = snapshot;
    this.schema = schema;
  }

  @Override
  public TableName name() {
    return name;
  }

  @Override
  public List<StoredField> fields() {
    return OwnColumns.of(metadata.properties()).fields(schema);
  }

  @Override
  public List<StoredField> shownFields() {
    return IcebergTypes.shown(schema.columns());
  }

  /** False if a service makes its metadata files, as a REST catalog does. */
  boolean writesOwnMetadata() {
    TableOperations operations = ((BaseTable) table).operations();
    while (operations instanceof ForwardingOperations wrapper) {
      operations = wrapper.table();
    }
    return operations instanceof BaseMetastoreTableOperations;
  }

  @Override
  public boolean isOwn() {
    return metadata.properties().containsKey(OwnColumns.PROPERTY);
  }

  @Override
  public Optional<String> marker() {
    return Optional.ofNullable(metadata.properties().get(MARKER));
  }

  @Override
  public List<DataFile> files(List<Bounds> bounds) {
    if (snapshot == null) {
      return List.of();
    }
    TableScan scan = ManifestThreads.use(table.newScan(), io()).useSnapshot(snapshot.snapshotId());
    Schema then = SnapshotUtil.schemaFor(table, snapshot.snapshotId());
    List<StoredField> fields = fields();
    // Those of integers are true in any table.
    boolean trustsText = snapshot.equals(metadata.currentSnapshot()) && !hasUncheckedBounds();
    for (Bounds range : bounds) {
      // A column that is new has no statistics to go by.
      String column =
          StoredField.find(fields, range.column())
              .filter(field -> range.fits(field.type()))
              .filter(field -> trustsText || field.type() != Type.Scalar.STRING)
              .map(field -> then.findColumnName(field.id()))
              .orElse(null);
      if (column != null) {
        scan =
            scan.filter(
                Expressions.and(
                    Expressions.greaterThanOrEqual(column, range.lower()),
                    Expressions.lessThanOrEqual(column, range.upper())));
      }
    }
    List<DataFile> files = new ArrayList<>();
    try (CloseableIterable<FileScanTask> tasks = scan.planFiles()) {
      tasks.forEach(task -> files.add(describe(task)));
    } catch (IOException e) {
      throw new UncheckedIOException("Cannot list the files of " + name, e);
    }
    files.sort(comparing(DataFile::location));
    return files;
  }

  @Override
  public long bytes() {
    return Summaries.number(snapshot, SnapshotSummary.TOTAL_FILE_SIZE_PROP);
  }

  @Override
  public TableStats stats() {
    return Summaries.stats(ancestry());
  }

  @Override
  public Optional<String> foreignChange() {
    return switch (finding()) {
      case ROLLED_BACK -> sinceLastCommit("it has been rolled back from");
      case CHANGED -> sinceLastCommit("another writer has changed its rows since");
      case UNCHANGED, UNKNOWN ->
          OwnColumns.of(metadata.properties())
              .missingFrom(metadata.schema())
              .map(column -> "another engine has dropped its column '" + column + "'");
    };
  }

  @Override
  public boolean hasUnseenCommits() {
    return finding() == Finding.UNKNOWN;
  }

  @Override
  public boolean hasUncheckedBounds() {
    return snapshot != null && isOwn() && !CheckedBounds.holds(metadata.properties());
  }

  @Override
  public Optional<Table> atCommit(Instant time) {
    return Optional.ofNullable(SnapshotUtil.nullableSnapshotIdAsOfTime(table, time.toEpochMilli()))
        .map(
            id ->
                new IcebergTable(
                    name,
                    table,
                    table.snapshot(id),
                    SnapshotUtil.schemaFor(table, id),
                    tableFiles));
  }

  Transaction newTransaction() {
    return RecheckedOperations.newTransaction(table);
  }

  @Nullable Snapshot snapshot() {
    return snapshot;
  }

  /** Iceberg's own description of a file that {@link #files} has listed. */
  FileScanTask task(DataFile file) {
    return requireNonNull(listed.get(file.location()));
  }

  /** The table as it is now. */
  IcebergTable reload() {
    table.refresh();
    return new IcebergTable(name, table, tableFiles);
  }

  TableMetadata metadata() {
    return metadata;
  }

  FileIO io() {
    return table.io();
  }

  TableFiles tableFiles() {
    return tableFiles;
  }

  Vectors vectors() {
    return tableFiles.vectors();
  }

  String metadataLocation(String fileName) {
    return ((BaseTable) table).operations().metadataFileLocation(fileName);
  }

  /** The snapshot, and then its ancestors for as far as they are kept. */
  List<Snapshot> ancestry() {
    List<Snapshot> ancestry = new ArrayList<>();
    if (snapshot != null) {
      SnapshotUtil.ancestorsOf(snapshot.snapshotId(), metadata::snapshot).forEach(ancestry::add);
    }
    return ancestry;
  }

  private synchronized Finding finding() {
    if (finding == null) {
      finding = LastCommit.of(metadata).map(last -> last.check(this)).orElse(Finding.UNCHANGED);
    }
    return finding;
  }

  private Optional<String> sinceLastCommit(String event) {
    return LastCommit.of(metadata).map(last -> event + " snapshot " + last.snapshot());
  }

  private DataFile describe(FileScanTask task) {
    listed.put(task.file().location(), task);
    return new LiveFiles(metadata, io(), tableFiles).describe(task);
  }
}
