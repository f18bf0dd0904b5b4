package dev.varve.hudi;

import static java.util.Comparator.comparing;

import dev.varve.internal.format.Bounds;
import dev.varve.internal.format.DataFile;
import dev.varve.internal.format.StoredField;
import dev.varve.internal.format.Table;
import dev.varve.internal.format.TableName;
import dev.varve.internal.format.TableStats;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;

/** A Hudi table as one of Varve's commits left it. */
record HudiTable(Journal journal, Head head, State state) implements Table {
  @Override
  public TableName name() {
    return journal.folder().name();
  }

  @Override
  public List<StoredField> fields() {
    return state.shape().fields();
  }

  /** A query gives the same answer in every format, whatever names Avro has forced on the files. */
  @Override
  public List<StoredField> shownFields() {
    return fields();
  }

  @Override
  public boolean isOwn() {
    return true;
  }

  @Override
  public Optional<String> marker() {
    return Optional.ofNullable(state.marker());
  }

  @Override
  public List<DataFile> files(List<Bounds> bounds) {
    return state.files().stream()
        .filter(file -> bounds.stream().allMatch(range -> mayHold(file, range)))
        .map(file -> file.inTable(journal.folder()))
        .sorted(comparing(DataFile::location))
        .toList();
  }

  @Override
  public long bytes() {
    return state.files().stream().mapToLong(BaseFile::bytes).sum();
  }

  @Override
  public TableStats stats() {
    return new TableStats(
        state.files().size(),
        0,
        state.files().stream().mapToLong(BaseFile::rows).sum(),
        0,
        0,
        (int) (state.number() - state.landmarks().compaction()),
        head.readable().stream()
            .filter(commit -> commit.number() <= state.number())
            .map(commit -> Instants.time(commit.completed()))
            .sorted(Comparator.reverseOrder())
            .toList());
  }

  @Override
  public Optional<String> foreignChange() {
    return head.foreignChange();
  }

  /** Hudi archives the oldest instants first, so a foreign commit that is gone left later ones. */
  @Override
  public boolean hasUnseenCommits() {
    return false;
  }

  @Override
  public Optional<Table> atCommit(Instant time) {
    return head.readable().stream()
        .filter(commit -> !Instants.time(commit.completed()).isAfter(time))
        .reduce((earlier, later) -> later)
        .flatMap(commit -> journal.state(commit.number()))
        .map(then -> new HudiTable(journal, head, then));
  }

  Shape shape() {
    return head.shape();
  }

  private boolean mayHold(BaseFile file, Bounds bounds) {
    return StoredField.find(fields(), bounds.column())
        .filter(field -> bounds.fits(field.type()))
        .map(field -> file.ranges().get(field.id()))
        .map(range -> range.meets(bounds))
        .orElse(true);
  }
}
