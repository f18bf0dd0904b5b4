package dev.varve.delta;

import dev.varve.internal.base.sql.Session;
import dev.varve.internal.exec.TableWriter;
import dev.varve.internal.format.DataFile;
import dev.varve.internal.format.Edit;
import dev.varve.internal.format.FileIds;
import dev.varve.internal.format.FileShape;
import dev.varve.internal.format.NewFile;
import dev.varve.internal.format.Storage;
import dev.varve.internal.format.StoredField;
import dev.varve.internal.format.Write;
import dev.varve.internal.format.parquet.FileGroups;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.UUID;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** One Delta commit: layout, rows and marker. */
final class DeltaWrite implements Write {
  private final DeltaLog log;
  private final @Nullable DeltaTable base;
  private final FileIds ids;
  private final Definition layout;
  private final boolean keepsFiles;
  private final List<StoredField> fields;
  private final Partitions partitions;
  private final Storage storage;
  private final Consumer<DeltaTable> afterCommit;

  DeltaWrite(
      DeltaLog log,
      @Nullable DeltaTable base,
      Definition layout,
      Storage asked,
      Consumer<DeltaTable> afterCommit) {
    this.log = log;
    this.base = base;
    this.ids = new FileIds(base == null ? UUID.randomUUID() : base.id());
    this.layout = layout;
    this.afterCommit = afterCommit;
    Columns columns = new Columns(layout);
    columns.requireWritable(log.name());
    this.fields = columns.fields();
    this.partitions = new Partitions(layout, fields);
    this.keepsFiles = base == null || LayoutChange.keepsFiles(base.definition(), layout);
    Storage allowed = DeltaProperties.storage(layout, asked);
    this.storage = keepsFiles ? allowed : allowed.with(Storage.Mode.COPY_ON_WRITE);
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
    return base == null || !layout.equals(base.definition().layout());
  }

  @Override
  public FileShape shape() {

    return new FileShape(fields, List.of(), storage, FileShape.Partitioning.by(partitions.sql()));
  }

  @Override
  public void commit(Edit edit, @Nullable String marker) {
    List<FileEntry> removed = new ArrayList<>(entries(edit.removed()));
    List<FileEntry> added = new ArrayList<>();
    try (Session session = log.lake().sessions().get()) {
      List<NewFile> files = new ArrayList<>(edit.added());
      List<DataFile> misfits = misfits(edit);
      files.addAll(
          new TableWriter(session, shape())
              .merge(FileGroups.filling(storage.fileBytes(), misfits), List.of()));
      removed.addAll(entries(misfits));
      added.addAll(new NewFiles(log, ids, fields, partitions).place(session, files));
      edit.deadRows()
          .forEach(
              (file, positions) -> {
                FileEntry entry = Objects.requireNonNull(base).entry(file);
                removed.add(entry);
                added.add(
                    entry.thinned(
                        log.attempt(
                            "write to",
                            () -> log.vectors().write(session, ids, log.folder(), positions)),
                        file.rows()));
              });
    }
    Change.Kind kind = marker == null && removed.isEmpty() ? Change.Kind.APPEND : Change.Kind.EDIT;
    // Old readers are shut out only by the first vector, which a changelog never gets.
    Definition needed =
        edit.deadRows().isEmpty() ? layout : layout.with(DeltaProperties.VECTORS, "true");
    afterCommit.accept(
        new Committer(log, ids.table())
            .commit(base, new Change(kind, needed, removed, added, marker)));
  }

  @Override
  public void commitCompaction(List<DataFile> removed, List<NewFile> added) {
    List<FileEntry> placed;
    try (Session session = log.lake().sessions().get()) {
      placed = new NewFiles(log, ids, fields, partitions).place(session, added);
    }
    afterCommit.accept(
        new Committer(log, ids.table())
            .commit(
                base, new Change(Change.Kind.COMPACTION, layout, entries(removed), placed, null)));
  }

  /** The files that the edit would leave, although the new layout cannot read them. */
  private List<DataFile> misfits(Edit edit) {
    if (base == null || keepsFiles) {
      return List.of();
    }
    Set<String> removed =
        edit.removed().stream().map(DataFile::location).collect(Collectors.toSet());
    return base.files().stream().filter(file -> !removed.contains(file.location())).toList();
  }

  private List<FileEntry> entries(List<DataFile> files) {
    return files.stream().map(file -> Objects.requireNonNull(base).entry(file)).toList();
  }
}
