package dev.varve.iceberg;

import static java.util.Objects.requireNonNull;

import dev.varve.internal.base.store.Transfers;
import dev.varve.internal.format.DataFile;
import dev.varve.internal.format.Edit;
import dev.varve.internal.format.FileShape;
import dev.varve.internal.format.HiddenField;
import dev.varve.internal.format.NewFile;
import dev.varve.internal.format.Storage;
import dev.varve.internal.format.StoredField;
import dev.varve.internal.format.TableName;
import dev.varve.internal.format.Write;
import java.util.Collection;
import java.util.List;
import java.util.function.Supplier;
import org.apache.iceberg.AppendFiles;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.RewriteFiles;
import org.apache.iceberg.RowDelta;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.SnapshotUpdate;
import org.apache.iceberg.TableUtil;
import org.apache.iceberg.Transaction;
import org.apache.iceberg.exceptions.ValidationException;
import org.apache.iceberg.util.ContentFileUtil;
import org.jspecify.annotations.Nullable;

/**
 * One Iceberg transaction: layout, rows and marker. Iceberg's checks are opt-in, and all are on.
 */
final class IcebergWrite implements Write {
  private final TableName name;
  private final @Nullable IcebergTable base;
  private final Transaction transaction;
  private final Plan plan;
  private final Transfers transfers;
  private final List<StoredField> fields;
  private final Storage storage;

  /**
   * @param laidOut a transaction that already has its layout
   * @param toCommit makes what a new table needs first, and gives the same or an equal transaction
   */
  record Plan(
      Transaction laidOut,
      boolean changesLayout,
      Storage storage,
      Supplier<Transaction> toCommit) {}

  IcebergWrite(TableName name, @Nullable IcebergTable base, Plan plan, Transfers transfers) {
    this.name = name;
    this.base = base;
    this.plan = plan;
    this.transfers = transfers;
    this.transaction = plan.laidOut();
    this.fields =
        OwnColumns.of(transaction.table().properties()).fields(transaction.table().schema());
    this.storage = IcebergProperties.storage(transaction.table().properties(), plan.storage());
  }

  @Override
  public List<StoredField> fields() {
    return fields;
  }

  @Override
  public Storage storage() {
    return storage;
  }

  @Override
  public boolean changesLayout() {
    return plan.changesLayout();
  }

  @Override
  public FileShape shape() {
    List<HiddenField> hidden = base != null && usesVectors() ? RowLineage.FIELDS : List.of();
    return new FileShape(
        fields(), hidden, storage, Partitions.of(transaction.table().spec(), fields));
  }

  @Override
  public void commit(Edit edit, @Nullable String marker) {
    commit(edit, marker, false);
  }

  private void commit(Edit edit, @Nullable String marker, boolean anew) {
    Commits.attempt(
        name,
        () -> {
          Transaction real = plan.toCommit().get();
          NewFiles files = new NewFiles(real.table(), transfers);
          SnapshotUpdate<?> update =
              edit.removed().isEmpty() && edit.deadRows().isEmpty()
                  ? append(real, edit, files)
                  : rowDelta(edit, files);
          files.sync();
          CommitKind kind = marker == null ? CommitKind.UNMARKED : CommitKind.MARKED;
          Commits.finish(
              real, update, kind, kind.fence(base == null ? null : base.snapshot()), marker, anew);
        });
  }

  @Override
  public void commitAnew(Edit edit, String marker) {
    commit(edit, marker, true);
  }

  /**
   * Iceberg would retry with a {@link LastCommit} that had gone stale, so the commit is built on
   * the table as it is once the files are in place, and on nothing later.
   */
  @Override
  public void commitCompaction(List<DataFile> removed, List<NewFile> added) {
    IcebergTable read = requireNonNull(base);
    Snapshot start = requireNonNull(read.snapshot());
    Commits.attempt(
        name,
        () -> {
          NewFiles files = new NewFiles(transaction.table(), transfers);
          List<org.apache.iceberg.DataFile> placed = files.data(added);
          files.sync();
          IcebergTable now = read.reload();
          ValidationException.check(
              CommitKind.COMPACTION.fence(start).validate(now.ancestry()), "The table has changed");
          Transaction swap = now.newTransaction();
          RewriteFiles rewrite = swap.newRewrite().validateFromSnapshot(start.snapshotId());
          placed.forEach(rewrite::addFile);
          removed.forEach(file -> rewrite.deleteFile(read.task(file).file()));
          ownDeletes(removed).forEach(rewrite::deleteFile);
          Commits.finish(
              swap,
              rewrite,
              CommitKind.COMPACTION,
              CommitKind.directlyOn(requireNonNull(now.snapshot())),
              null);
        });
  }

  private static AppendFiles append(Transaction real, Edit edit, NewFiles files) {
    AppendFiles append = real.newAppend();
    files.data(edit.added()).forEach(append::appendFile);
    return append;
  }

  private RowDelta rowDelta(Edit edit, NewFiles files) {
    IcebergTable table = requireNonNull(base);
    RowDelta delta = transaction.newRowDelta();
    files.data(edit.added()).forEach(delta::addRows);
    edit.removed().forEach(file -> delta.removeRows(table.task(file).file()));
    transfers
        .map(
            edit.deadRows().entrySet(),
            dead ->
                usesVectors()
                    ? table
                        .vectors()
                        .write(transaction.table(), dead.getValue(), table.task(dead.getKey()))
                    : files.deletes(dead.getValue(), table.task(dead.getKey())))
        .forEach(delta::addDeletes);
    ownDeletes(edit.removed()).forEach(delta::removeDeletes);
    ownDeletes(edit.deadRows().keySet()).forEach(delta::removeDeletes);
    return delta
        .validateFromSnapshot(requireNonNull(table.snapshot()).snapshotId())
        .validateDataFilesExist(edit.deadRows().keySet().stream().map(DataFile::location).toList())
        .validateDeletedFiles()
        .validateNoConflictingDataFiles()
        .validateNoConflictingDeleteFiles();
  }

  /** Removing a delete file that other data files share would bring their rows back. */
  private List<DeleteFile> ownDeletes(Collection<DataFile> files) {
    return files.stream()
        .flatMap(file -> requireNonNull(base).task(file).deletes().stream())
        .filter(ContentFileUtil::isFileScoped)
        .toList();
  }

  /** Format 3 takes no new files of positions, whatever the write mode. */
  private boolean usesVectors() {
    return TableUtil.formatVersion(transaction.table()) >= IcebergProperties.VECTORS_VERSION;
  }
}
