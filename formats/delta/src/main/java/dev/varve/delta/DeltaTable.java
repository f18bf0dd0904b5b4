package dev.varve.delta;

import dev.varve.internal.base.store.StoredFile;
import dev.varve.internal.base.util.StoredJson;
import dev.varve.internal.format.Bounds;
import dev.varve.internal.format.DataFile;
import dev.varve.internal.format.StoredField;
import dev.varve.internal.format.Table;
import dev.varve.internal.format.TableName;
import dev.varve.internal.format.TableStats;
import io.delta.kernel.Snapshot;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Collection;
import java.util.List;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** A Delta table at one version. */
final class DeltaTable implements Table {
  /** A property is in every checkpoint, and needs no higher protocol, as domain metadata would. */
  static final String MARKER = "varve.marker";

  private final DeltaLog log;
  private final Listing listing;
  private final LogEngine engine;
  private final Snapshot snapshot;
  private final Definition definition;
  private final Columns columns;
  private final NavigableMap<String, FileEntry> entries = new TreeMap<>();
  private final LiveFiles live;
  private LastCommit.@Nullable Finding finding;

  DeltaTable(
      DeltaLog log, Listing listing, LogEngine engine, Snapshot snapshot, List<FileEntry> files) {
    this.log = log;
    this.listing = listing;
    this.engine = engine;
    this.snapshot = snapshot;
    this.definition = Definition.of(snapshot);
    this.columns = new Columns(definition);
    this.live = new LiveFiles(log, columns.fields());
    files.forEach(file -> entries.put(file.path(), file));
  }

  @Override
  public TableName name() {
    return log.name();
  }

  @Override
  public List<StoredField> fields() {
    return columns.fields();
  }

  @Override
  public List<StoredField> shownFields() {
    return columns.shownFields();
  }

  @Override
  public boolean isOwn() {
    return definition.property(Columns.OWN).isPresent();
  }

  @Override
  public Optional<String> marker() {
    return definition.property(MARKER);
  }

  @Override
  public List<DataFile> files(List<Bounds> bounds) {
    return live.within(entries(), bounds);
  }

  @Override
  public long bytes() {
    return entries().stream().mapToLong(FileEntry::size).sum();
  }

  @Override
  public TableStats stats() {
    return new TableStats(
        entries.size(),
        entries().stream().filter(file -> file.deletionVector() != null).count(),
        entries().stream().mapToLong(live::rows).sum(),
        entries().stream().mapToLong(FileEntry::deadRows).sum(),
        listing.commitsSinceCheckpoint(),
        (int) (version() - lastCommit().map(LastCommit::compacted).orElse(-1L)),
        listing.readable().headMap(version(), true).descendingMap().values().stream()
            .map(DeltaTable::time)
            .toList());
  }

  @Override
  public Optional<String> foreignChange() {
    return switch (finding()) {
      case ROLLED_BACK -> ownVersion().map(own -> "it has been rolled back from version " + own);
      case CHANGED ->
          lastCommit()
              .map(last -> "another writer has changed its rows since version " + last.version());
      case UNCHANGED, UNKNOWN -> columns.foreignChange();
    };
  }

  @Override
  public boolean hasUnseenCommits() {
    return finding() == LastCommit.Finding.UNKNOWN;
  }

  @Override
  public Optional<Table> atCommit(Instant time) {
    return listing.readable().descendingMap().entrySet().stream()
        .filter(
            commit ->
                time(commit.getValue()).toEpochMilli() <= time.toEpochMilli()
                    // A copy of the lake gives its files later times.
                    || log.recordedMillis(commit.getValue()) <= time.toEpochMilli())
        .findFirst()
        .map(commit -> at(commit.getKey()));
  }

  /** Delta dates a commit by its file. */
  static Instant time(StoredFile commit) {
    return Instant.EPOCH.plus(commit.modified(), ChronoUnit.MICROS);
  }

  DeltaTable at(long version) {
    return version == version() ? this : log.load(listing, version, this);
  }

  long version() {
    return snapshot.getVersion();
  }

  UUID id() {
    return UUID.fromString(Kernel.tableId(snapshot()));
  }

  Optional<LastCommit> lastCommit() {
    return definition
        .property(LastCommit.PROPERTY)
        .map(json -> StoredJson.read(json, LastCommit.class));
  }

  Optional<Long> ownVersion() {
    return log.attempt("read", () -> Kernel.ownVersion(engine, snapshot));
  }

  Collection<FileEntry> entries() {
    return entries.values();
  }

  /** The log's own description of a file that {@link #files} has listed. */
  FileEntry entry(DataFile file) {
    return Objects.requireNonNull(entries.get(file.location()));
  }

  long liveRows() {
    return liveRows(entries());
  }

  long liveRows(Collection<FileEntry> files) {
    return files.stream().mapToLong(file -> live.rows(file) - file.deadRows()).sum();
  }

  Definition definition() {
    return definition;
  }

  DeltaLog log() {
    return log;
  }

  Listing listing() {
    return listing;
  }

  LogEngine engine() {
    return engine;
  }

  Snapshot snapshot() {
    return snapshot;
  }

  private synchronized LastCommit.Finding finding() {
    if (finding == null) {
      finding = lastCommit().map(last -> last.check(this)).orElse(LastCommit.Finding.UNCHANGED);
    }
    return finding;
  }
}
