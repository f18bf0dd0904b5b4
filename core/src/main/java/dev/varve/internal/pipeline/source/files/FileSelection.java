package dev.varve.internal.pipeline.source.files;

import static java.util.stream.Collectors.groupingBy;

import dev.varve.internal.config.Tuning;
import dev.varve.internal.pipeline.source.Input;
import dev.varve.internal.state.ledger.LedgerEntry;
import dev.varve.internal.state.ledger.LoadRole;
import dev.varve.internal.state.ledger.Origin;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The files selected for a batch so far, and what the ledger knows of each path. */
final class FileSelection {
  private static final long LARGE_BYTES = 64L << 20;

  private final Map<String, List<LedgerEntry>> versions;
  private final Checksums checksums;
  private final List<SelectedFile> selected = new ArrayList<>();
  private final List<LedgerEntry> seenAgain = new ArrayList<>();
  private long nextId;
  private long bytes;

  FileSelection(List<LedgerEntry> taken, long nextId, Checksums checksums) {
    this.versions = taken.stream().collect(groupingBy(entry -> entry.origin().path()));
    this.checksums = checksums;
    this.nextId = nextId;
  }

  /** The versions of a path that were read, oldest first. */
  List<LedgerEntry> versions(SourceFile file) {
    return versions.getOrDefault(file.path(), List.of()).stream()
        .filter(entry -> !entry.unread())
        .toList();
  }

  Optional<LedgerEntry> latest(SourceFile file) {
    return versions(file).stream().reduce((older, newer) -> newer);
  }

  /** Whether the file has not been touched since the ledger last saw it. */
  boolean isUntouched(SourceFile file) {
    return versions(file).stream().anyMatch(entry -> entry.origin().seen().equals(file.stamp()));
  }

  /**
   * The version taken earlier that has the file's contents. A file that carries its own time may
   * repeat any version. One that does not repeats only the latest: going back to older contents is
   * a change.
   */
  Optional<LedgerEntry> repeated(SourceFile file) {
    List<LedgerEntry> all = versions(file);
    return all.stream()
        .filter(entry -> entry.contents().dated() || entry.id() == all.get(all.size() - 1).id())
        .filter(entry -> entry.origin().seen().equals(file.stamp()) || checksums.same(file, entry))
        .reduce((older, newer) -> newer);
  }

  /** Whether the path's latest ledger entry records this same version as unreadable. */
  boolean isKnownUnread(SourceFile file) {
    return versions.getOrDefault(file.path(), List.of()).stream()
        .reduce((older, newer) -> newer)
        .filter(entry -> entry.unread() && entry.origin().seen().equals(file.stamp()))
        .isPresent();
  }

  Checksums checksums() {
    return checksums;
  }

  long nextId() {
    return nextId;
  }

  /**
   * A load in CSV is hashed as it is decoded, which saves reading it twice: see {@link #inputs}.
   */
  void take(SourceFile file, @Nullable Long named, @Nullable LoadRole load, long skipLines) {
    Origin origin =
        new Origin(
            file.path(),
            file.stamp().modified(),
            file.stamp(),
            (load != null && file.isCsv()) || checksums.isLeftToDecoding(file)
                ? checksums.known(file)
                : checksums.of(file),
            file.tables(),
            List.of());
    selected.add(new SelectedFile(new Input(nextId++, origin, named, load, null), file, skipLines));
    bytes += file.stamp().bytes();
  }

  /** Notes that the file repeats an entry, so that its stamp spares the next run a checksum. */
  void seenAgain(SourceFile file, LedgerEntry entry) {
    file.release();
    if (!entry.origin().seen().equals(file.stamp()) || !entry.origin().path().equals(file.path())) {
      seenAgain.add(entry.seenAgain(file.path(), file.stamp()));
    }
  }

  boolean isFull(Tuning tuning) {
    return selected.size() >= tuning.batchFiles() || bytes >= tuning.batchBytes();
  }

  /** Whether a batch's fixed costs are small beside those of the files selected. */
  boolean isWorthABatch(Tuning tuning) {
    return bytes >= LARGE_BYTES && !tuning.isInOneBatch();
  }

  List<SelectedFile> selected() {
    return selected;
  }

  /** Those of the selected files, each with its checksum. */
  List<Input> inputs() {
    return selected.stream()
        .map(
            each ->
                each.needsChecksum()
                    ? each.input()
                        .with(each.input().origin().withChecksum(checksums.of(each.file())))
                    : each.input())
        .toList();
  }

  List<LedgerEntry> allSeenAgain() {
    return seenAgain;
  }
}
