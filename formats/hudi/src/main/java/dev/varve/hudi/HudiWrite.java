package dev.varve.hudi;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.varve.VarveException;
import dev.varve.internal.base.sql.Sql;
import dev.varve.internal.base.util.Names;
import dev.varve.internal.base.util.Scratch;
import dev.varve.internal.format.CommitConflict;
import dev.varve.internal.format.DataFile;
import dev.varve.internal.format.Edit;
import dev.varve.internal.format.FileShape;
import dev.varve.internal.format.HiddenField;
import dev.varve.internal.format.NewFile;
import dev.varve.internal.format.Storage;
import dev.varve.internal.format.StoredField;
import dev.varve.internal.format.Write;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One planned commit to a Hudi table, which is always copy-on-write. */
final class HudiWrite implements Write {
  private static final int TRIES = 10;

  private final Journal journal;
  private final @Nullable Head base;
  private final Shape shape;
  private final Storage storage;

  HudiWrite(Journal journal, @Nullable Head base, Shape shape, Storage storage) {
    if (storage.modeOr(Storage.Mode.COPY_ON_WRITE) != Storage.Mode.COPY_ON_WRITE) {
      throw VarveException.wrongSettings(
          "Hudi tables are copy-on-write, so write_mode cannot be %s. Leave it out.",
          Names.fold(storage.mode().name()));
    }
    this.journal = journal;
    this.base = base;
    this.shape = shape;
    this.storage = storage.with(Storage.Mode.COPY_ON_WRITE);
  }

  @Override
  public List<StoredField> fields() {
    return shape.fields();
  }

  @Override
  public Storage storage() {
    return storage;
  }

  @Override
  public boolean changesLayout() {
    return base == null || !base.shape().equals(shape);
  }

  @Override
  public FileShape shape() {
    List<HiddenField> hidden =
        Stream.of(StoredColumns.COMMIT_TIME, StoredColumns.SEQUENCE)
            .map(field -> new HiddenField(field, file -> Sql.NULL))
            .toList();
    return new FileShape(
        fields(), hidden, storage, FileShape.Partitioning.by(Partitions.values(shape)));
  }

  @Override
  public void commit(Edit edit, @Nullable String marker) {
    if (!edit.deadRows().isEmpty()) {
      throw new IllegalArgumentException("A copy-on-write table has no dead rows");
    }
    commit(new Change(Change.Kind.EDIT, base, shape, edit.added(), edit.removed(), marker));
  }

  @Override
  public void commitCompaction(List<DataFile> removed, List<NewFile> added) {
    commit(new Change(Change.Kind.COMPACTION, base, shape, added, removed, null));
  }

  /** Stops every commit that was planned before. */
  State commitFence() {
    return commit(new Change(Change.Kind.PURGE, base, shape, List.of(), List.of(), null));
  }

  @CanIgnoreReturnValue
  private State commit(Change change) {
    TableFolder folder = journal.folder();
    String obstacle = "Other commits kept coming first";
    for (int tries = 0; tries < TRIES; tries++) {
      Optional<Head> latest = journal.head();
      if (latest.isEmpty() && change.base() != null) {
        obstacle = "The table has been dropped";
        break;
      }
      Head head = latest.orElseGet(this::found);
      Optional<String> conflict = change.obstacle(head, folder);
      if (conflict.isPresent()) {
        obstacle = conflict.get();
        break;
      }
      Write onHead = new HudiWrite(journal, head, change.shapeOn(head), storage);
      Optional<State> won = new CommitAttempt(journal, head, change, onHead).run();
      if (won.isPresent()) {
        change.added().forEach(file -> Scratch.remove(file.handle().path()));
        return won.get();
      }
    }
    throw new CommitConflict(folder.name(), new IllegalStateException(obstacle));
  }

  /** Hudi's readers would show files that are older than the timeline, and upkeep delete them. */
  private Head found() {
    TableFolder folder = journal.folder();
    if (folder.list("").keySet().stream().anyMatch(path -> BaseFile.Name.of(path).isPresent())
        && journal.head().isEmpty()) {
      throw VarveException.internal(
          "%s holds the data files of a Hudi table, but its folder %s is gone. Restore that from a"
              + " backup, or move the files out of the lake.",
          folder.location(""), TableFolder.META);
    }
    return journal.claim(State.founding(shape, journal.reserve(Instants.after(""))));
  }
}
