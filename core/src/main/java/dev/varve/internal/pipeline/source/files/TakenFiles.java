package dev.varve.internal.pipeline.source.files;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.groupingBy;

import dev.varve.internal.state.changelog.TableState;
import dev.varve.internal.state.ledger.LedgerEntry;
import dev.varve.internal.state.ledger.Origin;
import dev.varve.internal.state.ledger.Retractions;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** What a table's ledger knows of each path. */
final class TakenFiles {
  /**
   * What one batch read of a file.
   *
   * @param inputs the file's own entry, then those of its snapshots and of its retried rejects
   */
  record Piece(List<LedgerEntry> inputs) {
    LedgerEntry entry() {
      return inputs.get(0);
    }

    long fromRow() {
      Origin.Rest rest = entry().origin().rest();
      return rest == null ? 0 : rest.fromRow();
    }
  }

  /** One version of a file, which has several pieces if it was read on as it grew. */
  record Version(List<Piece> pieces) {
    /** It has the size and checksum of them all. */
    LedgerEntry last() {
      return pieces.get(pieces.size() - 1).entry();
    }

    List<LedgerEntry> inputs() {
      return pieces.stream().flatMap(piece -> piece.inputs().stream()).toList();
    }
  }

  private final TableState table;
  private final Retractions retractions;
  private final List<LedgerEntry> entries;
  private final Map<String, List<LedgerEntry>> byPath;

  /** Both are filled when first needed, which is only if a file has changed. */
  private final Map<Long, Piece> pieceByInput = new HashMap<>();

  private final Map<Long, List<Piece>> piecesByFirst = new HashMap<>();

  TakenFiles(TableState table) {
    this.table = table;
    this.retractions = table.retractions();
    this.entries =
        table.entries().stream()
            .filter(TakenFiles::isFile)
            .filter(entry -> !entry.origin().wasSkipped() || retractions.isRetracted(entry))
            .toList();
    this.byPath = entries.stream().collect(groupingBy(entry -> entry.origin().path()));
  }

  private static boolean isFile(LedgerEntry entry) {
    return entry.origin().isFile() && entry.retryOf() == null;
  }

  Retractions retractions() {
    return retractions;
  }

  List<LedgerEntry> all() {
    return entries;
  }

  /** Those that count, and what has been stated about them. */
  List<LedgerEntry> counted() {
    return table.counted().stream()
        .filter(entry -> isFile(entry) || entry.origin().isStatement())
        .toList();
  }

  /** The input that states the latest truncate, retracted or not; 0 if there is none. */
  long lastStatedTruncate() {
    return table.entries().stream()
        .filter(LedgerEntry::statesTruncate)
        .mapToLong(LedgerEntry::id)
        .max()
        .orElse(0);
  }

  /** Those of files that are gone, unless a file that is there has taken their rows over. */
  List<LedgerEntry> vanished(Set<String> listed) {
    List<LedgerEntry> gone =
        entries.stream()
            .filter(entry -> !entry.unread() && !listed.contains(entry.origin().path()))
            .filter(entry -> !retractions.isSuperseded(entry))
            .toList();
    if (gone.isEmpty() || entries.stream().allMatch(entry -> entry.origin().rest() == null)) {
      return gone;
    }
    return gone.stream()
        .filter(entry -> pieceOf(entry).entry().id() == last(piecesWith(entry)).entry().id())
        .toList();
  }

  /** The entries of a path, oldest first, but for those that are unreadable or superseded. */
  List<LedgerEntry> read(String path) {
    return at(path).filter(entry -> !entry.unread() && !retractions.isSuperseded(entry)).toList();
  }

  /** Those of them that count. */
  List<LedgerEntry> counted(String path) {
    return read(path).stream().filter(entry -> !retractions.isRetracted(entry)).toList();
  }

  /** Whether a file has been read before, if only before it was gzipped. */
  boolean hasVersionOf(SourceFile file) {
    return !read(file.path()).isEmpty()
        || !file.unpackedPath().map(this::read).orElse(List.of()).isEmpty();
  }

  /** The entry that last saw the file just as it is. */
  Optional<LedgerEntry> untouched(SourceFile file) {
    return at(file.path())
        .filter(entry -> !entry.unread() && entry.origin().seen().equals(file.stamp()))
        .reduce((older, newer) -> newer);
  }

  /** Whether the path's latest entry records this same version as unreadable. */
  boolean isKnownUnread(SourceFile file) {
    return at(file.path())
        .filter(entry -> !retractions.isRetracted(entry))
        .reduce((older, newer) -> newer)
        .filter(entry -> entry.unread() && entry.origin().seen().equals(file.stamp()))
        .isPresent();
  }

  /** The revision that a file has if it overwrites the one before. */
  int nextRevision(SourceFile file) {
    return read(file.path()).stream()
        .mapToInt(entry -> entry.origin().revision() + 1)
        .max()
        .orElse(0);
  }

  /** Oldest first. */
  List<Version> versions(String path) {
    Map<Long, LedgerEntry> lastByFirst = new LinkedHashMap<>();
    for (LedgerEntry entry : read(path)) {
      LedgerEntry own = pieceOf(entry).entry();
      if (!own.origin().wasSkipped()) {
        lastByFirst.put(own.firstPiece(), own);
      }
    }
    return lastByFirst.values().stream().map(this::endingWith).toList();
  }

  /** The version that an entry completes. */
  Version endingWith(LedgerEntry entry) {
    long last = pieceOf(entry).entry().id();
    return new Version(
        piecesWith(entry).stream()
            .filter(piece -> piece.entry().id() <= last && !retractions.isSuperseded(piece.entry()))
            .toList());
  }

  long firstPieceOf(LedgerEntry entry) {
    return pieceOf(entry).entry().firstPiece();
  }

  private Stream<LedgerEntry> at(String path) {
    return byPath.getOrDefault(path, List.of()).stream();
  }

  private List<Piece> piecesWith(LedgerEntry entry) {
    long first = firstPieceOf(entry);
    return requireNonNull(piecesByFirst.get(first));
  }

  private Piece pieceOf(LedgerEntry entry) {
    if (pieceByInput.isEmpty()) {
      findPieces();
    }
    return requireNonNull(pieceByInput.get(entry.id()));
  }

  /** A snapshot has the origin of its file, but if that has moved, only one of the two knows. */
  private void findPieces() {
    Map<List<String>, Piece> byOrigin = new HashMap<>();
    for (LedgerEntry entry : table.entries()) {
      List<String> place = List.of(entry.origin().checksum(), entry.origin().path());
      List<String> name = List.of(entry.origin().checksum(), entry.origin().fileName());
      Piece piece =
          entry.retryOf() != null
              ? pieceByInput.get(entry.retryOf())
              : entry.snapshot() != null ? byOrigin.getOrDefault(place, byOrigin.get(name)) : null;
      if (piece == null) {
        piece = new Piece(new ArrayList<>());
        byOrigin.put(place, piece);
        byOrigin.put(name, piece);
        piecesByFirst.computeIfAbsent(entry.firstPiece(), first -> new ArrayList<>()).add(piece);
      }
      piece.inputs().add(entry);
      pieceByInput.put(entry.id(), piece);
    }
  }

  private static <T> T last(List<T> list) {
    return list.get(list.size() - 1);
  }
}
