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

/** The batch being picked: what the ledger knows of each path, and what has been chosen so far. */
final class FileSelection {
  private static final long LARGE_BYTES = 64L << 20;

  private final Map<String, List<LedgerEntry>> versions;
  private final Checksums checksums;
  private final List<SelectedFile> arrivals = new ArrayList<>();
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
   * The version that the file repeats. Contents that carry their own time can only say one thing,
   * however often they come; others that come back after different ones are news.
   */
  Optional<LedgerEntry> repeated(SourceFile file) {
    List<LedgerEntry> all = versions(file);
    return all.stream()
        .filter(entry -> entry.contents().dated() || entry.id() == all.get(all.size() - 1).id())
        .filter(entry -> entry.origin().seen().equals(file.stamp()) || checksums.same(file, entry))
        .reduce((older, newer) -> newer);
  }

  /** Whether the ledger's last word on the path is that this very file was unreadable. */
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

  void take(SourceFile file, @Nullable Long named, @Nullable LoadRole load, long skipLines) {
    Origin origin =
        new Origin(
            file.path(),
            file.stamp().modified(),
            file.stamp(),
            checksums.of(file),
            file.tables(),
            List.of());
    arrivals.add(new SelectedFile(new Input(nextId++, origin, named, load, null), file, skipLines));
    bytes += file.stamp().bytes();
  }

  void seenAgain(SourceFile file, LedgerEntry entry) {
    file.release();
    if (!entry.origin().seen().equals(file.stamp()) || !entry.origin().path().equals(file.path())) {
      seenAgain.add(entry.seenAgain(file.path(), file.stamp()));
    }
  }

  boolean isFull(Tuning tuning) {
    return arrivals.size() >= tuning.batchFiles() || bytes >= tuning.batchBytes();
  }

  /** Whether a batch's fixed costs are small beside those of what has been picked. */
  boolean isWorthABatch(Tuning tuning) {
    return bytes >= LARGE_BYTES && !tuning.isInOneBatch();
  }

  List<SelectedFile> arrivals() {
    return arrivals;
  }

  List<LedgerEntry> allSeenAgain() {
    return seenAgain;
  }
}
